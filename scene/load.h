/* Reads a scene's file. Its extension picks the reader: gltf/ or formats/ in this process, or the importer in one of
 * its own. */
#ifndef SCENE_LOAD_H
#define SCENE_LOAD_H

#include "scene/scene.h"

typedef struct {
    const char *home;         /* The folder that has the importer. */
    const char *const *roots; /* The folders that the scene may read besides its own, up to NULL. */
    const char *up;           /* Of an imported file: "y", "z", or NULL for what the file says. */
    double unit;              /* The metres in a unit of an imported file, or 0 for what the file says. */
} scene_options;

/* Whether a path's extension is that of a scene, even one that is only refused with advice. */
bool scene_has_extension(const char *path);

/* Whether it is that of a USD stage. Those are for framework/usd/stage.h, and not for the functions here. */
bool scene_is_usd(const char *path);

/* Fails for a file that is missing, or is what a copy or a checkout leaves in place of a scene. */
bool scene_check_file(const char *path, GError **error);

/* Any thread may call it. */
scene *scene_load(const char *path, const scene_options *options, GError **error);

/* Adds what scene_load would put into `named`, without reading the meshes. A damaged file lists what it can. */
void scene_list_files(const char *path, const scene_options *options, scene_files *named);

/* Adds the names of the variants of its materials, which the caller frees. A damaged file has none. */
void scene_list_variants(const char *path, GPtrArray *names);

#endif
