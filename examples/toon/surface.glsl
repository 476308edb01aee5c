// Lights a surface from the upper left, and rounds that light up to one of a few bands.

void surface(gesso_surface s)
{
    float light = 0.5 + 0.5 * dot(s.normal, normalize(vec3(-1.0, 2.0, 1.5)));
    color = vec4(paint * max(ceil(light * light * float(bands)), 1.0) / float(bands), 1.0);
}
