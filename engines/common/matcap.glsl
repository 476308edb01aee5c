// Against the ray to this point, not the view axis, so that a ball looks the same anywhere in the frame.
vec3 matcap_light(gesso_surface s)
{
    mat3 to_view = mat3(gesso.view_from_render);
    vec3 normal = to_view * s.normal, eye = to_view * s.to_eye;
    vec2 across = normal.xy - eye.xy * (normal.z + dot(normal, eye)) / (1.0 + eye.z);
    return textureLod(matcap, vec2(0.5) + across * vec2(0.49, -0.49), 0.0).rgb;
}
