/*
 * A polygon soup: what the simple formats have in common. A corner picks its position, its texture coordinates, its
 * normal and its colour from separate lists. soup_finish turns that into a scene's primitives.
 */
#ifndef FORMATS_SOUP_H
#define FORMATS_SOUP_H

#include "scene/builder.h"

enum { SOUP_POSITION, SOUP_UV, SOUP_NORMAL, SOUP_COLOR, SOUP_LISTS };
#define SOUP_NONE UINT32_MAX

typedef struct {
    uint32_t of[SOUP_LISTS];
} soup_corner;

/* A polygon of three corners or more, a line of two, or a point. Its corners follow those of the face before. */
typedef struct {
    uint32_t size;
    uint32_t batch;
    uint32_t smoothing; /* Corners without a normal get a smooth one among the faces of this group, unless it is 0. */
} soup_face;

/* A growing array of items of one size. */
typedef struct {
    void *items;
    size_t count, room;
} soup_list;

void soup_list_grow(soup_list *self, size_t item_size);

/* Returns the place for one more item. */
static inline void *soup_list_add(soup_list *self, size_t item_size)
{
    if (self->count == self->room)
        soup_list_grow(self, item_size);
    return (char *)self->items + item_size * self->count++;
}

typedef struct {
    int node, material; /* The material is an index into `materials`. */
} soup_batch;

typedef struct {
    scene *scene;
    file_lookup *lookup;
    bool names_only; /* Only the files that it names are wanted. */

    /* Floats: three, two, three and four for each. Positions count from `origin`, so that survey coordinates fit. */
    soup_list lists[SOUP_LISTS];
    vec3 origin;
    bool has_origin;

    soup_list faces, corners;
    GArray *attributes; /* scene_attribute, with a value for each position. */

    GArray *nodes;     /* scene_node. The first is the root, and has the file's name. */
    GArray *materials; /* scene_material. The first is for faces that name none. */
    GArray *batches;   /* soup_batch. */
    GHashTable *known; /* For the key of a node, a material, a batch or an image, its index plus 1. */
} soup;

static const uint32_t soup_widths[SOUP_LISTS] = {3, 2, 3, 4};

static inline float *soup_item(const soup *self, int list, size_t index)
{
    return (float *)self->lists[list].items + soup_widths[list] * index;
}

soup soup_new(scene *target, const char *const *roots, bool names_only);
void soup_clear(soup *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(soup, soup_clear)

void soup_warn(soup *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each returns the new item's index. Texture coordinates have v upwards, and colours are sRGB from 0 to 1. */
uint32_t soup_add_position(soup *self, const double position[3]);
uint32_t soup_add_uv(soup *self, const double uv[2]);
uint32_t soup_add_normal(soup *self, const double normal[3]);
uint32_t soup_add_color(soup *self, const double color[3]);

static inline void soup_add_corner(soup *self, soup_corner corner)
{
    *(soup_corner *)soup_list_add(&self->corners, sizeof corner) = corner;
}

/* After its corners. */
static inline void soup_add_face(soup *self, soup_face face)
{
    *(soup_face *)soup_list_add(&self->faces, sizeof face) = face;
}

/* These find an item, or add it. The first two take the name, which need not be UTF-8. */
int soup_node(soup *self, char *name, int parent);
int soup_material(soup *self, char *name);
uint32_t soup_batch_of(soup *self, int node, int material);

static inline scene_material *soup_material_at(const soup *self, int index)
{
    return &g_array_index(self->materials, scene_material, index);
}

/* Adds a texture to the scene, or returns -1 if its file may not be read. Messages call it `written`. */
int soup_add_texture(soup *self, const lookup_result *file, const char *written, int wrap, GError **error);

/* primitives.c. `root` goes from the file's space to the world. It fails if a corner's index is past its list. */
bool soup_finish(soup *self, const affine *root, GError **error);

/* faces.c. Gives corners the normals of their smoothing groups. */
void soup_smooth(soup *self);

/* faces.c. For each face, whether another lies in the same place and faces the other way. The caller frees it. */
bool *soup_find_backed_faces(const soup *self);

/* A hash of three floats, in which 0 and -0 are one. */
uint64_t soup_hash_position(const float position[3]);

#endif
