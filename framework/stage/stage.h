/* A scene as one profile shows it: what is placed, how it looks, and its meshes ready to draw. It needs no device. */
#ifndef STAGE_STAGE_H
#define STAGE_STAGE_H

#include "drw/world.h"
#include "framework/scene/placement.h"
#include "framework/stage/materials.h"

#include <gesso/scene.h>

typedef struct {
    gesso_light light;
    int node;        /* Below zero if it has none. */
    light_keys keys; /* What the profile says of it. */
} stage_light;

typedef struct {
    scene *scene;
    const profile_settings *settings;
    const profile_keys *keys;         /* Theirs. */
    color_matrix from_rec709;         /* For the scene's colours. */
    const scene_animation *animation; /* Or NULL. */
    int camera;                       /* The node whose camera is used, or -1. */
    int variant;                      /* Of the materials, or -1. */
    unsigned reads;                   /* What the engine and the passes read of every mesh. */
    scene_pose *pose;
    bool *animated;    /* For each node: the animation moves it. */
    box *whole_bounds; /* Of framing.c. */
    looks *looks;
    stage_materials *materials;        /* NULL if the engine takes nothing from them. */
    char *manifests[DRW_MATTE_LAYERS]; /* Of the layers that are asked for. */

    GArray *lights; /* Empty unless the engine reads the scene. */
    bool in_studio;

    /* These three run in parallel. */
    GArray *placements;
    drw_instance *instances;
    uint32_t *instance_looks;

    GPtrArray *meshes;
    GPtrArray *changed_meshes; /* By the last stage_pose. */
    GPtrArray *warnings;
} stage;

/* Any thread may call it. It borrows the settings. */
stage *stage_new(const char *path, const profile_settings *settings, GError **error);
void stage_free(stage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stage, stage_free)

/* Moves the instances and deforms the meshes. `bounds` gets a box around them, in the world. */
bool stage_pose(stage *self, double time, box *bounds, GError **error);

#endif
