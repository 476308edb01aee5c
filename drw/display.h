/*
 * Applies the display transform on the device. Each step of a color_chain becomes a line of generated GLSL that calls
 * display.glsl, and the steps' numbers go into one texture. A last sRGB encoding is left to the hardware if it can.
 */
#ifndef DRW_DISPLAY_H
#define DRW_DISPLAY_H

#include "drw/canvas.h"

typedef struct drw_display drw_display;

/* The display borrows the canvas, and copies what it needs of the chain. */
drw_display *drw_display_new(drw_canvas *canvas, const color_chain *chain, GError **error);
void drw_display_free(drw_display *self);

/* Converts premultiplied colour of the canvas's size to bytes with straight alpha. The display owns the result. */
drw_texture *drw_display_draw(drw_display *self, drw_texture *source, GError **error);

#endif
