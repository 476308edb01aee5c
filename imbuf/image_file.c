#include "imbuf/image_file.h"

#include "base/file.h"
#include "imbuf/codecs.h"

#include <string.h>

typedef struct {
    const char *extension;
    const char *magic;
    imbuf *(*decode)(const uint8_t *data, size_t size, GError **error);
    GBytes *(*encode)(const image_output *output, GError **error);
    bool has_layers;
} image_format;

static const image_format formats[] = {
    {".png", "\x89PNG", png_decode, png_encode, false},
    {".exr", "v/1\x01", exr_decode, exr_encode, true},
    {".jpg", "\xff\xd8\xff", jpeg_decode, NULL, false},
    {0},
};

imbuf *image_file_read(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, UINT32_MAX, error);
    if (!bytes)
        return NULL;
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    for (const image_format *format = formats; format->extension; format++) {
        if (!g_str_has_prefix((const char *)data, format->magic))
            continue;
        imbuf *image = format->decode(data, size, error);
        if (!image)
            g_prefix_error(error, "%s: ", path);
        return image;
    }
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "%s: not a PNG, JPEG or EXR image", path);
    return NULL;
}

static const image_format *writable_format(const char *path, GError **error)
{
    const char *extension = strrchr(path, '.');
    for (const image_format *format = formats; extension && format->extension; format++)
        if (format->encode && g_ascii_strcasecmp(extension, format->extension) == 0)
            return format;
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE, "%s: the output must end in .png or .exr", path);
    return NULL;
}

bool image_file_check_writable(const char *path, bool *has_layers, GError **error)
{
    const image_format *format = writable_format(path, error);
    *has_layers = format && format->has_layers;
    return format != NULL;
}

bool image_file_check_metadata_key(const char *key, GError **error)
{
    /* PNG's rule for keywords, less the Latin-1 letters, which other formats would read as UTF-8. */
    if (!g_regex_match_simple("^(?=.{1,79}$)[!-~]+( [!-~]+)*$", key, G_REGEX_DOLLAR_ENDONLY, 0))
        return FAIL(error, GESSO_ERROR_INVALID, "a metadata key has 1 to 79 printable ASCII characters");
    if (exr_reserves_attribute(key))
        return FAIL(error, GESSO_ERROR_INVALID, "OpenEXR keeps this name for an attribute that is not text");
    return true;
}

bool image_file_write(const char *path, const image_output *output, GError **error)
{
    const image_format *format = writable_format(path, error);
    if (!format)
        return false;
    g_autoptr(GBytes) bytes = format->encode(output, error);
    if (!bytes)
        g_prefix_error(error, "%s: ", path);
    return bytes && file_write(path, bytes, error);
}
