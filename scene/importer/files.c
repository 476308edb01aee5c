/*
 * Finds the files that a scene names, through scene/lookup.h. A file that has moved causes a warning, and one outside
 * the folders that the scene may read fails the import.
 */
#include "scene/importer/importer.h"

#include "base/file.h"

const char *files_find(importer *self, const char *name, const char *kind)
{
    const lookup_result *file = lookup_file(self->lookup, name);
    if (file->status == LOOKUP_OUTSIDE && !self->names_only)
        refuse("the %s %s %s", kind, name, file->problem);
    if (file->status == LOOKUP_MOVED)
        glb_warn(self, "the %s %s %s", kind, name, file->problem);
    return file->path;
}

/* Collada escapes names as URIs, and the other formats don't. So a name that finds no file is tried unescaped. */
const char *files_lookup_texture(importer *self, const char *name)
{
    const char *unescaped = g_uri_unescape_string(name, NULL);
    if (lookup_file(self->lookup, name)->status != LOOKUP_MISSING || !unescaped)
        return name;
    lookup_file(self->lookup, unescaped);
    return unescaped;
}

bool files_scene_matches(const importer *self, const char *pattern)
{
    return file_name_matches(pattern, self->path);
}
