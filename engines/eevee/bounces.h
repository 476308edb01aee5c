/*
 * Follows a probe's rays through the scene, to find the light that other surfaces send it. These are short path
 * tracings in which every opaque surface is diffuse. Many are followed together, since the host finds materials much
 * faster in batches.
 */
#ifndef EEVEE_BOUNCES_H
#define EEVEE_BOUNCES_H

#include "engines/eevee/rays.h"

typedef struct {
    /* The caller sets these. */
    ray ray;
    vec absorption;  /* Of the volume that it starts in. */
    float roughness; /* Of the lobe that sent it. Unless that is diffuse, glass refracts it and unlit surfaces show. */
    float roulette;  /* A number from 0 to 1. It goes on while its throughput is above this. */

    /* The results. */
    vec radiance;          /* From surfaces. */
    vec sky_transmittance; /* Of the way straight to the sky. */

    vec throughput;
    uint32_t random;
    uint8_t bounces, surfaces;
    bool has_turned;
} bounce_path;

enum { MAX_BOUNCE_PATHS = 256 };

void bounces_trace(const lit_scene *scene, bounce_path *paths, uint32_t count);

#endif
