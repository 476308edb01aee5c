/*
 * Motion blur in a realtime engine. The frame gets more rounds, which share its samples, and each is posed in the
 * middle of its own part of the time that the shutter is open.
 */
#ifndef RENDER_SHUTTER_H
#define RENDER_SHUTTER_H

#include "framework/prepare/prepared.h"

/* Whether the rounds are spread over the shutter: it is open, the engine allows that, and something may move. */
bool shutter_spreads_rounds(const prepared_scene *prepared, const profile_keys *keys);

/* The least number of rounds that a frame needs for that, or 1. */
int shutter_least_rounds(const prepared_scene *prepared, const profile_keys *keys);

/* How many frames after the frame's own time a round is posed. */
double shutter_offset(const profile_keys *keys, int round, int rounds);

#endif
