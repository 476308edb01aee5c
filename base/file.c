#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <stdlib.h>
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

/* The temporary names in use, where file_abandon_drafts can read them without a lock. */
static _Atomic(char *) named_drafts[64];

static char *hidden_name(const char *folder)
{
    g_autofree char *unique = g_uuid_string_random();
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

/* Once drafts are abandoned the name is not freed, because a signal handler on another thread may be reading it. */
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

static file_draft *open_draft(const char *path, const char *folder, mode_t mode, GError **error)
{
    g_autoptr(file_draft) self = g_new(file_draft, 1);
    *self = (file_draft){g_strdup(path), NULL, open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode)};
    if (self->descriptor < 0) { /* NFS, for one, has no such files. */
        self->temporary = hidden_name(folder);
        self->descriptor = open(self->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    }
    if (self->descriptor < 0) {
        cannot_write(path, error);
        return NULL;
    }
    return g_steal_pointer(&self);
}

/* Only trying tells: permissions say nothing of quotas and full disks, nor of what an NFS server lets root do. */
bool file_check_writable(const char *path, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return FAIL(error, GESSO_ERROR_FILE, "%s: cannot write it: it is not a regular file", path);
    if (!exists && errno != ENOENT)
        return cannot_write(path, error);

    g_autofree char *folder = g_path_get_dirname(path);
    while (lstat(folder, &status) != 0 && strcmp(folder, ".") != 0) {
        g_autofree char *missing = folder;
        folder = g_path_get_dirname(missing);
    }
    g_autoptr(file_draft) trial = open_draft(path, folder, 0600, error);
    return trial != NULL;
}

/* Only root may give a file away, and only a group's members may choose it. Some file systems have no modes. */
static void copy_permissions(int descriptor, const struct stat *old)
{
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old->st_gid);
    fchmod(descriptor, old->st_mode & ACCESSPERMS);
}

file_draft *file_draft_new(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "%s: cannot make the folder %s: %s", path, folder,
                    g_strerror(errno));
        return NULL;
    }
    struct stat old;
    bool replaces = stat(path, &old) == 0;
    file_draft *self = open_draft(path, folder, replaces ? 0600 : 0666, error);
    if (self && replaces)
        copy_permissions(self->descriptor, &old);
    return self;
}

file_draft *file_draft_of_bytes(const char *path, GBytes *bytes, GError **error)
{
    g_autoptr(file_draft) draft = file_draft_new(path, error);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t done = 0; draft && done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(draft->descriptor, data + done, size - done));
        if (count < 0) {
            cannot_write(path, error);
            return NULL;
        }
        done += (size_t)count;
    }
    return g_steal_pointer(&draft);
}

/*
 * The draft is flushed first if it replaces a file, or if it has a temporary name, as on NFS, where writes fail late.
 */
bool file_draft_commit(file_draft *self, GError **error)
{
    g_autofree char *nameless = g_strdup_printf("/proc/self/fd/%d", self->descriptor);
    if (!self->temporary && linkat(AT_FDCWD, nameless, AT_FDCWD, self->path, AT_SYMLINK_FOLLOW) == 0)
        return true;
    if (fsync(self->descriptor) != 0)
        return cannot_write(self->path, error);
    if (!self->temporary) {
        g_autofree char *folder = g_path_get_dirname(self->path);
        self->temporary = hidden_name(folder);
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

GPtrArray *file_drafts_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)file_draft_free);
}

bool file_drafts_commit(GPtrArray *drafts, GError **error)
{
    for (unsigned i = 0; i < drafts->len; i++)
        if (!file_draft_commit(drafts->pdata[i], error))
            return false;
    return true;
}

bool file_write(const char *path, GBytes *bytes, GError **error)
{
    g_autoptr(file_draft) draft = file_draft_of_bytes(path, bytes, error);
    return draft && file_draft_commit(draft, error);
}

bool file_is_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

char *file_resolve(const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    if (strcmp(path, ".") == 0 || strlen(path) >= PATH_MAX)
        return g_canonicalize_filename(path, NULL);

    /* A name such as `missing/../link` leads back into what exists. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *above = file_resolve(folder);
    g_autofree char *whole = g_canonicalize_filename(name, above);
    real = realpath(whole, NULL);
    return real ? real : g_steal_pointer(&whole);
}

bool file_is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

void file_add_paths(GPtrArray *paths, const GPtrArray *more)
{
    for (unsigned i = 0; i < more->len; i++)
        g_ptr_array_add(paths, g_strdup(more->pdata[i]));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void file_sort_paths(GPtrArray *paths)
{
    g_ptr_array_sort(paths, compare_paths);
    unsigned kept = 0;
    for (unsigned i = 0; i < paths->len; i++) {
        char *path = paths->pdata[i];
        if (kept && strcmp(paths->pdata[kept - 1], path) == 0)
            continue;
        paths->pdata[i] = paths->pdata[kept];
        paths->pdata[kept++] = path;
    }
    g_ptr_array_set_size(paths, (int)kept);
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
    file_sort_paths(paths);
    return paths;
}

char *file_stem(const char *path)
{
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot > name)
        *dot = '\0';
    return name;
}

bool file_name_matches(const char *pattern, const char *path)
{
    g_autofree char *wanted = g_ascii_strdown(pattern, -1);
    g_autofree char *valid = g_utf8_make_valid(path, -1);
    g_autofree char *whole = g_ascii_strdown(valid, -1);
    g_autofree char *last = g_path_get_basename(whole);
    return g_pattern_match_simple(wanted, whole) || g_pattern_match_simple(wanted, last);
}

bool file_check_is_none_of(const char *path, const GPtrArray *sources, GError **error)
{
    for (unsigned i = 0; i < sources->len; i++)
        if (file_is_same(path, sources->pdata[i]))
            return FAIL(error, GESSO_ERROR_USAGE, "%s: the picture would replace %s, which it is made from", path,
                        (const char *)sources->pdata[i]);
    return true;
}
