#include "imbuf/operators.h"

#include "base/parallel.h"
#include "imbuf/access.h"

#include <math.h>
#include <string.h>

const char *const imbuf_blend_names[] = {"mix", "add", "subtract", "multiply", "screen", "difference", NULL};

typedef struct {
    imbuf *image;
    const imbuf *other, *mask; /* With no other image, it is this one after the chain. */
    const color_chain *chain;
    imbuf_blend blend;
    float factor;
} mixing;

/* The arithmetic modes leave alpha as it is. */
static void blend_pixel(imbuf_blend blend, float *pixel, const float *other, float share)
{
    for (int c = 0; c < (blend == IMBUF_MIX || blend == IMBUF_OVER ? 4 : 3); c++) {
        float a = pixel[c];
        float b = other[c];
        const float results[] = {b, a + b, a - b, a * b, a + b - a * b, fabsf(a - b), b + a * (1 - other[3])};
        pixel[c] = a * (1 - share) + results[blend] * share;
    }
}

static void mix_rows(void *data, size_t first, size_t end)
{
    const mixing *self = data;
    size_t width = (size_t)self->image->width;
    g_autofree float *graded = g_new(float, 4 * width);
    for (int y = (int)first; y < (int)end; y++) {
        float *row = imbuf_row(self->image, y);
        const float *other = self->other ? imbuf_row(self->other, y) : graded;
        const float *mask = self->mask ? imbuf_row(self->mask, y) : NULL;
        if (!self->other) {
            color_chain_apply_premultiplied(self->chain, memcpy(graded, row, width * sizeof(float[4])), width);
            for (size_t x = 0; x < 4 * width; x += 4) /* An offset must not light up what is empty. */
                if (row[x] == 0 && row[x + 1] == 0 && row[x + 2] == 0 && row[x + 3] == 0)
                    memset(graded + x, 0, sizeof(float[4]));
            imbuf_make_finite(graded, 4 * width);
        }
        for (size_t x = 0; x < 4 * width; x += 4)
            blend_pixel(self->blend, row + x, other + x, self->factor * (mask ? CLAMP(mask[x + 3], 0, 1) : 1));
        imbuf_make_finite(row, 4 * width);
    }
}

void imbuf_mix(imbuf *image, const imbuf *other, imbuf_blend blend, float factor, const imbuf *mask)
{
    parallel_for((size_t)image->height, imbuf_grain(image), mix_rows,
                 &(mixing){image, other, mask, NULL, blend, factor});
}

void imbuf_grade(imbuf *image, const color_chain *chain, const imbuf *mask)
{
    parallel_for((size_t)image->height, imbuf_grain(image), mix_rows,
                 &(mixing){image, NULL, mask, chain, IMBUF_MIX, 1});
}

void imbuf_divide_by_alpha(imbuf *image, const imbuf *other)
{
    float *values = image->pixels;
    for (size_t i = 0; i < 4 * (size_t)image->width * (size_t)image->height; i++) {
        float alpha = ((const float *)other->pixels)[i | 3];
        values[i] = alpha > 0 ? MIN(values[i] / alpha, 1) : 0;
    }
}
