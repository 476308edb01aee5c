#include "scene/load.h"

#include "base/file.h"
#include "scene/builder.h"
#include "scene/formats/formats.h"
#include "scene/gltf/gltf.h"
#include "scene/import.h"

#include <string.h>

/* Any other name is tried as glTF. */
static const struct format {
    const char *pattern;
    enum { GLTF, SIMPLE, IMPORTED, USD } reader;
    format_reader *read; /* Of a simple one. */
    const char *advice;
} formats[] = {
    {"*.gltf"},
    {"*.glb"},
    {"*.obj", SIMPLE, obj_read},
    {"*.fbx", IMPORTED},
    {"*.ply", SIMPLE, ply_read},
    {"*.stl", SIMPLE, stl_read},
    {"*.dae", IMPORTED},
    {"*.zae", IMPORTED},
    {"*.3mf", IMPORTED},
    {"*.usd", USD},
    {"*.usda", USD},
    {"*.usdc", USD},
    {"*.usdz", USD},
    {"*.abc", .advice = "Alembic is not read: import it into Blender or Houdini, and export glTF"},
    {"*.blend", .advice =
                    "Blender's own files are not read; convert it to glTF with: blender -b FILE.blend --python-expr "
                    "\"import bpy; bpy.ops.export_scene.gltf(filepath='FILE.glb')\""},
    {0},
};

static const struct format *format_of(const char *path)
{
    const struct format *format = formats;
    while (format->pattern && !file_name_matches(format->pattern, path))
        format++;
    return format;
}

bool scene_has_extension(const char *path)
{
    return format_of(path)->pattern;
}

bool scene_is_usd(const char *path)
{
    return format_of(path)->reader == USD;
}

bool scene_check_file(const char *path, GError **error)
{
    static const char pointer[] = "version https://git-lfs";
    g_autoptr(GMappedFile) file = file_check(path, UINT32_MAX, error) ? g_mapped_file_new(path, false, error) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (size >= sizeof pointer && memcmp(g_mapped_file_get_contents(file), pointer, sizeof pointer - 1) == 0)
        return FAIL(error, GESSO_ERROR_INVALID, "%s: it is only a pointer of Git LFS; `git lfs pull` fetches the file",
                    path);
    return file && (size || FAIL(error, GESSO_ERROR_INVALID, "%s: the file is empty", path));
}

/* These formats have no unit and no up axis of their own. */
static bool read_simple(scene *self, format_reader *read, GBytes *bytes, const scene_options *options, bool names_only,
                        GError **error)
{
    double unit = options->unit > 0 ? options->unit : 1;
    affine root = {{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}};
    if (g_strcmp0(options->up, "z") == 0)
        root = (affine){{unit, 0, 0}, {0, 0, -unit}, {0, unit, 0}};
    g_auto(soup) faces = soup_new(self, options->roots, names_only);
    if (read(&faces, bytes, error) && (names_only || soup_finish(&faces, &root, error)))
        return true;
    g_prefix_error(error, "%s: ", self->path);
    return false;
}

static bool read_scene(scene *self, const scene_options *options, bool names_only, GError **error)
{
    const char *path = self->path;
    const struct format *format = format_of(path);
    g_ptr_array_add(self->named.read, g_strdup(path));
    if (format->advice)
        return FAIL(error, GESSO_ERROR_INVALID, "%s: %s", path, format->advice);
    if (!scene_check_file(path, error))
        return false;
    g_autoptr(GBytes) bytes =
        format->reader == IMPORTED ? import_run(path, options, names_only, error) : file_read(path, UINT32_MAX, error);
    if (bytes && format->reader == SIMPLE)
        return read_simple(self, format->read, bytes, options, names_only, error);
    return bytes &&
           gltf_load(self, bytes, &(gltf_options){options->roots, format->reader == IMPORTED, names_only}, error);
}

scene *scene_load(const char *path, const scene_options *options, GError **error)
{
    g_autoptr(scene) self = scene_new(path);
    return read_scene(self, options, false, error) ? g_steal_pointer(&self) : NULL;
}

void scene_list_files(const char *path, const scene_options *options, scene_files *named)
{
    g_autoptr(scene) self = scene_new(path);
    read_scene(self, options, true, NULL);
    file_add_paths(named->read, self->named.read);
    file_add_paths(named->unread, self->named.unread);
}

void scene_list_variants(const char *path, GPtrArray *names)
{
    g_autoptr(scene) self = scene_new(path);
    if (format_of(path)->reader == GLTF)
        read_scene(self, &(scene_options){.roots = (const char *[]){NULL}}, true, NULL);
    for (size_t i = 0; i < self->variant_count; i++)
        g_ptr_array_add(names, g_strdup(self->variants[i]));
}
