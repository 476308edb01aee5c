// By `stage`: a copy; the light above the threshold, at half size; half the size again; twice the size.

vec3 light_at(ivec2 texel)
{
    vec3 light = texelFetch(source, clamp(texel, ivec2(0), textureSize(source, 0) - 1), 0).rgb;
    float peak = max(light.r, max(light.g, light.b));
    return stage == 1 ? light * (bloom * max(peak - bloom_threshold, 0.0) / max(peak, 1e-9)) : light;
}

// Texels weigh 1, 5, 10, 10, 5, 1: with a narrower filter, a glow would pulse as its cause moves. A last one may hang
// over the picture's edge, and counts as far as it is inside.
float weight_of(int first, int index, float end)
{
    float texel = float(first + index), apart = abs(float(index) - 2.5);
    return (apart < 1.0 ? 10.0 : apart < 2.0 ? 5.0 : 1.0) * clamp(min(end - texel, texel + 1.0), 0.0, 1.0);
}

vec3 shrunk(ivec2 first)
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 36; i++)
        sum += vec4(light_at(first + ivec2(i % 6, i / 6)), 1.0) * (weight_of(first.x, i % 6, extent.x) * weight_of(first.y, i / 6, extent.y));
    return sum.rgb / sum.a;
}

// Four linear taps make the same filter.
vec3 grown(vec2 at)
{
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++)
        sum += textureLod(source, (at + 0.75 * vec2(i & 1, i >> 1) - 0.375) / vec2(textureSize(source, 0)), 0.0).rgb;
    return 0.25 * sum;
}

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    if (stage == 0)
        color = texelFetch(source, texel, 0);
    else if (stage < 3)
        color = vec4(shrunk(2 * texel - 2), 0.0);
    else
        color = vec4(share.x * grown(0.5 * gl_FragCoord.xy), share.y);
}
