/*
 * A SIMD vector of four floats that C's operators work on, for code that runs once for each ray. Dot and cross products
 * ignore the fourth float.
 */
#ifndef BASE_QUAD_H
#define BASE_QUAD_H

#include "base/affine.h"

#include <stdint.h>

typedef float quad __attribute__((vector_size(16)));
typedef int32_t int_quad __attribute__((vector_size(16)));

static inline quad quad_of(float all)
{
    return (quad){all, all, all, all};
}

static inline quad quad_from_vec3(vec3 v)
{
    return (quad){(float)v.x, (float)v.y, (float)v.z};
}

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

/* Zero stays zero. */
static inline quad quad_unit(quad v)
{
    return v * (1 / sqrtf(quad_dot(v, v) + 1e-37F));
}

/* Three columns times a vector. */
static inline quad quad_mix(const quad columns[3], quad weights)
{
    return columns[0] * weights[0] + columns[1] * weights[1] + columns[2] * weights[2];
}

#endif
