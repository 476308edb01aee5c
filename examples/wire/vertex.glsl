void main()
{
    gesso_vertex v = gesso_mesh_vertex();
    outgoing.position = v.position;
    gl_Position = gesso_project(v.position);
}
