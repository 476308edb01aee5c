/* From a picture to the window's pixels: the pass, the display transform, the overlays, and its place in the window. */
#ifndef VIEWPORT_SCREEN_H
#define VIEWPORT_SCREEN_H

#include "framework/profile/display.h"
#include "framework/viewport/document.h"

/* Where a picture's top left corner is in the window, and how large its pixels are there. */
typedef struct {
    double x, y, zoom[2];
} placement;

/* The still's pass as RGBA bytes for the monitor, under the overlay, which may be NULL. */
imbuf *screen_develop(const still *shown, const imbuf *overlay, const color_display *display,
                      const profile_settings *settings, GError **error);

/* Fills RGB bytes with those, over a chequer. Large pixels stay square, and small ones are averaged in linear light. */
void screen_place(const imbuf *codes, placement where, imbuf *window);

#endif
