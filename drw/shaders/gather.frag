// Sorts the samples under a pixel's filter into at most four fragments, or two in a transparent layer. Each is later
// shaded once. drw/canvas.h defines the terms, and fragments.glsl describes a fragment's two words.
//
// Samples join one fragment if they are on one smooth patch of one instance, at about one depth. Further surfaces add
// their share to the last fragment, so that alpha stays exact.

layout(location = 0) out uvec4 fragments;
layout(location = 1) out vec4 second_output;  // The prepass or, for a transparent layer, its blend losses.
layout(location = 2) out uvec4 more_fragments;
layout(location = 3) out vec4 blend_losses;

const float SAME_DEPTH = 12.0;  // In widths of a pixel.
const float COVERED = 0.5;      // DRW_COVERED.
const uint INSTANCE_MASK = 0xFFFFFF00u;
const int TAP_SHIFT = 27;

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
        bool unplaced = seen.stored > 0.0 && seen.hit.x < HOLDOUT;
        for (int i = 0; i < 4; i++) {
            bool first = unplaced && shares[i] == 0u;
            bool last = i == 3 || (i == 1 && is_transparent);
            bool joins = first || (unplaced && (last || (keys[i] == seen.hit.x && abs(depths[i] - depth) < tolerance)));
            keys[i] = first ? seen.hit.x : keys[i];
            depths[i] = first ? depth : depths[i];
            sources[i] = first ? uint(tap) << TAP_SHIFT | seen.hit.y : sources[i];
            shares[i] += joins ? seen.share : 0u;
            weights[i] += joins ? seen.weight : 0u;
            unplaced = unplaced && !joins;
        }
    } while (++tap < gesso.tap_count);

    keys = keys & INSTANCE_MASK | shares;
    fragments = uvec4(keys.x, sources.x, keys.y, sources.y);
    more_fragments = uvec4(keys.z, sources.z, keys.w, sources.w);
    blend_losses = has_transparency ? vec4(WEIGHT_PER_SHARE * shares - weights) / FULL_WEIGHT : vec4(0.0);
    vec2 prepass = vec2(central > 0.0 ? gesso_linear_depth(central) : GESSO_FAR, float(background) / FULL_WEIGHT);
    second_output = is_transparent ? blend_losses : vec4(prepass, 0.0, 0.0);
    gl_FragDepth = shares.x > 0u ? COVERED : 0.0;
}
