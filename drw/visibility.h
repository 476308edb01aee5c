/* The visibility pass: rasterises a round's lattice of samples, tile by tile, and gathers them into fragments. */
#ifndef DRW_VISIBILITY_H
#define DRW_VISIBILITY_H

#include "drw/canvas.h"

/* Makes the canvas's `hits` and `gathered`. */
void drw_visibility_init(drw_canvas *canvas);

/* Fills `gathered`. */
bool drw_find_visibility(drw_canvas *canvas, GError **error);

/* Rasterises spans with the engine's shape and no shading. */
bool drw_raster_hits(drw_canvas *canvas, const GArray *spans, drw_draw *draw, GError **error);

#endif
