/*
 * Next-event estimation: each shading point samples a light, and traces a shadow ray to it. A scattered ray may find
 * the same light, so both are weighted by multiple importance sampling; see lights.h.
 */
#ifndef TRACER_DIRECT_H
#define TRACER_DIRECT_H

#include "engines/tracer/shading_point.h"

/* Adds the light that is not in shadow to each point's camera sample. */
void add_direct_light(wavefront *wave, const shading_list *points);

#endif
