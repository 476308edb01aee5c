/*
 * The burn-in, which is the overlay `info` in a render: a bar at the foot of the frame with the profile's text on the
 * left, and the frame number and timecode on the right.
 */
#ifndef OVERLAY_BURN_IN_H
#define OVERLAY_BURN_IN_H

#include "framework/overlay/text.h"
#include "framework/prepare/prepared.h"

/* `seconds` is how long the frame took. */
void burn_in_draw(const overlay_buffer *target, font *label_font, const prepared_scene *prepared,
                  const profile_keys *keys, int32_t frame, double seconds);

#endif
