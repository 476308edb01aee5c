/* Which objects move: by the animation, or because a program places them. */
#ifndef STAGE_MOVES_H
#define STAGE_MOVES_H

#include "framework/stage/stage.h"

/* Sets the stage's `animated`. */
void stage_find_animated(stage *self);

/* The first of this name, or -1. */
int stage_find_node(stage *self, const char *name, GError **error);

/* Holds a node there in the world or, with NULL, lets it go. Returns whether what an engine has derived from the
 * stage is out of date. */
bool stage_place(stage *self, int node, const affine *world);

/* The studio stands as `camera.azimuth` says. Likewise true if that changes it. */
bool stage_turn_studio(stage *self, const profile_keys *keys);

#endif
