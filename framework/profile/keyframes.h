/*
 * `camera.keys`: the camera's numbers and vectors, given at some frames. Each number follows a cubic through its own
 * keys, which never overshoots them, and is level at the first and the last. It holds its value beyond those.
 */
#ifndef PROFILE_KEYFRAMES_H
#define PROFILE_KEYFRAMES_H

#include "framework/profile/keys.h"

bool keyframes_check(const profile_keys *keys, GError **error);

/* The keys with the camera of a frame. They must have passed the check. */
profile_keys keyframes_apply(const profile_keys *keys, double frame);

#endif
