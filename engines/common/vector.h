/*
 * The engines' vector maths. A `vec` is four floats in a SIMD register, on which C's operators work lane by lane. It
 * holds a point, a direction or a colour in the first three. The geometric functions ignore the fourth.
 */
#ifndef COMMON_VECTOR_H
#define COMMON_VECTOR_H

#include "base/simd.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define PI 3.14159265F
#define GOLDEN_FRACTION 0.618034F /* Its multiples' fractions are spread as evenly as can be. */
#define MAX_RADIANCE 1e20F        /* Light is clamped to this, which leaves sums and products of it finite. */

/* Marks a function in which an engine spends its time. */
#define HOT VECTORIZED_WITH_FMA

typedef quad vec;

/* The minimum and the maximum, each one instruction, unlike fminf and fmaxf. If either is NaN, they return `b`. */
static inline float least(float a, float b)
{
    return a < b ? a : b;
}

static inline float most(float a, float b)
{
    return a > b ? a : b;
}

static inline float clamp(float value, float low, float high)
{
    return least(most(value, low), high);
}

static inline float fraction(float value)
{
    return value - floorf(value);
}

static inline vec vec_from(const float v[3])
{
    return (vec){v[0], v[1], v[2]};
}

static inline vec with_last(vec v, float last)
{
    v[3] = last;
    return v;
}

static inline float dot(vec a, vec b)
{
    return quad_dot(a, b);
}

static inline float length(vec v)
{
    return sqrtf(dot(v, v));
}

/* Normalises a vector. Zero stays zero. */
static inline vec unit(vec v)
{
    return v * (1 / sqrtf(most(dot(v, v), 1e-36F)));
}

static inline vec absolute(vec v)
{
    return (vec){fabsf(v[0]), fabsf(v[1]), fabsf(v[2])};
}

/* Clamps each lane between 0 and `high`. NaN becomes 0. */
static inline vec clamped(vec v, float high)
{
    const vec top = {high, high, high, high};
    return (vec)((v > 0) & (int_quad)quad_select(v < top, v, top));
}

static inline vec cross(vec a, vec b)
{
    return quad_cross(a, b);
}

/* The largest of the first three lanes. */
static inline float largest(vec v)
{
    return most(v[0], most(v[1], v[2]));
}

static inline float smallest(vec v)
{
    return least(v[0], least(v[1], v[2]));
}

/* The sum of the channels, as a weight for sampling. It is no luminance. */
static inline float brightness(vec color)
{
    return color[0] + color[1] + color[2];
}

/* The axis of a cube's face. They are numbered +x, -x, +y, -y, +z, -z. */
static inline vec face_direction(int face)
{
    vec direction = {0};
    direction[face / 2] = face % 2 ? -1 : 1;
    return direction;
}

/* Three perpendicular unit vectors. */
typedef struct {
    vec x, y, z;
} basis;

/* Duff et al., "Building an Orthonormal Basis, Revisited", 2017.  */
static inline basis basis_around(vec z)
{
    float sign = copysignf(1, z[2] + 0); /* Adding zero turns -0 into +0. */
    float a = -1 / (sign + z[2]);
    float b = z[0] * z[1] * a;
    return (basis){{1 + sign * z[0] * z[0] * a, sign * b, -sign * z[0]}, {b, sign + z[1] * z[1] * a, -z[1]}, z};
}

static inline vec into_basis(const basis *axes, vec v)
{
    return (vec){dot(v, axes->x), dot(v, axes->y), dot(v, axes->z)};
}

static inline vec out_of_basis(const basis *axes, vec v)
{
    return axes->x * v[0] + axes->y * v[1] + axes->z * v[2];
}

/* Applies an affine matrix, whose last column is the translation. */
static inline vec transform_point(const vec columns[4], const float point[3])
{
    return columns[0] * point[0] + columns[1] * point[1] + columns[2] * point[2] + columns[3];
}

/* An axis-aligned bounding box. NO_BOX is empty, and the start of a union. */
typedef struct {
    vec low, high;
} box;

#define NO_BOX ((box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool box_is_empty(box b)
{
    return !(b.low[0] <= b.high[0] && b.low[1] <= b.high[1] && b.low[2] <= b.high[2]);
}

static inline box box_union(box a, box b)
{
    for (int i = 0; i < 3; i++) {
        a.low[i] = least(a.low[i], b.low[i]);
        a.high[i] = most(a.high[i], b.high[i]);
    }
    return a;
}

static inline box box_overlap(box a, box b)
{
    for (int i = 0; i < 3; i++) {
        a.low[i] = most(a.low[i], b.low[i]);
        a.high[i] = least(a.high[i], b.high[i]);
    }
    return a;
}

static inline box box_grown(box b, float by)
{
    return (box){b.low - by, b.high + by};
}

static inline float box_distance(box b, vec point)
{
    vec apart = {0};
    for (int i = 0; i < 3; i++)
        apart[i] = point[i] - clamp(point[i], b.low[i], b.high[i]);
    return length(apart);
}

/* A random number from 0 to below 1: O'Neill's PCG, with the output function RXS-M-XS. */
static inline float random_next(uint32_t *state)
{
    *state = *state * 747796405U + 2891336453U;
    uint32_t word = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737U;
    word ^= word >> 22;
    return (float)(word >> 8) * 0x1p-24F;
}

#endif
