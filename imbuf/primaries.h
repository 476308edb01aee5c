/* Takes an image in the working space to other primaries, for an EXR, whose one tag describes all its colour layers. */
#ifndef IMBUF_PRIMARIES_H
#define IMBUF_PRIMARIES_H

#include "colormgmt/working.h"
#include "imbuf/layered.h"

/* Converts linear pixels of three or four channels in place, and tags them. */
bool imbuf_to_primaries(imbuf *pixels, const color_working *working, const color_primaries *primaries, GError **error);

/* The image's description and layers, of which those that are colour are converted. It has no `color`. */
layered_image *layers_to_primaries(const layered_image *image, const color_working *working,
                                   const color_primaries *primaries, GError **error);

#endif
