#include "imbuf/quantize.h"

#include "base/parallel.h"
#include "colormgmt/srgb.h"
#include "imbuf/backdrop.h"

#include <string.h>

/* 2^32 over the plastic number and over its square: the steps of the R2 sequence. */
#define R2_STEP_X 3242174889U
#define R2_STEP_Y 2447445414U
#define DITHER_RANGE 0.98F /* Thresholds stop short of 0 and 1, so that exact codes stay as they are. */

typedef struct {
    const imbuf_access *source;
    const quantize_desc *desc;
    imbuf *result;
} job;

/* NaN gives 0. */
static uint16_t round_code(float value, float top, float threshold)
{
    return (uint16_t)((value > 0 ? MIN(value, 1) : 0) * top + threshold);
}

/* Martin Roberts's R2 low-discrepancy sequence, which is about as even as blue noise and needs no table. */
static float dither_threshold(int x, int y)
{
    uint32_t bits = (uint32_t)x * R2_STEP_X + (uint32_t)y * R2_STEP_Y;
    return 0.5F + DITHER_RANGE * ((float)(bits >> 8) * 0x1p-24F - 0.5F);
}

static void round_row(const job *self, float (*pixels)[4], int y)
{
    const quantize_desc *desc = self->desc;
    void *row = imbuf_row(self->result, y);
    for (int x = 0, i = 0; x < self->result->width; x++) {
        float threshold = desc->dither ? dither_threshold(desc->x + x, desc->y + y) : 0.5F;
        for (int c = 0; c < desc->channels; c++, i++) {
            if (desc->type == IMBUF_BYTE)
                ((uint8_t *)row)[i] = (uint8_t)round_code(pixels[x][c], 255, c < 3 ? threshold : 0.5F);
            else
                ((uint16_t *)row)[i] = round_code(pixels[x][c], 65535, c < 3 ? threshold : 0.5F);
        }
    }
}

/* The last step and the rounding at once, which is exact and several times as fast. */
static void encode_row(const job *self, float (*pixels)[4], uint8_t *scratch, int y)
{
    size_t width = (size_t)self->result->width;
    uint8_t *row = imbuf_row(self->result, y);
    if (self->desc->channels == 4) {
        srgb_encode_bytes(*pixels, row, 4 * width);
        for (size_t x = 0; x < width; x++)
            row[4 * x + 3] = (uint8_t)round_code(pixels[x][3], 255, 0.5F);
    } else {
        srgb_encode_bytes(*pixels, scratch, 4 * width);
        for (size_t x = 0; x < width; x++)
            memcpy(row + 3 * x, scratch + 4 * x, 3);
    }
}

static void quantize_rows(void *data, size_t first, size_t end)
{
    const job *self = data;
    const quantize_desc *desc = self->desc;
    const color_chain *chain = &desc->display->chain;
    size_t width = (size_t)self->result->width;
    bool by_table = desc->type == IMBUF_BYTE && desc->channels > 1 && !desc->dither && chain->count &&
                    chain->steps[chain->count - 1].kind == COLOR_STEP_SRGB_ENCODE;
    g_autofree void *memory = g_malloc_n(width, sizeof(float[5]));
    float(*pixels)[4] = memory;
    for (int y = (int)first; y < (int)end; y++) {
        imbuf_access_row(self->source, y, pixels);
        if (desc->channels == 4)
            color_unpremultiply(pixels, width);
        color_steps_apply(chain->steps, chain->count - by_table, pixels, width);
        if (by_table)
            encode_row(self, pixels, (uint8_t *)(pixels + width), y);
        else
            round_row(self, pixels, y);
    }
}

/* The backdrop is rounded to codes first, so that dither leaves it flat. */
static void quantize_rows_over_backdrop(void *data, size_t first, size_t end)
{
    const job *self = data;
    size_t width = (size_t)self->result->width;
    float top = self->desc->type == IMBUF_BYTE ? 255 : 65535;
    float backdrop[3];
    for (int c = 0; c < 3; c++)
        backdrop[c] = (float)round_code(self->desc->backdrop[c], top, 0.5F) / top;
    g_autofree void *pixels = g_malloc_n(width, sizeof(float[4]));
    g_autofree float *weights = g_new(float, width);
    for (int y = (int)first; y < (int)end; y++) {
        imbuf_access_row(self->source, y, pixels);
        imbuf_view_over_backdrop(self->desc->display, backdrop, pixels, weights, width);
        round_row(self, pixels, y);
    }
}

imbuf *imbuf_quantize(const imbuf_access *source, const quantize_desc *desc, GError **error)
{
    const imbuf *image = imbuf_access_image(source);
    imbuf *result = imbuf_new(image->width, image->height, desc->channels, desc->type, error);
    if (!result)
        return NULL;
    result->space = color_space_copy(&desc->display->space);
    result->space.model = desc->channels == 1 ? COLOR_GREY : COLOR_RGB;
    parallel_for((size_t)result->height, imbuf_grain(result),
                 desc->backdrop ? quantize_rows_over_backdrop : quantize_rows, &(job){source, desc, result});
    return result;
}
