/* Which objects move: by the scene's animation, or because a program holds them at places of its own. */
#ifndef PREPARE_HOLDS_H
#define PREPARE_HOLDS_H

#include "framework/prepare/prepared.h"

/* Whether each node or its mesh changes with time, given a pose's `held`, which may be NULL. The caller frees it. */
bool *prepared_find_animated(const prepared_scene *self, GHashTable *held);

/* Holds objects as an assembly's `places` say, and no others. */
void prepared_hold(prepared_scene *self, GHashTable *places);

/*
 * A `held` for the motion pass of a frame. An object that is held at one place comes from where it was with the places
 * of the frame before, and goes on at the same speed.
 */
GHashTable *prepared_holds_in_motion(const prepared_scene *self, GHashTable *places_before, double frame);

#endif
