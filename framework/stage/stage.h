/* A scene as one profile shows it: what is placed, how it looks, and its meshes ready to draw. It needs no device. */
#ifndef STAGE_STAGE_H
#define STAGE_STAGE_H

#include "drw/world.h"
#include "framework/scene/placement.h"
#include "framework/stage/looks.h"

typedef struct {
    scene *scene;
    const profile_keys *keys;
    color_matrix from_rec709;         /* For the scene's colours. */
    const scene_animation *animation; /* Or NULL. */
    int camera;                       /* The node whose camera is used, or -1. */
    scene_pose *pose;
    looks *looks;

    /* These three run in parallel. */
    GArray *placements;
    drw_instance *instances;
    uint32_t *instance_looks;

    GPtrArray *meshes;
    GPtrArray *changed_meshes; /* By the last stage_pose. */
    GPtrArray *warnings;
} stage;

/* Any thread may call it. It borrows the settings. */
stage *stage_new(const char *path, const profile_settings *settings, bool with_attributes, GError **error);
void stage_free(stage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stage, stage_free)

/* Moves the instances and deforms the meshes. `bounds` gets a box around them, in the world. */
bool stage_pose(stage *self, double time, box *bounds, GError **error);

#endif
