/*
 * A plain rasteriser of Gaussian splats, written from the formulas of Kerbl et al., 2023, in doubles and on one thread.
 * It shares no code with the engine, and gives the tests and the benchmark their expected values.
 */
#ifndef TESTS_PLAIN_SPLATS_H
#define TESTS_PLAIN_SPLATS_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* A row of the files that the paper's trainer writes. */
typedef struct {
    float position[3], normal[3], constant[3], rest[3][15], opacity_logit, log_scale[3], rotation[4];
} stored_splat;

/* The header for so many such rows. */
void splats_write_header(FILE *file, size_t count);

/* One of `count` flat splats that together cover a ball of radius 0.5 and the ground under it, several deep. */
stored_splat splats_make(GRand *random, size_t count);

/* It looks at the origin, with y up. */
typedef struct {
    int width, height;
    double eye[3];
    double fov;  /* Vertical, in degrees. With 0 it is orthographic, */
    double span; /* and sees this height. */
} plain_camera;

typedef struct {
    double color[4]; /* Premultiplied, linear. */
    double depth;    /* Of the splat that makes it half opaque, or 0. */
} plain_pixel;

/* The caller frees the pixels. */
plain_pixel *splats_rasterise(const stored_splat *splats, size_t count, const plain_camera *camera);

#endif
