/* Finds what a profile picks from a scene by name or by index: a set, animations, a variant and a camera. */
#ifndef PREPARE_CHOICES_H
#define PREPARE_CHOICES_H

#include "framework/prepare/prepared.h"

/* The indices of the animations that `wanted` names, or of the default ones if it has no value. `key`
 * is for messages. */
GArray *choose_clips(const scene *source, const setting *wanted, const char *key, GError **error);

/* Sets the prepared scene's `members`, `playback`, `variant` and `camera`. */
bool prepared_choose(prepared_scene *self, GError **error);

/* Sets its `camera` again, as other keys say. */
bool prepared_choose_camera(prepared_scene *self, const profile_keys *keys, GError **error);

/* `key` is for messages. */
bool prepared_choose_variant(prepared_scene *self, const setting *name, const char *key, GError **error);

#endif
