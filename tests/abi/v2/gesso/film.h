/*
 * The table through which an engine's `view_draw` delivers pixels: `host->table(host, GESSO_FILM, GESSO_FILM_VERSION)`.
 * It needs no graphics device. A pixel is the weighted mean of the samples that were added to it. Of <gesso/drw.h>,
 * such an engine has `info` and, on the thread that draws, `fail` and the functions that read parameters.
 *
 * Call its functions only while `view_draw` runs. Any thread may, unless they say otherwise, but two threads must not
 * give to one pixel at once. Pixels count from the top left of the frame's `width` and `height`; others are ignored.
 */
#ifndef GESSO_FILM_H
#define GESSO_FILM_H

#include <gesso/scene.h>

#define GESSO_FILM "gesso.film"
#define GESSO_FILM_VERSION 2

/* In render space, which is the world moved to put the frame's camera at the origin. */
typedef struct gesso_ray {
    float origin[3], direction[3]; /* The direction has a length of 1. */
    float start, end;              /* The distances at which the camera clips. */
    float width, spread;           /* Of a pixel, at the origin and for each metre from there. */
} gesso_ray;

/* Five numbers from 0 to 1 that choose a ray. Halves are the pixel's centre, the lens's, and the frame's own time. */
typedef struct gesso_ray_choice {
    float filter[2], lens[2], shutter;
} gesso_ray_choice;

/* Sums over some samples. */
typedef struct gesso_samples {
    float weight;
    float color[4];      /* Premultiplied, in the working space, each times its weight. */
    const float *passes; /* Likewise, four numbers for each declared pass. NULL is zeros. */
} gesso_samples;

typedef struct gesso_film {
    /* Evenly spread choices give rays that are spread as the pixel filter, the lens and the shutter are. */
    void (*ray)(gesso_frame *frame, uint32_t x, uint32_t y, const gesso_ray_choice *choice, gesso_ray *ray);

    /* What a ray through a pixel of this row shows if it hits nothing. In a transparent frame, that is zeros. */
    void (*background)(gesso_frame *frame, uint32_t y, const float direction[3], float color[4]);

    void (*add)(gesso_frame *frame, uint32_t x, uint32_t y, const gesso_samples *samples);

    /* So much of the pixel's weight saw this instance: a surface's opacity, times what was left in front of it. An
     * instance that does not exist, or a weight that is negative or NaN, fails the frame. */
    void (*add_matte)(gesso_frame *frame, uint32_t x, uint32_t y, uint32_t instance, float weight);

    /* The opaque surface at the pixel's centre, and its distance along the view axis. With a NULL `hit` there is depth,
     * and no other data pass. */
    void (*set_surface)(gesso_frame *frame, uint32_t x, uint32_t y, float depth, const gesso_hit *hit);

    /* Nobody wants the picture any more, or the frame has failed. Ask often, and return soon after. */
    bool (*is_cancelled)(gesso_frame *frame);

    /* Lets a viewport show the pixels so far, which have up to this many samples. Only on the thread that draws, and
     * while no other adds. */
    void (*show)(gesso_frame *frame, uint32_t samples);

    /* From version 2. Adds a light group's part of the sums that `add` gets. The first group needs no call: it is what
     * is left of the colour. */
    void (*add_light_group)(gesso_frame *frame, uint32_t x, uint32_t y, uint32_t group, const float color[3]);
} gesso_film;

#endif
