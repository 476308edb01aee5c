/* The display transform, on the device. */
#ifndef DRW_DISPLAY_H
#define DRW_DISPLAY_H

#include "drw/canvas.h"

typedef struct drw_display drw_display;

/* It borrows the canvas, and copies what it needs of the chain. */
drw_display *drw_display_new(drw_canvas *canvas, const color_chain *chain, GError **error);
void drw_display_free(drw_display *self);

/* From premultiplied light of the canvas's size to bytes with straight alpha, in a texture that stays the display's. */
drw_texture *drw_display_draw(drw_display *self, drw_texture *source, GError **error);

#endif
