// Projects a vertex, and passes its position on for geometry.glsl to find the triangle's normal.

void main()
{
    gesso_vertex v = gesso_mesh_vertex();
    outgoing.position = v.position;
    gl_Position = gesso_project(v.position);
}
