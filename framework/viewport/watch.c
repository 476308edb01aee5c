#include "framework/viewport/watch.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_CHANGING_POLLS = 6 };

struct watch {
    GHashTable *stamps; /* By path. */
    int changing_polls; /* How many polls in a row have seen a change. */
};

typedef struct {
    int64_t inode, size, seconds, nanoseconds;
} stamp;

static stamp stamp_of(const char *path)
{
    struct stat file;
    return stat(path, &file) ? (stamp){0}
                             : (stamp){(int64_t)file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
}

watch *watch_new(void)
{
    return g_memdup2(&(watch){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)}, sizeof(watch));
}

void watch_free(watch *self)
{
    g_hash_table_unref(self->stamps);
    g_free(self);
}

void watch_add(watch *self, const char *path, gint64 read_at)
{
    stamp now = stamp_of(path);
    int64_t written_at = now.seconds * G_USEC_PER_SEC + now.nanoseconds / 1000;
    if (written_at >= read_at && written_at <= g_get_real_time())
        now.inode++; /* Spoils the stamp, so that the next poll sees a change. */
    if (!g_hash_table_contains(self->stamps, path))
        g_hash_table_insert(self->stamps, g_strdup(path), g_memdup2(&now, sizeof now));
}

void watch_clear(watch *self)
{
    g_hash_table_remove_all(self->stamps);
}

bool watch_poll(watch *self)
{
    GHashTableIter files;
    void *path, *known;
    bool has_changed = false;
    for (g_hash_table_iter_init(&files, self->stamps); g_hash_table_iter_next(&files, &path, &known);) {
        stamp now = stamp_of(path);
        has_changed |= memcmp(&now, known, sizeof now) != 0;
        *(stamp *)known = now;
    }
    bool is_due = self->changing_polls >= (has_changed ? MAX_CHANGING_POLLS : 1);
    self->changing_polls = is_due ? 0 : self->changing_polls + has_changed;
    return is_due;
}
