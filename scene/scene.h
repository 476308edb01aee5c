/*
 * A scene in flat arrays: a file's contents, what a program has built, or many of those put together (assembly.h).
 * builder.h fills it. After that it never changes, so threads and renderers share it by reference, and every index and
 * range in it is valid. An index is -1 where there is nothing. Everything has a name, such as "node7" if its source
 * gives none.
 */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "base/error.h"
#include "scene/lookup.h"
#include "scene/material.h"
#include "scene/stream.h"
#include "scene/track.h"

enum {
    SCENE_MAX_ELEMENTS = 1 << 27, /* In one stream, and in all meshes together. */
    SCENE_MAX_NODES = 1 << 23,
    SCENE_MAX_WEIGHTS = 1 << 24, /* Of all nodes' morph targets together. */
    SCENE_MAX_COPIES = 1 << 24,  /* Of all instanced nodes together. */
    SCENE_MAX_JOINT_SETS = 4,
};

/* A morph target: what it adds to each vertex. */
typedef struct {
    scene_stream position, normal, tangent;
} scene_target;

typedef struct {
    const char *name; /* As glTF has them: "TEXCOORD_2", or "_TEMPERATURE". */
    scene_stream values;
} scene_attribute;

/* A primitive's vertices at one time. Between two samples they move in straight lines. */
typedef struct {
    double time;
    const float *positions, *normals; /* Like the primitive's `positions`. The normals may be NULL. */
} scene_vertex_sample;

/* Points, lines or triangles of one material. */
typedef struct {
    uint64_t stamp; /* Only primitives with the same elements and vertices have the same one. */
    int corners;    /* Of an element: 1, 2 or 3. */
    uint32_t element_count, vertex_count;
    const uint32_t *indices;
    const float *positions;
    box bounds;

    /* `vertex_count` has only the vertices that elements use. The streams have all that the source gave. */
    uint32_t source_vertex_count;
    const uint32_t *vertices; /* For each one that is used, its place in the streams. */
    scene_stream normal, tangent, color;
    scene_stream joints[SCENE_MAX_JOINT_SETS], weights[SCENE_MAX_JOINT_SETS];
    uint32_t joints_needed;
    const scene_attribute *attributes; /* All other streams, texture coordinates among them. */
    size_t attribute_count;
    const scene_target *targets;
    size_t target_count;

    /* In the order of their times. If there are any, they replace `positions` and `normal`. */
    const scene_vertex_sample *samples;
    size_t sample_count;

    /* It exists from `begin` until just before `end`. A mesh whose topology changes has a primitive for each span. */
    bool is_transient;
    double begin, end;

    int material;
    const struct scene_variant_material {
        int variant, material;
    } * variants;
    size_t variant_count;
} scene_primitive;

typedef struct {
    const char *name;
    scene_primitive *primitives;
    size_t primitive_count;
    double *weights; /* Of its morph targets, at rest. */
    size_t weight_count;
} scene_mesh;

typedef struct {
    double translation[3], rotation[4], scale[3];
} scene_trs;

#define SCENE_REST_TRS ((scene_trs){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}})

/* Turns the scene's time into that of an animation. Both are in seconds. */
typedef struct {
    double delay;
    double period; /* After which it starts again. With 0 it holds at its ends. */
} scene_clock;

typedef struct {
    const char *name;
    int parent, mesh, skin, camera, light;
    scene_trs trs;
    const scene_track *track; /* In place of `trs`, unless it is NULL. */
    const scene_clock *clock; /* NULL for a node of the main file. */
    const double *weights;    /* As many as its mesh has. */
    size_t first_weight;      /* Their place among all nodes' weights. */
    const affine *copies;     /* Where the mesh stands in the node, if it is instanced. */
    size_t copy_count;
    const char *asset; /* Its name among the mattes of assets, or NULL for its parent's. */
    bool is_invisible; /* It shows no mesh and no light, and nor do its descendants. */
    bool is_streamed;  /* It is one of a timeline's. */
} scene_node;

#define SCENE_EMPTY_NODE                                                                                               \
    ((scene_node){.parent = -1, .mesh = -1, .skin = -1, .camera = -1, .light = -1, .trs = SCENE_REST_TRS})

typedef struct {
    const char *name;
    int *joints;
    affine *inverse_binds;
    size_t joint_count;
} scene_skin;

typedef struct {
    const char *name;
    bool perspective;
    double half_height;                           /* At distance 1, if it is perspective. */
    double near, far;                             /* `far` may be infinite. With 0 for both, nothing is clipped. */
    double shift[2], lens_radius, focus_distance; /* As in gesso_camera_desc. */
} scene_camera;

/* The numbers are those of gesso_light_kind. A dome is the world, so no engine gets it as a light. */
typedef enum { SCENE_DIRECTIONAL, SCENE_POINT, SCENE_SPOT, SCENE_RECT, SCENE_DISK, SCENE_DOME } scene_light_kind;
extern const char *const scene_light_kinds[];

