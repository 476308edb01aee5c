/*
 * A scene file's contents. Once loaded it is never changed, and every index and range in it is valid. An index is -1
 * where there is nothing. Everything has a name: "node7" stands in where the file gives none.
 */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "base/affine.h"
#include "base/error.h"
#include "scene/lookup.h"
#include "scene/material.h"
#include "scene/stream.h"

enum {
    SCENE_MAX_ELEMENTS = 1 << 27, /* In an accessor, and in all meshes together. */
    SCENE_MAX_JOINT_SETS = 4,
};

typedef struct {
    scene_stream position, normal, tangent;
} scene_target;

typedef struct {
    int corners; /* Of an element: points, lines and triangles are all lists. */
    uint32_t element_count, vertex_count;
    uint32_t *indices;
    float *positions;
    box bounds;

    /* Only the vertices that are used are counted above. This has the place of each in the streams below. */
    uint32_t *vertices;
    scene_stream normal, tangent, uv[2], color;
    scene_stream joints[SCENE_MAX_JOINT_SETS], weights[SCENE_MAX_JOINT_SETS];
    uint32_t joints_needed;
    scene_target *targets;
    size_t target_count;

    int material;
    struct scene_variant_material {
        int variant, material;
    } * variants;
    size_t variant_count;
} scene_primitive;

typedef struct {
    const char *name;
    scene_primitive *primitives;
    size_t primitive_count;
    double *weights;
    size_t weight_count;
} scene_mesh;

typedef struct {
    double translation[3], rotation[4], scale[3];
} scene_trs;

typedef struct {
    const char *name;
    int parent, mesh, skin, camera, light;
    scene_trs trs;
    const affine *matrix; /* In place of `trs`, unless it is NULL. */
    double *weights;      /* As many as its mesh has. */
    size_t first_weight;  /* Their place among all nodes' weights. */
    affine *copies;       /* Where the mesh stands in the node, if it is instanced. */
    size_t copy_count;
} scene_node;

typedef struct {
    const char *name;
    int *joints;
    affine *inverse_binds;
    size_t joint_count;
} scene_skin;

typedef struct {
    const char *name;
    bool perspective;
    double half_height; /* At distance 1, if it is perspective. */
    double near, far;   /* `far` may be infinite. */
} scene_camera;

typedef enum { SCENE_DIRECTIONAL, SCENE_POINT, SCENE_SPOT } scene_light_kind;
extern const char *const scene_light_kinds[];

typedef struct {
    const char *name;
    scene_light_kind kind;
    double color[3], intensity, range, inner_angle, outer_angle;
} scene_light;

typedef enum { SCENE_TRANSLATION, SCENE_ROTATION, SCENE_SCALE, SCENE_WEIGHTS } scene_property;
typedef enum { SCENE_LINEAR, SCENE_STEP, SCENE_CUBIC } scene_interpolation;

typedef struct {
    int node;
    scene_property path;
    scene_interpolation interpolation;
    scene_stream times, values;
} scene_channel;

typedef struct {
    const char *name;
    scene_channel *channels;
    size_t channel_count;
    double end; /* The time of its last key. */
} scene_animation;

/* One of the arrangements that glTF calls scenes. */
typedef struct {
    const char *name;
    int *roots;
    size_t root_count;
} scene_set;

typedef struct {
    const char *path;
    scene_node *nodes;
    scene_mesh *meshes;
    scene_material *materials; /* The last one is the default, for primitives that name none. */
    scene_texture *textures;
    scene_image *images;
    scene_skin *skins;
    scene_camera *cameras;
    scene_light *lights;
    scene_animation *animations;
    scene_set *sets; /* At least one. */
    const char **variants;
    size_t node_count, mesh_count, material_count, texture_count, image_count, skin_count, camera_count, light_count,
        animation_count, set_count, variant_count, weight_count;
    int default_set;
    int *order; /* All nodes, each after its parent. */

    scene_files named;                /* Its own file is the first. */
    GPtrArray *extensions, *warnings; /* Strings. */
    GPtrArray *memory, *files;        /* What the pointers above point into. */
} scene;

typedef struct {
    const char *home;         /* The folder that has the importer. */
    const char *const *roots; /* The folders that it may read besides its own, up to NULL. */
    const char *up;           /* For what is imported: "y", "z", or NULL for the file's word; */
    double unit;              /* and its metres, or 0 likewise. */
} scene_options;

/* Whether its extension is that of a scene, even one that is only refused with advice. */
bool scene_has_extension(const char *path);

/* Any thread may call it. */
scene *scene_load(const char *path, const scene_options *options, GError **error);

/* Adds what scene_load would put into `named`, without reading the meshes. A damaged file lists what it can. */
void scene_list_files(const char *path, const scene_options *options, scene_files *named);

void scene_free(scene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene, scene_free)

/* Gives `memory`, which came from g_malloc, to the scene, and returns it. */
void *scene_keep(scene *self, void *memory);
#define SCENE_NEW(self, type, count) ((type *)scene_keep(self, g_new0(type, count)))

/* Whether each node is in a set. The caller frees the array. */
bool *scene_set_members(const scene *self, int set);

#endif
