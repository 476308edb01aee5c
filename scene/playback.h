/* Chooses the animations that play together, and merges them into one. */
#ifndef SCENE_PLAYBACK_H
#define SCENE_PLAYBACK_H

#include "scene/scene.h"

/*
 * The indices of those that play by default: in the file's order, each that moves nothing which one before it moves.
 * Exporters write a clip for each object, which belong together, and clips such as "walk" and "run", which don't.
 */
GArray *playback_default_clips(const scene *source);

/* All that moves in a scene. It borrows the scene's keys. */
typedef struct {
    GArray *channels;  /* Where two move the same thing, the later one wins. */
    scene_clock clock; /* Of the nodes that have none of their own. */
    double end;        /* By this time everything has played once. */
} playback;

/* These clips, with what plays in any case. With `loop`, the main file starts again when it ends. */
playback *playback_new(const scene *source, const GArray *clips, bool loop);
void playback_free(playback *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(playback, playback_free)

/* False if all its keys say the same. */
bool scene_channel_varies(const scene_channel *channel);

#endif
