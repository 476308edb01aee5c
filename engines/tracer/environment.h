/*
 * The light from the world. Only what is brighter than its mean is aimed at, since surfaces find the rest well enough:
 * Karlik et al., "MIS Compensation", 2019.
 */
#ifndef TRACER_ENVIRONMENT_H
#define TRACER_ENVIRONMENT_H

#include "engines/common/context.h"

#include <string.h>

typedef struct {
    uint32_t serial;
    int width, height;
    float *pixels; /* RGB, with a float to spare. */
    float turn;    /* Its rotation, from 0 to 1. */

    /* The image in cells. Each row has the sums of its weights from 0 to 1, and a last row those of the rows. */
    int columns, rows;
    float *sums;
    uint16_t *guides;  /* For each row, where in it a search starts. */
    vec from_sides[2]; /* The irradiance that is aimed at, on faces towards each axis and away from it. */
} environment;

/* On failure it fails the frame. */
bool environment_update(environment *self, const context *ctx);
void environment_clear(environment *self);

/* Four pixels that are on their way from memory. Do other work before asking for their light. */
typedef struct {
    const float *upper, *lower;
    ptrdiff_t step;
    float across, down;
} environment_place;

typedef struct {
    float u, v;  /* A place in the image, in cells. */
    float share; /* Given: what multiplies the density. */
    float density;
    vec direction;
    environment_place place;
} environment_draw;

/*
 * Each step waits long for the last, so these take many draws through each together. The first is given two random
 * numbers as the place, and needs a world that is aimed at. The second is given the direction.
 */
void environment_sample(const environment *self, environment_draw *draws, uint32_t count);
void environment_find(const environment *self, environment_draw *draws, uint32_t count);

static inline vec environment_light(environment_place at)
{
    vec corners[4];
    for (int i = 0; i < 4; i++)
        memcpy(&corners[i], (i < 2 ? at.upper : at.lower) + (i % 2 ? at.step : 0), sizeof(vec));
    vec upper = corners[0] + (corners[1] - corners[0]) * at.across,
        lower = corners[2] + (corners[3] - corners[2]) * at.across;
    return with_last(upper + (lower - upper) * at.down, 0);
}

static inline bool environment_is_aimed_at(const environment *self)
{
    return self->from_sides[0][0] > 0;
}

/* About the brightness of what is aimed at, for a surface with this normal. */
static inline float environment_weight(const environment *self, vec normal)
{
    vec size = absolute(normal);
    return 0.5F * dot(size, self->from_sides[0] * (size + normal) + self->from_sides[1] * (size - normal));
}

#endif
