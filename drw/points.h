/* The opaque surface at each pixel's centre, from which the data passes are made. */
#ifndef DRW_POINTS_H
#define DRW_POINTS_H

#include "drw/canvas.h"

/* Each has an element for each pixel, of zeros where there is nothing. Positions are in render space. */
typedef struct {
    struct {
        float normal[3];
        uint32_t instance; /* From 1. */
    } * normals;
    struct {
        float position[3];
        uint32_t vertex; /* Of the element, in the world's buffers. */
    } * positions;
    struct {
        float uv[2], weights[2]; /* Those of the element's two other corners. */
    } * uvs;
    struct {
        float position[4]; /* In the mesh's own space. */
    } * locals;
} drw_points;

/* In the first round. With `mapped`, normals are the materials'. The points need clearing even if it fails. */
bool drw_find_points(drw_canvas *canvas, rect region, bool mapped, drw_points *points, GError **error);
void drw_points_clear(drw_points *points);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(drw_points, drw_points_clear)

#endif
