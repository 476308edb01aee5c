/* A stage's lights: the scene's as the profile edits them, and the profile's own. */
#ifndef STAGE_LIGHTS_H
#define STAGE_LIGHTS_H

#include "framework/stage/stage.h"

/* Sets the stage's lights, their scale, and whether it is in the studio. It needs the placements. */
bool stage_find_lights(stage *self, GError **error);

/* Adds a warning if Gesso has chosen the scale, and it is not 1. */
void stage_warn_of_light_scale(stage *self);

/* After the nodes have moved. */
void stage_pose_lights(stage *self);

/* The most irradiance that the scene's own lights could give this point. */
double stage_light_at(const stage *self, vec3 point);

#endif
