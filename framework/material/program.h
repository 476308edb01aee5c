/* A graph as a list of steps, which compute it on the processor as compile.c's GLSL does on a device. */
#ifndef MATERIAL_PROGRAM_H
#define MATERIAL_PROGRAM_H

#include "base/quad.h"
#include "framework/material/graph.h"

#include <gesso/scene.h>

/* What a program may read of a point, after the outputs of the geometry node. */
enum { POINT_BITANGENT = GEOMETRY_TIME + 1, POINT_VERTEX_COLOR, POINT_VALUES };

/* The point itself, and for bumps two more a step away. */
enum { POINT_HERE, POINT_ACROSS, POINT_DOWN, POINT_PLACES };

/* Numbers are in all four lanes. For `random` it has the object's index, as an integer. */
typedef struct {
    quad at[POINT_PLACES][POINT_VALUES];
} graph_point;

typedef struct {
    uint32_t reads; /* A bit for each of the point's values. */
    bool reads_nearby;
    const char *glsl_node; /* The name of one that it needs, and takes for grey. */

    gesso_material constants;
    GArray *steps, *results;
} graph_program;

/* It borrows the graph, whose images have their texels. */
graph_program *graph_program_new(const material_graph *graph, gesso_material_part part);
void graph_program_free(graph_program *self);

/* It takes all the points through one step before the next, so that their waits overlap. */
void graph_program_run(const graph_program *self, const graph_point *points, gesso_material *const *materials,
                       size_t count);

#endif
