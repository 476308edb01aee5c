/* Notices when a scene's lights ruin a frame: under a `lights.scale` that the profile sets, or later
 * in an animation. */
#ifndef RENDER_BURN_OUT_H
#define RENDER_BURN_OUT_H

#include "framework/render/passes.h"

/* A warning that the caller frees, or NULL. `color` has the halves of the canvas's pixels `region`. */
char *burn_out_warning(const pass_request *frame, const box *bounds, const imbuf *color);

#endif
