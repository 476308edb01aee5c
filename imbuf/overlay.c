#include "imbuf/overlay.h"

#include "base/halves.h"
#include "base/parallel.h"
#include "colormgmt/srgb.h"

const char *const overlay_channels[] = {"overlay.R", "overlay.G", "overlay.B", "overlay.A", NULL};

typedef struct {
    imbuf *codes;
    const imbuf *overlay;
    float light[256]; /* Of each byte. */
} blending;

static void blend_pixel(const blending *self, const uint16_t halves[4], void *codes)
{
    uint8_t *bytes = codes;
    uint16_t *shorts = codes;
    bool wide = self->codes->type == IMBUF_SHORT;
    bool has_alpha = self->codes->channels == 4;
    float top = wide ? 65535 : 255;
    float sum[4];
    halves_to_floats(halves, sum, 4);
    float rest = (1 - sum[3]) * (has_alpha ? (float)(wide ? shorts[3] : bytes[3]) / top : 1);
    sum[3] += rest;
    for (int c = 0; c < 3; c++)
        sum[c] = (sum[c] + rest * (wide ? (float)srgb_decode(shorts[c] / 65535.0) : self->light[bytes[c]])) / sum[3];
    srgb_encode_pixels(&sum, 1);
    for (int c = 0; c < self->codes->channels; c++) {
        if (wide)
            shorts[c] = (uint16_t)(MIN(sum[c], 1) * top + 0.5F);
        else
            bytes[c] = (uint8_t)(MIN(sum[c], 1) * top + 0.5F);
    }
}

static void blend_rows(void *data, size_t first, size_t end)
{
    const blending *self = data;
    size_t step = imbuf_pixel_size(self->codes);
    size_t width = (size_t)self->codes->width;
    for (int y = (int)first; y < (int)end; y++) {
        const uint16_t *over = imbuf_row(self->overlay, y);
        char *row = imbuf_row(self->codes, y);
        for (size_t x = 0; x < width; x++)
            if (over[4 * x + 3])
                blend_pixel(self, over + 4 * x, row + x * step);
    }
}

void imbuf_overlay(imbuf *codes, const imbuf *overlay)
{
    blending work = {codes, overlay};
    for (int i = 0; i < 256; i++)
        work.light[i] = (float)srgb_decode(i / 255.0);
    parallel_for((size_t)codes->height, imbuf_grain(codes), blend_rows, &work);
}
