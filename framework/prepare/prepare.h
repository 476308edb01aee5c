/* Makes a prepared scene from a scene and the settings, step by step. Any thread may call these. */
#ifndef PREPARE_PREPARE_H
#define PREPARE_PREPARE_H

#include "framework/prepare/prepared.h"

/* `time` says which primitives exist, where the topology changes. */
prepared_scene *prepare_scene(scene *source, profile_settings *settings, double time, const prepare_caches *caches,
                              GError **error);

/* Only the first steps: the profile's choices, the placements and the lights. The result can't be drawn. */
prepared_scene *prepare_outline(scene *source, profile_settings *settings, GError **error);

#endif
