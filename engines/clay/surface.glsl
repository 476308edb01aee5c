// The matcap's colour for the normal, darkened by the occlusion.

// Of the four nearest half-size texels, only those at this surface's depth count, so silhouettes get no halo.
float occlusion_at(gesso_surface s, float facing)
{
    vec2 at = (s.pixel - 0.5) * 0.5, corner = floor(at), part = at - corner;
    ivec2 last = textureSize(occlusion, 0) - 1;
    float per_depth = gesso.pixels_per_unit / gesso_spread(s.depth) * max(facing, 0.1) * 0.25;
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

void surface(gesso_surface s)
{
    // Against the ray to this point, not the view axis, so that a ball looks the same anywhere in the frame.
    mat3 to_view = mat3(gesso.view_from_render);
    vec3 normal = to_view * s.normal, eye = to_view * s.to_eye;
    vec2 across = normal.xy - eye.xy * (normal.z + dot(normal, eye)) / (1.0 + eye.z);

    vec3 light = textureLod(matcap, vec2(0.5) + across * vec2(0.49, -0.49), 0.0).rgb;
    light *= tint * mix(vec3(1.0), s.color.rgb, material_color);
    if (ao)
        light *= exp2(-9.0 * ao_strength * occlusion_at(s, dot(normal, eye)));
    color = vec4(light, 1.0);
}
