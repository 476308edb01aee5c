/* A prepared scene's lights: the scene's as the profile edits them, and the profile's own. */
#ifndef PREPARE_LIGHTS_H
#define PREPARE_LIGHTS_H

#include "framework/prepare/prepared.h"

/* Sets the prepared scene's lights, their scale, and whether it is in the studio. It needs the placements. */
bool prepared_find_lights(prepared_scene *self, GError **error);

/* Adds warnings: if Gesso has chosen the scale and it is not 1, and for what the engine doesn't understand. */
void prepared_warn_of_lights(prepared_scene *self);

/* The studio stands as `camera.azimuth` says. Returns whether these keys turn it. */
bool prepared_turn_studio(prepared_scene *self, const profile_keys *keys);

/* After the nodes have moved. */
void prepared_pose_lights(prepared_scene *self);

/* The most irradiance that the scene's own lights could give this point. */
double prepared_light_at(const prepared_scene *self, vec3 point);

#endif
