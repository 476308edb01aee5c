// By `stage`: a copy; the light above the threshold, at half size; half the size again; twice the size.

vec4 tap(vec2 texel)
{
    return textureLod(source, texel / vec2(textureSize(source, 0)), 0.0);
}

// Three linear taps weigh six texels 1, 5, 10, 10, 5, 1. With a narrower filter, a glow would pulse as its cause moves.
vec3 binomial_row(vec2 at)
{
    const vec2 side = vec2(5.0 / 3.0, 0.0);
    return (3.0 * (tap(at - side) + tap(at + side)) + 10.0 * tap(at)).rgb / 16.0;
}

void main()
{
    vec2 at = gl_FragCoord.xy * (stage == 0 ? 1.0 : stage == 3 ? 0.5 : 2.0);
    if (stage == 0) {
        color = tap(at);
    } else if (stage == 1) {
        vec3 light = tap(at).rgb;
        float peak = max(light.r, max(light.g, light.b));
        color = vec4(light * (bloom * max(peak - bloom_threshold, 0.0) / max(peak, 1e-9)), 0.0);
    } else if (stage == 2) {
        const vec2 side = vec2(0.0, 5.0 / 3.0);
        color = vec4((3.0 * (binomial_row(at - side) + binomial_row(at + side)) + 10.0 * binomial_row(at)) / 16.0, 0.0);
    } else {
        const vec2 side = vec2(0.375, -0.375); // The same weights, the other way.
        vec4 sum = tap(at + side.xx) + tap(at + side.xy) + tap(at + side.yx) + tap(at + side.yy);
        color = vec4(0.25 * share.x * sum.rgb, share.y);
    }
}
