/*
 * Maths on one number, or one vector, of each of LANES items: a structure of arrays. Code that is written with it
 * treats several points at once, in the time of about one. There are no branches, so a mask selects among results.
 *
 * Engines link nothing of the host's, and so this header includes only lanes.h of it.
 */
#ifndef BASE_WIDE_H
#define BASE_WIDE_H

#include "base/lanes.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* For a function that takes or returns lanes. It must be inlined, since each clone of its caller
 * passes them otherwise. */
#define WIDE static inline __attribute__((always_inline))

#define FOR_EACH_LANE(lane) _Pragma("GCC unroll 8") for (size_t lane = 0; (lane) < LANES; (lane)++)

/* Numbers --------------------------------------------------------------------------------------------------------- */

WIDE floats floats_of(float all)
{
    return all - (floats){0};
}

WIDE floats floats_from(ints whole)
{
    return __builtin_convertvector(whole, floats);
}

/* It rounds towards zero. The values must fit. */
WIDE ints ints_from(floats values)
{
    return __builtin_convertvector(values, ints);
}

WIDE floats floats_select(ints mask, floats chosen, floats otherwise)
{
    return (floats)LANES_SELECT(mask, (ints)chosen, (ints)otherwise);
}

/* Zero where the mask is not set. */
WIDE floats floats_where(ints mask, floats values)
{
    return (floats)(mask & (ints)values);
}

/* The minimum and the maximum. If either argument is NaN, they return the second. */
WIDE floats floats_min(floats a, floats b)
{
    return floats_select(a < b, a, b);
}

WIDE floats floats_max(floats a, floats b)
{
    return floats_select(a > b, a, b);
}

WIDE floats at_least(floats values, float low)
{
    return floats_max(values, floats_of(low));
}

WIDE floats at_most(floats values, float high)
{
    return floats_min(values, floats_of(high));
}

/* Clamps between 0 and 1. NaN becomes 0. */
WIDE floats saturate(floats values)
{
    return at_most(at_least(values, 0), 1);
}

WIDE floats floats_abs(floats values)
{
    return (floats)((ints)values & INT32_MAX);
}

/* A magnitude, which is not negative, with the sign of `sign`. */
WIDE floats with_sign(floats magnitude, floats sign)
{
    return (floats)((ints)magnitude | ((ints)sign & INT32_MIN));
}

WIDE floats floats_sqrt(floats values)
{
    floats roots = {0};
    FOR_EACH_LANE (lane)
        roots[lane] = sqrtf(values[lane]);
    return roots;
}

WIDE floats floats_floor(floats values)
{
    floats whole = {0};
    FOR_EACH_LANE (lane)
        whole[lane] = floorf(values[lane]);
    return whole;
}

WIDE bool any_lane(ints mask)
{
    return LANES_BITS(mask) != 0;
}

/* Vectors and colours --------------------------------------------------------------------------------------------- */

typedef struct {
    floats x, y, z;
} floats3;

WIDE floats3 floats3_of(quad all)
{
    return (floats3){floats_of(all[0]), floats_of(all[1]), floats_of(all[2])};
}

WIDE floats3 grey3(floats value)
{
    return (floats3){value, value, value};
}

WIDE floats3 add3(floats3 a, floats3 b)
{
    return (floats3){a.x + b.x, a.y + b.y, a.z + b.z};
}

WIDE floats3 sub3(floats3 a, floats3 b)
{
    return (floats3){a.x - b.x, a.y - b.y, a.z - b.z};
}

WIDE floats3 mul3(floats3 a, floats3 b)
{
    return (floats3){a.x * b.x, a.y * b.y, a.z * b.z};
}

WIDE floats3 scale3(floats3 a, floats factor)
{
    return mul3(a, grey3(factor));
}

/* Goes from `from` by `length` times `direction`. */
WIDE floats3 step3(floats3 from, floats3 direction, floats length)
{
    return add3(from, scale3(direction, length));
}

WIDE floats3 lerp3(floats3 a, floats3 b, floats along)
{
    return step3(a, sub3(b, a), along);
}

