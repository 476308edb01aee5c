/*
 * libdeflate compresses pieces, and ends each with a final block. zlib, which can stop at a block's end, finds that
 * block so that it can be made an ordinary one; an empty stored block then pads the piece to a whole byte (RFC 1951).
 */
#include "imbuf/deflate.h"

#include "base/parallel.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

enum { PIECE = 1 << 21, PADDING = 5 };
enum { LEVEL = 5 }; /* Files are a few per cent larger than at zlib's default, in a fraction of its time. */

typedef struct {
    uint8_t *bytes; /* NULL if memory ran out. */
    size_t size;
    uint32_t checksum;
} piece;

typedef struct {
    const uint8_t *data;
    size_t size;
    piece *pieces;
} job;

static bool reopen(piece *self)
{
    enum { UNUSED_BITS = 7, IN_FINAL_BLOCK = 64, AT_BOUNDARY = 128 };
    uint8_t discarded[1 << 16];
    z_stream reader = {.next_in = self->bytes, .avail_in = (uInt)self->size};
    size_t block_start = 0, block_end = 0; /* In bits. */
    int status = inflateInit2(&reader, -MAX_WBITS);
    while (status == Z_OK && (~reader.data_type & (IN_FINAL_BLOCK | AT_BOUNDARY))) {
        reader.next_out = discarded;
        reader.avail_out = sizeof discarded;
        status = inflate(&reader, Z_BLOCK);
        if (reader.data_type & AT_BOUNDARY) {
            block_start = block_end;
            block_end = 8 * reader.total_in - (size_t)(reader.data_type & UNUSED_BITS);
        }
    }
    inflateEnd(&reader);
    self->bytes[block_start / 8] &= (uint8_t) ~(1U << block_start % 8);

    size_t header_end = (block_end + 3 + 7) / 8; /* Three zeros start a stored block; its length is 0, twice over. */
    self->bytes[block_end / 8] &= (uint8_t)((1U << block_end % 8) - 1);
    memset(self->bytes + block_end / 8 + 1, 0, header_end - block_end / 8 - 1);
    memcpy(self->bytes + header_end, (uint8_t[]){0, 0, 255, 255}, 4);
    self->size = header_end + 4;
    return status == Z_OK;
}

static void compress_piece(void *data, size_t first, size_t end)
{
    const job *self = data;
    piece *out = &self->pieces[first / PIECE];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    size_t room = libdeflate_deflate_compress_bound(NULL, end - first);
    out->bytes = compressor ? g_try_malloc0(room + PADDING) : NULL;
    out->checksum = libdeflate_adler32(1, self->data + first, end - first);
    if (out->bytes)
        out->size = libdeflate_deflate_compress(compressor, self->data + first, end - first, out->bytes, room);
    libdeflate_free_compressor(compressor);
    if (out->bytes && end < self->size && !reopen(out))
        g_clear_pointer(&out->bytes, g_free);
}

bool deflate_append(GString *stream, const uint8_t *data, size_t size, GError **error)
{
    size_t count = (size + PIECE - 1) / PIECE;
    g_autofree piece *pieces = g_new0(piece, count);
    parallel_for(size, PIECE, compress_piece, &(job){data, size, pieces});

    bool whole = true;
    uint32_t checksum = 1;
    g_string_append(stream, "\x78\x5E");
    for (size_t i = 0; i < count; i++) {
        whole &= pieces[i].bytes != NULL;
        if (whole)
            g_string_append_len(stream, (const char *)pieces[i].bytes, (gssize)pieces[i].size);
        checksum = (uint32_t)adler32_combine(checksum, pieces[i].checksum, (z_off_t)MIN(size - i * PIECE, PIECE));
        g_free(pieces[i].bytes);
    }
    g_string_append_len(stream, (const char *)&(uint32_t){GUINT32_TO_BE(checksum)}, 4);
    if (!whole)
        return FAIL(error, GESSO_ERROR_LIMIT, "no memory to compress it");
    return true;
}
