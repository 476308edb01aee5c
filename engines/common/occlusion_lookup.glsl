// The part of ambient light that the occlusion leaves a surface.

// Of the four nearest half-size texels, only those at this surface's depth count, so silhouettes get no halo.
float occlusion_at(gesso_surface s)
{
    vec2 at = (s.pixel - 0.5) * 0.5, corner = floor(at), part = at - corner;
    ivec2 last = textureSize(occlusion, 0) - 1;
    float per_depth = gesso.pixels_per_unit / gesso_spread(s.depth) * max(dot(s.normal, s.to_eye), 0.1) * 0.25;
    vec2 sum = vec2(0.0, 1e-4);
    for (int i = 0; i < 4; i++) {
        ivec2 side = ivec2(i & 1, i >> 1);
        vec2 texel = texelFetch(occlusion, clamp(ivec2(corner) + side, ivec2(0), last), 0).xy;
        vec2 near = mix(1.0 - part, part, vec2(side)) + 0.02;
        float apart = min(abs(texel.y - s.depth) * per_depth, 100.0);
        sum += vec2(texel.x, 1.0) * (near.x * near.y / (1.0 + apart * apart * apart * apart));
    }
    return sum.x / sum.y;
}

float openness(gesso_surface s, float gain)
{
    return ao ? exp2(-gain * ao_strength * occlusion_at(s)) : 1.0;
}
