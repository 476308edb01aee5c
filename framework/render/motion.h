/* Where the points of one frame are in another. */
#ifndef RENDER_MOTION_H
#define RENDER_MOTION_H

#include "drw/points.h"
#include "framework/prepare/prepared.h"

/* A posed world and its camera, kept for after they have moved on. */
typedef struct {
    drw_view view; /* In the world. */
    affine *worlds;
    GHashTable *deformed; /* A copy of the positions of each mesh that deforms. */
} motion_snapshot;

motion_snapshot *motion_snapshot_new(const drw_canvas_desc *canvas, const prepared_scene *prepared,
                                     const drw_camera *camera);
void motion_snapshot_free(motion_snapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(motion_snapshot, motion_snapshot_free)

/* The pixels from one of the canvas's points to its place in the snapshot, or zeros if that is behind the camera. */
void motion_to(const motion_snapshot *other, const prepared_scene *prepared, const drw_view *view,
               const drw_points *points, size_t index, float step[2]);

#endif
