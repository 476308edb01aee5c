#include "scene/lookup.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

/* How many of a name's last parts are tried when the whole name leads nowhere. */
enum { MOST_PARTS = 8 };

struct file_lookup {
    char *folder, *stem; /* Of the scene's file. */
    GPtrArray *allowed;  /* Resolved folders. */
    GHashTable *results; /* By name. */
    scene_files *named;
    GHashTable *is_named; /* The same paths, as a set. */
};

scene_files scene_files_new(void)
{
    return (scene_files){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
}

void scene_files_clear(scene_files *self)
{
    g_ptr_array_unref(self->read);
    g_ptr_array_unref(self->unread);
}

/* A form of the name in which letter case and Unicode's different spellings of an accent don't count. */
static char *folded(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1), *lower = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_DEFAULT);
}

/* The path of a folder's entry of this name in any letter case, or NULL. Of several, it takes the first by strcmp. */
static char *find_entry(const char *folder, const char *name)
{
    g_autofree char *exact = g_build_filename(folder, name, NULL), *wanted = folded(name), *best = NULL;
    if (g_file_test(exact, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&exact);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *other = folded(entry);
        if (strcmp(other, wanted) == 0 && (!best || strcmp(entry, best) < 0)) {
            g_free(best);
            best = g_strdup(entry);
        }
    }
    return best ? g_build_filename(folder, best, NULL) : NULL;
}

/* The path that these names lead to from a folder, each in any letter case, or NULL. */
static char *follow(const char *folder, char *const *parts)
{
    char *path = g_strdup(folder);
    for (; path && *parts; parts++) {
        g_autofree char *above = path;
        path = find_entry(above, *parts);
    }
    return path;
}

static GPtrArray *resolve_folders(const char *folder, const char *const *roots)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, file_resolve(folder));
    for (; roots && *roots; roots++)
        g_ptr_array_add(folders, file_resolve(*roots));
    return folders;
}

static bool is_allowed(const GPtrArray *folders, const char *path)
{
    g_autofree char *real = file_resolve(path);
    for (unsigned i = 0; i < folders->len; i++)
        if (file_is_within(real, folders->pdata[i]))
            return true;
    return false;
}

/* Says why a file may not be read. Its folder comes from the scene, so it is quoted for pasting into a shell. */
static char *refusal(const char *path)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._-";
    g_autofree char *real = file_resolve(path), *folder = g_path_get_dirname(real);
    g_autofree char *word = folder[strspn(folder, plain)] ? g_shell_quote(folder) : g_strdup(folder);
    return g_strdup_printf("is outside the folders that the scene may read. If you trust the scene, allow that folder "
                           "in scene.roots or with "
                           "--root %s",
                           word);
}

char *lookup_check_within(const char *path, const char *folder, const char *const *roots)
{
    g_autoptr(GPtrArray) folders = resolve_folders(folder, roots);
    return is_allowed(folders, path) ? NULL : refusal(path);
}

static void result_free(void *data)
{
    lookup_result *result = data;
    g_free(result->path);
    g_free(result->problem);
    g_free(result);
}

/* A scene that is a link has two folders of its own: the link's and the file's. */
file_lookup *lookup_new(const char *scene_path, const char *const *roots, scene_files *named)
{
    file_lookup *self = g_new(file_lookup, 1);
    *self = (file_lookup){.folder = g_path_get_dirname(scene_path),
                          .stem = file_stem(scene_path),
                          .results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, result_free),
                          .named = named,
                          .is_named = g_hash_table_new(g_str_hash, g_str_equal)};
    g_autofree char *real = file_resolve(scene_path);
    self->allowed = resolve_folders(self->folder, roots);
    g_ptr_array_add(self->allowed, g_path_get_dirname(real));
    return self;
}

void lookup_free(file_lookup *self)
{
    g_free(self->folder);
    g_free(self->stem);
    g_ptr_array_unref(self->allowed);
    g_hash_table_unref(self->results);
    g_hash_table_unref(self->is_named);
    g_free(self);
}

