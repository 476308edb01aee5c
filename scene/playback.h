/* Merges the animations that play together into one. */
#ifndef SCENE_PLAYBACK_H
#define SCENE_PLAYBACK_H

#include "scene/scene.h"

/*
 * The indices of those that play by default: in the file's order, each that moves nothing which one before it moves.
 * Exporters write a clip for each object, which belong together, and clips such as "walk" and "run", which don't.
 */
GArray *playback_default_clips(const scene *source);

/* Where two of the clips move the same thing, the later one wins. The scene owns the result, which is NULL for none. */
const scene_animation *playback_merge(scene *source, const GArray *clips);

#endif
