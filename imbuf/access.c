#include "imbuf/access.h"

#include "base/lanes.h"
#include "base/parallel.h"

#include <string.h>

struct imbuf_access {
    const imbuf *image;
    bool is_color;
    color_chain chain;
    float (*codes)[4]; /* What the chain's first step makes of each code, if that step takes channels apart. */
};

static void tabulate_codes(imbuf_access *self)
{
    size_t top = self->image->type == IMBUF_BYTE ? 255 : 65535;
    self->codes = g_malloc_n(top + 1, sizeof *self->codes);
    for (size_t code = 0; code <= top; code++)
        for (int c = 0; c < 4; c++)
            self->codes[code][c] = (float)code / (float)top;
    color_steps_apply(self->chain.steps, 1, self->codes, top + 1);
}

imbuf_access *imbuf_access_new(const imbuf *image, const color_working *working, GError **error)
{
    g_autoptr(imbuf_access) self = g_new0(imbuf_access, 1);
    self->image = image;
    self->is_color = working != NULL;
    if (working && !color_add_decoding(&self->chain, &image->space, working, error))
        return NULL;
    if (imbuf_has_codes(image) && self->chain.count && self->chain.steps[0].kind <= COLOR_STEP_SRGB_ENCODE)
        tabulate_codes(self);
    return g_steal_pointer(&self);
}

void imbuf_access_free(imbuf_access *access)
{
    color_chain_clear(&access->chain);
    g_free(access->codes);
    g_free(access);
}

const imbuf *imbuf_access_image(const imbuf_access *access)
{
    return access->image;
}

bool imbuf_access_converts(const imbuf_access *access)
{
    return access->chain.count > 0;
}

/* Works on the bits of IEEE 754 floats, so that the loop vectorises. */
VECTORIZED static void make_finite(float *values, size_t count)
{
    const int32_t infinity = 0x7F800000, largest_half = 0x477FE000;
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        int32_t size = bits & INT32_MAX;
        bits = size < infinity ? bits : size == infinity ? (bits & INT32_MIN) | largest_half : 0;
        memcpy(values + i, &bits, sizeof bits);
    }
}

void imbuf_make_finite(float *values, size_t count)
{
    make_finite(values, count);
}

static void read_codes(const imbuf_access *self, int y, float (*pixels)[4])
{
    const imbuf *image = self->image;
    const void *row = imbuf_row(image, y);
    size_t width = (size_t)image->width;
    size_t done = self->codes != NULL;
    if (!self->codes)
        imbuf_read_row(image, y, *pixels);
    for (size_t x = 0; self->codes && x < width; x++)
        for (size_t c = 0; c < 4; c++)
            pixels[x][c] = self->codes[image->type == IMBUF_BYTE ? ((const uint8_t *)row)[4 * x + c]
                                                                 : ((const uint16_t *)row)[4 * x + c]][c];
    if (self->chain.count > done)
        color_steps_apply(self->chain.steps + done, self->chain.count - done, pixels, width);
    for (size_t x = 0; self->is_color && x < width; x++) {
        float alpha = image->space.model == COLOR_CMYK ? 1 : pixels[x][3];
        pixels[x][3] = alpha;
        for (int c = 0; c < 3; c++)
            pixels[x][c] *= alpha;
    }
}

void imbuf_access_row(const imbuf_access *access, int y, float (*pixels)[4])
{
    size_t width = (size_t)access->image->width;
    if (imbuf_has_codes(access->image)) {
        read_codes(access, y, pixels);
    } else {
        imbuf_read_row(access->image, y, *pixels);
        make_finite(*pixels, 4 * width);
        color_chain_apply_premultiplied(&access->chain, pixels, width);
    }
    if (access->chain.count)
        make_finite(*pixels, 4 * width);
}

typedef struct {
    const imbuf_access *access;
    imbuf *result;
} copying;

static void copy_rows(void *data, size_t first, size_t end)
{
    const copying *self = data;
    size_t width = (size_t)self->result->width;
    g_autofree float *values = g_new(float, 4 * width);
    for (size_t y = first; y < end; y++) {
        imbuf_access_row(self->access, (int)y, (float(*)[4])values);
        for (size_t x = 1; self->result->channels == 3 && x < width; x++)
            memmove(values + 3 * x, values + 4 * x, sizeof(float[3]));
        imbuf_write_row(self->result, (int)y, values);
    }
}

imbuf *imbuf_access_all(const imbuf_access *access, int channels, imbuf_type type, GError **error)
{
    imbuf *result = imbuf_new(access->image->width, access->image->height, channels, type, error);
    if (result)
        parallel_for((size_t)result->height, imbuf_grain(result), copy_rows, &(copying){access, result});
    return result;
}
