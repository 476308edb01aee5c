#include "base/digest.h"

#include "base/file.h"
#include "base/parallel.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK_SIZE = 128 << 10 };

static digest to_text(XXH128_hash_t hash)
{
    digest result;
    g_snprintf(result.text, sizeof result.text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return result;
}

digest digest_bytes(const void *data, size_t size)
{
    return to_text(XXH3_128bits(data, size));
}

struct digest_stream {
    XXH3_state_t state;
};

digest_stream *digest_stream_new(void)
{
    digest_stream *self = g_aligned_alloc0(1, sizeof *self, _Alignof(digest_stream));
    XXH3_128bits_reset(&self->state);
    return self;
}

void digest_stream_add(digest_stream *self, const void *data, size_t size)
{
    XXH3_128bits_update(&self->state, data, size);
}

digest digest_stream_finish(digest_stream *self)
{
    digest result = to_text(XXH3_128bits_digest(&self->state));
    g_aligned_free(self);
    return result;
}

digest digest_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return digest_bytes(text, strlen(text));
}

digest digest_file_status(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    const int64_t facts[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    return digest_bytes(facts, sizeof facts);
}

uint64_t digest_key(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

/* Zero if the file can't be read. */
static XXH128_hash_t hash_file(const char *path)
{
    int descriptor = file_check(path, UINT64_MAX, NULL) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return (XXH128_hash_t){0};
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    g_autofree char *name = g_path_get_basename(path);
    XXH3_128bits_update(&state, name, strlen(name) + 1);
    g_autofree char *block = g_malloc(BLOCK_SIZE);
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(descriptor, block, BLOCK_SIZE))) > 0;)
        XXH3_128bits_update(&state, block, (size_t)size);
    close(descriptor);
    return XXH3_128bits_digest(&state);
}

typedef struct {
    const GPtrArray *paths;
    XXH128_hash_t *hashes;
} hashing;

static void hash_files(void *data, size_t first, size_t end)
{
    const hashing *self = data;
    for (size_t i = first; i < end; i++)
        self->hashes[i] = hash_file(self->paths->pdata[i]);
}

digest digest_files(const GPtrArray *paths)
{
    g_autofree XXH128_hash_t *hashes = g_new(XXH128_hash_t, paths->len + 1);
    parallel_for(paths->len, 1, hash_files, &(hashing){paths, hashes});
    return digest_bytes(hashes, paths->len * sizeof *hashes);
}
