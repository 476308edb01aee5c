/* The camera that the user steers. */
#ifndef VIEWPORT_ORBIT_H
#define VIEWPORT_ORBIT_H

#include "drw/view.h"

typedef struct {
    affine pose;     /* Its axes, at the point that it looks at. */
    double distance; /* From there. It also says how much an orthographic one sees. */
    double slope;    /* The tangent of half the vertical field of view. */
    bool perspective;
} orbit;

/* The one that sees what a camera does, and turns around the depth of the bounds' middle. */
orbit orbit_from(const drw_camera *camera, const box *bounds);

/* In radians: around the vertical, and over the top. */
void orbit_turn(orbit *self, double around, double over);

/* In heights of the picture, to the right and up. */
void orbit_pan(orbit *self, double right, double up);

/* From the side that a direction points to. */
void orbit_look_from(orbit *self, vec3 back);

void orbit_frame(orbit *self, const box *bounds, double aspect);

/* The key `camera` of a profile, which the caller frees. An orthographic camera stands clear of the bounds. */
char *orbit_yaml(const orbit *self, const box *bounds);

#endif
