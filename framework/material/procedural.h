/* The nodes that are formulas, on the processor: as nodes.glsl has them, but with no footprint. */
#ifndef MATERIAL_PROCEDURAL_H
#define MATERIAL_PROCEDURAL_H

#include "base/affine.h"
#include "framework/material/graph.h"

/* From 0 to 1. */
void procedural_random(const double cell[3], double out[3]);

/* Any node that needs no more of the surface than the direction to the eye. */
void procedural_compute(const graph_node *node, const double (*in)[3], vec3 to_eye, double out[4]);

#endif
