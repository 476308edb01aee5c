/* The sRGB transfer curve of IEC 61966-2-1. */
#ifndef COLORMGMT_SRGB_H
#define COLORMGMT_SRGB_H

#include <stddef.h>
#include <stdint.h>

double srgb_decode(double encoded);
double srgb_encode(double linear);

/* The nearest 8-bit code of each value, by table. What is below 0, and NaN, give 0; what is above 1 gives 255. */
void srgb_encode_bytes(const float *linear, uint8_t *codes, size_t count);

/* Encodes RGBA pixels in place, by table and to within 5e-7. It clamps in the same way, and leaves alpha alone. */
void srgb_encode_pixels(float (*pixels)[4], size_t count);

#endif
