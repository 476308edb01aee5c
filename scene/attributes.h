/* Finds a primitive's attributes by the names that users and engines give them. */
#ifndef SCENE_ATTRIBUTES_H
#define SCENE_ATTRIBUTES_H

#include "scene/scene.h"

/* A name also matches in another case of letters, and without its leading underscore. The stream may have no data. */
scene_stream scene_find_attribute(const scene_primitive *primitive, const char *name);

/* Four floats for each vertex that is used, filled up with 0, 0, 0, 1. NULL if there is no stream. The
 * caller frees it. */
float *scene_gather_vec4(const scene_primitive *primitive, const scene_stream *stream);

#endif
