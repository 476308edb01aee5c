/* Image files for tests, and what other programs make of them. */
#ifndef TESTS_PICTURES_H
#define TESTS_PICTURES_H

#include "tests/support/view.h"

/* One 8-bit code, with room for rounding. */
#define CODE (1.001 / 255)

/* The curves of IEC 61966-2-1. The first clamps. */
double encoded(double light);
double decoded(double code);

/* A float EXR of one row. */
const char *write_row(const char *path, int count, const float (*pixels)[4]);

/* The numbers of a file as Gesso's decoders give them. */
image stored(const char *path);

/* The numbers that oiiotool has after these arguments, as RGBA, with alpha left as it is stored. */
image oiio(const char *arguments);

/* Converts the input to a PNG with these options, which oiiotool then reads. */
image converted(const char *input, const char *options);

/* What transicc makes of an image's RGB, from 0 to 1. The options name the profiles. */
image transicc(image source, const char *options);

/* Writes colours.png and colours.exr, with these sRGB colours and their light, and returns the first's. */
image write_colours(void);

/* Writes an OpenColorIO config that works in ACEScg, and returns the profile's key for it. */
const char *write_ocio_config(void);

/* A CMYK profile that converts both ways. Without one, the test is skipped. */
const char *press_profile(void);

#endif