static void add_named(file_lookup *self, const char *path, bool is_read)
{
    if (!path || g_hash_table_contains(self->is_named, path))
        return;
    char *copy = g_strdup(path);
    g_ptr_array_add(is_read ? self->named->read : self->named->unread, copy);
    g_hash_table_add(self->is_named, copy);
}

static bool is_file(const char *path)
{
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* The readable file that these parts lead to from the scene's folder, or NULL. */
static char *find_allowed(const file_lookup *self, char *const *parts)
{
    g_autofree char *path = follow(self->folder, parts);
    return is_file(path) && is_allowed(self->allowed, path) ? g_steal_pointer(&path) : NULL;
}

/* Exporters write the path on the artist's machine, and the file is then shipped beside the scene. */
static char *find_moved(const file_lookup *self, char **parts)
{
    char *found = NULL;
    unsigned count = g_strv_length(parts);
    for (unsigned first = count > MOST_PARTS ? count - MOST_PARTS : 0; !found && first < count; first++)
        found = find_allowed(self, parts + first);
    g_autofree char *fbx_media = g_strconcat(self->stem, ".fbm", NULL);
    char *const usual[] = {fbx_media, "textures", "texture", "tex", "maps", "images", "sourceimages"};
    for (size_t i = 0; !found && count && i < G_N_ELEMENTS(usual); i++)
        found = find_allowed(self, (char *const[]){usual[i], parts[count - 1], NULL});
    return found;
}

/* Tries the name as it is, then in another letter case or with backslashes, and then as a file that has moved. */
static lookup_result search(file_lookup *self, const char *name)
{
    bool is_absolute = g_path_is_absolute(name);
    g_autofree char *bare = g_strstrip(g_strdup(name));
    g_auto(GStrv) parts = g_strsplit_set(bare, "/\\", 0);
    g_autofree char *exact = is_absolute ? g_strdup(name) : g_build_filename(self->folder, name, NULL);
    g_autofree char *respelt = is_file(exact) || is_absolute ? NULL : follow(self->folder, parts);
    const char *meant = is_file(respelt) ? respelt : exact;
    bool exists = is_file(meant);
    bool may_read = exists && is_allowed(self->allowed, meant);
    add_named(self, meant, may_read);
    if (may_read)
        return (lookup_result){LOOKUP_FOUND, g_strdup(meant)};

    /* A relative name that leads out means that very file, so no namesake may stand in for it. */
    char *moved = exists && !is_absolute ? NULL : find_moved(self, parts);
    add_named(self, moved, true);
    if (moved)
        return (lookup_result){LOOKUP_MOVED, moved,
                               g_strdup_printf("is %s, so %s is read in its place",
                                               exists ? "outside the folders that the scene may read" : "missing",
                                               moved)};
    if (exists)
        return (lookup_result){LOOKUP_OUTSIDE, NULL, refusal(meant)};
    return (lookup_result){LOOKUP_MISSING, NULL, g_strdup("is missing")};
}

const lookup_result *lookup_file(file_lookup *self, const char *name)
{
    lookup_result *known = g_hash_table_lookup(self->results, name);
    if (!known) {
        bool is_file_uri = g_str_has_prefix(name, "file:///");
        lookup_result found = search(self, is_file_uri ? name + strlen("file://") : name);
        known = g_memdup2(&found, sizeof found);
        g_hash_table_insert(self->results, g_strdup(name), known);
    }
    return known;
}

const char *lookup_check_texture(const char *path)
{
    static const char *const unread[] = {"*.dds", "*.ktx", "*.ktx2", "*.basis", "*.pcx",
                                         "*.rgb", "*.sgi", "*.iff",  "*.avif",  NULL};
    for (const char *const *pattern = unread; *pattern; pattern++)
        if (file_name_matches(*pattern, path))
            return "is not a PNG, JPEG, TGA, BMP, PSD, TIFF, WebP, HDR or EXR";
    return file_check(path, 0, NULL) ? "is empty" : NULL;
}
