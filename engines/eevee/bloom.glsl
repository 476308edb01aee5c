// The steps of Eevee's bloom, which bloom.c chains into a pyramid: the light above a threshold is halved in size again
// and again, and the levels are then doubled and blended on the way back.

// The values of `stage`, as in bloom.c.
const int COPY = 0;
const int THRESHOLD = 1;  // It also downsamples.
const int DOWNSAMPLE = 2;
const int UPSAMPLE = 3;

vec3 light_at(ivec2 texel)
{
    vec3 light = texelFetch(source, clamp(texel, ivec2(0), textureSize(source, 0) - 1), 0).rgb;
    float peak = max(light.r, max(light.g, light.b));
    return stage == THRESHOLD ? light * (bloom * max(peak - bloom_threshold, 0.0) / max(peak, 1e-9)) : light;
}

// The binomial weights 1, 5, 10, 10, 5, 1. With a narrower filter, a glow would pulse as its cause moves. A texel may hang
// over the picture's edge, which is at `end`, and counts as far as it is inside.
float tap_weight(int first, int tap, float end)
{
    float from_middle = abs(float(tap) - 2.5);
    float binomial = from_middle < 1.0 ? 10.0 : from_middle < 2.0 ? 5.0 : 1.0;
    float texel = float(first + tap);
    return binomial * clamp(min(end - texel, texel + 1.0), 0.0, 1.0);
}

// Filters the six by six texels from `first` on. `extent` is the picture's size in the source's texels.
vec3 downsample(ivec2 first)
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 36; i++) {
        ivec2 tap = ivec2(i % 6, i / 6);
        float weight = tap_weight(first.x, tap.x, extent.x) * tap_weight(first.y, tap.y, extent.y);
        sum += vec4(light_at(first + tap), 1.0) * weight;
    }
    return sum.rgb / sum.a;
}

// Four bilinear taps, 3/8 of a texel to each side, make the same filter.
vec3 upsample(vec2 position)
{
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 tap = position + 0.75 * vec2(i & 1, i >> 1) - 0.375;
        sum += textureLod(source, tap / vec2(textureSize(source, 0)), 0.0).rgb;
    }
    return 0.25 * sum;
}

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    if (stage == COPY)
        color = texelFetch(source, texel, 0);
    else if (stage == UPSAMPLE)  // It is blended over the target: `share` is its weight, and its alpha.
        color = vec4(share.x * upsample(0.5 * gl_FragCoord.xy), share.y);
    else
        color = vec4(downsample(2 * texel - 2), 0.0);
}
