/* A scene at one time: where each node is, and the weights of its morph targets. Keys interpolate as glTF 2.0 says. */
#ifndef SCENE_POSE_H
#define SCENE_POSE_H

#include "scene/playback.h"

typedef struct {
    const scene *scene;
    const playback *playback;

    /* A scene_track for each node that a program holds at a place in the world. It is borrowed, and may be NULL. */
    GHashTable *held;

    double time;
    scene_trs *local;
    affine *world;
    double *weights;
} scene_pose;

/* It borrows both. */
scene_pose *scene_pose_new(const scene *source, const playback *playing);
void scene_pose_free(scene_pose *pose);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene_pose, scene_pose_free)

/* The result depends on no earlier time. */
void scene_pose_set(scene_pose *pose, double time);

/* Writes the `count` numbers of a key, at any time. Rotations come out with any length. */
void scene_channel_evaluate(const scene_channel *channel, double time, double *values, size_t count);

/* How far an animation, or a node's own, has played at a time of the scene. */
double scene_clock_time(const scene_clock *clock, double time);
double scene_node_time(const scene_node *node, const playback *playing, double time);

#endif
