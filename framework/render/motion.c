#include "framework/render/motion.h"

static float *copy_positions(const drw_mesh *mesh)
{
    float *positions = g_new(float, 3 * (size_t)mesh->vertex_count);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        vec3_to_floats(vec3_add(vec3_from_floats(mesh->vertices[v].position), mesh->center), positions + 3 * v);
    return positions;
}

motion_snapshot *motion_snapshot_new(const drw_canvas_desc *canvas, const prepared_scene *prepared,
                                     const drw_camera *camera)
{
    motion_snapshot *self = g_new(motion_snapshot, 1);
    *self =
        (motion_snapshot){drw_view_new(camera, canvas->width, canvas->height), g_new(affine, prepared->placements->len),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (size_t i = 0; i < prepared->placements->len; i++) {
        drw_mesh *mesh = prepared->instances[i].mesh;
        self->worlds[i] = prepared->instances[i].world;
        if (mesh->sources && !g_hash_table_contains(self->deformed, mesh))
            g_hash_table_insert(self->deformed, mesh, copy_positions(mesh));
    }
    return self;
}

void motion_snapshot_free(motion_snapshot *self)
{
    g_free(self->worlds);
    g_hash_table_unref(self->deformed);
    g_free(self);
}

static vec3 interpolate(const drw_mesh *mesh, const float *positions, size_t vertex, const float weights[2])
{
    vec3 own = vec3_from_floats(positions + 3 * vertex), sum = own;
    for (size_t i = 0; i < 2; i++) {
        size_t corner = mesh->corners == 3 ? mesh->indices[3 * vertex + i] : vertex + 1;
        sum = vec3_step(sum, vec3_sub(vec3_from_floats(positions + 3 * corner), own), weights[i]);
    }
    return sum;
}

void motion_to(const motion_snapshot *other, const prepared_scene *prepared, const drw_view *view,
               const drw_points *points, size_t index, float step[2])
{
    size_t number = points->normals[index].instance - 1;
    const drw_instance *instance = &prepared->instances[number];
    const drw_mesh *mesh = instance->mesh;
    vec3 local = vec3_from_floats(points->locals[index].position), there = local;
    if (mesh->sources)
        there = interpolate(mesh, g_hash_table_lookup(other->deformed, mesh),
                            points->positions[index].vertex - mesh->first_vertex, points->uvs[index].weights);

    /* As a step from the point that was drawn, which an engine may have displaced. */
    vec3 now = vec3_add(vec3_from_floats(points->positions[index].position), view->camera.pose.origin);
    vec3 then =
        vec3_add(now, vec3_sub(affine_point(&other->worlds[number], there), affine_point(&instance->world, local)));
    double w = drw_plane_at(other->view.w, then), own_w = drw_plane_at(view->w, now);
    step[0] = w > 0 ? (float)(drw_plane_at(other->view.x, then) / w - drw_plane_at(view->x, now) / own_w) : 0;
    step[1] = w > 0 ? (float)(drw_plane_at(other->view.y, then) / w - drw_plane_at(view->y, now) / own_w) : 0;
}
