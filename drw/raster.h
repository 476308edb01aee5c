/*
 * Sends spans (cull.h) to the device's rasteriser in as few draws as possible. It groups them by the state and the
 * opacity code that they need, joins consecutive ranges of one instance, and instances equal ranges of one mesh.
 */
#ifndef DRW_RASTER_H
#define DRW_RASTER_H

#include "drw/canvas.h"

/*
 * `draw` has the target and the public state bits; the programs, the geometry and the culling of faces are added here.
 * If the shader uses materials, the spans must be of one group of surface code; their opacities may differ. A NULL
 * shader only stores hits.
 */
bool drw_raster(drw_canvas *canvas, const GArray *spans, const drw_draw *draw, drw_shader *shader, drw_run run,
                const drw_input *inputs, GError **error);

#endif
