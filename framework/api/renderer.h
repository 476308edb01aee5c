/* What the public renderer is, for the jobs that use one. */
#ifndef API_RENDERER_H
#define API_RENDERER_H

#include "framework/api/context.h"
#include "framework/render/frame.h"

struct gesso_renderer {
    gesso_context *context;
    renderer *renderer;
    tree *changes; /* By gesso_renderer_set. */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gesso_renderer, gesso_renderer_free)

struct gesso_picture {
    layered_image *image;
};

/* Loads the engine into the settings, and shares them. */
gesso_renderer *api_renderer_new(gesso_context *context, profile_settings *settings, GError **error);

/* These pass the warnings on to the context. */
bool api_load(gesso_renderer *self, const char *path, GError **error);
layered_image *api_draw(gesso_renderer *self, const profile_keys *keys, int32_t frame, GError **error);

#endif
