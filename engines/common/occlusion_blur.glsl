// Averages the three by three texels that shared a spiral, as far as they lie on one surface.

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy), last = ivec2(gesso.size) - 1;
    vec2 center = texelFetch(noisy, texel, 0).xy, sum = vec2(center.x, 1.0);
    float per_depth = gesso.pixels_per_unit / gesso_spread(center.y);

    // Opposite neighbours go in pairs: on a plane, however steep, their mean depth is the centre's.
    for (int i = 0; i < 4; i++) {
        ivec2 side = i < 3 ? ivec2(i - 1, 1) : ivec2(1, 0);
        vec2 a = texelFetch(noisy, clamp(texel + side, ivec2(0), last), 0).xy;
        vec2 b = texelFetch(noisy, clamp(texel - side, ivec2(0), last), 0).xy;
        vec2 apart = (vec2(a.y, b.y) - center.y) * per_depth;
        vec2 weights = clamp(2.0 - 0.4 * min(abs(apart), abs(apart.x + apart.y)), 0.0, 1.0);
        sum += vec2(dot(weights, vec2(a.x, b.x)), weights.x + weights.y);
    }
    color = vec4(sum.x / sum.y, center.y, 0.0, 0.0);
}
