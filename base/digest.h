/* Fingerprints of texts and of files' contents, by 128-bit XXH3. They notice changes, and resist no attacker. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { DIGEST_LENGTH = 32 };

/* In hexadecimal. It is empty until it has been computed. */
typedef struct {
    char text[DIGEST_LENGTH + 1];
} digest;

digest digest_bytes(const void *data, size_t size);
digest digest_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The digest of bytes that come in pieces. digest_stream_finish frees the stream. */
typedef struct digest_stream digest_stream;
digest_stream *digest_stream_new(void);
void digest_stream_add(digest_stream *self, const void *data, size_t size);
digest digest_stream_finish(digest_stream *self);

static inline bool digest_equal(const digest *a, const digest *b)
{
    return g_str_equal(a->text, b->text);
}

/* Of a file's identity, size and time of change, which is quicker than reading it. */
digest digest_file_status(const char *path);

/* 64 bits, to stand for a text in a large set. */
uint64_t digest_key(const char *text);

/* Of the last names and the contents of these paths, in this order. So moving a folder changes nothing. */
digest digest_files(const GPtrArray *paths);

#endif
