/* Makes any pass of a picture something to look at, and says what a pixel holds. */
#ifndef VIEWPORT_PASSES_H
#define VIEWPORT_PASSES_H

#include "colormgmt/working.h"
#include "imbuf/layered.h"

/* Those of an image file: "color", its Cryptomatte layers, and each other group of channels. */
GStrv pass_list(const layered_image *image);

/* Of a pass other than "color": RGBA floats of light, which need a view, or else bytes of sRGB. */
imbuf *pass_visualise(const layered_image *picture, const char *pass, GError **error);

/*
 * Lines that say what is in a pixel of the picture's region, which the caller frees. `object` gets the id of what
 * covers most of it in the first layer of mattes, or 0.
 */
char *pass_describe_pixel(const layered_image *picture, const char *pass, const color_working *working, int x, int y,
                          uint32_t *object);

#endif
