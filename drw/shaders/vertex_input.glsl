// The vertex attributes of drw/backend.h, and the functions that give a vertex shader its instance and its vertex.

layout(location = 0) in uvec4 gesso_in_vertex;
layout(location = 1) in uint gesso_in_patch;
layout(location = 2) in mat3x4 gesso_in_rows;
layout(location = 5) in uint gesso_in_key;

gesso_instance gesso_mesh_instance()
{
    gesso_instance instance = gesso_load_instance(gesso_in_key >> 8);
    instance.rows = gesso_in_rows;
    return instance;
}

// The vertex that this run of a vertex shader is for, after the engine's position function.
gesso_vertex gesso_mesh_vertex()
{
    return gesso_make_vertex(gesso_mesh_instance(), gesso_vertex_index, gesso_in_vertex);
}
