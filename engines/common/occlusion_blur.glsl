// A bilateral blur of what occlusion.glsl wrote: (occlusion, depth). It averages the three by three texels that shared
// one spiral of samples, as far as they lie on one surface.

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    ivec2 last = ivec2(gesso.size) - 1;
    vec2 center = texelFetch(noisy, texel, 0).xy;
    float pixels_per_metre = gesso.pixels_per_unit / gesso_spread(center.y);
    float sum = center.x;
    float total_weight = 1.0;

    // Opposite neighbours go in pairs: on a plane, however steep, their mean depth is the centre's.
    for (int i = 0; i < 4; i++) {
        ivec2 offset = i < 3 ? ivec2(i - 1, 1) : ivec2(1, 0);
        vec2 a = texelFetch(noisy, clamp(texel + offset, ivec2(0), last), 0).xy;
        vec2 b = texelFetch(noisy, clamp(texel - offset, ivec2(0), last), 0).xy;
        vec2 depth_steps = (vec2(a.y, b.y) - center.y) * pixels_per_metre;
        vec2 off_surface = min(abs(depth_steps), abs(depth_steps.x + depth_steps.y));
        vec2 weights = clamp(2.0 - 0.4 * off_surface, 0.0, 1.0);  // Full up to 2.5 pixels off, and none from 5.
        sum += dot(weights, vec2(a.x, b.x));
        total_weight += weights.x + weights.y;
    }
    color = vec4(sum / total_weight, center.y, 0.0, 0.0);
}
