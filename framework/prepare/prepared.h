/* A scene as one profile shows it: what is placed, how it looks, and its meshes ready to draw. It needs no device. */
#ifndef PREPARE_PREPARED_H
#define PREPARE_PREPARED_H

#include "base/digest.h"
#include "drw/geometry.h"
#include "framework/prepare/materials.h"
#include "framework/prepare/motion_sample.h"
#include "scene/placement.h"

#include <gesso/scene.h>

enum { LIGHT_ADDED = -1, LIGHT_OF_STUDIO = -2 };

typedef struct {
    gesso_light light;
    int node;        /* Or one of the two above. */
    light_keys keys; /* What the profile says of it. */
} prepared_light;

typedef struct {
    scene *scene;
    const profile_settings *settings;
    const profile_keys *keys;         /* Theirs. */
    color_matrix from_rec709;         /* For the scene's colours. */
    digest contents;                  /* Of the scene's files, if the settings ask for it. */
    const scene_animation *animation; /* All that play, merged, or NULL. */
    int camera;                       /* The node whose camera is used, or -1. */
    size_t camera_count;
    int variant;    /* Of the materials, or -1. */
    unsigned reads; /* What the engine and the passes read of every mesh. */
    scene_pose *pose;
    bool *members, *shown;     /* For each node: it is in the chosen scene; and not hidden either. */
    bool *animated;            /* For each node: the animation moves it, or a program has. */
    GHashTable *nodes_by_name; /* Of moves.c. */
    box *whole_bounds;         /* Of framing.c. */
    scene_overrides *overrides;
    prepared_materials *materials;     /* NULL if the engine takes nothing from them. */
    char *manifests[DRW_MATTE_LAYERS]; /* Of the layers that are asked for. */

    GArray *lights;     /* Empty unless the engine or an overlay reads them. */
    double light_scale; /* What multiplies the scene's own, or 0 if they are not read or it has none. */
    bool in_studio;
    double studio_rotation;

    /* These three run in parallel. */
    GArray *placements;
    drw_instance *instances;
    uint32_t *instance_groups;

    /* If the engine reads the scene: the last prepared_pose, and those from the shutter's opening to its closing. */
    motion_sample now, steps[MOST_MOTION_STEPS];
    int step_count;

    GPtrArray *meshes;
    GPtrArray *changed_meshes; /* By the last prepared_pose. */
    GPtrArray *warnings;
} prepared_scene;

/* How the profile has a scene's file read. It borrows the settings. */
scene_options prepared_scene_options(const profile_settings *settings);

/* Takes the scene, and makes a prepared scene with its choices, placements and lights. It lacks what drawing needs. */
prepared_scene *prepared_new_outline(scene *source, const profile_settings *settings, GError **error);

/* Any thread may call it. It borrows the settings. */
prepared_scene *prepared_new(const char *path, const profile_settings *settings, GError **error);
void prepared_free(prepared_scene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prepared_scene, prepared_free)

/* Sets `camera` as these keys say. */
bool prepared_choose_camera(prepared_scene *self, const profile_keys *keys, GError **error);

/* Returns how many objects it shows. */
size_t prepared_count(const prepared_scene *self, size_t *triangles);

/* Whether the engine is to take it for opaque. It needs the materials. */
static inline bool prepared_is_opaque(const prepared_scene *self, const drw_instance *instance)
{
    return instance->holdout || self->materials->materials[instance->material].opacity == DRW_OPAQUE;
}

/* Moves the instances and deforms the meshes. `bounds` gets a box around them, in the world. */
bool prepared_pose(prepared_scene *self, double time, box *bounds, GError **error);

#endif
