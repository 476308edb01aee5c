/*
 * An effect is a renderer with another inside it, its base. The base draws the pixels of the effect's canvas first,
 * with all the host's passes. The effect then replaces the colour, and adds its own passes.
 */
#ifndef RENDER_EFFECT_H
#define RENDER_EFFECT_H

#include "framework/render/frame.h"

/* The keys and the passes with which the effect itself draws. The caller frees the set. */
profile_keys effect_keys(const renderer *self, const profile_keys *keys);
pass_set *effect_own_passes(const renderer *self, const pass_set *wanted);

/* It needs the effect's buffers set up, and its device entered. */
layered_image *effect_draw_base(renderer *self, const frame_request *request, const profile_keys *keys,
                                const pass_set *wanted, GError **error);

/* Moves the base's wanted passes, cut to the picture's region, and its metadata into the effect's picture. */
bool effect_take_passes(layered_image *picture, layered_image *base, const pass_set *wanted, GError **error);

#endif
