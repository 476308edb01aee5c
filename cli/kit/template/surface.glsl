/* Runs about once for each surface that a pixel sees. `tint` is declared with the shader, and comes from the profile. */
void surface(gesso_surface s)
{
    float light = 0.15 + 0.85 * max(dot(s.normal, normalize(vec3(-1.0, 3.0, 2.0))), 0.0);
    color = vec4(s.color.rgb * tint * light, 1.0);
}
