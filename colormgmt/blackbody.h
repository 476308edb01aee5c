/*
 * The colour of a black body at a temperature. Its chromaticity comes from the rational fit to the Planckian locus in
 * Krystek, "An Algorithm to Calculate Correlated Colour Temperature", 1985.
 */
#ifndef COLORMGMT_BLACKBODY_H
#define COLORMGMT_BLACKBODY_H

/* The range of that fit, in kelvin. */
enum { BLACKBODY_COOLEST = 1000, BLACKBODY_HOTTEST = 15000 };

/* In linear Rec. 709, at a luminance of 1. Below about 1900 K it is outside that gamut, and blue is negative. */
void color_of_blackbody(double kelvin, double rgb[3]);

#endif
