/* A scene at one time. */
#ifndef SCENE_POSE_H
#define SCENE_POSE_H

#include "framework/scene/scene.h"

typedef struct {
    const scene *scene;
    scene_trs *local;
    affine *world;
    double *weights;
} scene_pose;

scene_pose *scene_pose_new(const scene *self);
void scene_pose_free(scene_pose *pose);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene_pose, scene_pose_free)

/* False if all its keys say the same. */
bool scene_channel_varies(const scene_channel *channel);

/* The result depends on nothing that the pose held. `animation` may be NULL, and holds at its ends. */
void scene_pose_set(scene_pose *pose, const scene_animation *animation, double time);

#endif
