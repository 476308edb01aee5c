// By `stage`: a copy; the light above the threshold, at half size; the mean of ever wider blurs of that.

// A cubic B-spline from four linear taps: Sigg and Hadwiger, "Fast Third-Order Texture Filtering", 2005.
vec3 smooth_level(vec2 uv, float level)
{
    vec2 size = max(floor(gesso.size * exp2(-level)), 1.0), at = uv * size - 0.5, t = fract(at), rest = 1.0 - t;
    vec2 second = (4.0 - 3.0 * t * t * (1.0 + rest)) / 6.0, fourth = t * t * t / 6.0, before = rest * rest * rest / 6.0 + second;
    vec2 low = (floor(at) - 0.5 + second / before) / size, high = (floor(at) + 1.5 + fourth / (1.0 - before)) / size;
    return mix(mix(textureLod(source, high, level).rgb, textureLod(source, vec2(low.x, high.y), level).rgb, before.x),
               mix(textureLod(source, vec2(high.x, low.y), level).rgb, textureLod(source, low, level).rgb, before.x), before.y);
}

void main()
{
    vec2 uv = gl_FragCoord.xy / gesso.size;
    color = textureLod(source, uv, 0.0);
    if (stage == 1) {
        float peak = max(color.r, max(color.g, color.b));
        color = vec4(color.rgb * (bloom * max(peak - bloom_threshold, 0.0) / max(peak, 1e-9)), 0.0);
    } else if (stage == 2) {
        float widest = max(round(log2(bloom_radius * gesso.size.y * 0.5)), 0.0), level = max(widest - 4.0, 0.0);
        vec4 sum = vec4(0.0);
        do {
            sum += vec4(smooth_level(uv, level), 1.0);
        } while (++level <= widest);
        color = vec4(sum.rgb / sum.a, 0.0);
    }
}
