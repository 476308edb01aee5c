/*
 * Blends sorted footprints from front to back, in bands of rows that threads share out: first what lies before the
 * scene's meshes, then those, and then what lies behind them. Colours are blended as sRGB codes, as they were trained.
 */
#ifndef SPLATS_BLENDING_H
#define SPLATS_BLENDING_H

#include "engines/splats/occluders.h"
#include "engines/splats/projection.h"

#include <stdatomic.h>

enum { BAND_ROWS = 16 };

typedef struct {
    const gesso_drw *drw;
    gesso_frame *frame;
    const gesso_frame_info *info;
    const footprint *footprints;
    const splat_key *keys;
    size_t key_count;
    const occluder *occluders;

    /* The results, for each pixel. */
    float (*colors)[4];  /* The splats' premultiplied sRGB codes and their alpha. */
    float (*factors)[2]; /* What is left of the base's picture, and of the background. */
    atomic_bool is_out_of_memory;
} blending;

/* Also gives the host the splats' coverage and depth. It suits `parallel_for`, with a blending as `data`. */
void blend_bands(void *data, size_t first, size_t end);

#endif
