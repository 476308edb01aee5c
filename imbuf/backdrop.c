#include "imbuf/backdrop.h"

#include "colormgmt/srgb.h"

#include <string.h>

static float weight_of(const float pixel[4])
{
    float most = MAX(MAX(pixel[0], pixel[1]), MAX(pixel[2], pixel[3]));
    return CLAMP(most, 0, 1);
}

/* The sRGB curve stands in for that of any display. Only the mixing at edges depends on it. */
static float to_light(float number, bool is_linear)
{
    float clamped = number > 0 ? MIN(number, 1) : 0;
    return is_linear ? clamped : (float)srgb_decode(clamped);
}

void imbuf_view_over_backdrop(const color_display *display, const float backdrop[3], float (*pixels)[4], float *weights,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        weights[i] = weight_of(pixels[i]);
        for (int c = 0; c < 3 && weights[i] > 0; c++)
            pixels[i][c] /= weights[i];
    }
    color_steps_apply(display->chain.steps, display->chain.count, pixels, count);

    bool is_linear = display->space.kind == COLOR_POWER && display->space.gamma == 1;
    float behind[3];
    for (int c = 0; c < 3; c++)
        behind[c] = to_light(backdrop[c], is_linear);
    for (size_t i = 0; i < count; i++) {
        float alpha = CLAMP(pixels[i][3], 0, 1);
        if (weights[i] == 0) {
            memcpy(pixels[i], backdrop, sizeof(float[3]));
        } else if (alpha < 1) {
            for (int c = 0; c < 3; c++)
                pixels[i][c] = to_light(pixels[i][c], is_linear) * weights[i] + behind[c] * (1 - alpha);
            if (!is_linear)
                srgb_encode_pixels(&pixels[i], 1);
        }
    }
}
