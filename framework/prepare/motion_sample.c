#include "framework/prepare/motion_sample.h"

#include <float.h>

static placed_instance place(const drw_instance *instance)
{
    const affine *m = &instance->world;
    const drw_mesh *mesh = instance->mesh;
    vec3 lengths = {vec3_length(m->x), vec3_length(m->y), vec3_length(m->z)};
    placed_instance placed = {
        .axes = {quad_from_vec3(m->x), quad_from_vec3(m->y), quad_from_vec3(m->z)},
        .axis_scale = (float)(1 / (lengths.x + lengths.y + lengths.z + FLT_MIN)),
        .origin = affine_point(m, mesh->center),
        .vertices = mesh->vertices,
        .handedness = affine_determinant(m) < 0 ? -1 : 1,
        .size = (float)vec3_dot(lengths, mesh->extent),
    };
    vec3_to_floats(mesh->center, placed.center);
    return placed;
}

void motion_sample_take(motion_sample *self, const drw_instance *instances, size_t count, bool lasts)
{
    motion_sample_clear(self);
    self->instances = g_new(placed_instance, count);
    self->copies = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        const drw_mesh *mesh = instances[i].mesh;
        self->instances[i] = place(&instances[i]);
        if (!lasts || !mesh->sources || !instances[i].animated)
            continue;
        if (i == 0 || instances[i - 1].mesh != mesh)
            g_ptr_array_add(self->copies, g_memdup2(mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices));
        self->instances[i].vertices = self->copies->pdata[self->copies->len - 1];
    }
}

void motion_sample_clear(motion_sample *self)
{
    g_clear_pointer(&self->lights, g_free);
    g_clear_pointer(&self->instances, g_free);
    g_clear_pointer(&self->copies, g_ptr_array_unref);
}
