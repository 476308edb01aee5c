#include "imbuf/exr_zip.h"

#include "base/parallel.h"

#include <libdeflate.h>
#include <string.h>

enum { LEVEL = 2, LINES_PER_RUN = 16 };

typedef struct {
    const exr_pixels *pixels;
    size_t width, height, line_size;
    GBytes **chunks; /* NULL where memory ran out. */
} job;

static inline void copy_row(uint8_t *to, const uint8_t *from, size_t count, size_t size, size_t stride)
{
    for (size_t x = 0; x < count; x++)
        memcpy(to + x * size, from + x * stride, size);
}

/* Each line has one channel after the other. */
static void lay_out(const job *self, size_t first, size_t end, uint8_t *to)
{
    const exr_channel *channels = self->pixels->channels;
    for (size_t y = first; y < end; y++) {
        for (const exr_channel *each = channels; each < channels + self->pixels->channel_count; each++) {
            const uint8_t *from = each->first + y * self->width * each->stride;
            if (each->size == 2)
                copy_row(to, from, self->width, 2, each->stride);
            else
                copy_row(to, from, self->width, 4, each->stride);
            to += self->width * each->size;
        }
    }
}

/* OpenEXR's predictor: the even bytes and then the odd ones, each as its difference from the one before, plus 128. */
static void predict(const uint8_t *restrict plain, size_t size, uint8_t *restrict to)
{
    to[0] = plain[0];
    to[size / 2] = (uint8_t)(plain[1] - plain[size - 2] + 128);
    for (size_t i = 1; i < size / 2; i++) {
        to[i] = (uint8_t)(plain[2 * i] - plain[2 * i - 2] + 128);
        to[size / 2 + i] = (uint8_t)(plain[2 * i + 1] - plain[2 * i - 1] + 128);
    }
}

/* A chunk that would not shrink is stored plain. */
static void compress_lines(void *data, size_t first, size_t end)
{
    const job *self = data;
    size_t lines = self->pixels->lines;
    size_t room = lines * self->line_size;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    g_autofree uint8_t *plain = g_try_malloc0_n(3, room);
    for (size_t y = first; compressor && plain && y < end; y += lines) {
        size_t count = MIN(lines, end - y);
        size_t size = count * self->line_size;
        uint8_t *predicted = plain + room;
        uint8_t *packed = predicted + room;
        lay_out(self, y, y + count, plain);
        predict(plain, size, predicted);
        size_t packed_size = libdeflate_zlib_compress(compressor, predicted, size, packed, size - 1);
        self->chunks[y / lines] = packed_size ? g_bytes_new(packed, packed_size) : g_bytes_new(plain, size);
    }
    libdeflate_free_compressor(compressor);
}

bool exr_zip_append(GString *file, const exr_pixels *pixels)
{
    job self = {pixels, (size_t)rect_width(pixels->window), (size_t)rect_height(pixels->window)};
    for (size_t i = 0; i < pixels->channel_count; i++)
        self.line_size += self.width * pixels->channels[i].size;
    size_t count = (self.height + pixels->lines - 1) / pixels->lines;
    size_t table = file->len - count * sizeof(uint64_t);
    g_autofree GBytes **chunks = g_new0(GBytes *, count);
    self.chunks = chunks;
    parallel_for(self.height, LINES_PER_RUN, compress_lines, &self);

    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GBytes) chunk = chunks[i];
        whole &= chunk != NULL;
        if (!whole)
            continue;
        int32_t head[] = {pixels->window.y0 + (int32_t)(i * pixels->lines), (int32_t)g_bytes_get_size(chunk)};
        memcpy(file->str + table + i * sizeof(uint64_t), &(uint64_t){file->len}, sizeof(uint64_t));
        g_string_append_len(file, (const char *)head, sizeof head);
        g_string_append_len(file, g_bytes_get_data(chunk, NULL), head[1]);
    }
    return whole;
}
