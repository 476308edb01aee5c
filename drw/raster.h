/* Sends spans to the rasteriser in as few draws as their state and their materials allow. */
#ifndef DRW_RASTER_H
#define DRW_RASTER_H

#include "drw/canvas.h"

/*
 * `draw` has the target and the public state bits; the programs, the geometry and the culling of faces are added here.
 * The spans must share all of their materials that the shader uses, but for opacity. A NULL shader only stores hits.
 */
bool drw_raster(drw_canvas *canvas, const GArray *spans, const drw_draw *draw, drw_shader *shader, drw_run run,
                const drw_input *inputs, GError **error);

#endif
