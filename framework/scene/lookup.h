/* Finds the files that a scene names, though the names come from another machine. */
#ifndef SCENE_LOOKUP_H
#define SCENE_LOOKUP_H

#include <stdbool.h>

/*
 * The path of a regular file, which the caller frees, or NULL. It tries the name as it is, then ever shorter ends of it
 * in any letter case, in the scene's folder and in the usual folders for textures there. If it is confined, it finds
 * only what lies in or below the scene's folder once links are followed.
 */
char *lookup_file(const char *scene_path, const char *name, bool confined);

/* What to say after the name of a file that was not found. It tells nothing of what is outside. */
static inline const char *lookup_failure(bool confined)
{
    return confined ? "is missing from the scene's folder, to which scene.confine holds it" : "is missing";
}

#endif
