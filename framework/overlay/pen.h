/*
 * A pen projects lines and dots from the world, tests them against a depth buffer, and marks their anti-aliased
 * coverage in an overlay buffer. Any thread may use one.
 */
#ifndef OVERLAY_PEN_H
#define OVERLAY_PEN_H

#include "drw/view.h"
#include "framework/overlay/buffer.h"

typedef struct {
    const overlay_buffer *buffer;
    drw_plane x, y, w, distance; /* A point lands on pixel (x / w, y / w). */
    double near, far;
    double pixel_size;   /* A pixel's size in the world, where w is 1. */
    const float *depths; /* For each pixel, the distance of what hides the marks. NULL hides none. */
    double width;        /* Of lines, and the diameter of dots. */
} pen;

/* `width` is before the buffer's scale. */
pen pen_new(const overlay_buffer *target, const drw_view *view, const float *depths, double width);

/* The same pen for points that `transform` takes to the world. */
pen pen_in(const pen *self, const affine *transform);

void pen_line(const pen *self, vec3 from, vec3 to);
void pen_dot(const pen *self, vec3 center);

/* A pixel's size in the world, at a point. */
double pen_pixel_size(const pen *self, vec3 at);

/* A pen whose x and y are the buffer's pixels, with no depth test. */
pen pen_flat(const overlay_buffer *target, double width);

#endif
