#include "framework/job/outputs.h"

#include "base/digest.h"
#include "base/file.h"

#include <inttypes.h>
#include <sys/stat.h>

/* A job may have ten million outputs, so the tables hold hashes. Their values are pictures, plus 1. */
struct output_set {
    const plan *work;
    GHashTable *by_place, *by_inode;

    /* Of the last output that was added. The next is likely to be beside it. */
    char *folder, *resolved_folder;
};

output_set *output_set_new(const plan *work)
{
    output_set *self = g_new(output_set, 1);
    *self = (output_set){work, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return self;
}

void output_set_free(output_set *self)
{
    g_hash_table_unref(self->by_place);
    g_hash_table_unref(self->by_inode);
    g_free(self->folder);
    g_free(self->resolved_folder);
    g_free(self);
}

static void *key_of(const char *text)
{
    return GSIZE_TO_POINTER(digest_key(text));
}

/* A hash of the file's device and inode, or NULL if there is no such regular file. */
static void *key_of_inode(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    g_autofree char *identity = g_strdup_printf("%ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return key_of(identity);
}

/* An output replaces a link that has its name, so only its folder is resolved. The caller frees the path. */
static char *place_of(output_set *self, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    if (g_strcmp0(folder, self->folder) != 0) {
        g_free(self->folder);
        g_free(self->resolved_folder);
        self->resolved_folder = file_resolve(folder);
        self->folder = g_steal_pointer(&folder);
    }
    return g_build_filename(self->resolved_folder, name, NULL);
}

/* Fails with a message that says why two pictures would go to one file. */
static bool refuse_sharing(const plan *work, const char *path, size_t first, size_t second, GError **error)
{
    if (first == OUTPUT_OF_WHOLE_JOB || second == OUTPUT_OF_WHOLE_JOB || first == second)
        return FAIL(error, GESSO_ERROR_USAGE, "%s is named twice as an output", path);
    plan_item one = plan_at(work, first);
    plan_item other = plan_at(work, second);
    const char *input = work->inputs->pdata[one.input];
    const char *other_input = work->inputs->pdata[other.input];
    if (one.frame != other.frame)
        return FAIL(error, GESSO_ERROR_USAGE, "%s: frame %d of %s and frame %d of %s would go to the same file", path,
                    plan_frame_of(work, one), input, plan_frame_of(work, other), other_input);
    if (one.input != other.input)
        return FAIL(error, GESSO_ERROR_USAGE,
                    "%s and %s would go to the same file: the output needs {path}, or {scene} if their stems differ",
                    input, other_input);
    return FAIL(error, GESSO_ERROR_USAGE, "%s: with several views, the output needs {view}, and they different names",
                path);
}

bool output_set_add(output_set *self, const char *path, size_t picture, GError **error)
{
    g_autofree char *place = place_of(self, path);
    void *key = key_of(place);
    size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(self->by_place, key));
    if (earlier)
        return refuse_sharing(self->work, path, earlier - 1, picture, error);
    g_hash_table_insert(self->by_place, key, GSIZE_TO_POINTER(picture + 1));
    return true;
}

void output_set_note_replaced(output_set *self, const char *path, size_t picture)
{
    g_autofree char *place = place_of(self, path); /* `new/../old.png` leads nowhere until the job has made `new`. */
    void *key = key_of_inode(place);
    if (key)
        g_hash_table_insert(self->by_inode, key, GSIZE_TO_POINTER(picture + 1));
}

bool output_set_replaces_files(const output_set *self)
{
    return g_hash_table_size(self->by_inode) > 0;
}

bool output_set_find(const output_set *self, const char *path, size_t *picture)
{
    void *inode = key_of_inode(path);
    g_autofree char *place = file_resolve(path);
    size_t found = GPOINTER_TO_SIZE(g_hash_table_lookup(self->by_place, key_of(place)));
    if (!found && inode)
        found = GPOINTER_TO_SIZE(g_hash_table_lookup(self->by_inode, inode));
    *picture = found - 1;
    return found != 0;
}