/* It shines along its node's -z. */
typedef struct {
    const char *name;
    scene_light_kind kind;
    double color[3], intensity, range, inner_angle, outer_angle;
    double size;          /* A diameter: in metres, or for a directional light in degrees. */
    double dimensions[2]; /* Of a rectangle, along x and y. */
    bool has_known_units; /* Its intensity is in Gesso's, so no scale is guessed for it. */
    bool casts_no_shadow;
    int image; /* Of a dome. */
} scene_light;

typedef enum { SCENE_TRANSLATION, SCENE_ROTATION, SCENE_SCALE, SCENE_WEIGHTS } scene_property;
typedef enum { SCENE_LINEAR, SCENE_STEP, SCENE_CUBIC } scene_interpolation;

typedef struct {
    int node;
    scene_property path;
    scene_interpolation interpolation;
    scene_stream times, values;
} scene_channel;

/* Keys for numbers of a material, a light or a camera, or for a node's visibility. pointers.h plays them. */
typedef struct {
    enum { POINTER_MATERIAL, POINTER_LIGHT, POINTER_CAMERA, POINTER_FIELD_OF_VIEW, POINTER_VISIBILITY } target;
    size_t offset;         /* Of the doubles in their struct. */
    scene_channel channel; /* Its node is the item's index. */
} scene_pointer;

typedef struct {
    const char *name;
    scene_channel *channels;
    size_t channel_count;
    double end; /* The time of its last key. */
    scene_pointer *pointers;
    size_t pointer_count;
} scene_animation;

/* One of the arrangements that glTF calls scenes. */
typedef struct {
    const char *name;
    int *roots;
    size_t root_count;
} scene_set;

typedef struct scene scene;

/*
 * The source of a shot that is too large to hold for all time, or that changes in ways that a scene can't describe. It
 * gives a scene for each time instead. Those share whatever stays the same. `clips` are the animations that play. Any
 * thread may call it.
 */
typedef struct scene_timeline {
    scene *(*at)(struct scene_timeline *self, const GArray *clips, double time, GError **error);
    void (*free)(struct scene_timeline *self);
} scene_timeline;

struct scene {
    const char *path; /* What messages call it. */
    scene_node *nodes;
    scene_mesh *meshes;
    scene_material *materials;
    scene_texture *textures;
    scene_image *images;
    scene_skin *skins;
    scene_camera *cameras;
    scene_light *lights;
    scene_animation *animations;
    scene_set *sets; /* At least one. */
    const char **variants;
    size_t node_count, mesh_count, material_count, texture_count, image_count, skin_count, camera_count, light_count,
        animation_count, set_count, variant_count;

    size_t element_count, weight_count, copy_count; /* The totals that have limits. */
    int default_set;
    int default_material; /* Of primitives that name none. */
    bool has_ground;      /* Its last node and its last material are the ground's, which no pattern matches. */
    int *order;           /* All nodes, each after its parent. */
    double sampled_begin, sampled_end; /* The times that the main file's tracks and vertex samples span. */
    double frame_rate;                 /* Of the main file, if its frames are numbered. Otherwise 0. */
    scene_animation parts_animation;   /* Of all parts of an assembly. It plays whichever other animation does. */

    scene_timeline *timeline; /* Or NULL. The scene owns it, and is its first state. */
    bool is_streamed;         /* Some of its nodes are only right for one time. */
    box streamed_bounds;      /* Around those, at all times. */

    scene_files named;                /* The files that it was read from, its own first. */
    GPtrArray *extensions, *warnings; /* Strings. */
    GPtrArray *memory, *files;        /* What the pointers above point into: plain memory, and GBytes. */
    GPtrArray *sources;               /* Other scenes that they point into. */
    size_t size;                      /* About how many bytes it holds. */
};

scene *scene_ref(scene *self);
void scene_unref(scene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene, scene_unref)

static inline bool scene_node_is_ground(const scene *self, int node)
{
    return self->has_ground && (size_t)node + 1 == self->node_count;
}

static inline bool scene_material_is_ground(const scene *self, int material)
{
    return self->has_ground && (size_t)material + 1 == self->material_count;
}

/* Whether each node is in a set. The caller frees the array. */
bool *scene_set_members(const scene *self, int set);

/* Whether each node and all its ancestors are visible. The caller frees the array. */
bool *scene_find_visible(const scene *self);

/* A set of texture coordinates. The stream has no data if the primitive lacks that set. */
scene_stream scene_primitive_uv(const scene_primitive *primitive, int set);

/* The first node of this name, or -1. It looks at each in turn. */
int scene_find_node(const scene *self, const char *name);

/* The first node of each name, plus 1. The table borrows the names. */
GHashTable *scene_index_nodes(const scene *self);

#endif
