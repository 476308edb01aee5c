/* What the files behind <gesso/builder.h> share. They check a program's descriptions, and pass them to scene/builder.h.
 */
#ifndef API_BUILDER_H
#define API_BUILDER_H

#include "framework/api/context.h"
#include "framework/plugin/abi.h"
#include "scene/builder.h"

#include <gesso/builder.h>

struct gesso_builder {
    gesso_context *context;
    scene *scene;
    GArray *primitives; /* One for each geometry. */
    GHashTable *meshes; /* For the bytes of a list of geometries, the index of its mesh plus 1. */
    GArray *materials;  /* The scene's index for each handle. */
    int plain_material; /* That of geometries which name none, or -1. */
    bool is_finished;
};

/* Copies a struct that the caller compiled against any version from 2 on. */
bool api_read_struct(const gesso_context *context, abi_struct kind, const void *given, void *out, GError **error);

/* Three rows of four numbers. NULL is the identity. `name` is for the message. */
bool api_read_transform(const double *rows, const char *name, affine *transform, GError **error);

/* api_read_struct, for a builder that must still take descriptions. */
bool builder_read(const gesso_builder *self, abi_struct kind, const void *given, void *out, GError **error);

/* Checks that there are `count` finite times in rising order. */
bool builder_check_times(const double *times, uint32_t count, GError **error);

/* Lets the scene's animation last at least until this time. Call it only for a description that has been accepted. */
void builder_extend_animation(gesso_builder *self, double time);

/* The scene's index for a material's handle, or -1 after a failure. */
int builder_find_material(gesso_builder *self, uint32_t handle, GError **error);

/* Makes the scene ready for use. After that, the builder takes no more descriptions. */
void builder_finish(gesso_builder *self);

#endif
