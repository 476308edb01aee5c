/* The visibility pass: rasterises a round's lattice of samples, tile by tile, and gathers them into fragments. */
#ifndef DRW_VISIBILITY_H
#define DRW_VISIBILITY_H

#include "drw/canvas.h"

/* Whether the processor may rasterise what is plain, in place of the device. */
bool drw_processor_may_raster(const drw_canvas *canvas);

/* Decides which of the frame's pixels the device finds: all, unless it is software, and then those that need shaders.
 */
void drw_plan_visibility(drw_canvas *canvas);

/* Fills the canvas's `gathered` and its transparent layers, and adds to its mattes. */
bool drw_find_visibility(drw_canvas *canvas, GError **error);

#endif
