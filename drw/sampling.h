/*
 * Where visibility is sampled, and what each sample weighs in a pixel.
 *
 * A round's samples form one lattice over the whole frame. Seen along its own axes that is a plain grid of texels,
 * so a single submission of the geometry rasterises them all, without multisampling, while on the screen no two of a
 * pixel's samples share a row or a column.
 */
#ifndef DRW_SAMPLING_H
#define DRW_SAMPLING_H

#include "base/rect.h"

enum {
    DRW_MAX_ROUND_SAMPLES = 16,
    DRW_MAX_TAPS = 24,
    DRW_FULL_WEIGHT = 128,     /* Shares of it add up exactly in half floats. */
    DRW_BLENDED_WEIGHT = 2048, /* And so do these finer ones, after blending. */
    DRW_TAP_REACH = 12,        /* No tap is more texels away. */
};

typedef struct {
    int texel[2];     /* From the pixel's own texel. */
    double offset[2]; /* From the pixel's centre, in pixels. */
    int weight;
} drw_tap;

typedef struct {
    int texels_per_pixel[2][2]; /* The matrix from a pixel's indices to those of its own texel. */
    double pixels_per_texel[2][2];
    double shift[2]; /* Of the lattice in this round, in texels. */
    int tap_count;
    drw_tap taps[DRW_MAX_TAPS]; /* Nearest first. The first round's first one is at the centre. */
} drw_pattern;

/* The patterns of all rounds, which the caller frees. Together they approach the pixel filter. */
drw_pattern *drw_patterns_new(int samples, int most_per_round, int *rounds);

/* The offset from a pixel's centre, along one axis, below which this part of the filter lies. */
double drw_filter_quantile(double part);

/* The least rectangle around the own texels of some pixels. */
rect drw_pattern_texels(const drw_pattern *pattern, rect pixels);

/* A map of the plane: matrix * p + offset. */
typedef struct {
    double matrix[2][2], offset[2];
} drw_warp;

#define DRW_NO_WARP ((drw_warp){{{1, 0}, {0, 1}}, {0, 0}})

/* From places in pixels to places in texels, measured from (x, y). Both have their centres at halves. */
drw_warp drw_pattern_warp(const drw_pattern *pattern, double x, double y);

#endif
