// The matcap's colour for the normal, darkened by the occlusion.

void surface(gesso_surface s)
{
    // Against the ray to this point, not the view axis, so that a ball looks the same anywhere in the frame.
    mat3 to_view = mat3(gesso.view_from_render);
    vec3 normal = to_view * s.normal, eye = to_view * s.to_eye;
    vec2 across = normal.xy - eye.xy * (normal.z + dot(normal, eye)) / (1.0 + eye.z);

    vec3 light = textureLod(matcap, vec2(0.5) + across * vec2(0.49, -0.49), 0.0).rgb;
    light *= tint * mix(vec3(1.0), s.color.rgb, material_color);
    color = vec4(light * openness(s, 9.0), 1.0);
}
