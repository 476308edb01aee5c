/* The world's light: its suns, and the rest, the sky, prefiltered for every roughness and ready to be sampled. */
#ifndef EEVEE_ENVIRONMENT_H
#define EEVEE_ENVIRONMENT_H

#include "engines/eevee/reflection_map.h"
#include "engines/eevee/suns.h"

enum { SKY_SAMPLES = 4096, SKY_SAMPLING_LEVEL = 1 };

/* What is derived from the world's image, and cached. It knows nothing of the world's colour and rotation. */
typedef struct {
    vec map[MAP_TEXELS];

    /* Directions as dense as the map's sampling level is bright. Neighbours in the array are near each other. */
    vec samples[SKY_SAMPLES];
    float total_brightness; /* That level's integral. */

    int sun_count;
    sun suns[MAX_SUNS];
} prefiltered_sky;

/* It starts as zeros. The owner frees `sky`. */
typedef struct {
    uint32_t serial;
    prefiltered_sky *sky;
    bool is_uniform;
    vec color;
    float cos_rotation, sin_rotation;
} environment;

/* Call it before each frame. On failure it fails the frame and returns false. */
bool environment_update(environment *self, const context *ctx);

static inline bool environment_is_black(const environment *self)
{
    return !(largest(self->color) > 0 && self->sky->total_brightness > 0);
}

/* Turns a direction of the image into one of the world, or with a `sense` of -1 the other way. */
static inline vec environment_turn(const environment *self, vec d, float sense)
{
    float sine = self->sin_rotation * sense;
    return (vec){d[0] * self->cos_rotation + d[2] * sine, d[1], d[2] * self->cos_rotation - d[0] * sine};
}

/* The sky's radiance around a direction, at one of the map's levels. */
static inline vec environment_level(const environment *self, vec direction, int level)
{
    if (self->is_uniform)
        return self->color;
    return map_look_up(self->sky->map, map_level_at(level), map_unfold(environment_turn(self, direction, -1))) *
           self->color;
}

/* The same for any roughness from 0 to 1. */
static inline vec environment_radiance(const environment *self, vec direction, float roughness)
{
    if (self->is_uniform)
        return self->color;
    vec place = map_unfold(environment_turn(self, direction, -1));
    float depth = clamp(roughness, 0, 1) * (MAP_LEVELS - 1);
    int level = (int)depth;
    vec radiance = map_look_up(self->sky->map, map_level_at(level), place);
    if (depth > (float)level)
        radiance += (map_look_up(self->sky->map, map_level_at(level + 1), place) - radiance) * (depth - (float)level);
    return radiance * self->color;
}

/* A direction for a number from 0 to below 1. */
static inline vec environment_sample(const environment *self, float random)
{
    return environment_turn(self, self->sky->samples[(int)(random * SKY_SAMPLES) % SKY_SAMPLES], 1);
}

/* The pdf of that, given the radiance of SKY_SAMPLING_LEVEL there. */
static inline float environment_pdf(const environment *self, vec radiance)
{
    if (self->is_uniform)
        return 1 / (4 * PI);
    return brightness(radiance) / (self->sky->total_brightness * largest(self->color));
}

#endif
