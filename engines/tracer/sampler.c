#include "engines/tracer/sampler.h"

#include <stddef.h>

enum { INDEX_BITS = 8 };

/* The first of Joe and Kuo's direction numbers, as fractions of 256. */
static const uint8_t directions[4][INDEX_BITS] = {{128, 64, 32, 16, 8, 4, 2, 1},
                                                  {128, 192, 160, 240, 136, 204, 170, 255},
                                                  {128, 192, 96, 144, 232, 92, 142, 197},
                                                  {128, 192, 32, 80, 248, 116, 162, 147}};

/* Owen's scrambling of all bytes: each bit is flipped by a chance that depends on those above it. */
static void make_scrambling(uint32_t *random, uint8_t table[SAMPLER_POINTS])
{
    table[0] = 0;
    for (size_t known = 1; known < SAMPLER_POINTS; known *= 2) {
        for (size_t i = known; i-- > 0;) {
            unsigned first = 2U * table[i] + (random_next(random) < 0.5F);
            table[2 * i] = (uint8_t)first;
            table[2 * i + 1] = (uint8_t)(first ^ 1);
        }
    }
}

void sampler_init(sampler *self)
{
    uint8_t sobol[4][SAMPLER_POINTS] = {0}, order[SAMPLER_POINTS], scrambled[SAMPLER_POINTS];
    for (int i = 0; i < 4 * SAMPLER_POINTS; i++)
        for (int bit = 0; bit < INDEX_BITS; bit++)
            sobol[i % 4][i / 4] ^= i / 4 >> bit & 1 ? directions[i % 4][bit] : 0;
    uint32_t random = 0;
    for (int set = 0; set < SAMPLER_SETS; set++) {
        make_scrambling(&random, order);
        for (int axis = 0; axis < 4; axis++) {
            make_scrambling(&random, scrambled);
            for (int i = 0; i < SAMPLER_POINTS; i++)
                self->points[set][i][axis] =
                    scrambled[sobol[axis][order[i]]] << 16 | (int32_t)(random_next(&random) * 65536);
        }
    }
}
