/* Which pixels a canvas must have for a picture, and how one that needs too many is put together from crops. */
#ifndef RENDER_TILES_H
#define RENDER_TILES_H

#include "framework/profile/settings.h"
#include "imbuf/layered.h"

/* The pixels of the frame that the keys ask for. */
rect tiles_region(const profile_keys *keys);

/* Those, with what an engine of this reach reads around them. Where that is longer than `side`, the margin is cut. */
rect tiles_drawn(const profile_keys *keys, engine_reach reach, int side);

bool tiles_needed(const profile_keys *keys, engine_reach reach, int side);

/* `draw` gets the keys with a crop. */
layered_image *tiles_draw(const profile_keys *keys, engine_reach reach, int side,
                          layered_image *(*draw)(void *user, const profile_keys *keys, GError **error), void *user,
                          GError **error);

#endif
