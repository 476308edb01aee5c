/*
 * Where visibility is sampled, and what each sample weighs in a pixel.
 *
 * A round's samples form one lattice over the whole frame. Seen along its own axes that is a plain grid of texels, so a
 * single submission of the geometry rasterises them all, without multisampling, while on the screen no two of a pixel's
 * samples share a row or a column.
 *
 * Each pixel has one texel at or near its centre, called its own. A tap is a sample that the pixel's filter reads, at a
 * fixed offset from that texel. The taps' weights approximate a Blackman-Harris window.
 */
#ifndef DRW_SAMPLING_H
#define DRW_SAMPLING_H

#include "base/rect.h"

enum {
    DRW_MAX_ROUND_SAMPLES = 16,
    DRW_MAX_TAPS = 24,
    DRW_FULL_WEIGHT = 128,     /* The sum of a round's weights. Parts of it add up exactly in half floats. */
    DRW_BLENDED_WEIGHT = 2048, /* The same sum in the finer units that blending needs. They are exact too. */
    DRW_TAP_REACH = 12,        /* No tap is more texels than this from the pixel's own. */
};

typedef struct {
    int texel[2];     /* From the pixel's own texel. */
    double offset[2]; /* From the pixel's centre, in pixels. */
    int weight;
} drw_tap;

typedef struct {
    int texels_per_pixel[2][2]; /* The matrix from a pixel's indices to those of its own texel. */
    double pixels_per_texel[2][2];
    double shift[2]; /* How far the lattice is moved in this round, in texels. */
    int tap_count;
    drw_tap taps[DRW_MAX_TAPS]; /* Nearest first. The first round's first one is at the centre. */
} drw_pattern;

/* The patterns of all rounds, which share the samples and together approach the pixel filter. The caller frees them. */
drw_pattern *drw_patterns_new(int samples, int rounds);

/*
 * The inverse of the filter's distribution function: the offset from a pixel's centre, along one axis, below which this
 * part of the filter lies.
 */
double drw_filter_quantile(double part);

/* The smallest rectangle of texels that holds the own texel of each of these pixels. */
rect drw_pattern_texels(const drw_pattern *pattern, rect pixels);

/* A map of the plane: matrix * p + offset. */
typedef struct {
    double matrix[2][2], offset[2];
} drw_warp;

#define DRW_NO_WARP ((drw_warp){{{1, 0}, {0, 1}}, {0, 0}})

/* Maps pixel coordinates to texel coordinates whose origin is the texel (x, y). In both, centres are at halves. */
drw_warp drw_pattern_warp(const drw_pattern *pattern, double x, double y);

#endif
