/*
 * Shading of the few materials that have extras: anisotropy, iridescence, dispersion or diffuse transmission.
 *
 * Dispersive glass bends each colour channel in its own way. A path that meets it goes on with one channel, which it
 * picks in proportion to its throughput. So it picks that same channel at all later glass.
 */
#ifndef TRACER_EXTRAS_H
#define TRACER_EXTRAS_H

#include "engines/tracer/shading_point.h"

/* Asks the host for the point's extras, and makes its BSDF. */
void extras_make_bsdf(const tracer_state *tracer, shading_point *self);

/* If those have dispersion, narrows the path and its BSDF to one channel. */
void extras_disperse(const tracer_state *tracer, shading_point *self);

#endif
