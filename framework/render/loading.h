/*
 * Gives a renderer its scene, and keeps it up to date. Loading and editing end in the same steps: the assembly is
 * flattened and prepared, and the result goes to the device and the engine. The caches make those steps skip whatever
 * an edit has left alone, so there is no second way in which a picture can come about.
 */
#ifndef RENDER_LOADING_H
#define RENDER_LOADING_H

#include "framework/render/renderer.h"

/* A NULL path is an empty scene. If the settings expect edits, a failure leaves the old scene, and otherwise none. */
bool renderer_load(renderer *self, const char *path, GError **error);

/* Starts to load a scene on another thread, for the next renderer_load. NULL only drops the last such one. */
void renderer_prefetch(renderer *self, const char *path);

/* Goes on with other settings, which it shares. A failure leaves the old ones. */
bool renderer_configure(renderer *self, profile_settings *settings, const plugin *source, GError **error);

bool renderer_has_scene(const renderer *self, GError **error);

/* Brings the prepared scene up to date with the assembly, for a time. It and drawing may add to
 * that scene's warnings. */
bool renderer_refresh(renderer *self, double time, GError **error);

/* Prepares the scene again, with this as the renderer's `texture_size`. */
bool renderer_resize_textures(renderer *self, int size, double time, GError **error);

void renderer_free(renderer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(renderer, renderer_free)

/* Shows a variant of the scene's materials from the next refresh until the next scene. It borrows the name. */
void renderer_set_variant(renderer *self, const char *name);

/* The renderer of an effect's base, with the same scene as the effect has now. The effect owns it. */
renderer *renderer_follow_with_base(renderer *self);

#endif
