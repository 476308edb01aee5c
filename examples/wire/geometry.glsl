// Only this stage sees a whole triangle. It gives the corners barycentric coordinates, and the face a grey that is
// lighter the more it faces up.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

void main()
{
    vec3 normal = cross(incoming[1].position - incoming[0].position, incoming[2].position - incoming[0].position);
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        outgoing.corner = vec3(equal(ivec3(i), ivec3(0, 1, 2)));
        outgoing.light = 0.55 + 0.35 * normalize(normal).y;
        EmitVertex();
    }
}
