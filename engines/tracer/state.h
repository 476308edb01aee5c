/* One instance of the tracer. tracer.c brings it up to date before a frame; then all threads read it and none writes.
 */
#ifndef TRACER_STATE_H
#define TRACER_STATE_H

#include "engines/common/bsdf.h"
#include "engines/tracer/geometry.h"
#include "engines/tracer/lights.h"
#include "engines/tracer/sampler.h"

#include <gesso/film.h>

/* The engine's render passes. The last three add up to the colour. */
enum { PASS_ALBEDO, PASS_EMISSION, PASS_DIRECT, PASS_INDIRECT, PASS_COUNT };

typedef struct {
    context ctx;
    const gesso_film *film;
    geometry geometry;
    lights lights;
    sampler *sampler;
    bsdf_tables *tables;
    float time; /* Of the frame, in seconds. */
    uint32_t max_bounces;
} tracer_state;

#endif