/* Three columns times a vector. */
WIDE floats3 mix3(const floats3 columns[3], floats3 weights)
{
    return step3(step3(scale3(columns[0], weights.x), columns[1], weights.y), columns[2], weights.z);
}

WIDE floats3 select3(ints mask, floats3 chosen, floats3 otherwise)
{
    return (floats3){floats_select(mask, chosen.x, otherwise.x), floats_select(mask, chosen.y, otherwise.y),
                     floats_select(mask, chosen.z, otherwise.z)};
}

/* Clamps each between 0 and `high`. NaN becomes 0. */
WIDE floats3 clamped3(floats3 a, float high)
{
    return (floats3){at_most(at_least(a.x, 0), high), at_most(at_least(a.y, 0), high), at_most(at_least(a.z, 0), high)};
}

WIDE floats sum3(floats3 a)
{
    return a.x + a.y + a.z;
}

WIDE floats largest3(floats3 a)
{
    return floats_max(a.x, floats_max(a.y, a.z));
}

WIDE floats dot3(floats3 a, floats3 b)
{
    return sum3(mul3(a, b));
}

WIDE floats3 cross3(floats3 a, floats3 b)
{
    return (floats3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

WIDE floats length3(floats3 a)
{
    return floats_sqrt(dot3(a, a));
}

/* Normalises. Zero stays zero. */
WIDE floats3 unit3(floats3 a)
{
    return scale3(a, 1 / floats_sqrt(dot3(a, a) + 1e-37F));
}

/* Between lanes and items in memory ------------------------------------------------------------------------------- */

typedef struct {
    floats3 xyz;
    floats w;
} floats4;

typedef float unaligned_quad __attribute__((vector_size(16), aligned(4), may_alias));

/* Transposes each group of four lanes. It is its own inverse. */
WIDE floats4 transpose4(floats a, floats b, floats c, floats d)
{
    floats low = LANES_PICK(a, b, 0, 4, 1, 5);
    floats high = LANES_PICK(a, b, 2, 6, 3, 7);
    floats other_low = LANES_PICK(c, d, 0, 4, 1, 5);
    floats other_high = LANES_PICK(c, d, 2, 6, 3, 7);
    return (floats4){{LANES_PICK(low, other_low, 0, 1, 4, 5), LANES_PICK(low, other_low, 2, 3, 6, 7),
                      LANES_PICK(high, other_high, 0, 1, 4, 5)},
                     LANES_PICK(high, other_high, 2, 3, 6, 7)};
}

WIDE floats join_quads(const void *first, const void *second)
{
    (void)second; /* With four lanes it is the first. */
    return LANES_JOIN(*(const unaligned_quad *)first, *(const unaligned_quad *)second);
}

/* Reads the four floats that start `offset` bytes into each lane's item. */
WIDE floats4 gather4(const void *const items[LANES], size_t offset)
{
#define ROW(i) join_quads((const char *)items[i] + offset, (const char *)items[(i) + LANES - 4] + offset)
    return transpose4(ROW(0), ROW(1), ROW(2), ROW(3));
#undef ROW
}

/* Reads an array of quads. */
WIDE floats4 load4(const quad items[LANES])
{
#define ROW(i) join_quads(&items[i], &items[(i) + LANES - 4])
    return transpose4(ROW(0), ROW(1), ROW(2), ROW(3));
#undef ROW
}

WIDE void store4(quad items[LANES], floats4 values)
{
    floats4 turned = transpose4(values.xyz.x, values.xyz.y, values.xyz.z, values.w);
    const floats rows[4] = {turned.xyz.x, turned.xyz.y, turned.xyz.z, turned.w};
    FOR_EACH_LANE (lane)
        memcpy(&items[lane], (const char *)&rows[lane % 4] + lane / 4 * sizeof(quad), sizeof(quad));
}

/* The fourth numbers become zero. */
WIDE void store3(quad items[LANES], floats3 values)
{
    store4(items, (floats4){values});
}

#endif
