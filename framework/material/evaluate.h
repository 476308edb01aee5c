/* Computes a material's graph on the processor, as nodes.glsl does on a device, but with no footprint. */
#ifndef MATERIAL_EVALUATE_H
#define MATERIAL_EVALUATE_H

#include "framework/material/graph.h"

/* The outputs of the geometry node, and the vertex colour. */
typedef struct {
    double geometry[GEOMETRY_TIME + 1][3];
    double vertex_color[4];
    uint32_t object; /* In place of the output `random`. */
} graph_point;

/* Some inputs of the surface, of three numbers each. Normal maps and bumps tilt nothing, and GLSL gives grey. */
void graph_evaluate(const material_graph *graph, const graph_point *point, const surface_input *wanted, size_t count,
                    double (*values)[3]);

#endif
