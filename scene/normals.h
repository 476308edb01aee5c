/* Smooth normals: at each vertex, the mean of the normals of the triangles around it, weighted by their areas. */
#ifndef SCENE_NORMALS_H
#define SCENE_NORMALS_H

#include "scene/scene.h"

/* For a primitive of triangles at `positions`, which are like its own. The caller frees the result, which is too. */
float *scene_smooth_normals(const scene_primitive *primitive, const float *positions);

/* The same, but vertices that lie at one place at rest share their normal. */
float *scene_welded_normals(const scene_primitive *primitive, const float *positions);

/* Replaces the `normal` stream of a primitive of triangles. */
void scene_set_smooth_normals(scene *self, scene_primitive *primitive);

#endif
