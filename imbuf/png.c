/* PNG. libspng reads it. Writing is done here, because libdeflate compresses several times as fast as zlib. */
#include "imbuf/codecs.h"

#include <libdeflate.h>
#include <spng.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(spng_ctx, spng_ctx_free)

enum { COMPRESSION_LEVEL = 1, FILTER_UP = 2, MAX_CHUNK = 1 << 30 };

imbuf *png_decode(const uint8_t *data, size_t size, GError **error)
{
    g_autoptr(spng_ctx) reader = spng_ctx_new(0);
    g_autoptr(imbuf) image = NULL;
    struct spng_ihdr header;
    spng_set_png_buffer(reader, data, size);
    spng_set_chunk_limits(reader, 64 << 20, 64 << 20);
    int result = spng_get_ihdr(reader, &header);
    if (result == 0) {
        bool deep = header.bit_depth == 16;
        image = imbuf_new(header.width, header.height, 4, deep ? IMBUF_SHORT : IMBUF_BYTE, error);
        if (!image)
            return NULL;
        size_t length = (size_t)header.width * header.height * (deep ? 8 : 4);
        result =
            spng_decode_image(reader, image->pixels, length, deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
    }
    if (result == 0)
        return g_steal_pointer(&image);
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "broken PNG: %s", spng_strerror(result));
    return NULL;
}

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

static void append_header(GString *file, const image_output *output)
{
    const imbuf *image = output->layers[0].image;
    g_autoptr(GString) chunk = g_string_new(NULL);
    append_number(chunk, (uint32_t)image->width);
    append_number(chunk, (uint32_t)image->height);
    char color_type = output->opaque ? SPNG_COLOR_TYPE_TRUECOLOR : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    g_string_append_len(chunk, (const char[]){(char)output->bits, color_type, 0, 0, 0}, 5);
    append_chunk(file, "IHDR", chunk->str, chunk->len);

    if (output->view.kind == COLOR_VIEW_RAW)
        append_chunk(file, "gAMA", &(uint32_t){GUINT32_TO_BE(100000)}, 4);
    else
        append_chunk(file, "sRGB", &(uint8_t){0}, 1);

    for (const char *const *entry = output->metadata; entry && *entry; entry += 2) {
        /* Zeros end the key, say "not compressed", and end an empty language and translation. */
        bool ascii = g_str_is_ascii(entry[1]);
        g_string_assign(chunk, entry[0]);
        g_string_append_len(chunk, "\0\0\0\0", ascii ? 1 : 5);
        g_string_append(chunk, entry[1]);
        append_chunk(file, ascii ? "tEXt" : "iTXt", chunk->str, chunk->len);
    }
}

/* One row as the file orders its bytes. `values` is scratch, and `codes` has room for four channels. */
static void display_row(const image_output *output, int y, float *values, void *codes)
{
    const imbuf *image = output->layers[0].image;
    size_t width = (size_t)image->width;
    imbuf_read_row(image, y, values);
    if (output->bits == 8) {
        uint8_t *bytes = codes;
        color_view_to_bytes(&output->view, values, bytes, width);
        for (size_t x = 1; output->opaque && x < width; x++)
            for (size_t c = 0; c < 3; c++)
                bytes[3 * x + c] = bytes[4 * x + c];
    } else {
        uint16_t *shorts = codes;
        size_t channels = output->opaque ? 3 : 4;
        color_view_to_shorts(&output->view, values, shorts, width);
        for (size_t x = 0; x < width; x++)
            for (size_t c = 0; c < channels; c++)
                shorts[channels * x + c] = GUINT16_TO_BE(shorts[4 * x + c]);
    }
}

/* Every row as its difference from the one above, which suits renders and costs next to nothing. */
static void filter_rows(const image_output *output, size_t row_size, uint8_t *restrict filtered)
{
    const imbuf *image = output->layers[0].image;
    g_autofree float *values = g_new(float, 4 * (size_t)image->width);
    g_autofree uint8_t *rows = g_malloc0_n(2, 8 * (size_t)image->width);
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = rows + 8 * (size_t)image->width * (y & 1);
        const uint8_t *above = rows + 8 * (size_t)image->width * (~y & 1);
        display_row(output, y, values, row);
        *filtered++ = FILTER_UP;
        for (size_t i = 0; i < row_size; i++)
            *filtered++ = (uint8_t)(row[i] - above[i]);
    }
}

GBytes *png_encode(const image_output *output, GError **error)
{
    const imbuf *image = output->layers[0].image;
    size_t row_size = (size_t)image->width * (output->opaque ? 3 : 4) * (size_t)(output->bits / 8);
    size_t size = (row_size + 1) * (size_t)image->height, room = libdeflate_zlib_compress_bound(NULL, size);
    g_autofree uint8_t *filtered = g_try_malloc(size + room);
    struct libdeflate_compressor *compressor = filtered ? libdeflate_alloc_compressor(COMPRESSION_LEVEL) : NULL;
    if (!compressor) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "no memory to encode it");
        return NULL;
    }
    uint8_t *compressed = filtered + size;
    filter_rows(output, row_size, filtered);
    size = libdeflate_zlib_compress(compressor, filtered, size, compressed, room);
    libdeflate_free_compressor(compressor);

    GString *file = g_string_new("\x89PNG\r\n\x1a\n");
    append_header(file, output);
    for (size_t done = 0; done < size; done += MAX_CHUNK)
        append_chunk(file, "IDAT", compressed + done, MIN(size - done, MAX_CHUNK));
    append_chunk(file, "IEND", "", 0);
    return g_string_free_to_bytes(file);
}
