#include "imbuf/imbuf.h"

#include "colormgmt/srgb.h"

#include <half.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

size_t imbuf_sample_size(imbuf_type type)
{
    static const size_t sizes[] = {[IMBUF_BYTE] = 1, [IMBUF_SHORT] = 2, [IMBUF_HALF] = 2, [IMBUF_FLOAT] = 4};
    return sizes[type];
}

imbuf *imbuf_new(int64_t width, int64_t height, int channels, imbuf_type type, GError **error)
{
    if (width < 1 || height < 1 || width > IMBUF_MAX_SIDE || height > IMBUF_MAX_SIDE ||
        width * height > IMBUF_MAX_PIXELS) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT,
                    "%" PRId64 " x %" PRId64 " pixels is past the limit of %d a side and %d in all", width, height,
                    IMBUF_MAX_SIDE, IMBUF_MAX_PIXELS);
        return NULL;
    }
    void *pixels = g_try_malloc_n((size_t)(width * height), (size_t)channels * imbuf_sample_size(type));
    if (!pixels) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "no memory for %" PRId64 " x %" PRId64 " pixels", width,
                    height);
        return NULL;
    }
    imbuf *image = g_new(imbuf, 1);
    *image = (imbuf){(int)width, (int)height, channels, type, pixels};
    return image;
}

void imbuf_free(imbuf *image)
{
    if (image)
        g_free(image->pixels);
    g_free(image);
}

static size_t row_samples(const imbuf *image)
{
    return (size_t)image->width * (size_t)image->channels;
}

void *imbuf_row(const imbuf *image, int y)
{
    return (char *)image->pixels + (size_t)y * row_samples(image) * imbuf_sample_size(image->type);
}

void imbuf_read_row(const imbuf *image, int y, float *values)
{
    const void *row = imbuf_row(image, y);
    size_t count = row_samples(image);
    switch (image->type) {
    case IMBUF_BYTE:
        for (size_t i = 0; i < count; i++)
            values[i] = (float)((const uint8_t *)row)[i] / 255;
        break;
    case IMBUF_SHORT:
        for (size_t i = 0; i < count; i++)
            values[i] = (float)((const uint16_t *)row)[i] / 65535;
        break;
    case IMBUF_HALF:
        for (size_t i = 0; i < count; i++)
            values[i] = imath_half_to_float(((const uint16_t *)row)[i]);
        break;
    case IMBUF_FLOAT:
        memcpy(values, row, count * sizeof *values);
        break;
    }
}

/* The linear value of each code from 0 to `top`. */
static float *decoding_table(int top)
{
    float *table = g_new(float, (size_t)top + 1);
    for (int code = 0; code <= top; code++)
        table[code] = (float)srgb_decode((double)code / top);
    return table;
}

imbuf *imbuf_to_half(const imbuf *image, bool is_color, GError **error)
{
    imbuf *result = imbuf_new(image->width, image->height, 4, IMBUF_HALF, error);
    if (!result)
        return NULL;
    int top = image->type == IMBUF_BYTE ? 255 : 65535;
    bool encoded = is_color && (image->type == IMBUF_BYTE || image->type == IMBUF_SHORT);
    g_autofree float *linear = encoded ? decoding_table(top) : NULL;
    g_autofree float *values = g_new(float, row_samples(image));

    for (int y = 0; y < image->height; y++) {
        imbuf_read_row(image, y, values);
        uint16_t *halves = imbuf_row(result, y);
        for (size_t i = 0; i < row_samples(image); i++) {
            float value = values[i];
            if (encoded && i % 4 != 3)
                value = linear[(int)(value * (float)top + 0.5F)] * values[i | 3];
            halves[i] = imath_float_to_half(isnan(value) ? 0 : CLAMP(value, -65504, 65504));
        }
    }
    return result;
}
