/*
 * Checks the descriptions of <gesso/builder.h>, and fills a scene from them. Programs reach it through framework/api,
 * and the reader of USD through framework/usd. All structs here have today's layout, and an array of them ends with an
 * element that has no name.
 *
 * Images, materials and geometries are items, which the builder keeps apart from its scene. An item goes into the scene
 * when the first object uses it, and can go into the next scene too.
 */
#ifndef BUILDER_BUILDER_H
#define BUILDER_BUILDER_H

#include "scene/builder.h"

typedef enum { ITEM_IMAGE, ITEM_MATERIAL, ITEM_GEOMETRY, ITEM_KINDS } item_kind;

typedef struct {
    scene *storage; /* Owns what the item points to. It has no items of its own. */
    int index;      /* Of an image or a material in the builder's scene, and 0 for a geometry. -1 while it is unused. */
    union {
        scene_image image;
        struct {
            scene_material material;                 /* An input's texture is -1, or the input's own index. */
            scene_texture textures[MATERIAL_INPUTS]; /* Their images are handles. */
        };
        scene_primitive primitive; /* Its material is a handle. */
    };
} builder_item;

typedef struct {
    scene *scene;
    GHashTable *items[ITEM_KINDS]; /* By handle. */
    uint32_t last_handles[ITEM_KINDS];
    GHashTable *meshes; /* For the bytes of a list of geometries and materials, the index of its mesh plus 1. */
    int plain_material; /* That of geometries which name none, or -1. */
    bool is_finished;
} scene_builder;

/* Messages call its scenes `path`. */
scene_builder *builder_new(const char *path);
void builder_free(scene_builder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene_builder, builder_free)

/* Each returns a handle, or 0 after a failure. */
uint32_t builder_add_image(scene_builder *self, const gesso_image_desc *desc, GError **error);
uint32_t builder_add_material(scene_builder *self, const gesso_material_desc *desc, GError **error);
uint32_t builder_add_geometry(scene_builder *builder, const gesso_geometry_desc *desc, GError **error);
uint32_t builder_add_object(scene_builder *self, const gesso_object_desc *desc, GError **error);

/* Makes the scene ready for use. The builder then takes no descriptions until it restarts. */
void builder_finish(scene_builder *self);
void builder_restart(scene_builder *self);

/* Three rows of four numbers. NULL is the identity. `name` is for the message. */
bool builder_read_transform(const double *rows, const char *name, affine *transform, GError **error);

/* The rest is for the files of this folder. ----------------------------------------------------------------------- */

builder_item *builder_item_new(void);
void builder_item_free(builder_item *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(builder_item, builder_item_free)

/* Takes the item, and returns its handle. */
uint32_t builder_keep_item(scene_builder *self, item_kind kind, builder_item *item);

/* Fails unless the handle is 0 or an item's. */
bool builder_check_handle(const scene_builder *self, item_kind kind, uint32_t handle, GError **error);
builder_item *builder_find_item(const scene_builder *self, item_kind kind, uint32_t handle);

/* Lets the scene point into an item. */
void builder_share_storage(scene_builder *self, const builder_item *item);

/* These take a handle that has been checked, and return the index in the scene. The image 0 is -1. */
int builder_use_image(scene_builder *self, uint32_t handle);
int builder_use_material(scene_builder *self, uint32_t handle);

/* Checks that there are `count` finite times in rising order. */
bool builder_check_times(const double *times, uint32_t count, GError **error);

#endif
