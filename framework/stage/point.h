/* What a ray finds on a stage whose engine reads the scene. */
#ifndef STAGE_POINT_H
#define STAGE_POINT_H

#include "framework/stage/stage.h"

/* The hit's instance and triangle must exist. `material` may be NULL. Any thread may call it. */
void stage_point(const stage *self, const gesso_hit *hit, gesso_material_part part, gesso_point *point,
                 gesso_material *material);

/* At the frame's own time: the values in `reads`, which are bits as a graph_program has them. */
void stage_point_values(const stage *self, const gesso_hit *hit, uint32_t reads, gesso_point *point,
                        graph_point *values);

#endif
