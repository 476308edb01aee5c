#include "framework/overlay/overlays.h"

/* In the order in which they are drawn: the wire, then each mode's pass. */
static const struct {
    uint32_t bit;
    void (*draw)(const overlay_scene *self);
} overlays[] = {
    {OVERLAY_WIRE, overlay_wire},         {OVERLAY_GRID, overlay_grid},       {OVERLAY_AXES, overlay_axes},
    {OVERLAY_OUTLINE, overlay_outline},   {OVERLAY_BOUNDS, overlay_bounds},   {OVERLAY_CAMERAS, overlay_cameras},
    {OVERLAY_LIGHTS, overlay_lights},     {OVERLAY_BONES, overlay_bones},     {OVERLAY_ORIGINS, overlay_origins},
    {OVERLAY_EDGES, overlay_edges},       {OVERLAY_NORMALS, overlay_normals}, {OVERLAY_FACE_DOTS, overlay_face_dots},
    {OVERLAY_VERTICES, overlay_vertices}, {OVERLAY_AXES, overlay_gizmo},
};

/*
 * Finds the nodes that the profile's rules give a flag. If no rule sets it, every node has it that no rule clears it
 * for.
 */
static void find_marked(const prepared_scene *prepared, override_flag flag, bool *marked)
{
    bool none = true;
    for (int i = 0; i < (int)prepared->scene->node_count; i++)
        none &= !overrides_flag(prepared->overrides, i, flag, false);
    for (int i = 0; i < (int)prepared->scene->node_count; i++)
        marked[i] = overrides_flag(prepared->overrides, i, flag, none);
}

void overlays_draw(const overlay_request *request)
{
    const prepared_scene *prepared = request->prepared;
    const image_layer *depth = layered_find(request->picture, pass_names[PASS_DEPTH]);
    g_autofree bool *wired = g_new(bool, prepared->scene->node_count);
    g_autofree bool *selected = g_new0(bool, prepared->scene->node_count);
    overlay_scene self = {*request, pen_new(request->buffer, &request->view, depth ? depth->pixels->pixels : NULL, 1),
                          wired, selected};
    find_marked(prepared, OVERRIDE_WIRE, wired);
    if (!request->selection)
        find_marked(prepared, OVERRIDE_SELECTED, selected);
    for (unsigned i = 0; request->selection && i < prepared->object_placements->len; i++)
        selected[prepared->instances[i].object] = g_hash_table_contains(
            request->selection, GUINT_TO_POINTER(prepared->instances[i].matte_ids[PASS_CRYPTO_OBJECT]));
    for (size_t i = 0; i < G_N_ELEMENTS(overlays); i++)
        if (request->overlays & overlays[i].bit)
            overlays[i].draw(&self);
}
