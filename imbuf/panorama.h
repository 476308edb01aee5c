/*
 * Blurs an equirectangular image on the sphere. It is first reduced until a pixel is a fraction of the blur. A Gaussian
 * then runs along each meridian, on through the poles, and another around each parallel, where it takes the more
 * pixels the shorter the parallel is.
 */
#ifndef IMBUF_PANORAMA_H
#define IMBUF_PANORAMA_H

#include "imbuf/access.h"

/* `sigma` is the standard deviation in radians. The result is RGBA floats in the source's working space. */
imbuf *imbuf_blur_panorama(const imbuf_access *source, double sigma, GError **error);

#endif
