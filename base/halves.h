/* Arrays of 16-bit floats, converted by the processor's own instructions where it has them. */
#ifndef BASE_HALVES_H
#define BASE_HALVES_H

#include <stddef.h>
#include <stdint.h>

#define LARGEST_HALF 65504.0F

void halves_to_floats(const uint16_t *halves, float *values, size_t count);

/* To the nearest. What is too large becomes the largest half, not infinity. */
void halves_from_floats(const float *values, uint16_t *halves, size_t count);

#endif
