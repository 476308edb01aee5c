/*
 * Builds mipmaps (Williams, "Pyramidal Parametrics", 1983) with a box filter. An odd side takes three weighted taps, so
 * that every pixel of the larger level counts equally.
 */
#ifndef IMBUF_MIPMAPS_H
#define IMBUF_MIPMAPS_H

#include "imbuf/imbuf.h"

/*
 * The pixels of an RGBA image of bytes or halves, then those of each level of half the size, rounded down, as far as
 * one pixel. With `srgb`, colours are averaged in light. The caller frees the result.
 */
void *imbuf_mipmaps(const imbuf *image, bool srgb, GError **error);

#endif
