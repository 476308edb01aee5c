/*
 * The visibility pass: finds the surfaces that each pixel sees, without shading them.
 *
 * It rasterises a round's lattice of samples (sampling.h) tile by tile. A sample stores only a depth, an instance and a
 * triangle, as in Burns and Hunt, "The Visibility Buffer: A Cache-Friendly Approach to Deferred Shading", 2013. Then
 * gather.frag sorts each pixel's samples into fragments (canvas.h). Blended surfaces are peeled into layers first.
 * Where the device is software, drw/cpu does the same work for as many pixels as it can.
 */
#ifndef DRW_VISIBILITY_H
#define DRW_VISIBILITY_H

#include "drw/canvas.h"

/* Whether drw/cpu may rasterise the instances that drw_is_plain accepts, in place of the device. */
bool drw_processor_may_raster(const drw_canvas *canvas);

/*
 * Sets the canvas's `on_device`, and makes the textures that the frame needs. The device gets all pixels unless drw/cpu
 * may rasterise, and then only a rectangle around the instances that need shaders.
 */
void drw_plan_visibility(drw_canvas *canvas);

/* Fills the canvas's `gathered` and its transparent layers, and adds to its mattes. */
bool drw_find_visibility(drw_canvas *canvas, GError **error);

#endif
