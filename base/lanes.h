/* Portable SIMD through the vector extensions of GCC and Clang: 8 lanes with GCC on x86-64, and otherwise 4. */
#ifndef BASE_LANES_H
#define BASE_LANES_H

#include "base/simd.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

/* Where VECTORIZED compiles for AVX2 too, a vector has the width of that. */
#if defined(__x86_64__) && !defined(__clang__)
#define LANES 8
#define LANE_NUMBERS ((ints){0, 1, 2, 3, 4, 5, 6, 7})
#define LANES_AT(from, at)                                                                                             \
    {                                                                                                                  \
        (from)[(at)[0]], (from)[(at)[1]], (from)[(at)[2]], (from)[(at)[3]], (from)[(at)[4]], (from)[(at)[5]],          \
            (from)[(at)[6]], (from)[(at)[7]]                                                                           \
    }
#define LANES_JOIN(first, second) __builtin_shufflevector(first, second, 0, 1, 2, 3, 4, 5, 6, 7)
#define LANES_PICK(a, b, i, j, k, l)                                                                                   \
    __builtin_shufflevector(a, b, (i) + (i) / 4 * 4, (j) + (j) / 4 * 4, (k) + (k) / 4 * 4, (l) + (l) / 4 * 4,          \
                            (i) + (i) / 4 * 4 + 4, (j) + (j) / 4 * 4 + 4, (k) + (k) / 4 * 4 + 4,                       \
                            (l) + (l) / 4 * 4 + 4)
#else
#define LANES_JOIN(first, second) (first)
#define LANES_PICK(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l)
#define LANES 4
#define LANE_NUMBERS ((ints){0, 1, 2, 3})
#define LANES_AT(from, at)                                                                                             \
    {                                                                                                                  \
        (from)[(at)[0]], (from)[(at)[1]], (from)[(at)[2]], (from)[(at)[3]]                                             \
    }
#endif

/* These vectors need only the alignment of their elements, so they may be read from anywhere in an array. */
typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t uints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

/* A comparison sets all bits of a lane or none.  */
#define LANES_SELECT(mask, chosen, otherwise) (((mask) & (chosen)) | (~(mask) & (otherwise)))
#define LANES_BITS(mask) lanes_bits((ints[]){mask})

/* Loads four floats from each lane's address, and transposes the first three into one vector each. */
static inline void lanes_load_triples(const void *const from[LANES], floats triple[3])
{
    typedef float four __attribute__((vector_size(16), aligned(4), may_alias));
#define ROW(i) LANES_JOIN(*(const four *)from[i], *(const four *)from[(i) + LANES - 4])
    floats a = ROW(0), b = ROW(1), c = ROW(2), d = ROW(3);
    floats low = LANES_PICK(a, b, 0, 4, 1, 5);
    floats other_low = LANES_PICK(c, d, 0, 4, 1, 5);
#undef ROW
    triple[0] = LANES_PICK(low, other_low, 0, 1, 4, 5);
    triple[1] = LANES_PICK(low, other_low, 2, 3, 6, 7);
    triple[2] = LANES_PICK(LANES_PICK(a, b, 2, 6, 3, 7), LANES_PICK(c, d, 2, 6, 3, 7), 0, 1, 4, 5);
}

static inline unsigned lanes_bits(const ints *mask)
{
    unsigned bits = 0;
#ifdef __SSE__
    for (int i = 0; i < LANES; i += 4)
        bits |= (unsigned)_mm_movemask_ps(_mm_loadu_ps((const float *)mask + i)) << i;
#else
    for (int i = 0; i < LANES; i++)
        bits |= (unsigned)(*mask)[i] & 1U << i;
#endif
    return bits;
}

#endif
