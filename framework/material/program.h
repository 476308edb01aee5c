/*
 * Evaluates a material graph on the CPU, for the engines that read the scene table.
 *
 * graph_program_new flattens the graph into a list of steps, one for each node that the surface needs, and
 * graph_program_run interprets that list for a batch of surface points. compile.c turns the same graph into GLSL, and
 * tests/material_agreement.c checks that both give the same values.
 */
#ifndef MATERIAL_PROGRAM_H
#define MATERIAL_PROGRAM_H

#include "base/quad.h"
#include "framework/material/graph.h"

#include <gesso/scene.h>

/* The values of a surface point are the outputs of the geometry node (geometry_output), followed by these. */
enum { POINT_BITANGENT = GEOMETRY_TIME + 1, POINT_VERTEX_COLOR, POINT_VALUES };

/* The shaded point, and two neighbours on its triangle, from which a bump node takes finite differences, and an
 * image its footprint. */
enum { POINT_HERE, POINT_ACROSS, POINT_DOWN, POINT_PLACES };

enum { GRAPH_MOST_POINTS = 32 };

/* The input of a program. The neighbours have only their coordinates: positions and uvs. A scalar is repeated in all
 * four lanes of its quad. The exception is GEOMETRY_RANDOM, whose first lane has the bits of the object's index as an
 * integer. */
typedef struct {
    quad at[POINT_PLACES][POINT_VALUES][GRAPH_MOST_POINTS];
} graph_points;

/* The surface inputs from SURFACE_FIRST_EXTRA on. */
typedef struct {
    gesso_material_extras extras;
    float anisotropy_rotation; /* In degrees. The caller must still turn the anisotropy's direction by it. */
} graph_extras;

typedef struct {
    uint32_t reads;        /* Bit n is set if the caller must fill in value n of each point. */
    uint32_t reads_nearby; /* Likewise, for POINT_ACROSS and POINT_DOWN. */
    const char *glsl_node; /* The name of a GLSL node in use, or NULL. The CPU can't run one, so it counts as grey. */

    bool gives_extras; /* Its output is a graph_extras, and else a gesso_material. */
    union {
        gesso_material material;
        graph_extras extras;
    } constants; /* The surface inputs that are the same at every point. */
    GArray *steps, *results;
} graph_program;

/* Makes a program that computes `part` of the material. It borrows the graph, whose images must be decoded. */
graph_program *graph_program_new(const material_graph *graph, gesso_material_part part);

/* Likewise, for the extras. */
graph_program *graph_program_new_for_extras(const material_graph *graph);
void graph_program_free(graph_program *self);

/* Fills in *outputs[i] for the points from `first` on. It runs one step for all points before the next step, so that
 * their cache misses overlap. */
void graph_program_run(const graph_program *self, const graph_points *points, size_t first, size_t count,
                       void *const *outputs);

#endif
