/*
 * Where visibility is sampled, and what each sample weighs in a pixel.
 *
 * A round's samples form one lattice over the whole frame. Seen along its own axes that is a plain grid of texels,
 * so a single submission of the geometry rasterises them all, without multisampling, while on the screen no two of a
 * pixel's samples share a row or a column.
 */
#ifndef DRW_SAMPLING_H
#define DRW_SAMPLING_H

enum {
    DRW_MAX_ROUND_SAMPLES = 16,
    DRW_MAX_TAPS = 32,
    DRW_FULL_WEIGHT = 128, /* Shares of it add up exactly in half floats. */
    DRW_TAP_REACH = 12,    /* No tap is more texels away. */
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

#endif
