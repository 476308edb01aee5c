#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

bool file_check(const char *path, uint64_t limit, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return FAIL(error, GESSO_ERROR_FILE, "%s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode)) /* A pipe or a device might never end. */
        return FAIL(error, GESSO_ERROR_FILE, "%s: not a regular file", path);
    if ((uint64_t)status.st_size > limit)
        return FAIL(error, GESSO_ERROR_LIMIT, "%s: larger than the limit of %" G_GUINT64_FORMAT " MiB", path,
                    limit >> 20);
    return true;
}

GBytes *file_read(const char *path, uint64_t limit, GError **error)
{
    char *data;
    size_t size;
    if (!file_check(path, limit, error) || !g_file_get_contents(path, &data, &size, error))
        return NULL;
    return g_bytes_new_take(data, size);
}

static _Atomic(char *) named_drafts[64];

static char *hidden_name(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *unique = g_uuid_string_random();
    char *name = g_strdup_printf("%s/.gesso-%s", folder, unique);
    for (size_t i = 0; i < G_N_ELEMENTS(named_drafts); i++)
        if (atomic_compare_exchange_strong(&named_drafts[i], &(char *){NULL}, name))
            break;
    return name;
}

static atomic_bool abandoned;

void file_abandon_drafts(void)
{
    abandoned = true;
    for (size_t i = 0; i < G_N_ELEMENTS(named_drafts); i++) {
        const char *name = named_drafts[i];
        if (name)
            unlink(name);
    }
}

/* A handler on another thread may be reading it. */
static void forget_name(char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(named_drafts); i++)
        atomic_compare_exchange_strong(&named_drafts[i], &(char *){name}, NULL);
    if (!abandoned)
        g_free(name);
}

static bool cannot_write(const char *path, GError **error)
{
    return FAIL(error, GESSO_ERROR_FILE, "%s: cannot write it: %s", path, g_strerror(errno));
}

file_draft *file_draft_new(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "%s: cannot make the folder %s: %s", path, folder,
                    g_strerror(errno));
        return NULL;
    }
    g_autoptr(file_draft) self = g_new(file_draft, 1);
    *self = (file_draft){g_strdup(path), NULL, open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)};
    if (self->descriptor < 0) { /* NFS, for one, has no such files. */
        self->temporary = hidden_name(path);
        self->descriptor = open(self->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    }
    return self->descriptor >= 0 || cannot_write(path, error) ? g_steal_pointer(&self) : NULL;
}

/* It is flushed where an old file is at stake, or a server may yet refuse the bytes. */
bool file_draft_commit(file_draft *self, GError **error)
{
    g_autofree char *nameless = g_strdup_printf("/proc/self/fd/%d", self->descriptor);
    if (!self->temporary && linkat(AT_FDCWD, nameless, AT_FDCWD, self->path, AT_SYMLINK_FOLLOW) == 0)
        return true;
    if (fsync(self->descriptor) != 0)
        return cannot_write(self->path, error);
    if (!self->temporary) {
        self->temporary = hidden_name(self->path);
        if (linkat(AT_FDCWD, nameless, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) != 0)
            return cannot_write(self->path, error);
    }
    if (rename(self->temporary, self->path) != 0)
        return cannot_write(self->path, error);
    g_clear_pointer(&self->temporary, forget_name);
    return true;
}

void file_draft_free(file_draft *self)
{
    if (self->temporary)
        unlink(self->temporary);
    if (self->descriptor >= 0)
        close(self->descriptor);
    g_clear_pointer(&self->temporary, forget_name);
    g_free(self->path);
    g_free(self);
}

bool file_write(const char *path, GBytes *bytes, GError **error)
{
    g_autoptr(file_draft) draft = file_draft_new(path, error);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t done = 0; draft && done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(draft->descriptor, data + done, size - done));
        if (count < 0)
            return cannot_write(path, error);
        done += (size_t)count;
    }
    return draft && file_draft_commit(draft, error);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *list_yaml_files(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (*name != '.' && (g_str_has_suffix(lower, ".yaml") || g_str_has_suffix(lower, ".yml")))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

char *file_stem(const char *path)
{
    char *name = g_path_get_basename(path), *dot = strrchr(name, '.');
    if (dot && dot > name)
        *dot = '\0';
    return name;
}

bool file_name_matches(const char *pattern, const char *path)
{
    g_autofree char *wanted = g_ascii_strdown(pattern, -1), *valid = g_utf8_make_valid(path, -1);
    g_autofree char *whole = g_ascii_strdown(valid, -1), *last = g_path_get_basename(whole);
    return g_pattern_match_simple(wanted, whole) || g_pattern_match_simple(wanted, last);
}
