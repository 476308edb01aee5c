/*
 * Turns any render pass into a picture that can be looked at, and describes the values in a pixel. Mattes and indices
 * get false colours, depth a grey ramp, and vectors are centred on grey.
 */
#ifndef VIEWPORT_PASSES_H
#define VIEWPORT_PASSES_H

#include "colormgmt/working.h"
#include "imbuf/layered.h"

/* The passes of an image file: "color", its Cryptomatte layers, and each other group of channels. */
GStrv pass_list(const layered_image *image);

/* For a pass other than "color". Returns linear RGBA floats if the pass is a colour, and sRGB bytes if it is data. */
imbuf *pass_visualise(const layered_image *picture, const char *pass, GError **error);

/*
 * Lines of text that describe a pixel of the picture's region. The caller frees them. `object` gets the id that covers
 * most of the pixel in the first Cryptomatte layer, or 0.
 */
char *pass_describe_pixel(const layered_image *picture, const char *pass, const color_working *working, int x, int y,
                          uint32_t *object);

#endif
