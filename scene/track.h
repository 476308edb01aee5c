/*
 * A transform that is sampled in time. Between two samples, each is split into a rotation and a stretch by Gram and
 * Schmidt's process. The rotation follows the shorter arc, and the stretch and the position change linearly.
 */
#ifndef SCENE_TRACK_H
#define SCENE_TRACK_H

#include "base/affine.h"

#include <stddef.h>

typedef struct {
    double time;
    affine transform;
} scene_track_sample;

/* One block of memory, for g_free. */
typedef struct {
    size_t count;                 /* At least 1. */
    scene_track_sample samples[]; /* In the order of their times. */
} scene_track;

/* Its samples are zeros, for the caller to fill. */
scene_track *scene_track_new(size_t count);
scene_track *scene_track_constant(const affine *transform);
scene_track *scene_track_copy(const scene_track *self);

/* A copy with one more sample, which replaces any at the same time. `self` may be NULL. */
scene_track *scene_track_with(const scene_track *self, double time, const affine *transform);

/* Before its first sample and after its last, it holds still. */
affine scene_track_at(const scene_track *self, double time);

#endif
