/*
 * The working space, in which pictures are computed, and the conversion of an image's colours into it. Most conversions
 * decode to linear Rec. 709 first, and then apply one matrix.
 */
#ifndef COLORMGMT_WORKING_H
#define COLORMGMT_WORKING_H

#include "colormgmt/ocio.h"
#include "colormgmt/space.h"

G_BEGIN_DECLS

typedef struct {
    bool linear; /* Else it is gamma space: numbers are taken for sRGB codes, and none is converted. */
    color_primaries primaries;
    ocio_config *ocio; /* Or NULL. */
} color_working;

/* The tag for a file whose numbers are in the working space. */
color_space color_working_space(const color_working *working);

color_matrix color_working_from_rec709(const color_working *working);

/* From the numbers of an image to the working space. */
bool color_add_decoding(color_chain *chain, const color_space *space, const color_working *working, GError **error);

/* Converts one colour in place, from sRGB codes that run to 1. */
void color_decode_swatch(const color_working *working, double rgb[3]);

G_END_DECLS

#endif
