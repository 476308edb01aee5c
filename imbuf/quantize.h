/*
 * Turns linear floats into the 8- or 16-bit codes of a display image: the display transform, optional dither, and
 * rounding. Images of every such format go through here.
 */
#ifndef IMBUF_QUANTIZE_H
#define IMBUF_QUANTIZE_H

#include "colormgmt/display.h"
#include "imbuf/access.h"

typedef struct {
    const color_display *display;
    imbuf_type type; /* Bytes or shorts. */
    int channels;    /* 4 has straight alpha, 3 lies over black, and 1 is red alone, as grey. */
    bool dither;
    int x, y;              /* Of the first pixel in the frame, to which the dither's pattern is fixed. */
    const float *backdrop; /* Unless it is NULL, 3 channels lie over these numbers of the display. */
} quantize_desc;

/* The result is tagged with the display's space. */
imbuf *imbuf_quantize(const imbuf_access *source, const quantize_desc *desc, GError **error);

#endif
