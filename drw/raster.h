/* Sends spans to the rasteriser in as few draws as their state allows. */
#ifndef DRW_RASTER_H
#define DRW_RASTER_H

#include "drw/cull.h"

/*
 * `draw` has the target, the inputs, the program for triangles and the public state bits; the geometry and the
 * culling of faces are added here. Lines and points use `line_program`, and are left out if that is NULL.
 */
void drw_raster(const drw_world *world, const GArray *spans, const drw_draw *draw, drw_program *line_program);

#endif
