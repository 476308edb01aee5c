/* What a ray finds on a prepared scene whose engine reads the scene. */
#ifndef PREPARE_POINT_H
#define PREPARE_POINT_H

#include "framework/prepare/prepared.h"

enum { PREPARED_MOST_POINTS = 32 };

/* The hits' instances and triangles must exist. `materials` may be NULL. Any thread may call it. */
void prepared_points(const prepared_scene *self, const gesso_hit *hits, size_t count, gesso_material_part part,
                     gesso_point *points, gesso_material *materials);

/* Likewise, the extras at one hit. They are zeros unless its material's `features` have one. */
gesso_material_extras prepared_extras(const prepared_scene *self, const gesso_hit *hit);

/* At the frame's own time: the values in `reads`, which are bits as a graph_program has them, but no tangents. */
void prepared_point_values(const prepared_scene *self, const gesso_hit *hit, uint32_t reads, gesso_point *point,
                           graph_point *values);

#endif
