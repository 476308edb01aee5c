/* The triangles of a prepared scene, one in each lane. A line counts as a triangle whose last two corners
 * are its end. */
#ifndef PREPARE_TRIANGLES_H
#define PREPARE_TRIANGLES_H

#include "base/wide.h"
#include "framework/prepare/prepared.h"

/* Which triangles they are. */
typedef struct {
    const drw_mesh *meshes[LANES];
    uint32_t indices[3][LANES];
    ints is_line;
} triangle_lanes;

/* Where their instances are at one moment. */
typedef struct {
    const void *instances[LANES];   /* Each a placed_instance. */
    const void *vertices[3][LANES]; /* Each a drw_vertex. */
} placed_lanes;

WIDE void triangles_choose(triangle_lanes *self, size_t lane, const drw_mesh *mesh, uint32_t element)
{
    self->meshes[lane] = mesh;
    self->is_line[lane] = mesh->indices ? 0 : -1;
    for (size_t corner = 0; corner < 3; corner++)
        self->indices[corner][lane] =
            mesh->indices ? mesh->indices[3 * (size_t)element + corner] : 2 * element + (corner > 0);
}

WIDE void triangles_place(const triangle_lanes *self, size_t lane, const placed_instance *instance,
                          placed_lanes *placed)
{
    placed->instances[lane] = instance;
    for (int corner = 0; corner < 3; corner++) {
        placed->vertices[corner][lane] = &instance->vertices[self->indices[corner][lane]];
        __builtin_prefetch(placed->vertices[corner][lane]);
    }
}

WIDE void placed_axes(const placed_lanes *self, floats3 columns[3])
{
    const size_t offset = offsetof(placed_instance, axes);
    columns[0] = gather4(self->instances, offset).xyz;
    columns[1] = gather4(self->instances, offset + sizeof(quad)).xyz;
    columns[2] = gather4(self->instances, offset + 2 * sizeof(quad)).xyz;
}

/* Decodes the octahedral directions that a mesh stores. DRW_NO_NORMAL gives zero. */
WIDE floats3 unpack_directions(ints bits)
{
    floats x = floats_from((ints)((uints)bits << 16) >> 16);
    floats y = floats_from(bits >> 16);
    floats z = INT16_MAX - floats_abs(x) - floats_abs(y);
    floats fold = at_least(-z, 0);
    floats3 unfolded = {x - with_sign(fold, x), y - with_sign(fold, y), z};
    return scale3(unfolded, floats_where(bits != (int32_t)DRW_NO_NORMAL, 1 / length3(unfolded)));
}

#endif
