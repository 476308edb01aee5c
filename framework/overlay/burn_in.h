/* The overlay `info` in a render: a bar with the profile's text and the frame's number. */
#ifndef OVERLAY_BURN_IN_H
#define OVERLAY_BURN_IN_H

#include "framework/overlay/text.h"
#include "framework/prepare/prepared.h"

/* `seconds` is how long the frame took. */
void burn_in_draw(const sheet *target, font *letters, const prepared_scene *prepared, const profile_keys *keys,
                  int32_t frame, double seconds);

#endif
