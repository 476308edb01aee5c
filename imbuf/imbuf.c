#include "imbuf/imbuf.h"

#include "base/halves.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PIXELS_PER_TASK = 65536 };

size_t imbuf_sample_size(imbuf_type type)
{
    static const size_t sizes[] = {
        [IMBUF_BYTE] = 1, [IMBUF_SHORT] = 2, [IMBUF_HALF] = 2, [IMBUF_FLOAT] = 4, [IMBUF_UINT] = 4};
    return sizes[type];
}

size_t imbuf_pixel_size(const imbuf *image)
{
    return (size_t)image->channels * imbuf_sample_size(image->type);
}

bool imbuf_check_size(int64_t width, int64_t height, GError **error)
{
    if (width < 1 || height < 1)
        return FAIL(error, GESSO_ERROR_INVALID, "it has no pixels");
    if (width > IMBUF_MAX_SIDE || height > IMBUF_MAX_SIDE || width * height > IMBUF_MAX_PIXELS)
        return FAIL(error, GESSO_ERROR_LIMIT,
                    "%" PRId64 " x %" PRId64 " pixels is past the limit of %d a side and %d in all", width, height,
                    IMBUF_MAX_SIDE, IMBUF_MAX_PIXELS);
    return true;
}

imbuf *imbuf_new(int64_t width, int64_t height, int channels, imbuf_type type, GError **error)
{
    if (!imbuf_check_size(width, height, error))
        return NULL;
    void *pixels = g_try_malloc_n((size_t)(width * height), (size_t)channels * imbuf_sample_size(type));
    if (!pixels) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "no memory for %" PRId64 " x %" PRId64 " pixels", width,
                    height);
        return NULL;
    }
    imbuf *image = g_new(imbuf, 1);
    *image = (imbuf){(int)width, (int)height, channels, type, pixels};
    image->space.kind = imbuf_has_codes(image) ? COLOR_SRGB : COLOR_AS_IS;
    return image;
}

void imbuf_free(imbuf *image)
{
    if (!image)
        return;
    color_space_clear(&image->space);
    g_free(image->pixels);
    g_free(image);
}

void *imbuf_row(const imbuf *image, int y)
{
    return (char *)image->pixels + (size_t)y * (size_t)image->width * imbuf_pixel_size(image);
}

size_t imbuf_grain(const imbuf *image)
{
    return PIXELS_PER_TASK / (size_t)image->width + 1;
}

void imbuf_read_row(const imbuf *image, int y, float *values)
{
    const void *row = imbuf_row(image, y);
    size_t count = (size_t)image->width * (size_t)image->channels;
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
        halves_to_floats(row, values, count);
        break;
    case IMBUF_FLOAT:
        memcpy(values, row, count * sizeof *values);
        break;
    case IMBUF_UINT:
        for (size_t i = 0; i < count; i++)
            values[i] = (float)((const uint32_t *)row)[i];
        break;
    }
}

void imbuf_write_row(imbuf *image, int y, const float *values)
{
    size_t count = (size_t)image->width * (size_t)image->channels;
    if (image->type == IMBUF_HALF)
        halves_from_floats(values, imbuf_row(image, y), count);
    else
        memcpy(imbuf_row(image, y), values, count * sizeof *values);
}

static imbuf *new_like(const imbuf *image, int width, int height, GError **error)
{
    imbuf *result = imbuf_new(width, height, image->channels, image->type, error);
    if (result)
        result->space = color_space_copy(&image->space);
    return result;
}

void imbuf_read_around(const imbuf *image, float u, float v, float rgb[3])
{
    float x = (isfinite(u) ? u - floorf(u) + 1 : 1) * (float)image->width - 0.5F;
    float y = fminf(fmaxf(v * (float)image->height - 0.5F, 0), (float)image->height - 1);
    int column = (int)x;
    int row = (int)y;
    memset(rgb, 0, sizeof(float[3]));
    for (int i = 0; i < 4; i++) {
        const float *line = imbuf_row(image, MIN(row + i / 2, image->height - 1));
        float weight = fabsf((float)(column + !(i % 2)) - x) * fabsf((float)(row + !(i / 2)) - y);
        for (int c = 0; c < 3; c++)
            rgb[c] += weight * line[3 * ((column + i % 2) % image->width) + c];
    }
}

imbuf *imbuf_crop(const imbuf *image, rect region, GError **error)
{
    imbuf *result = new_like(image, rect_width(region), rect_height(region), error);
    rect shared = rect_intersect(region, (rect){0, 0, image->width, image->height});
    size_t size = imbuf_pixel_size(image);
    if (result && !rect_equal(shared, region))
        memset(result->pixels, 0, size * (size_t)result->width * (size_t)result->height);
    for (int y = shared.y0; result && shared.x0 < shared.x1 && y < shared.y1; y++)
        memcpy((char *)imbuf_row(result, y - region.y0) + size * (size_t)(shared.x0 - region.x0),
               (const char *)imbuf_row(image, y) + size * (size_t)shared.x0, size * (size_t)rect_width(shared));
    return result;
}

imbuf *imbuf_orient(imbuf *image, int orientation, GError **error)
{
    if (orientation < 2 || orientation > 8)
        return image;
    bool transposed = orientation > 4;
    bool from_right = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    bool from_bottom = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    imbuf *result =
        new_like(image, transposed ? image->height : image->width, transposed ? image->width : image->height, error);
    size_t size = imbuf_pixel_size(image);
    for (int row = 0; result && row < image->height; row++) {
        for (int column = 0; column < image->width; column++) {
            int x = transposed ? row : column;
            int y = transposed ? column : row;
            memcpy((char *)imbuf_row(result, from_bottom ? result->height - 1 - y : y) +
                       size * (size_t)(from_right ? result->width - 1 - x : x),
                   (const char *)imbuf_row(image, row) + size * (size_t)column, size);
        }
    }
    imbuf_free(image);
    return result;
}
