/*
 * Reads and writes Cryptomatte manifests as sidecars: JSON files beside the EXR, named by its `manif_file` attributes.
 * In memory, an image always holds its manifests.
 */
#include "imbuf/cryptomatte.h"

#include "base/file.h"

#include <string.h>

enum { LARGEST_MANIFEST = 1 << 30 };

static GBytes *read_sidecar(const char *image_path, const char *name, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(image_path);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *real_folder = file_resolve(folder);
    g_autofree char *real_path = file_resolve(path);
    if (!g_path_is_absolute(name) && file_is_within(real_path, real_folder))
        return file_read(path, LARGEST_MANIFEST, error);
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "%s is not in the image's folder or below it", name);
    return NULL;
}

void cryptomatte_read_sidecars(layered_image *image, const char *path, GPtrArray *warnings)
{
    for (unsigned i = image->attributes->len; i-- > 0;) {
        image_attribute *file = image->attributes->pdata[i];
        g_autofree char *key = cryptomatte_sibling(file, "manif_file", "manifest");
        g_autoptr(GError) failure = NULL;
        const char *embedded = key ? layered_text(image, key) : NULL;
        g_autoptr(GBytes) bytes = key && !(embedded && *embedded) ? read_sidecar(path, file->text, &failure) : NULL;
        const char *text = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
        if (text) {
            g_ptr_array_remove_index(image->attributes, i);
            layered_set_text(image, key, text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0));
        } else if (failure && warnings) {
            g_ptr_array_add(warnings,
                            g_strdup_printf("%s: its Cryptomatte manifest can't be read: %s", path, failure->message));
        }
    }
}

void cryptomatte_sidecar_free(cryptomatte_sidecar *sidecar)
{
    g_free(sidecar->path);
    g_bytes_unref(sidecar->bytes);
    g_free(sidecar);
}

char *cryptomatte_sidecar_path(const char *image_path, const char *layer)
{
    g_autofree char *folder = g_path_get_dirname(image_path);
    g_autofree char *stem = file_stem(image_path);
    g_autofree char *name = g_strdelimit(g_strconcat(stem, ".", layer, ".json", NULL), "/", '_');
    return g_build_filename(folder, name, NULL);
}

layered_image *cryptomatte_split_sidecars(const layered_image *image, const char *path, GPtrArray *sidecars)
{
    layered_image *notes = layered_copy_description(image);
    for (unsigned i = 0; i < image->attributes->len; i++) {
        const image_attribute *each = image->attributes->pdata[i];
        g_autofree char *key = cryptomatte_sibling(each, "manifest", "manif_file");
        g_autofree char *name_key = cryptomatte_sibling(each, "manifest", "name");
        const char *layer = key ? layered_text(image, name_key) : NULL;
        if (layer) {
            char *sidecar_path = cryptomatte_sidecar_path(path, layer);
            g_autofree char *name = g_path_get_basename(sidecar_path);
            layered_remove_attribute(notes, each->name);
            layered_set_text(notes, key, name);
            g_ptr_array_add(sidecars,
                            g_memdup2(&(cryptomatte_sidecar){sidecar_path, g_bytes_new(each->text, strlen(each->text))},
                                      sizeof(cryptomatte_sidecar)));
        }
    }
    return notes;
}
