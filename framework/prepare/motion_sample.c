#include "framework/prepare/motion_sample.h"

static placed_instance place(const drw_instance *instance)
{
    const affine *m = &instance->world, turn = affine_for_normals(m);
    const drw_mesh *mesh = instance->mesh;
    double scale = 1 / (vec3_length(turn.x) + vec3_length(turn.y) + vec3_length(turn.z) + 1e-300);
    return (placed_instance){{quad_from_vec3(m->x), quad_from_vec3(m->y), quad_from_vec3(m->z)},
                             {quad_from_vec3(vec3_scale(turn.x, scale)), quad_from_vec3(vec3_scale(turn.y, scale)),
                              quad_from_vec3(vec3_scale(turn.z, scale))},
                             quad_from_vec3(mesh->center),
                             affine_point(m, mesh->center),
                             mesh->vertices,
                             affine_determinant(m) < 0 ? -1 : 1,
                             (float)(vec3_length(m->x) * mesh->extent.x + vec3_length(m->y) * mesh->extent.y +
                                     vec3_length(m->z) * mesh->extent.z)};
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
