// The numbers of a procedural shader's vertex. All copies are one draw, and drw_procedural gives the length of each.

int gesso_vertex_number()
{
    return int(gesso_vertex_index) % gesso.first_texel.x;
}

int gesso_copy_number()
{
    return int(gesso_vertex_index) / gesso.first_texel.x;
}
