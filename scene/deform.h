/* Moves a primitive's vertices: between its samples in time, then by morph targets, then by linear blend skinning. */
#ifndef SCENE_DEFORM_H
#define SCENE_DEFORM_H

#include "scene/pose.h"

bool scene_deforms(const scene_node *node, const scene_primitive *primitive);

/*
 * A primitive's vertices in a pose. `normals` and `tangents` may be NULL, and must be if it has none. The result takes
 * them to the world: it is the node's transform or, for a skin, one near the joints, so that floats suffice.
 */
affine scene_deform(const scene_pose *pose, int node, const scene_primitive *primitive, float *positions,
                    float *normals, float *tangents);

#endif
