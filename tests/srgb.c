#include "colormgmt/srgb.h"
#include "tests/support/test.h"

#include <half.h>

/* IEC 61966-2-1. */
static double encoded(double linear)
{
    linear = linear > 0 ? fmin(linear, 1) : 0;
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

TEST(the_table_agrees_with_the_exact_curve_for_every_half_float)
{
    int wrong = 0;
    for (uint32_t bits = 0; bits < 65536; bits++) {
        float value = imath_half_to_float((uint16_t)bits);
        uint8_t code;
        srgb_encode_bytes(&value, &code, 1);
        wrong += code != lround(255 * encoded(value));
    }
    CHECK_NEAR(wrong, 0, 0);
}
