/* Draco, which has no C interface. */
#ifndef SCENE_DRACO_H
#define SCENE_DRACO_H

#include <glib.h>

G_BEGIN_DECLS

#include "scene/stream.h"

typedef struct draco_mesh draco_mesh;

/* On failure `reason` gets a sentence, which the caller frees. */
draco_mesh *draco_decode(const uint8_t *data, size_t size, char **reason);
void draco_free(draco_mesh *mesh);

/* The caller frees the data of these streams. It is NULL if there is no such attribute of a type that glTF has. */
scene_stream draco_indices(const draco_mesh *mesh);
scene_stream draco_attribute(const draco_mesh *mesh, uint32_t id);

G_END_DECLS

#endif
