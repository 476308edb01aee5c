// Reads the ambient occlusion of occlusion.h in a surface shader, which declares OCCLUSION_INPUTS.

// A joint bilateral upsampling. Of the four nearest half-size texels, only those at this surface's depth count, so that
// silhouettes get no halo.
float occlusion_at(gesso_surface s)
{
    vec2 position = (s.pixel - 0.5) * 0.5;
    vec2 corner = floor(position);
    vec2 fraction = position - corner;
    ivec2 last = textureSize(occlusion, 0) - 1;

    // A texel's weight halves when its depth is 4 pixels off, or up to ten times that on a slanted surface.
    float depth_scale = gesso.pixels_per_unit / gesso_spread(s.depth) * max(dot(s.normal, s.to_eye), 0.1) * 0.25;

    float sum = 0.0;
    float total_weight = 1e-4;
    for (int i = 0; i < 4; i++) {
        ivec2 offset = ivec2(i & 1, i >> 1);
        vec2 texel = texelFetch(occlusion, clamp(ivec2(corner) + offset, ivec2(0), last), 0).xy;  // Occlusion, depth.
        vec2 bilinear = mix(1.0 - fraction, fraction, vec2(offset)) + 0.02;  // Never zero: this may be the only match.
        float error = min(abs(texel.y - s.depth) * depth_scale, 100.0);
        float weight = bilinear.x * bilinear.y / (1.0 + error * error * error * error);
        sum += texel.x * weight;
        total_weight += weight;
    }
    return sum / total_weight;
}

// The part of the ambient light that reaches a surface. `stops` is how much an occlusion of 1 would darken it.
float ambient_visibility(gesso_surface s, float stops)
{
    return ao ? exp2(-stops * ao_strength * occlusion_at(s)) : 1.0;
}
