/* The objects and lights that stand still, for baking. Glass is left out, and all else reflects diffusely. */
#ifndef EEVEE_RAYS_H
#define EEVEE_RAYS_H

#include "engines/eevee/mesh_bvhs.h"

typedef struct rays rays;

typedef struct {
    float distance;
    vec point; /* A little off the surface. */
    vec normal, albedo, emission;
    bool front;
} ray_hit;

#define NO_OBJECT UINT32_MAX

/* Whether rays can hit this instance. */
bool rays_include(const gesso_instance *instance);

/* On failure it fails the frame. It lasts no longer than the draw callback. */
rays *rays_new(const context *ctx, mesh_bvhs *meshes);
void rays_free(rays *self);

/* Any thread may call these. A ray passes through the object `ignored`, and by chance through what is not opaque. */
bool rays_cast(const rays *self, vec from, vec direction, uint32_t ignored, uint32_t *random, ray_hit *hit);

/* The radiance that leaves a hit by emission and the lights, judged by so many rays towards them. */
vec rays_direct_light(const rays *self, const ray_hit *hit, int samples, uint32_t *random);

#endif
