/* What a ray finds on a stage whose engine reads the scene. */
#ifndef STAGE_POINT_H
#define STAGE_POINT_H

#include "framework/stage/stage.h"

enum { STAGE_MOST_POINTS = 32 };

/* The hits' instances and triangles must exist. `materials` may be NULL. Any thread may call it. */
void stage_points(const stage *self, const gesso_hit *hits, size_t count, gesso_material_part part, gesso_point *points,
                  gesso_material *materials);

/* At the frame's own time: the values in `reads`, which are bits as a graph_program has them, but no tangents. */
void stage_point_values(const stage *self, const gesso_hit *hit, uint32_t reads, gesso_point *point,
                        graph_point *values);

#endif
