/* Where a prepared scene's instances are at some moments, in the form that rays need. */
#ifndef PREPARE_MOTION_SAMPLE_H
#define PREPARE_MOTION_SAMPLE_H

#include "base/quad.h"
#include "drw/geometry.h"

#include <gesso/scene.h>

enum { MOST_MOTION_STEPS = 33 };

typedef struct {
    quad axes[3];     /* From the mesh's stored positions to the world. */
    float center[3];  /* Of the mesh. */
    float axis_scale; /* Brings the axes to about unit length, so that their products stay within a float's range. */
    vec3 origin;      /* Where the centre is in the world. */
    const drw_vertex *vertices;
    float handedness, size;
} placed_instance;

typedef struct {
    affine camera; /* This and the lights are only in a step of the shutter. */
    gesso_light *lights;
    placed_instance *instances;
    GPtrArray *copies; /* Of the vertices of meshes that deform. */
} motion_sample;

/* Takes in the instances as they are now. One that `lasts` stays right when they have moved on. */
void motion_sample_take(motion_sample *self, const drw_instance *instances, size_t count, bool lasts);
void motion_sample_clear(motion_sample *self);

#endif
