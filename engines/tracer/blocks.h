/*
 * The camera's side of the tracer, for blocks of 8 x 8 pixels. It traces the primary rays, peels the transparent layers
 * that each one crosses, starts a path on each layer, and adds the paths' light to the film. With a noise threshold, a
 * block takes no more samples once the variance of its pixels is low enough.
 */
#ifndef TRACER_BLOCKS_H
#define TRACER_BLOCKS_H

#include "engines/tracer/catchers.h"
#include "engines/tracer/coverage.h"
#include "engines/tracer/state.h"

#include <stdatomic.h>

enum { MAX_ROUND_SAMPLES = 16, BLOCK_PIXELS = BLOCK_SIDE * BLOCK_SIDE };

/* Sums over a pixel's samples, which give its variance. */
typedef struct {
    float brightness, squares;
} pixel_moments;

typedef struct {
    pixel_moments pixels[BLOCK_PIXELS];
    bool has_converged;
} block_noise;

/* One pass over the picture, which adds `samples` samples to every pixel. */
typedef struct {
    const tracer_state *tracer;
    gesso_frame_info info;
    coverage coverage;
    uint32_t first_sample, samples;
    bool has_motion_blur;
    float clamp, noise_threshold; /* The parameters of these names. Zero turns either off. */
    block_noise *noise;           /* One for each block, or NULL without a threshold. */
    catcher_film catchers;
    atomic_bool lacks_memory; /* A task could not trace its blocks. */
} sample_round;

/* Traces the blocks from `first` to before `end` of a sample_round. It is a task for `parallel_for`. */
void blocks_trace(void *data, size_t first, size_t end);

#endif
