/*
 * Reading and writing whole files, and working with paths. A file is written atomically: as a draft that has no name
 * (O_TMPFILE) or a hidden one, which is then linked or renamed into place. Errors name the path.
 */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

G_BEGIN_DECLS

/* Checks that the path is a regular file of at most `limit` bytes. */
bool file_check(const char *path, uint64_t limit, GError **error);

/* The bytes of a regular file of at most `limit` bytes. A zero that is not counted follows them. */
GBytes *file_read(const char *path, uint64_t limit, GError **error);

/* Whether file_write could put a file there. It makes no folder and leaves no file. */
bool file_check_writable(const char *path, GError **error);

/* Makes the missing folders. The file appears whole, with the mode of any old one, or the old one stays as it was. */
bool file_write(const char *path, GBytes *bytes, GError **error);

/*
 * A file that is being written. Where the file system allows, it has no name yet, so even SIGKILL leaves nothing
 * behind.
 */
typedef struct {
    char *path, *temporary; /* The second is NULL while it has no name. */
    int descriptor;
} file_draft;

file_draft *file_draft_new(const char *path, GError **error);
file_draft *file_draft_of_bytes(const char *path, GBytes *bytes, GError **error); /* Filled, but not committed. */
bool file_draft_commit(file_draft *self, GError **error);
void file_draft_free(file_draft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(file_draft, file_draft_free)

/* An array that owns drafts, and committing them in its order. */
GPtrArray *file_drafts_new(void);
bool file_drafts_commit(GPtrArray *drafts, GError **error);

/* Removes every draft that has a temporary name. A signal handler may call this. */
void file_abandon_drafts(void);

/* Whether both paths lead to one file that exists, through links of any kind. */
bool file_is_same(const char *path, const char *other);

/* Fails if a picture at this path would replace one of its sources. */
bool file_check_is_none_of(const char *path, const GPtrArray *sources, GError **error);

/* The absolute path with all links followed, as far as it exists. The caller frees it. */
char *file_resolve(const char *path);

/* Whether a path is a folder, or in or below it. Both must be resolved. */
bool file_is_within(const char *path, const char *folder);

/* Appends copies of more paths to an array that frees its own. */
void file_add_paths(GPtrArray *paths, const GPtrArray *more);

/* Sorts an array of paths by their bytes, and drops the repeats. */
void file_sort_paths(GPtrArray *paths);

/* The paths of a folder's .yaml and .yml files, sorted. A folder that can't be read has none. */
GPtrArray *list_yaml_files(const char *folder);

/* Whether a pattern of * and ? matches a path or its last part, in any case of ASCII letters. */
bool file_name_matches(const char *pattern, const char *path);

/* A path's last part without its extension. The caller frees it. */
char *file_stem(const char *path);

G_END_DECLS

#endif
