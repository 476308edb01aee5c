#include "engines/tracer/sampler.h"

#include <stddef.h>

enum {
    INDEX_BITS = 8,   /* The top bits of a coordinate, which are Sobol's. */
    JITTER_BITS = 16, /* The bits below them, which are random. */
};

/* The first of Joe and Kuo's direction numbers, as fractions of 256. */
static const uint8_t directions[4][INDEX_BITS] = {{128, 64, 32, 16, 8, 4, 2, 1},
                                                  {128, 192, 160, 240, 136, 204, 170, 255},
                                                  {128, 192, 96, 144, 232, 92, 142, 197},
                                                  {128, 192, 32, 80, 248, 116, 162, 147}};

static uint8_t sobol_coordinate(int axis, int index)
{
    uint8_t coordinate = 0;
    for (int bit = 0; bit < INDEX_BITS; bit++)
        if (index >> bit & 1)
            coordinate ^= directions[axis][bit];
    return coordinate;
}

/* An Owen scrambling of all bytes: each bit is flipped at random, depending on the bits above it. */
static void make_scrambling(uint32_t *random, uint8_t table[SAMPLER_POINTS])
{
    table[0] = 0;
    for (size_t prefixes = 1; prefixes < SAMPLER_POINTS; prefixes *= 2) {
        for (size_t i = prefixes; i-- > 0;) {
            unsigned extended = 2U * table[i] + (random_next(random) < 0.5F);
            table[2 * i] = (uint8_t)extended;
            table[2 * i + 1] = (uint8_t)(extended ^ 1);
        }
    }
}

void sampler_init(sampler *self)
{
    uint8_t sobol[4][SAMPLER_POINTS];
    for (int axis = 0; axis < 4; axis++)
        for (int i = 0; i < SAMPLER_POINTS; i++)
            sobol[axis][i] = sobol_coordinate(axis, i);

    uint32_t random = 0;
    for (int set = 0; set < SAMPLER_SETS; set++) {
        uint8_t order[SAMPLER_POINTS];
        make_scrambling(&random, order);
        for (int axis = 0; axis < 4; axis++) {
            uint8_t scrambled[SAMPLER_POINTS];
            make_scrambling(&random, scrambled);
            for (int i = 0; i < SAMPLER_POINTS; i++) {
                int32_t jitter = (int32_t)(random_next(&random) * (1 << JITTER_BITS));
                self->points[set][i][axis] = scrambled[sobol[axis][order[i]]] << JITTER_BITS | jitter;
            }
        }
    }
}
