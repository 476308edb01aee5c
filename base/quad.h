/* What the host adds to simd.h's vector of four floats, for code that runs once for each ray. */
#ifndef BASE_QUAD_H
#define BASE_QUAD_H

#include "base/affine.h"
#include "base/simd.h"

static inline quad quad_of(float all)
{
    return (quad){all, all, all, all};
}

static inline quad quad_from_vec3(vec3 v)
{
    return (quad){(float)v.x, (float)v.y, (float)v.z};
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
