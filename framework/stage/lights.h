/* A stage's lights: the scene's as the profile edits them, and the profile's own. */
#ifndef STAGE_LIGHTS_H
#define STAGE_LIGHTS_H

#include "framework/stage/stage.h"

/* Sets the stage's lights, of which the scene's are on the nodes that are `shown`, and whether it is in the studio. */
bool stage_find_lights(stage *self, const profile_settings *settings, const bool *shown, GError **error);

/* After the nodes have moved. */
void stage_pose_lights(stage *self);

/* The most irradiance that the scene's own lights could give this point. */
double stage_light_at(const stage *self, vec3 point);

#endif
