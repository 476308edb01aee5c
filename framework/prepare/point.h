/* What a ray finds on a prepared scene whose engine reads the scene. */
#ifndef PREPARE_POINT_H
#define PREPARE_POINT_H

#include "framework/prepare/prepared.h"

enum { PREPARED_MOST_POINTS = GRAPH_MOST_POINTS };

/* The hits' instances and triangles must exist. `materials` may be NULL. Any thread may call it. */
void prepared_points(const prepared_scene *self, const gesso_hit *hits, size_t count, gesso_material_part part,
                     gesso_point *points, gesso_material *materials);

/* Likewise, the extras. They are zeros unless a hit's material has one among its `features`. */
void prepared_extras(const prepared_scene *self, const gesso_hit *hits, size_t count, gesso_material_extras *extras);

/* At the frame's own time: the points, and the values in `reads`, which are bits as a graph_program has them. */
void prepared_point_values(const prepared_scene *self, const gesso_hit *hits, size_t count, uint32_t reads,
                           gesso_point *points, graph_points *values);

#endif
