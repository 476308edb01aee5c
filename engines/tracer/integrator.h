/*
 * The path tracing loop (Kajiya, "The Rendering Equation", 1986). It traces a wavefront's rays, adds the light of those
 * that leave the scene or cross a lamp, and hands the hits to shading.c, which queues the next rays.
 */
#ifndef TRACER_INTEGRATOR_H
#define TRACER_INTEGRATOR_H

#include "engines/tracer/wavefront.h"

void integrator_init(wavefront *self, const tracer_state *tracer);

/* Moves the hit of a ray that the camera sees along to a line or a point, if one is nearer. */
void integrator_intersect_lines(wavefront *self, struct RTCRayHit *ray);

/* To start a path, fill in the one that this returns, and then call integrator_start_path. */
static inline path *integrator_next_path(wavefront *self)
{
    return &self->batch_paths[self->batch.count];
}

/* Starts that path at hit `index` of `first_hits`. If the wavefront is full, all its paths are then finished. */
void integrator_start_path(wavefront *self, const hit_batch *first_hits, uint32_t index);

/* Follows every path that has been started to its end. */
void integrator_finish(wavefront *self);

#endif
