/* Writes a graph as GLSL. Its numbers go into a table, so that graphs of one shape get the same text. */
#ifndef MATERIAL_COMPILE_H
#define MATERIAL_COMPILE_H

#include "framework/material/graph.h"

/* What it reads of meshes. */
enum { READS_FIRST_TEXEL = 1 << 0, READS_SECOND_UV = 1 << 1, READS_TANGENTS = 1 << 2, READS_UV = 1 << 3 };

typedef struct {
    drw_material material; /* It lacks its images, which the caller decodes from `images`. */
    graph_image *images;   /* There may be more than a device can bind. */
    size_t image_count;
    graph_image *extra_images; /* Those that graph_compile_extras has found. No device binds them. */
    size_t extra_image_count;
    unsigned reads;
} compiled_graph;

/* Only the parts that the GESSO_ENGINE_... flags ask for, with what those link to. `memory` gets what it points to. */
void graph_compile(const material_graph *graph, uint32_t engine_flags, compiled_graph *result, GPtrArray *memory);

/* Adds the features of the extras to a result, and what they read. They have no GLSL: only the CPU evaluates them. */
void graph_compile_extras(const material_graph *graph, compiled_graph *result, GPtrArray *memory);

#endif
