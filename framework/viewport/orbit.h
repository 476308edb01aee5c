/*
 * The orbit camera, which the user turns around a target point as on a turntable, with y up. It is handed to the
 * renderer as profile YAML, so that `gesso render` can draw the same view.
 */
#ifndef VIEWPORT_ORBIT_H
#define VIEWPORT_ORBIT_H

#include "drw/view.h"

typedef struct {
    affine pose;         /* The camera's axes, with the target as the origin. */
    double distance;     /* From the target. It also sets how much an orthographic camera sees. */
    double tan_half_fov; /* The tangent of half the vertical field of view. */
    bool perspective;
} orbit;

/* The orbit that sees what `camera` sees. Its target is as far away as the centre of the bounds. */
orbit orbit_from(const drw_camera *camera, const box *bounds);

/* Turns by angles in radians: around the vertical axis, and over the top. */
void orbit_turn(orbit *self, double around, double over);

/* Moves the target, by distances in heights of the picture. */
void orbit_pan(orbit *self, double right, double up);

/* Moves the camera to the side of the target that `back` points to. */
void orbit_look_from(orbit *self, vec3 back);

/* Targets the centre of the bounds, from a distance at which they fit the picture. */
void orbit_frame(orbit *self, const box *bounds, double aspect);

/* The key `camera` of a profile, which the caller frees. An orthographic camera stands clear of the bounds. */
char *orbit_yaml(const orbit *self, const box *bounds);

#endif
