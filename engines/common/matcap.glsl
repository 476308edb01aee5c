// Shading by a matcap: a picture of a lit sphere, from which each normal takes its colour. Sloan et al., "The Lit
// Sphere", 2001. The shader that includes this declares the image `matcap`.

vec3 matcap_light(gesso_surface s)
{
    mat3 to_view = mat3(gesso.view_from_render);
    vec3 normal = to_view * s.normal;
    vec3 to_eye = to_view * s.to_eye;

    // The normal is rotated as `to_eye` would be onto the view axis, so that a ball looks the same anywhere in the frame.
    vec2 on_sphere = normal.xy - to_eye.xy * (normal.z + dot(normal, to_eye)) / (1.0 + to_eye.z);

    const float radius = 0.49;  // Just inside the picture's rim.
    return textureLod(matcap, vec2(0.5) + on_sphere * vec2(radius, -radius), 0.0).rgb;
}
