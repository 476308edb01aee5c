#include "framework/prepare/opacity.h"

#include "framework/material/texels.h"

#include <half.h>

/* The interpolated texture coordinates, and then the vertices' alpha. */
static quad interpolate(const drw_mesh *mesh, const gesso_hit *hit, const drw_plain_opacity *rule)
{
    quad corners[3];
    for (size_t i = 0; i < 3; i++) {
        const drw_attributes *own = drw_mesh_attributes(mesh, mesh->indices[3 * (size_t)hit->triangle + i]);
        const float *uv = rule->uv_set < mesh->attribute_texels ? own[rule->uv_set].uv : (const float[2]){0};
        corners[i] = (quad){uv[0], uv[1], rule->vertex_alpha ? imath_half_to_float(own->color[3]) : 1};
    }
    return quad_mix(corners, (quad){1 - hit->weights[0] - hit->weights[1], hit->weights[0], hit->weights[1]});
}

bool prepared_plain_opacity(const prepared_scene *self, const gesso_hit *hit, gesso_material *material)
{
    const drw_instance *instance = &self->instances[hit->instance];
    const drw_plain_opacity *rule = &self->materials->materials[instance->material].plain;
    if (!rule->known || !instance->mesh->indices || !instance->mesh->attributes || prepared_is_opaque(self, instance))
        return false;
    quad values = interpolate(instance->mesh, hit, rule);
    float opacity = rule->factor * values[2];
    if (rule->image) {
        const float(*rows)[3] = rule->uv_rows;
        opacity *= texels_alpha(rule->image, rule->flags, rows[0][0] * values[0] + rows[0][1] * values[1] + rows[0][2],
                                rows[1][0] * values[0] + rows[1][1] * values[1] + rows[1][2]);
    }
    *material = self->materials->programs[instance->material][GESSO_OPACITY]->constants.material;
    material->alpha = rule->cutoff >= 0 ? (float)(opacity >= rule->cutoff) : opacity;
    return true;
}
