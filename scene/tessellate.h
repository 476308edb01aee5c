/*
 * Turns curves and points that have widths into triangles, which every engine can draw. A curve becomes a tube, whose
 * rings are carried along it by parallel transport (Bishop, 1975) so that it doesn't twist. A point becomes a ball.
 */
#ifndef SCENE_TESSELLATE_H
#define SCENE_TESSELLATE_H

#include <stddef.h>
#include <stdint.h>

/* Polylines that follow each other in one array of vertices, or points. */
typedef struct {
    uint32_t vertex_count;
    const float *widths;         /* A diameter for each vertex. */
    const uint32_t *curve_sizes; /* How many vertices each curve has, at least 2. NULL for points. */
    uint32_t curve_count;
} strands;

/* Each of the vertices becomes so many, side by side. */
uint32_t tessellate_vertex_factor(const strands *shape);
size_t tessellate_triangle_count(const strands *shape);

/* These fill arrays of those sizes. `centers` has the positions of the shape's own vertices. */
void tessellate_indices(const strands *shape, uint32_t *indices);
void tessellate_vertices(const strands *shape, const float *centers, float *positions, float *normals);

#endif
