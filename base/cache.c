#include "base/cache.h"

#include "base/file.h"

#include <murmurhash.h>
#include <string.h>

/* A result's hash picks its file, so a new one replaces an old one and nothing needs evicting. */
enum { FILES = 64, LARGEST_FILE = 16 << 20 };

/* The start of a cache file: hashes of the recipe, the input, and the output that follows. */
typedef struct {
    uint64_t recipe[2], input[2], output[2];
} header;

static void hash_bytes(const void *data, size_t size, uint64_t hash[2])
{
    enum { PIECE = 1 << 30 };
    hash[0] = hash[1] = 0;
    for (size_t done = 0; done < size; done += PIECE)
        lmmh_x64_128((const char *)data + done, (unsigned)MIN(size - done, PIECE), (uint32_t)hash[0], hash);
}

static bool read_entry(const char *path, header *wanted, void *output, size_t size)
{
    g_autoptr(GBytes) file = file_read(path, sizeof *wanted + size, NULL);
    if (!file || g_bytes_get_size(file) != sizeof *wanted + size)
        return false;
    const char *stored = g_bytes_get_data(file, NULL);
    hash_bytes(stored + sizeof *wanted, size, wanted->output);
    if (memcmp(stored, wanted, sizeof *wanted) != 0)
        return false;
    memcpy(output, stored + sizeof *wanted, size);
    return true;
}

bool cache_derive(const char *recipe, const void *input, size_t input_size, void *output, size_t output_size,
                  bool (*derive)(void *user), void *user)
{
    header key;
    if (sizeof key + output_size > LARGEST_FILE)
        return derive(user);
    hash_bytes(recipe, strlen(recipe), key.recipe);
    hash_bytes(input, input_size, key.input);
    g_autofree char *path =
        g_strdup_printf("%s/gesso/%02u", g_get_user_cache_dir(), (unsigned)((key.recipe[0] ^ key.input[0]) % FILES));
    if (read_entry(path, &key, output, output_size))
        return true;
    if (!derive(user))
        return false;
    hash_bytes(output, output_size, key.output);
    GString *contents = g_string_new_len((const char *)&key, sizeof key);
    g_autoptr(GBytes) file = g_string_free_to_bytes(g_string_append_len(contents, output, (gssize)output_size));
    file_write(path, file, NULL);
    return true;
}
