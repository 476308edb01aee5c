/*
 * A colour transform as a list of simple steps. Every conversion, grade, view and proof becomes one, so the processor
 * (chain_apply.c) and a device (drw/shaders/display.glsl) need to agree only on these.
 */
#ifndef COLORMGMT_CHAIN_H
#define COLORMGMT_CHAIN_H

#include "colormgmt/gamut.h"

G_BEGIN_DECLS

enum { COLOR_TABLE_PIECES = 4096, COLOR_MOST_POINTS = 64 };

/* Those up to COLOR_STEP_SRGB_ENCODE treat each channel apart. */
typedef enum {
    COLOR_STEP_POWER,       /* Raises positive values to the exponents in data[0]. */
    COLOR_STEP_SPLINE,      /* data[0] marks the channels. The points follow, as x, y and slope. */
    COLOR_STEP_TABLE,       /* A 1D LUT from 0 to 1, whose entries are even in the fourth root. */
    COLOR_STEP_SRGB_DECODE, /* Doesn't clamp, unlike encoding. */
    COLOR_STEP_SRGB_ENCODE,
    COLOR_STEP_MATRIX,  /* Three rows, each with an offset. */
    COLOR_STEP_NEUTRAL, /* Khronos's PBR Neutral tone curve. */
    COLOR_STEP_LIMIT,   /* Clamps to [0, 1]. A colour more than data[0][3] outside becomes data[0]. */
    /* A 3D LUT of side data[1][0], red fastest, from data[2]. Where its fourth number exceeds data[0][3], data[0] is
       used. */
    COLOR_STEP_CUBE,
    COLOR_STEP_OCIO,
    COLOR_STEP_ICC, /* Only for decoding images, which is never done on a GPU. */
} color_step_kind;

typedef struct {
    color_step_kind kind;
    float (*data)[4];
    size_t count;

    /* For COLOR_STEP_OCIO and COLOR_STEP_ICC, which call a library. */
    void *object;
    void (*apply)(void *object, float (*pixels)[4], size_t count);
    GDestroyNotify destroy;
} color_step;

typedef struct {
    color_step *steps;
    size_t count;
} color_chain;

/* An empty chain is all zeros. */
void color_chain_clear(color_chain *chain);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(color_chain, color_chain_clear)

/* Appends a step with `count` zeroed vectors of data. The result holds until the next one is added. */
color_step *color_chain_add(color_chain *chain, color_step_kind kind, size_t count);

/* These skip a step that would change nothing, and merge a matrix with one just before it. */
void color_chain_add_matrix(color_chain *chain, color_matrix matrix);
void color_chain_add_affine(color_chain *chain, color_matrix matrix, const double offset[3]);
void color_chain_add_power(color_chain *chain, const double exponents[3]);

/* A monotone cubic through 2 to COLOR_MOST_POINTS points whose x rise, straight beyond them. Channel 3 is all three. */
void color_chain_add_spline(color_chain *chain, int channel, const double (*points)[2], size_t count);

/* Tabulates a function that changes pixels in place: on greys from 0 to 1, or on the whole cube,
 * with several threads. */
typedef void color_function(void *user, float (*pixels)[4], size_t count);
void color_chain_add_table(color_chain *chain, color_function *function, void *user);
color_step *color_chain_add_cube(color_chain *chain, int side, color_function *function, void *user);

/* chain_apply.c: for finite pixels with straight alpha, which stays as it is. Any thread may call it. */
void color_steps_apply(const color_step *steps, size_t step_count, float (*pixels)[4], size_t count);

/* The same for a whole chain, on premultiplied pixels. */
void color_chain_apply_premultiplied(const color_chain *chain, float (*pixels)[4], size_t count);

/* A pixel with zero alpha, such as a glow, keeps its colour. */
void color_unpremultiply(float (*pixels)[4], size_t count);

G_END_DECLS

#endif
