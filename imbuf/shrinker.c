#include "imbuf/shrinker.h"

#include "base/simd.h"
#include "colormgmt/srgb.h"

#include <math.h>
#include <string.h>

struct imbuf_shrinker {
    imbuf *result;
    int width, height;
    int rows_taken, rows_made;
    float *light; /* The linear value of each code. NULL if the numbers are averaged as they are. */
    quad *row;    /* The latest, in floats. */
    quad *narrow; /* That, at the result's width. */
    quad *sums;   /* Of the result's next row. */
};

static int largest_code(const imbuf *image)
{
    return image->type == IMBUF_BYTE ? UINT8_MAX : UINT16_MAX;
}

imbuf_shrinker *imbuf_shrinker_new(imbuf *result, int width, int height, bool srgb)
{
    imbuf_shrinker *self = g_new(imbuf_shrinker, 1);
    *self = (imbuf_shrinker){result,
                             width,
                             height,
                             .row = g_new(quad, (size_t)width),
                             .narrow = g_new(quad, (size_t)result->width),
                             .sums = g_new0(quad, (size_t)result->width)};
    if (srgb && imbuf_has_codes(result))
        self->light = g_new(float, (size_t)largest_code(result) + 1);
    for (int code = 0; self->light && code <= largest_code(result); code++)
        self->light[code] = (float)srgb_decode((double)code / largest_code(result));
    return self;
}

void imbuf_shrinker_free(imbuf_shrinker *self)
{
    g_free(self->light);
    g_free(self->row);
    g_free(self->narrow);
    g_free(self->sums);
    g_free(self);
}

static inline void load_row(const imbuf_shrinker *self, const void *row)
{
    const float *light = self->light;
    const uint8_t(*bytes)[4] = (const void *)row;
    const uint16_t(*shorts)[4] = (const void *)row;
    if (!light) {
        imbuf source = {
            .width = self->width, .height = 1, .channels = 4, .type = self->result->type, .pixels = (void *)row};
        imbuf_read_row(&source, 0, (float *)self->row);
    } else if (self->result->type == IMBUF_BYTE) {
        for (int x = 0; x < self->width; x++)
            self->row[x] = (quad){light[bytes[x][0]], light[bytes[x][1]], light[bytes[x][2]],
                                  (float)bytes[x][3] * (1.0F / UINT8_MAX)};
    } else {
        for (int x = 0; x < self->width; x++)
            self->row[x] = (quad){light[shorts[x][0]], light[shorts[x][1]], light[shorts[x][2]],
                                  (float)shorts[x][3] * (1.0F / UINT16_MAX)};
    }
}

/* Each result is the whole pixels that start under it, less what the last overhangs, plus the overhang before it. */
static inline void narrow_row(const imbuf_shrinker *self)
{
    int64_t narrow_width = self->result->width;
    quad overhang = {0};
    int64_t x = 0;
    for (int64_t i = 0; i < narrow_width; i++) {
        quad sum = overhang;
        int64_t end = (i + 1) * self->width; /* In pixels of the row, times `narrow_width`. */
        for (; x * narrow_width < end; x++)
            sum += self->row[x];
        overhang = self->row[x - 1] * ((float)(x * narrow_width - end) / (float)narrow_width);
        self->narrow[i] = (sum - overhang) * ((float)narrow_width / (float)self->width);
    }
}

static void store_row(imbuf_shrinker *self)
{
    imbuf *result = self->result;
    const float *values = (const float *)self->sums;
    int y = self->rows_made++;
    if (!imbuf_has_codes(result)) {
        imbuf_write_row(result, y, values);
        return;
    }
    if (self->light)
        srgb_encode_pixels((float(*)[4])self->sums, (size_t)result->width);
    for (size_t i = 0; i < 4 * (size_t)result->width; i++) {
        long code = lrintf(CLAMP(values[i], 0, 1) * (float)largest_code(result));
        if (result->type == IMBUF_BYTE)
            ((uint8_t *)imbuf_row(result, y))[i] = (uint8_t)code;
        else
            ((uint16_t *)imbuf_row(result, y))[i] = (uint16_t)code;
    }
}

static inline void add_part(imbuf_shrinker *self, int64_t part)
{
    float weight = (float)part / (float)self->height;
    for (int x = 0; part > 0 && x < self->result->width; x++)
        self->sums[x] += self->narrow[x] * weight;
}

VECTORIZED void imbuf_shrinker_add(imbuf_shrinker *self, const void *row)
{
    load_row(self, row);
    narrow_row(self);

    /* In rows of the large image, times the result's height. */
    int64_t row_height = self->result->height;
    int64_t overhang = ++self->rows_taken * row_height - (self->rows_made + 1) * (int64_t)self->height;
    add_part(self, row_height - MAX(overhang, 0));
    if (overhang < 0)
        return;
    store_row(self);
    memset(self->sums, 0, (size_t)self->result->width * sizeof *self->sums);
    add_part(self, overhang);
}
