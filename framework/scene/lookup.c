#include "framework/scene/lookup.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 8 };

static char *folded(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1), *lower = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_DEFAULT);
}

/* Of several that differ only in case, the first by their bytes. */
static char *find_entry(const char *folder, const char *name)
{
    g_autofree char *exact = g_build_filename(folder, name, NULL), *wanted = folded(name), *best = NULL;
    if (g_file_test(exact, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&exact);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *other = folded(entry);
        if (strcmp(other, wanted) == 0 && (!best || strcmp(entry, best) < 0))
            g_free(best), best = g_strdup(entry);
    }
    return best ? g_build_filename(folder, best, NULL) : NULL;
}

static char *follow(const char *folder, char *const *parts)
{
    char *path = g_strdup(folder);
    for (; path && *parts; parts++) {
        g_autofree char *above = path;
        path = find_entry(above, *parts);
    }
    return path;
}

/* Takes the path, and returns it if it will do. `fence` may be NULL. */
static char *judge(char *path, const char *fence)
{
    g_autofree char *real = path && fence ? realpath(path, NULL) : NULL;
    bool is_inside = !fence || (real && g_str_has_prefix(real, fence) && (real[strlen(fence)] == '/' || !fence[1]));
    if (!path || !is_inside || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_clear_pointer(&path, g_free);
    return path;
}

char *lookup_file(const char *scene_path, const char *name, bool confined)
{
    g_autofree char *folder = g_path_get_dirname(scene_path), *fence = confined ? realpath(folder, NULL) : NULL;
    if ((confined && !fence) || !*name)
        return NULL;
    char *found = judge(g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL), fence);
    g_autofree char *bare = g_strstrip(g_strdup(name)), *stem = file_stem(scene_path),
                    *own = g_strconcat(stem, ".fbm", NULL);
    g_auto(GStrv) parts = g_strsplit_set(bare, "/\\", 0);
    unsigned count = g_strv_length(parts);
    for (unsigned first = count > MOST_PARTS ? count - MOST_PARTS : 0; !found && first < count; first++)
        found = judge(follow(folder, parts + first), fence);
    char *const usual[] = {own, "textures", "texture", "tex", "maps", "images", "sourceimages"};
    for (size_t i = 0; !found && count && i < G_N_ELEMENTS(usual); i++)
        found = judge(follow(folder, (char *const[]){usual[i], parts[count - 1], NULL}), fence);
    return found;
}
