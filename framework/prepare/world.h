/* What surrounds a scene: the profile's `world`, or else the scene's own dome. */
#ifndef PREPARE_WORLD_H
#define PREPARE_WORLD_H

#include "framework/prepare/prepared.h"

/* Sets the prepared scene's `world`. */
void prepared_choose_world(prepared_scene *self);

#endif
