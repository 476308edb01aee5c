#include "colormgmt/blackbody.h"

#include "colormgmt/gamut.h"

/* From CIE XYZ, as IEC 61966-2-1 has it. */
static const color_matrix rec709_from_xyz = {
    {{3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.2040, 1.0570}}};

static double quadratic(double x, double constant, double linear, double square)
{
    return constant + linear * x + square * x * x;
}

void color_of_blackbody(double kelvin, double rgb[3])
{
    /* Krystek's fit gives the CIE 1960 coordinates. */
    double u = quadratic(kelvin, 0.860117757, 1.54118254e-4, 1.28641212e-7) /
               quadratic(kelvin, 1, 8.42420235e-4, 7.08145163e-7);
    double v = quadratic(kelvin, 0.317398726, 4.22806245e-5, 4.20481691e-8) /
               quadratic(kelvin, 1, -2.89741816e-5, 1.61456053e-7);

    /* XYZ follows from u = 4X / (X + 15Y + 3Z) and v = 6Y / (X + 15Y + 3Z), with Y = 1. */
    rgb[0] = 3 * u / (2 * v);
    rgb[1] = 1;
    rgb[2] = (4 - u - 10 * v) / (2 * v);
    color_apply(&rec709_from_xyz, rgb);
}
