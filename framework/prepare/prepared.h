/*
 * A scene as one profile shows it: which objects are placed, their materials compiled, and their meshes ready to draw.
 * prepare.h makes one, on any thread and without a device. An edit makes another, which finds in the caches all the
 * meshes and images that the edit has left alone. posing.h then moves it to the time of each frame.
 */
#ifndef PREPARE_PREPARED_H
#define PREPARE_PREPARED_H

#include "drw/geometry.h"
#include "framework/prepare/materials.h"
#include "framework/prepare/motion_sample.h"
#include "scene/placement.h"

#include <gesso/scene.h>

enum { LIGHT_ADDED = -1, LIGHT_OF_STUDIO = -2 };
enum { GROUND_PIECES = 4 };

typedef struct {
    gesso_light light;
    int node;               /* Or one of the two above. */
    light_keys keys;        /* What the profile says of it. */
    double dimensions[2];   /* Of a rectangle. */
    gesso_light_kind shape; /* Its kind, even if the engine gets a point light in its place. */
} prepared_light;

/* Unless the studio takes its place. */
typedef struct {
    bool is_given;
    const char *path;            /* Its image is either a file that the profile names, */
    const scene_image *embedded; /* or one of the scene's, or there is none. */
    double color[3];             /* It multiplies the image, and includes the strength. */
    double rotation;             /* About +y, in radians. */
    bool is_tilted;              /* The image has to be turned by `tilt` first. */
    affine tilt;
} prepared_world;

typedef struct {
    scene *scene; /* It holds a reference to this and to the settings. */
    profile_settings *settings;
    const profile_keys *keys; /* Those of the settings. */
    color_matrix from_rec709; /* For the scene's colours. */
    digest contents;          /* Of the scene's files, if the settings ask for it. */
    GPtrArray *warnings;

    /* What the profile has chosen. */
    playback *playback;
    int camera; /* The node whose camera is used, or -1. */
    size_t camera_count;
    int variant; /* Of the materials, or -1. */
    scene_overrides *overrides;

    /* For each node. */
    bool *members;  /* It is in the chosen set. */
    bool *shown;    /* It is that, and not hidden. */
    bool *animated; /* The scene's own animation moves it. */

    scene_pose *pose;
    GHashTable *held;  /* The pose borrows it. */
    box *whole_bounds; /* Empty until framing_whole_bounds has found them. */

    GArray *lights;        /* Empty unless the engine or an overlay reads them. */
    double light_scale;    /* What multiplies the scene's own lights, or 0 if they are not read or it has none. */
    uint64_t *light_links; /* For each node, the `link` of each light that lights it. NULL if no light has one. */
    prepared_world world;
    bool in_studio;
    double studio_rotation;

    /* The placements of all times, and those that exist at `topology_time`. They are mostly the same array. */
    GArray *lifelong_placements, *object_placements;
    double topology_time;
    affine ground_pieces[GROUND_PIECES];

    /* These three run in parallel. They start with `object_placements`, which the ground's pieces may follow. */
    GArray *placements;
    drw_instance *instances;
    uint32_t *instance_groups;

    prepared_materials *materials;     /* NULL if the engine takes nothing from them. */
    char *manifests[DRW_MATTE_LAYERS]; /* Of the mattes that are asked for. */
    GPtrArray *meshes;
    GPtrArray *mesh_resources; /* They keep the meshes in their cache. */
    GPtrArray *changed_meshes; /* By the last prepared_pose. */

    /* If the engine reads the scene: the last pose, and those from the shutter's opening to its closing. */
    motion_sample now, steps[MOST_MOTION_STEPS];
    int step_count;
} prepared_scene;

void prepared_free(prepared_scene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prepared_scene, prepared_free)

static inline const scene_placement *prepared_placement(const prepared_scene *self, size_t index)
{
    return &g_array_index(self->placements, scene_placement, index);
}

static inline uint64_t prepared_light_links(const prepared_scene *self, const drw_instance *instance)
{
    return self->light_links ? self->light_links[instance->object] : 0;
}

/* The index of a primitive's material in the chosen variant. */
int prepared_material_of(const prepared_scene *self, const scene_primitive *primitive);

/* Returns how many objects it shows. */
size_t prepared_count(const prepared_scene *self, size_t *triangles);

/* Whether the engine is to take an instance for opaque. It needs the materials. */
static inline bool prepared_is_opaque(const prepared_scene *self, const drw_instance *instance)
{
    return instance->holdout || self->materials->materials[instance->material].opacity == DRW_OPAQUE;
}

/* The time of a frame, in seconds. */
static inline double prepared_time_of(const profile_keys *keys, double frame)
{
    return (frame - keys->render.first_frame.number) / keys->render.fps.number;
}

#endif
