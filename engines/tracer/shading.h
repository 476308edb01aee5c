/* Shades a batch of hits: adds their emission, builds their BSDFs, samples the lights, and scatters the paths. */
#ifndef TRACER_SHADING_H
#define TRACER_SHADING_H

#include "engines/tracer/wavefront.h"

/* Empties the wavefront's batch, and queues the rays of the paths that go on. */
void shade_batch(wavefront *wave);

#endif
