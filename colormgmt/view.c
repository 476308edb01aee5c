#include "colormgmt/view.h"

#include "colormgmt/srgb.h"

#include <math.h>
#include <stdbool.h>

const char *const color_view_names[] = {"standard", "raw", NULL};

static void expose_and_unpremultiply(const color_view *view, float *rgba, size_t pixels)
{
    float gain = (float)exp2(view->exposure);
    for (float *pixel = rgba; pixel < rgba + 4 * pixels; pixel += 4) {
        float factor = pixel[3] > 0 && pixel[3] < 1 ? gain / pixel[3] : gain;
        for (int c = 0; c < 3; c++)
            pixel[c] *= factor;
    }
}

/* NaN gives 0. */
static uint16_t quantize(float value, float top)
{
    value = value > 0 ? value : 0;
    return (uint16_t)((value < 1 ? value : 1) * top + 0.5F);
}

void color_view_to_bytes(const color_view *view, float *rgba, uint8_t *codes, size_t pixels)
{
    expose_and_unpremultiply(view, rgba, pixels);
    size_t linear_from = 0, linear_step = 1;
    if (view->kind == COLOR_VIEW_STANDARD) {
        srgb_encode_bytes(rgba, codes, 4 * pixels);
        linear_from = 3, linear_step = 4;
    }
    for (size_t i = linear_from; i < 4 * pixels; i += linear_step)
        codes[i] = (uint8_t)quantize(rgba[i], 255);
}

void color_view_to_shorts(const color_view *view, float *rgba, uint16_t *codes, size_t pixels)
{
    expose_and_unpremultiply(view, rgba, pixels);
    for (size_t i = 0; i < 4 * pixels; i++) {
        bool curved = view->kind == COLOR_VIEW_STANDARD && i % 4 != 3;
        codes[i] = quantize(curved ? (float)srgb_encode(rgba[i]) : rgba[i], 65535);
    }
}
