/*
 * Plays the animation of what is no transform and no morph weight. All that is derived from a material or a light takes
 * it for constant, so a scene with such keys gets a timeline, which gives a copy with each time's values.
 */
#ifndef SCENE_POINTERS_H
#define SCENE_POINTERS_H

#include "scene/scene.h"

/* Gives a finished scene that timeline, if any of its animations has pointers. */
void scene_follow_pointers(scene *self);

#endif
