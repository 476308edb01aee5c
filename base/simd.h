/*
 * The SIMD that the host and the shipped engines share, through the vector extensions of GCC and Clang. A `quad` is
 * four floats that C's operators work on. Dot and cross products ignore the fourth. Engines link nothing of the host's,
 * so this header includes nothing of it either.
 */
#ifndef BASE_SIMD_H
#define BASE_SIMD_H

#include <stdint.h>

/*
 * Compiles a function, with all that it calls, for AVX2 too. The loader picks one, and the results are the same. With
 * fused multiply-adds they may differ in the last place, so those are for light and not for geometry.
 */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("avx2", "default"), flatten))
#define VECTORIZED_WITH_FMA __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define VECTORIZED __attribute__((flatten))
#define VECTORIZED_WITH_FMA VECTORIZED
#endif

typedef float quad __attribute__((vector_size(16)));
typedef int32_t int_quad __attribute__((vector_size(16)));

static inline quad quad_select(int_quad mask, quad chosen, quad otherwise)
{
    return (quad)(((int_quad)chosen & mask) | ((int_quad)otherwise & ~mask));
}

static inline quad quad_abs(quad v)
{
    return (quad)((int_quad)v & INT32_MAX);
}

static inline float quad_dot(quad a, quad b)
{
    quad product = a * b;
    return product[0] + product[1] + product[2];
}

static inline quad quad_cross(quad a, quad b)
{
    quad turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) - __builtin_shufflevector(a, a, 1, 2, 0, 3) * b;
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

#endif
