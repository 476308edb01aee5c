/*
 * Puts an assembly together into one scene. Each part gets nodes of its own, but the meshes, materials and images of a
 * source appear once, however often it is placed. No vertex or pixel is copied, so this takes time in proportion to the
 * number of objects. All that the main scene has keeps its index.
 */
#ifndef SCENE_FLATTEN_H
#define SCENE_FLATTEN_H

#include "scene/assembly.h"

/* `fps` turns the parts' offsets into seconds. The assembly's places are left for the pose to apply. */
scene *assembly_flatten(const assembly *source, double fps, GError **error);

#endif
