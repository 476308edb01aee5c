/*
 * Scales and blurs images with separable filters, across and then down, on premultiplied linear colour. The weights of
 * each axis are computed once. The results are floats.
 */
#ifndef IMBUF_RESAMPLE_H
#define IMBUF_RESAMPLE_H

#include "imbuf/access.h"
#include "imbuf/layered.h"

typedef enum { IMBUF_CUBIC, IMBUF_TRIANGLE, IMBUF_BOX, IMBUF_NEAREST } imbuf_filter;

/* The names of the filters. NULL ends the list. */
extern const char *const imbuf_filter_names[];

/* No pixel leaves the range of those that it is made of, so highlights get no dark ring. */
imbuf *imbuf_resize(const imbuf_access *source, int64_t width, int64_t height, imbuf_filter filter, GError **error);

/*
 * Makes the frame this size, in which a zero keeps the shape, or else scales it by a factor; with neither it stays.
 * The region is scaled with it, overscan included. Layers can't be averaged, so their pixels are picked.
 */
bool layered_scale(layered_image *image, const color_working *working, const double size[2], double factor,
                   imbuf_filter filter, GError **error);

/* Blurs by a Gaussian with these standard deviations, across and down. */
imbuf *imbuf_blur(const imbuf_access *source, const double sigmas[2], GError **error);

#endif
