/* Which objects move: by the animation, or because a program places them. */
#ifndef PREPARE_ANIMATED_H
#define PREPARE_ANIMATED_H

#include "framework/prepare/prepared.h"

/* Sets the prepared scene's `animated`. */
void prepared_find_animated(prepared_scene *self);

/* The first of this name, or -1. */
int prepared_find_node(prepared_scene *self, const char *name, GError **error);

/* Holds a node there in the world or, with NULL, lets it go. Returns whether what an engine has derived from the
 * prepared scene is out of date. */
bool prepared_place(prepared_scene *self, int node, const affine *world);

/* The studio stands as `camera.azimuth` says. Likewise true if that changes it. */
bool prepared_turn_studio(prepared_scene *self, const profile_keys *keys);

#endif
