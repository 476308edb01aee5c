// The matcap's colour for the normal, darkened by the occlusion.

void surface(gesso_surface s)
{
    color = vec4(matcap_light(s) * tint * mix(vec3(1.0), s.color.rgb, material_color) * openness(s, 9.0), 1.0);
}
