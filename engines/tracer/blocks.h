/* From a block of pixels to paths, and from what they find to the film. */
#ifndef TRACER_BLOCKS_H
#define TRACER_BLOCKS_H

#include "engines/tracer/coverage.h"
#include "engines/tracer/paths.h"

enum { MOST_ROUND_SAMPLES = 16 };

/* The sums of each pixel's brightness and of its square. */
typedef struct {
    float sums[BLOCK_SIDE * BLOCK_SIDE][2];
    bool settled;
} block_noise;

/* Some more samples for every pixel. */
typedef struct {
    const stage *stage;
    gesso_frame_info info;
    coverage blocks;
    uint32_t first_sample, samples;
    bool blurs, transparent;
    float clamp, noise_threshold; /* Zero is none. */
    block_noise *noise;           /* With a threshold, for each block. */
} round_of_samples;

/* For parallel_for. */
void blocks_trace(void *round, size_t first, size_t end);

#endif
