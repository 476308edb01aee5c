#include "base/file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static bool check_readable(const char *path, uint64_t limit, GError **error)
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
    if (!check_readable(path, limit, error) || !g_file_get_contents(path, &data, &size, error))
        return NULL;
    return g_bytes_new_take(data, size);
}

bool file_write(const char *path, GBytes *bytes, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return FAIL(error, GESSO_ERROR_FILE, "%s: cannot make the folder %s: %s", path, folder, g_strerror(errno));

    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (g_file_set_contents(path, data, (gssize)size, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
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
