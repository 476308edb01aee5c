// Clay's surface: the matcap's colour for the normal, tinted, and darkened by ambient occlusion.

const float OCCLUSION_STOPS = 9.0;  // Chosen by eye.

void surface(gesso_surface s)
{
    vec3 material_tint = mix(vec3(1.0), s.color.rgb, material_color);
    color = vec4(matcap_light(s) * tint * material_tint * ambient_visibility(s, OCCLUSION_STOPS), 1.0);
}
