/*
 * Blurs and turns an equirectangular image on the sphere. To blur, it is first reduced until a pixel is a fraction of
 * the blur. A Gaussian then runs along each meridian, on through the poles, and another around each parallel, where it
 * takes the more pixels the shorter the parallel is.
 */
#ifndef IMBUF_PANORAMA_H
#define IMBUF_PANORAMA_H

#include "base/affine.h"
#include "imbuf/access.h"

/* `sigma` is the standard deviation in radians. The result is RGBA floats in the source's working space. */
imbuf *imbuf_blur_panorama(const imbuf_access *source, double sigma, GError **error);

/* The panorama with its axes laid along those of `turn`, which are orthonormal. The result is like the one above. */
imbuf *imbuf_turn_panorama(const imbuf_access *source, const affine *turn, GError **error);

#endif
