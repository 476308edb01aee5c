// Inks the pixels near a triangle's edges. `corner` is the barycentric coordinates, each of which is 0 along one edge.
// One of those over its slope on the screen is the distance from that edge, in pixels.

void main()
{
    vec3 across = dFdx(incoming.corner);
    vec3 down = dFdy(incoming.corner);
    vec3 distances = incoming.corner / max(sqrt(across * across + down * down), 1e-9);
    float to_edge = min(distances.x, min(distances.y, distances.z));
    color = vec4(to_edge < 0.5 * width ? ink : vec3(incoming.light), 1.0);
}
