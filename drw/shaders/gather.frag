// Sorts the samples under a pixel's filter into at most four fragments, each of which is then shaded once.
//
// Samples go together if they are on one smooth patch of one instance, at about one depth. A fragment is two words:
// the instance and its weight out of 128; the tap and the element's vertex of its sample nearest to the centre.
// Further surfaces add their weight to the fourth, so that alpha stays exact.

layout(location = 0) out uvec4 fragments;
layout(location = 1) out uvec4 more_fragments;
layout(location = 2) out vec2 depth_and_background;

const uint HOLDOUT = 0xFFFFFF00u;
const float SAME_DEPTH = 12.0;  // In widths of a pixel.

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec2 own = gesso.texels_per_pixel.xy * pixel.x + gesso.texels_per_pixel.zw * pixel.y - gesso.first_texel - 16;

    uvec4 keys = uvec4(0u), sources = uvec4(0u), weights = uvec4(0u);
    vec4 depths = vec4(0.0);
    uint background = 0u;
    float central = 0.0;

    // llvmpipe runs the body of a `for` once more than needed, and both sides of every `if`.
    int tap = 0;
    do {
        int bits = int(gesso_tap(tap).z);
        ivec2 texel = own + ivec2(bits & 31, bits >> 5 & 31);
        uint weight = uint(bits >> 10);
        uvec2 hit = texelFetch(hits, texel, 0).xy;
        float stored = texelFetch(hit_depths, texel, 0).x;
        central = tap == 0 ? stored : central;
        background += stored > 0.0 ? 0u : weight;

        float depth = gesso_linear_depth(stored);
        float tolerance = SAME_DEPTH * gesso_spread(depth) / gesso.pixels_per_unit;
        bool open = stored > 0.0 && hit.x < HOLDOUT;
        for (int i = 0; i < 4; i++) {
            bool first = open && weights[i] == 0u;
            bool joins = first || (open && (i == 3 || (keys[i] == hit.x && abs(depths[i] - depth) < tolerance)));
            keys[i] = first ? hit.x : keys[i];
            depths[i] = first ? depth : depths[i];
            sources[i] = first ? uint(tap) << 27 | hit.y : sources[i];
            weights[i] += joins ? weight : 0u;
            open = open && !joins;
        }
    } while (++tap < gesso.tap_count);

    uvec4 shares = keys & 0xFFFFFF00u | weights;
    fragments = uvec4(shares.x, sources.x, shares.y, sources.y);
    more_fragments = uvec4(shares.z, sources.z, shares.w, sources.w);
    depth_and_background = vec2(central > 0.0 ? gesso_linear_depth(central) : GESSO_FAR, float(background) / 128.0);
    gl_FragDepth = weights.x > 0u ? 0.5 : 0.0;
}
