/*
 * Takes a snapshot to the window's pixels in two steps. The first applies the display transform and the overlays. The
 * second scales the result into the window, and is all that panning or zooming an image has to redo.
 */
#ifndef VIEWPORT_SCREEN_H
#define VIEWPORT_SCREEN_H

#include "framework/profile/display.h"
#include "framework/viewport/document.h"

/* Where a picture's top left corner is in the window, and how large its pixels are there. */
typedef struct {
    double x, y, zoom[2];
} placement;

/* The snapshot's pass as RGBA bytes for the monitor, under the overlay, which may be NULL. */
imbuf *screen_encode(const snapshot *shown, const imbuf *overlay, const color_display *display,
                     const profile_settings *settings, GError **error);

/*
 * Draws the result of screen_encode into the window's RGB bytes, over a chequerboard. Enlarged pixels stay square, and
 * reduced ones are box-filtered in linear light.
 */
void screen_place(const imbuf *encoded, placement where, imbuf *window);

#endif
