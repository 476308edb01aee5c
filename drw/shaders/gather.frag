// Sorts the samples under a pixel's filter into at most four fragments, or two for a transparent layer. Each is then shaded once.
//
// Samples go together if they are on one smooth patch of one instance, at about one depth. A fragment is two words:
// the instance and its share out of 128; the tap and the element's vertex of its sample nearest to the centre.
// Further surfaces add their share to the last one, so that alpha stays exact. Its loss is what blending takes of that.

layout(location = 0) out uvec4 fragments;
layout(location = 1) out vec4 second_output;  // The prepass: the depth and the background's share. A transparent layer's blend_losses.
layout(location = 2) out uvec4 more_fragments;
layout(location = 3) out vec4 blend_losses;

const float SAME_DEPTH = 12.0;  // In widths of a pixel.

void main()
{
    uvec4 keys = uvec4(0u), sources = uvec4(0u), shares = uvec4(0u), weights = uvec4(0u);
    vec4 depths = vec4(0.0);
    uint background = 0u;
    float central = 0.0;
    bool is_transparent = has_transparency && gesso.is_transparent != 0;

    // llvmpipe runs the body of a `for` once more than needed, and both sides of every `if`.
    int tap = 0;
    do {
        sample_hit seen = load_sample(tap);
        central = tap == 0 ? seen.stored : central;
        background += seen.stored > 0.0 ? 0u : seen.weight;

        float depth = gesso_linear_depth(seen.stored);
        float tolerance = SAME_DEPTH * gesso_spread(depth) / gesso.pixels_per_unit;
        bool open = seen.stored > 0.0 && seen.hit.x < HOLDOUT;
        for (int i = 0; i < 4; i++) {
            bool first = open && shares[i] == 0u, last = i == 3 || (i == 1 && is_transparent);
            bool joins = first || (open && (last || (keys[i] == seen.hit.x && abs(depths[i] - depth) < tolerance)));
            keys[i] = first ? seen.hit.x : keys[i];
            depths[i] = first ? depth : depths[i];
            sources[i] = first ? uint(tap) << 27 | seen.hit.y : sources[i];
            shares[i] += joins ? seen.share : 0u;
            weights[i] += joins ? seen.weight : 0u;
            open = open && !joins;
        }
    } while (++tap < gesso.tap_count);

    keys = keys & 0xFFFFFF00u | shares;
    fragments = uvec4(keys.x, sources.x, keys.y, sources.y);
    more_fragments = uvec4(keys.z, sources.z, keys.w, sources.w);
    blend_losses = has_transparency ? vec4(16u * shares - weights) / 2048.0 : vec4(0.0);
    second_output = is_transparent ? blend_losses : vec4(central > 0.0 ? gesso_linear_depth(central) : GESSO_FAR, float(background) / 2048.0, 0.0, 0.0);
    gl_FragDepth = shares.x > 0u ? 0.5 : 0.0;
}
