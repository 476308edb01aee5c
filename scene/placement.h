/* The primitives that nodes put into the world. */
#ifndef SCENE_PLACEMENT_H
#define SCENE_PLACEMENT_H

#include "scene/deform.h"

enum { SCENE_MAX_PLACEMENTS = (1 << 24) - 1 };

typedef struct {
    int node;
    const scene_primitive *primitive;
    const affine *copy; /* Its place in an instanced node, or NULL. */
} scene_placement;

/* For the nodes that `shown` marks: an array of placements, with those of each primitive side by side. */
GArray *scene_placements(const scene *self, const bool *shown, GError **error);

/* Whether its primitive exists at a time of the scene. */
bool scene_placement_exists(const scene_placement *placement, const scene_pose *pose, double time);

/* From the primitive's vertices to the world, given the transform of its node or the one that scene_deform gave. */
affine scene_placement_world(const scene_placement *placement, const affine *node_world);

typedef void (*hull_visitor)(void *user, const affine *world, const float *points, size_t count);

/*
 * Calls `visit` with runs of points, and their transform to the world, whose hull holds all that is placed. They are
 * the posed vertices or, where instances would make those too many to visit, the corners of boxes.
 */
void scene_visit_hull(const scene_pose *pose, const GArray *placements, hull_visitor visit, void *user);
void scene_visit_box(const box *bounds, const affine *world, hull_visitor visit, void *user);

/* The visitor that grows a box. */
void scene_add_to_box(void *bounds, const affine *world, const float *points, size_t count);

#endif
