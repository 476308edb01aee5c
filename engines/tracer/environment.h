/*
 * The environment light: the profile's world, as an equirectangular map. It is importance sampled through a piecewise
 * constant distribution over a grid of cells. Only what is brighter than the map's mean is sampled, since BSDF samples
 * find the rest well enough: Karlik et al., "MIS Compensation", 2019.
 */
#ifndef TRACER_ENVIRONMENT_H
#define TRACER_ENVIRONMENT_H

#include "engines/common/context.h"

#include <string.h>

/* It starts as zeros. */
typedef struct {
    uint32_t serial; /* The host's `world_serial` at the last update. */
    int width, height;
    float *pixels;  /* RGB. One float more at the end lets the last pixel be read as a vec. */
    float rotation; /* About +y, in turns. */

    /* The grid. Each row of cells has a cumulative distribution, and one more is the marginal over the rows. */
    int columns, rows;
    float *cdfs;
    uint16_t *guides; /* A guide table for each distribution: the cells at which searches start. */

    /* The irradiance from the sampled light, on faces towards +x, +y and +z, and on those towards -x, -y and -z. */
    vec ambient_cube[2];
} environment;

/* Call it before each frame. On failure it fails the frame and returns false. */
bool environment_update(environment *self, const context *ctx);
void environment_clear(environment *self);

/* The four texels of a bilinear lookup. They are being prefetched, so do other work before reading them. */
typedef struct {
    const float *upper, *lower; /* The left two. */
    ptrdiff_t to_right;         /* From those to the right two, in floats. */
    float across, down;         /* The weights of the right and the lower ones. */
} environment_texels;

/* One direction's lookup. Each of its steps waits for memory, so the two functions below take many at once. */
typedef struct {
    float u, v;      /* A position in the grid, in cells. */
    float pdf_scale; /* The caller's factor for `pdf`. */
    float pdf;       /* Per solid angle. */
    vec direction;
    environment_texels texels;
} environment_query;

/* Samples directions. Set `pdf_scale`, and `u` and `v` to random numbers. It needs environment_is_sampled. */
void environment_sample(const environment *self, environment_query *queries, uint32_t count);

/* Finds the texels and the pdf of given directions. Set `pdf_scale` and `direction`. */
void environment_look_up(const environment *self, environment_query *queries, uint32_t count);

static inline vec environment_radiance(environment_texels at)
{
    vec upper_left, upper_right, lower_left, lower_right;
    memcpy(&upper_left, at.upper, sizeof(vec));
    memcpy(&upper_right, at.upper + at.to_right, sizeof(vec));
    memcpy(&lower_left, at.lower, sizeof(vec));
    memcpy(&lower_right, at.lower + at.to_right, sizeof(vec));
    vec upper = upper_left + (upper_right - upper_left) * at.across;
    vec lower = lower_left + (lower_right - lower_left) * at.across;
    return with_last(upper + (lower - upper) * at.down, 0);
}

/* False for a uniform environment, which is left to BSDF samples. */
static inline bool environment_is_sampled(const environment *self)
{
    return self->ambient_cube[0][0] > 0;
}

/* Roughly the irradiance from the sampled light, on a surface with this normal. */
static inline float environment_importance(const environment *self, vec normal)
{
    vec size = absolute(normal);
    return 0.5F * dot(size, self->ambient_cube[0] * (size + normal) + self->ambient_cube[1] * (size - normal));
}

#endif
