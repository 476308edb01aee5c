/*
 * Finds the suns in an environment's image: small spots that hold much of its light. They are taken out of the image
 * and become directional lights, which cast sharp shadows without noise.
 */
#ifndef EEVEE_SUNS_H
#define EEVEE_SUNS_H

#include "engines/common/context.h"

enum { MAX_SUNS = 3 };

typedef struct {
    vec direction; /* Towards it. */
    vec irradiance;
    float sine; /* Of its angular radius. */
} sun;

/* An equirectangular image, laid out like gesso_world's. */
typedef struct {
    int width, height;
    float (*pixels)[3];
} sky_image;

/* The direction of a pixel's centre. Its last number is the pixel's solid angle. */
vec sky_pixel_direction(const sky_image *image, int x, int y);

/* Returns how many it has found and removed. */
int suns_extract(sky_image *image, sun suns[MAX_SUNS]);

#endif
