/*
 * Finds the files that a scene names, though the names come from another machine, and confines the scene: once links
 * are followed, it gets only files in or below its own folder and the roots that the user allows.
 */
#ifndef SCENE_LOOKUP_H
#define SCENE_LOOKUP_H

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

typedef struct file_lookup file_lookup;

/* All that a scene names, each once. The arrays free their paths. */
typedef struct {
    GPtrArray *read;   /* In the order of their names. */
    GPtrArray *unread; /* They are missing or not allowed. Nothing may open them, and no output may replace them. */
} scene_files;

scene_files scene_files_new(void);
void scene_files_clear(scene_files *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene_files, scene_files_clear)

/* `named` gets each file that is looked up. */
file_lookup *lookup_new(const char *scene_path, const char *const *roots, scene_files *named);
void lookup_free(file_lookup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(file_lookup, lookup_free)

typedef enum {
    LOOKUP_FOUND,   /* Under its name, but for letter case and backslashes. */
    LOOKUP_MOVED,   /* Under the same last name in another folder, which calls for a warning. */
    LOOKUP_MISSING, /* There is no such regular file. */
    LOOKUP_OUTSIDE, /* It exists, and the scene may not read it. */
} lookup_status;

typedef struct {
    lookup_status status;
    char *path;    /* Of the file to read, or NULL. */
    char *problem; /* The rest of a sentence that starts with "the texture NAME". NULL if it was found. */
} lookup_result;

/*
 * Tries the name as it is, then ever shorter ends of it in any letter case, in the scene's folder and in the usual
 * folders for textures there. The lookup owns the result.
 */
const lookup_result *lookup_file(file_lookup *self, const char *name);

/* The `problem` of a texture that is empty, or is named as a format that is not read. Otherwise NULL. */
const char *lookup_check_texture(const char *path);

/* The `problem` of a file that is neither in `folder` nor in a root, or else NULL. The caller frees it. */
char *lookup_check_within(const char *path, const char *folder, const char *const *roots);

G_END_DECLS

#endif
