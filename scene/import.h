/* Other formats become glTF in a process of their own, so that Assimp's faults stay there. */
#ifndef SCENE_IMPORT_H
#define SCENE_IMPORT_H

#include "scene/load.h"

/* Returns a GLB. With `names_only` it has nothing but the list of the files that the scene names. */
GBytes *import_run(const char *path, const scene_options *options, bool names_only, GError **error);

/* What the importer writes before an image's RGBA bytes. */
typedef struct {
    int32_t width, height, has_alpha;
} imported_image;

/* Decodes an image of a format that only the importer reads. The result is that header, and then the pixels. */
GBytes *import_image(const char *home, GBytes *encoded, GError **error);

#endif
