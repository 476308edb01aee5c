/*
 * Embree's filter functions, which accept or reject candidate hits as Embree finds them, in any order. The ray's query
 * must be that of a wavefront.
 */
#ifndef TRACER_FILTERS_H
#define TRACER_FILTERS_H

#include "engines/common/embree.h"

/* For a path's rays. They pass a surface with the probability 1 - alpha, and camera rays pass what is
 * hidden from them. */
void filter_path_hits(const struct RTCFilterFunctionNArguments *candidates);

/* For shadow rays. Each surface multiplies the ray's light by its transmittance, and blocks the ray if none is left. */
void filter_shadow_hits(const struct RTCFilterFunctionNArguments *candidates);

/* Rejects the back faces of one-sided instances. */
void filter_back_faces(const struct RTCFilterFunctionNArguments *candidates);

#endif
