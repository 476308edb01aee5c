/*
 * Lays a picture over a flat colour after the view, so that the colour stays exactly as it is given.
 *
 * A view needs colour that is not premultiplied. But glass and shadow catchers add light where alpha is near zero, and
 * dividing by alpha would make that so bright that the view clips it. So each pixel is divided by its weight: its
 * alpha, or its brightest channel if that is more, up to 1. After the view it is multiplied by that again, and the
 * backdrop is added in linear light. Under the standard view this is the plain "over".
 */
#ifndef IMBUF_BACKDROP_H
#define IMBUF_BACKDROP_H

#include "colormgmt/display.h"

/*
 * Turns premultiplied pixels in the working space into the display's numbers over `backdrop`, which is in those
 * numbers already. `weights` is room for one float for each pixel.
 */
void imbuf_view_over_backdrop(const color_display *display, const float backdrop[3], float (*pixels)[4], float *weights,
                              size_t count);

#endif
