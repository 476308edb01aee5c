void main()
{
    vec3 slope = sqrt(dFdx(incoming.corner) * dFdx(incoming.corner) + dFdy(incoming.corner) * dFdy(incoming.corner));
    vec3 pixels = incoming.corner / max(slope, 1e-9);
    color = vec4(min(pixels.x, min(pixels.y, pixels.z)) < 0.5 * width ? ink : vec3(incoming.light), 1.0);
}
