/*
 * Low-discrepancy numbers for a pixel's samples, four dimensions at a time. They come from precomputed sets of Sobol
 * points, each shuffled and Owen-scrambled in its own way: Burley, "Practical Hash-based Owen Scrambling", 2020. A hash
 * of the pixel and the dimension picks a set, and flips some of its bits.
 */
#ifndef TRACER_SAMPLER_H
#define TRACER_SAMPLER_H

#include "engines/common/vector.h"

enum {
    SAMPLER_SETS = 256,
    SAMPLER_POINTS = 256, /* In each set. A pixel with more samples goes on with other sets. */
    SAMPLER_PADDING = 20, /* Keeps the sets' first points from competing for the same lines of the caches. */
};

/* Four coordinates, as fractions of 2^24. */
typedef int32_t fixed_point4 __attribute__((vector_size(16)));

typedef struct {
    fixed_point4 points[SAMPLER_SETS][SAMPLER_POINTS + SAMPLER_PADDING];
} sampler;

/* Which sample of which pixel. */
typedef struct {
    uint64_t key;   /* The same for SAMPLER_POINTS consecutive samples of a pixel. */
    uint32_t index; /* Among those. */
} sample_id;

void sampler_init(sampler *self);

/* The finaliser of Steele, Lea and Flood's SplitMix, with Stafford's constants. */
static inline uint64_t hash(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static inline sample_id sample_id_of(int32_t x, int32_t y, uint32_t sample)
{
    uint64_t pixel = (uint64_t)(uint32_t)x << 32 | (uint32_t)y;
    return (sample_id){hash(hash(pixel) + sample / SAMPLER_POINTS), sample % SAMPLER_POINTS};
}

/* Four numbers from 0 to below 1. The first two are the best stratified pair. */
static inline vec sampler_get(const sampler *self, sample_id id, uint32_t dimension)
{
    const uint64_t golden = 0x9E3779B97F4A7C15U; /* 2^64 over the golden ratio, for Fibonacci hashing. */
    uint64_t bits = hash(id.key + dimension * golden);
    uint64_t set = bits * golden >> 56;
    fixed_point4 flips = {(int32_t)(bits >> 40), (int32_t)(bits >> 24), (int32_t)(bits >> 8), (int32_t)(bits << 8)};
    fixed_point4 point = (self->points[set][id.index] ^ flips) & 0xFFFFFF;
    return __builtin_convertvector(point, vec) * 0x1p-24F;
}

#endif
