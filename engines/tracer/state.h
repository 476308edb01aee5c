/* One instance of the tracer. tracer.c brings it up to date before a frame; then all threads read it
 * and none writes. */
#ifndef TRACER_STATE_H
#define TRACER_STATE_H

#include "engines/common/bsdf.h"
#include "engines/tracer/geometry.h"
#include "engines/tracer/lights.h"
#include "engines/tracer/lines.h"
#include "engines/tracer/sampler.h"

#include <gesso/film.h>

/* The engine's render passes. The last three add up to the colour, and follow the orders of sums.h. */
enum { PASS_ALBEDO, PASS_EMISSION, PASS_DIRECT, PASS_INDIRECT, PASS_COUNT };

typedef struct {
    context ctx;
    const gesso_film *film;
    geometry geometry;
    geometry catchers; /* The shadow catchers alone. It is kept up to date only while there are any. */
    lines lines;
    lights lights;
    sampler *sampler;
    bsdf_tables *tables;
    float time; /* Of the frame, in seconds. */
    uint32_t max_bounces;
    float regularization; /* The parameter of this name. */
    float truncation;     /* From find_truncation in regularization.h. */
    uint32_t group_count; /* Of light groups; at least 1. */
} tracer_state;

static inline void add_to_light_group(const tracer_state *self, uint32_t x, uint32_t y, uint32_t group, vec light)
{
    self->film->add_light_group(self->ctx.frame, x, y, group, (const float[]){light[0], light[1], light[2]});
}

#endif
