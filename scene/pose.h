/* A scene at one time. */
#ifndef SCENE_POSE_H
#define SCENE_POSE_H

#include "scene/scene.h"

typedef struct {
    const scene *scene;
    scene_trs *local;
    affine *world;
    double *weights;
    GHashTable *held; /* Places in the world, by node. NULL until there is one. */
} scene_pose;

scene_pose *scene_pose_new(const scene *self);
void scene_pose_free(scene_pose *pose);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene_pose, scene_pose_free)

/* False if all its keys say the same. */
bool scene_channel_varies(const scene_channel *channel);

/* From the next scene_pose_set on, the node is there in the world, or with NULL where the scene has it. */
void scene_pose_hold(scene_pose *pose, int node, const affine *world);

/* The result depends on no earlier time. `animation` may be NULL, and holds at its ends. */
void scene_pose_set(scene_pose *pose, const scene_animation *animation, double time);

#endif
