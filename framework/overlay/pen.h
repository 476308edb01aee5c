/* Marks anti-aliased lines and dots of the world on a sheet. Any thread may. */
#ifndef OVERLAY_PEN_H
#define OVERLAY_PEN_H

#include "drw/view.h"
#include "framework/overlay/sheet.h"

typedef struct {
    const sheet *sheet;
    drw_plane x, y, w, distance; /* A point lands on pixel (x / w, y / w). */
    double near, far;
    double pixel_size;   /* Where w is 1. */
    const float *depths; /* For each pixel, the distance of what hides the marks. NULL hides none. */
    double width;        /* Of lines, and the diameter of dots. */
} pen;

/* `width` is before the sheet's scale. */
pen pen_new(const sheet *target, const drw_view *view, const float *depths, double width);

/* The same pen for points that `transform` takes to the world. */
pen pen_in(const pen *self, const affine *transform);

void pen_line(const pen *self, vec3 from, vec3 to);
void pen_dot(const pen *self, vec3 center);

/* How long a pixel is there, in the world. */
double pen_pixel_size(const pen *self, vec3 at);

/* One that takes the sheet's pixels for x and y. */
pen pen_flat(const sheet *target, double width);

#endif
