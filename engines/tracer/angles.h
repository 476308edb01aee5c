/* Sines and arc tangents to about a millionth, several times as fast as the C library's. */
#ifndef TRACER_ANGLES_H
#define TRACER_ANGLES_H

#include "engines/common/vector.h"

/* The cosine and the sine of a part of a turn, from 0 to 1. Taylor's series give those of half the angle. */
static inline vec around_circle(float turn)
{
    float half = (turn - 0.5F) * PI, s = half * half;
    vec series = (vec){-1 / 3628800.0F, -1 / 39916800.0F} * s + (vec){1 / 40320.0F, 1 / 362880.0F};
    series = (series * s - (vec){1 / 720.0F, 1 / 5040.0F}) * s + (vec){1 / 24.0F, 1 / 120.0F};
    series = (series * s - (vec){0.5F, 1 / 6.0F}) * s + 1;
    float cosine = series[0], sine = series[1] * half;
    return (vec){sine * sine - cosine * cosine, -2 * sine * cosine};
}

/* atan2, in turns. Abramowitz and Stegun, "Handbook of Mathematical Functions", 4.4.49. */
static inline float turn_of(float y, float x)
{
    float t = least(fabsf(x), fabsf(y)) / most(most(fabsf(x), fabsf(y)), 1e-30F), s = t * t, q = s * s;
    float even = (((0.0028662257F * q + 0.0429096138F) * q + 0.1065626393F) * q + 0.1999355085F) * q + 1,
          odd = ((0.0161657367F * q + 0.0752896400F) * q + 0.1420889944F) * q + 0.3333314528F;
    float turn = t * (even - s * odd) * (0.5F / PI);
    turn = 0.125F - copysignf(0.125F - turn, fabsf(x) - fabsf(y));
    return copysignf(0.25F - copysignf(0.25F - turn, x), y);
}

/* Evenly over the directions around +z whose cosine is at least 1 - `depth`. */
static inline vec in_cone(float depth, float u, float v)
{
    float drop = depth * u;
    return around_circle(v) * sqrtf(most(drop * (2 - drop), 0)) + (vec){0, 0, 1 - drop};
}

#endif
