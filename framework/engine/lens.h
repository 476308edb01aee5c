/* The camera's rays, for an engine that traces them. */
#ifndef ENGINE_LENS_H
#define ENGINE_LENS_H

#include "base/quad.h"
#include "drw/canvas.h"
#include "framework/prepare/motion_sample.h"

#include <gesso/film.h>

enum { LENS_FILTER_STEPS = 256 };

/* A camera in render space. */
typedef struct {
    quad origin, axes[3];
} lens_pose;

typedef struct {
    lens_pose poses[MOST_MOTION_STEPS]; /* Evenly through the shutter's time. */
    int steps;
    bool perspective;
    float left, top, across, down; /* Of the window, and for each pixel. */
    float near, far, aperture, focus_distance;
    float filter[LENS_FILTER_STEPS + 1];
} lens;

/* With no moments, the camera stands still. */
void lens_init(lens *self, const drw_shot *shot, const drw_canvas_desc *canvas, const motion_sample *samples,
               int steps);

void lens_ray(const lens *self, uint32_t x, uint32_t y, const gesso_ray_choice *choice, gesso_ray *ray);

#endif
