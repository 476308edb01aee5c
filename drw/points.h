/*
 * Reads back the opaque surface at each pixel's centre, from which the data passes are made. points.frag rebuilds it
 * from the pixel's first fragment, into four textures.
 */
#ifndef DRW_POINTS_H
#define DRW_POINTS_H

#include "drw/canvas.h"

/* Each array has an element for each pixel, which is zeros where there is no surface. Positions are in render space. */
typedef struct {
    struct {
        float normal[3];
        uint32_t instance; /* The instance's index plus 1. */
    } * normals;
    struct {
        float position[3];
        uint32_t vertex; /* The triangle's provoking vertex, in the geometry's buffers. */
    } * positions;
    struct {
        float uv[2], weights[2]; /* The barycentric weights of the triangle's two other corners. */
    } * uvs;
    struct {
        float position[4]; /* In the mesh's own space. */
    } * locals;
} drw_points;

/* Call it in the first round. With `mapped`, normal maps apply. The points need clearing even if it fails. */
bool drw_find_points(drw_canvas *canvas, rect region, bool mapped, drw_points *points, GError **error);
void drw_points_clear(drw_points *points);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(drw_points, drw_points_clear)

#endif
