/* What stands behind the handle of <gesso/builder.h>. */
#ifndef API_BUILDER_H
#define API_BUILDER_H

#include "framework/api/context.h"
#include "framework/builder/builder.h"
#include "framework/plugin/abi.h"

struct gesso_builder {
    gesso_context *context;
    scene_builder *builder;
};

/* Copies a struct that the caller compiled against any version from 2 on. */
bool api_read_struct(const gesso_context *context, abi_struct kind, const void *given, void *out, GError **error);

#endif
