/* Vectors as wide as the processors that are common have them. */
#ifndef BASE_LANES_H
#define BASE_LANES_H

#include <stdint.h>

/* VECTORIZED compiles a function, with all that it calls, for AVX2 too. The loader picks one. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("avx2", "default"), flatten))
#define LANES 8
#define LANE_NUMBERS ((ints){0, 1, 2, 3, 4, 5, 6, 7})
#else
#define VECTORIZED __attribute__((flatten))
#define LANES 4
#define LANE_NUMBERS ((ints){0, 1, 2, 3})
#endif

/* They may lie anywhere in an array of their elements. */
typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t uints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

#endif
