/* Exporters disagree by a factor of 683 on how strong a light is. This notices when a scene's lights ruin a frame. */
#ifndef RENDER_BURN_OUT_H
#define RENDER_BURN_OUT_H

#include "drw/canvas.h"
#include "framework/stage/stage.h"

/* A warning that the caller frees, or NULL. `color` has the halves of the canvas's pixels `region`. */
char *burn_out_warning(const stage *shown, const drw_canvas *canvas, rect region, const imbuf *color);

#endif
