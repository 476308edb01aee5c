/*
 * Numbers that are spread evenly over a pixel's samples, four dimensions at a time. They come from sets of Sobol's
 * points, each shuffled and scrambled in its own way: Burley, "Practical Hash-based Owen Scrambling", 2020.
 */
#ifndef TRACER_SAMPLER_H
#define TRACER_SAMPLER_H

#include "engines/common/vector.h"

enum { SAMPLER_SETS = 256, SAMPLER_POINTS = 256 };

typedef int32_t words __attribute__((vector_size(16)));

typedef struct {
    /* Of 24 bits. The padding keeps the sets' first points from sharing their places in the caches. */
    words points[SAMPLER_SETS][SAMPLER_POINTS + 20];
} sampler;

/* Which sample of which pixel. */
typedef struct {
    uint64_t key;
    uint32_t index;
} sequence;

void sampler_init(sampler *self);

/* The finaliser of Steele, Lea and Flood's SplitMix, with Stafford's constants. */
static inline uint64_t hash(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static inline sequence sequence_of(int32_t x, int32_t y, uint32_t sample)
{
    return (sequence){hash(hash((uint64_t)(uint32_t)x << 32 | (uint32_t)y) + sample / SAMPLER_POINTS),
                      sample % SAMPLER_POINTS};
}

/* From 0 to below 1. The first two are the most even pair. */
static inline vec sampler_get(const sampler *self, sequence of, uint32_t dimension)
{
    uint64_t bits = hash(of.key + dimension * 0x9E3779B97F4A7C15U);
    words flips = {(int32_t)(bits >> 40), (int32_t)(bits >> 24), (int32_t)(bits >> 8), (int32_t)(bits << 8)};
    return __builtin_convertvector((self->points[bits * 0x9E3779B97F4A7C15U >> 56][of.index] ^ flips) & 0xFFFFFF, vec) *
           0x1p-24F;
}

#endif
