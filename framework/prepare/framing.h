/* Finds where a camera must stand to see everything, by pushing each side of its frustum against the vertices' hull. */
#ifndef PREPARE_FRAMING_H
#define PREPARE_FRAMING_H

#include "framework/prepare/prepared.h"

/* Both look at the prepared scene's present pose or, with `whole_animation`, at poses all through it. */

/* A unit cube stands in for an empty scene. */
box framing_bounds(const prepared_scene *self, bool whole_animation);

/* Those of the whole animation, which are found once. */
const box *framing_whole_bounds(const prepared_scene *self);

typedef struct {
    bool whole_animation;
    box bounds;       /* From framing_bounds. */
    affine pose;      /* The camera's axes. Its origin is the pivot. */
    bool turning;     /* It will circle the vertical through the pivot. */
    double slopes[2]; /* The tangents of the half angles to fill, across and up. Zeros are orthographic. */
} framing_request;

/* The nearest place that sees all and has it centred. `half_size` gets what an orthographic camera must see. */
vec3 framing_fit(const prepared_scene *self, const framing_request *request, double half_size[2]);

#endif
