/* Fills the faces of an irradiance grid. */
#ifndef EEVEE_BOUNCE_H
#define EEVEE_BOUNCE_H

#include "engines/eevee/grid.h"

/* The grid has been surveyed. The result is the same for any number of threads. */
void bounce_light(grid *target, const context *ctx, const rays *scene, const environment *world);

/* What a hit reflects of the bounced light and the world's. */
vec bounce_at(const grid *baked, const environment *world, const ray_hit *hit, uint32_t *random);

#endif
