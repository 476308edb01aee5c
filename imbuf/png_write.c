/*
 * Writes PNG, chunk by chunk as its specification says. Rows are filtered and deflated in parallel with libdeflate,
 * which is several times as fast as the zlib that PNG libraries use on one core.
 */
#include "imbuf/codecs.h"

#include "base/lanes.h"
#include "base/parallel.h"
#include "imbuf/deflate.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char png_signature[] = "\x89PNG\r\n\x1a\n";

enum { MAX_CHUNK = 1 << 30 };

static void append_number(GString *file, uint32_t number)
{
    uint32_t big_endian = GUINT32_TO_BE(number);
    g_string_append_len(file, (const char *)&big_endian, 4);
}

static void append_chunk(GString *file, const char *type, const void *data, size_t size)
{
    append_number(file, (uint32_t)size);
    g_string_append(file, type);
    g_string_append_len(file, data, (gssize)size);
    append_number(file, libdeflate_crc32(0, file->str + file->len - size - 4, size + 4));
}

static bool append_space(GString *file, const color_space *space, GError **error)
{
    if (space->kind == COLOR_SRGB) {
        append_chunk(file, "sRGB", &(uint8_t){0}, 1);
    } else if (space->kind == COLOR_POWER &&
               (space->model == COLOR_GREY ||
                color_matrices_agree(color_to_rec709(&space->primaries), color_scaling(1), 1e-6))) {
        append_chunk(file, "gAMA", &(uint32_t){GUINT32_TO_BE((uint32_t)lround(100000 / space->gamma))}, 4);
    } else if (space->kind != COLOR_AS_IS) { /* cHRM can't hold the primaries of ACES, which have signs. */
        g_autoptr(GBytes) profile = icc_describe(space);
        g_autoptr(GString) chunk = g_string_new_len("ICC profile\0", 13);
        if (!deflate_append(chunk, g_bytes_get_data(profile, NULL), g_bytes_get_size(profile), error))
            return false;
        append_chunk(file, "iCCP", chunk->str, chunk->len);
    }
    return true;
}

static void append_header(GString *file, const imbuf *pixels)
{
    g_autoptr(GString) chunk = g_string_new(NULL);
    append_number(chunk, (uint32_t)pixels->width);
    append_number(chunk, (uint32_t)pixels->height);
    const char color_types[] = {[1] = 0, [3] = 2, [4] = 6};
    const char format[] = {pixels->type == IMBUF_BYTE ? 8 : 16, color_types[pixels->channels], 0, 0, 0};
    g_string_append_len(chunk, format, sizeof format);
    append_chunk(file, "IHDR", chunk->str, chunk->len);
}

static void append_metadata(GString *file, const layered_image *image)
{
    g_autofree const char **entries = plain_metadata(image);
    g_autoptr(GString) chunk = g_string_new(NULL);
    for (const char **entry = entries; *entry; entry += 2) {
        /* Zeros end the key, say "not compressed", and end an empty language and translation. */
        bool ascii = g_str_is_ascii(entry[1]);
        g_string_assign(chunk, entry[0]);
        g_string_append_len(chunk, "\0\0\0\0", ascii ? 1 : 5);
        g_string_append(chunk, entry[1]);
        append_chunk(file, ascii ? "tEXt" : "iTXt", chunk->str, chunk->len);
    }
}

typedef struct {
    const imbuf *pixels;
    size_t row_size;
    uint8_t *filtered;
} filtering;

/* Paeth's predictor, which suits renders and photographs alike. A row needs a pixel of zeros before it. */
static inline void filter_row(const uint8_t *row, const uint8_t *above, size_t size, size_t step, uint8_t *restrict out)
{
    enum { PAETH = 4 };
    *out++ = PAETH;
    for (size_t i = 0; i < size; i++) {
        int16_t a = row[i];
        int16_t b = above[i + step];
        int16_t c = above[i];
        int16_t to_a = (int16_t)abs(b - c);
        int16_t to_b = (int16_t)abs(a - c);
        int16_t to_c = (int16_t)abs(a + b - 2 * c);
        out[i] = (uint8_t)(row[i + step] - (to_a <= MIN(to_b, to_c) ? a : to_b <= to_c ? b : c));
    }
}

static void copy_big_endian(const filtering *self, size_t y, uint8_t *row)
{
    const uint16_t *shorts = imbuf_row(self->pixels, (int)y);
    if (self->pixels->type == IMBUF_BYTE)
        memcpy(row, shorts, self->row_size);
    else
        for (size_t i = 0; i < self->row_size / 2; i++) {
            row[2 * i] = (uint8_t)(shorts[i] >> 8);
            row[2 * i + 1] = (uint8_t)shorts[i];
        }
}

VECTORIZED static void filter_rows(void *data, size_t first, size_t end)
{
    const filtering *self = data;
    size_t step = imbuf_pixel_size(self->pixels);
    size_t padded = step + self->row_size;
    g_autofree uint8_t *rows = g_malloc0_n(2, padded);
    for (size_t y = MAX(first, 1) - 1; y < end; y++) {
        uint8_t *row = rows + padded * (y & 1);
        copy_big_endian(self, y, row + step);
        if (y >= first)
            filter_row(row, rows + padded * (~y & 1), self->row_size, step, self->filtered + y * (self->row_size + 1));
    }
}

static void append_data_and_end(GString *file, const char *stream, size_t size)
{
    for (size_t done = 0; done < size; done += MAX_CHUNK)
        append_chunk(file, "IDAT", stream + done, MIN(size - done, MAX_CHUNK));
    append_chunk(file, "IEND", "", 0);
}

GBytes *png_encode(const encoding *self, GError **error)
{
    const imbuf *pixels = self->pixels;
    size_t row_size = (size_t)pixels->width * imbuf_pixel_size(pixels);
    size_t size = (row_size + 1) * (size_t)pixels->height;
    g_autofree uint8_t *filtered = g_try_malloc(size);
    if (!filtered) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "no memory to encode it");
        return NULL;
    }
    parallel_for((size_t)pixels->height, imbuf_grain(pixels), filter_rows, &(filtering){pixels, row_size, filtered});

    g_autoptr(GString) file = g_string_new(png_signature);
    g_autoptr(GString) compressed = g_string_new(NULL);
    append_header(file, pixels);
    if (!append_space(file, &pixels->space, error) || !deflate_append(compressed, filtered, size, error))
        return NULL;
    append_metadata(file, self->image);
    append_data_and_end(file, compressed->str, compressed->len);
    return g_string_free_to_bytes(g_steal_pointer(&file));
}
