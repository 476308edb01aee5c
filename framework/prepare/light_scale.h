/*
 * Chooses `lights.scale` when the profile leaves it unset. Blender exports a light of 1 W/m² as 683 lux by default, and
 * other programs as 1, and a file doesn't say which it means.
 *
 * The direct light is estimated at time 0 on a few thousand points of the scene, which only its largest triangles hide
 * and shadow. So the choice depends on neither the frame, the engine, the profile's camera nor what the profile hides.
 */
#ifndef PREPARE_LIGHT_SCALE_H
#define PREPARE_LIGHT_SCALE_H

#include "scene/placement.h"

#include <gesso/scene.h>

/* The luminous efficacy of light at 555 nm, by the definition of the candela. */
#define LUMENS_PER_WATT 683.0

typedef struct {
    const scene_pose *pose;
    const GArray *placements;
    const GArray *lights; /* Of gesso_light: those that the scale would multiply, in that pose. */
    int camera;           /* The node of the scene's own first camera, or -1. */
    double exposure;      /* In stops. A user who darkens the picture expects strong lights. */
} light_scale_request;

/* 1 unless the lights would burn the scene out. Then it is 1/683, or less if that is not enough. */
double light_scale_choose(const light_scale_request *request);

#endif
