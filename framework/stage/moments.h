/* Where a stage's instances are at some moments, in the form that rays need. */
#ifndef STAGE_MOMENTS_H
#define STAGE_MOMENTS_H

#include "base/quad.h"
#include "drw/world.h"

enum { MOST_MOTION_STEPS = 33 };

typedef struct {
    quad axes[3], normal_axes[3]; /* From the mesh's stored positions and normals to the world. */
    quad center;                  /* Of the mesh. */
    vec3 origin;                  /* Where that is in the world. */
    const drw_vertex *vertices;
    float handedness, size;
} placed_instance;

typedef struct {
    affine camera;
    placed_instance *instances;
    GPtrArray *copies; /* Of the vertices of meshes that deform. */
} moment;

/* Takes in the instances as they are now. One that `lasts` stays right when they have moved on. */
void moment_take(moment *self, const drw_instance *instances, size_t count, bool lasts);
void moment_clear(moment *self);

#endif
