/* Sines and arc tangents by polynomials, good to about a millionth and several times as fast as the C library's. */
#ifndef COMMON_ANGLES_H
#define COMMON_ANGLES_H

#include "engines/common/vector.h"

/* The cosine and the sine of an angle in turns, from 0 to 1. */
static inline vec cos_sin(float turns)
{
    /* Taylor series for half of the angle less a half turn: the cosine in lane 0, and the sine over x in lane 1. */
    float x = (turns - 0.5F) * PI;
    float x2 = x * x;
    vec series = (vec){-1 / 3628800.0F, -1 / 39916800.0F} * x2 + (vec){1 / 40320.0F, 1 / 362880.0F};
    series = series * x2 - (vec){1 / 720.0F, 1 / 5040.0F};
    series = series * x2 + (vec){1 / 24.0F, 1 / 120.0F};
    series = series * x2 - (vec){1 / 2.0F, 1 / 6.0F};
    series = series * x2 + 1;
    float cosine = series[0];
    float sine = series[1] * x;

    /* The double-angle formulas, negated for the half turn. */
    return (vec){sine * sine - cosine * cosine, -2 * sine * cosine};
}

/* atan2, in turns. The coefficients are from Abramowitz and Stegun, "Handbook of Mathematical Functions", 4.4.49. */
static inline float atan2_turns(float y, float x)
{
    float t = least(fabsf(x), fabsf(y)) / most(most(fabsf(x), fabsf(y)), 1e-30F);
    float t2 = t * t;
    float t4 = t2 * t2;
    float positive_terms = (((0.0028662257F * t4 + 0.0429096138F) * t4 + 0.1065626393F) * t4 + 0.1999355085F) * t4 + 1;
    float negative_terms = ((0.0161657367F * t4 + 0.0752896400F) * t4 + 0.1420889944F) * t4 + 0.3333314528F;
    float in_octant = t * (positive_terms - t2 * negative_terms) * (0.5F / PI);

    /* Reflect it into the right quadrant, half and whole circle, without branches. */
    float in_quadrant = 0.125F - copysignf(0.125F - in_octant, fabsf(x) - fabsf(y));
    float in_half = 0.25F - copysignf(0.25F - in_quadrant, x);
    return copysignf(in_half, y);
}

/* A uniform direction in a spherical cap around +z. Its height is 1 less the cosine of its angular radius. */
static inline vec sample_cap(float cap_height, float u, float v)
{
    float drop = cap_height * u;
    return cos_sin(v) * sqrtf(most(drop * (2 - drop), 0)) + (vec){0, 0, 1 - drop};
}

#endif
