/*
 * The images that a scene's materials read, decoded on all threads. They are kept in the context's cache by the digest
 * of their bytes, so an image is decoded and uploaded once, whichever file, scene or edit it comes from.
 */
#ifndef PREPARE_IMAGES_H
#define PREPARE_IMAGES_H

#include "base/resources.h"
#include "drw/shared_device.h"
#include "framework/material/graph.h"
#include "framework/profile/settings.h"

/* What outlasts a prepared scene. All of it is borrowed. */
typedef struct {
    resource_cache *files;     /* The context's: scenes and images. */
    resource_cache *meshes;    /* The renderer's. */
    drw_shared_device *device; /* That will have the textures. NULL for an engine that is not realtime. */
    int texture_size;          /* As texture_size.h has it. 0 is the size at first. */
    const char *variant;       /* In place of `scene.variant`, or NULL. */
} prepare_caches;

typedef struct {
    drw_image image;
    drw_shared_device *device; /* That the texture is for, or NULL. */
    int full_side;             /* The shorter one, before it was halved. */
} decoded_image;

typedef struct {
    graph_image source;
    bool needs_alphas;      /* The CPU rasterises its alpha. */
    decoded_image *decoded; /* After image_set_decode. */
    resource *held[2];      /* The decoded image, and the digest of its bytes. */
    GError *error;
} prepared_image;

typedef struct {
    GPtrArray *images; /* Of prepared_image. */
    GHashTable *by_source;
} image_set;

image_set image_set_new(void);
void image_set_clear(image_set *self);

/* The set's image for a source. The first call adds one if there is none, and the second returns NULL then. */
prepared_image *image_set_add(image_set *self, const graph_image *source);
prepared_image *image_set_find(const image_set *self, const graph_image *source);

bool image_set_decode(image_set *self, const profile_settings *settings, const prepare_caches *caches, GError **error);

#endif
