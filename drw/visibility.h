/* The visibility pass: rasterises a round's lattice of samples, tile by tile, and gathers them into fragments. */
#ifndef DRW_VISIBILITY_H
#define DRW_VISIBILITY_H

#include "drw/canvas.h"

/* Fills the canvas's `gathered`: on the processor if the world keeps its meshes and nothing needs the device. */
bool drw_find_visibility(drw_canvas *canvas, GError **error);

/* Rasterises spans with the engine's shape and no shading. */
bool drw_raster_hits(drw_canvas *canvas, const GArray *spans, drw_draw *draw, GError **error);

#endif
