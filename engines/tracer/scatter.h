/*
 * Continues paths from their shading points. Russian roulette ends some (Arvo and Kirk, "Particle Transport and Image
 * Synthesis", 1990), and each survivor samples its BSDF for the next ray.
 */
#ifndef TRACER_SCATTER_H
#define TRACER_SCATTER_H

#include "engines/tracer/shading_point.h"

/* Queues the next rays in the wavefront. It must follow add_direct_light, since it changes the paths. */
void scatter_paths(wavefront *wave, const shading_list *points);

#endif
