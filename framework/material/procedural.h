/*
 * The CPU versions of the material nodes that are formulas: noise, Voronoi, checker, UV transform and Fresnel.
 *
 * Each mirrors a function in nodes.glsl, and both must change together. The one difference is that these evaluate at a
 * point, where the GLSL checker averages over the pixel.
 */
#ifndef MATERIAL_PROCEDURAL_H
#define MATERIAL_PROCEDURAL_H

#include "base/affine.h"
#include "framework/material/graph.h"

/* Hashes a cell's integer coordinates to three numbers in [0, 1). */
void procedural_random(const double cell[3], double out[3]);

/* Computes a node's four numbers from its inputs. It takes the nodes above, and any kind with a `compute` function. */
void procedural_compute(const graph_node *node, const double (*in)[3], vec3 to_eye, double out[4]);

#endif
