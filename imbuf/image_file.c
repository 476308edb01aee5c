#include "imbuf/image_file.h"

#include "base/file.h"
#include "imbuf/codecs.h"
#include "imbuf/cryptomatte.h"
#include "imbuf/overlay.h"
#include "imbuf/quantize.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *extensions[4];
    const char *magic; /* A regular expression for its first bytes. */
    bool (*decode)(decoding *self, GError **error);
    GBytes *(*encode)(const encoding *self, GError **error);
    unsigned abilities;
} image_format;

static const image_format formats[] = {
    {"PNG", {".png"}, "\\x89PNG", png_decode, png_encode, IMAGE_ALPHA | IMAGE_16_BITS | IMAGE_GREY},
    {"EXR", {".exr"}, "v/1\\x01", exr_decode, exr_encode, IMAGE_ALPHA | IMAGE_LIGHT | IMAGE_LAYERS},
    {"JPEG", {".jpg", ".jpeg"}, "\\xff\\xd8\\xff", jpeg_decode, jpeg_encode, IMAGE_GREY},
    {"WebP", {".webp"}, "RIFF....WEBP", webp_decode, webp_encode, IMAGE_ALPHA},
    {"TIFF",
     {".tif", ".tiff"},
     "II[*+]\\x00|MM\\x00[*+]",
     tiff_decode,
     tiff_encode,
     IMAGE_ALPHA | IMAGE_16_BITS | IMAGE_GREY},
    {"Radiance HDR", {".hdr"}, "#\\?", hdr_decode, hdr_encode, IMAGE_LIGHT},
    {0},
};

static const image_format *format_of_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);
    for (const image_format *format = formats; format->name; format++)
        if (g_strv_contains(format->extensions, extension))
            return format;
    return NULL;
}

static const image_format *format_of_content(const uint8_t *data, size_t size, GError **error)
{
    for (const image_format *format = formats; format->name; format++) {
        g_autoptr(GRegex) magic = g_regex_new(format->magic, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
        if (g_regex_match_full(magic, (const char *)data, (gssize)MIN(size, 16), 0, 0, NULL, NULL))
            return format;
    }
    g_set_error_literal(error, GESSO_ERROR, GESSO_ERROR_INVALID,
                        size ? "not a PNG, JPEG, WebP, TIFF, Radiance HDR or EXR image" : "the file is empty");
    return NULL;
}

/* With no profile, all that is known of inks is that each takes away its own share of the paper's white. */
static void guess_at_inks(imbuf *image)
{
    uint32_t top = image->type == IMBUF_BYTE ? 255 : 65535;
    uint8_t *bytes = image->pixels;
    uint16_t *shorts = image->pixels;
    for (size_t i = 0; i < 4 * (size_t)image->width * (size_t)image->height; i++) {
        uint32_t ink = top == 255 ? bytes[i] : shorts[i], black = top == 255 ? bytes[i | 3] : shorts[i | 3];
        uint32_t code = i % 4 == 3 ? top : ((top - ink) * (top - black) + top / 2) / top;
        if (top == 255)
            bytes[i] = (uint8_t)code;
        else
            shorts[i] = (uint16_t)code;
    }
    image->space.model = COLOR_RGB;
}

static bool decode(const char *path, decoding *self, GError **error)
{
    const image_format *format = format_of_content(self->data, self->size, error), *named = format_of_name(path);
    layered_image *image = self->image;
    if (!format || !format->decode(self, error))
        return false;
    if (self->options->layer && !(format->abilities & IMAGE_LAYERS))
        return FAIL(error, GESSO_ERROR_INVALID, "it has no layer '%s': only an EXR has layers", self->options->layer);
    if (named && named != format && self->options->warnings)
        g_ptr_array_add(
            self->options->warnings,
            g_strdup_printf("%s: it is named as %s, but is %s, and is read as that", path, named->name, format->name));
    if (image->color->space.model == COLOR_CMYK && image->color->space.kind != COLOR_ICC)
        guess_at_inks(image->color);
    if (self->options->untagged && imbuf_has_codes(image->color) && image->color->space.model != COLOR_CMYK) {
        color_space_clear(&image->color->space);
        image->color->space.kind = COLOR_SRGB;
    }
    return self->orientation <= 1 || self->options->untagged ||
           layered_set_color(image, imbuf_orient(g_steal_pointer(&image->color), self->orientation, error));
}

layered_image *image_file_decode(const char *name, GBytes *bytes, const image_read_options *options, GError **error)
{
    g_autoptr(layered_image) image = layered_new();
    decoding self = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), options, image, 1};
    if (decode(name, &self, error))
        return g_steal_pointer(&image);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

layered_image *image_file_read(const char *path, const image_read_options *options, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, UINT32_MAX, error);
    layered_image *image = bytes ? image_file_decode(path, bytes, options, error) : NULL;
    if (image && options->with_layers)
        cryptomatte_read_sidecars(image, path, options->warnings);
    return image;
}

static const image_format *writable_format(const char *path, GError **error)
{
    const image_format *format = format_of_name(path);
    if (!format)
        g_set_error(
            error, GESSO_ERROR, GESSO_ERROR_USAGE,
            "%s: the output must end in .png, .exr, .jpg, .webp, .tif or .hdr, or for a movie in .mp4, .mov or .webm",
            path);
    return format;
}

bool image_file_abilities(const char *path, unsigned *abilities, GError **error)
{
    const image_format *format = writable_format(path, error);
    *abilities = format ? format->abilities : 0;
    return format != NULL;
}

bool image_file_check_metadata_key(const char *key, GError **error)
{
    /* PNG's rule for keywords, less the Latin-1 letters, which other formats would read as UTF-8. */
    if (!g_regex_match_simple("^(?=.{1,79}$)[!-~]+( [!-~]+)*$", key, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
        return FAIL(error, GESSO_ERROR_INVALID, "a metadata key has 1 to 79 printable ASCII characters");
    if (exr_reserves_attribute(key) || g_str_has_prefix(key, "cryptomatte/"))
        return FAIL(error, GESSO_ERROR_INVALID, "an EXR keeps this name for an attribute of its own");
    return true;
}

static imbuf *export_color(const layered_image *image, unsigned abilities, const image_write_options *options,
                           GError **error)
{
    bool reframe = options->whole_frame && !(abilities & IMAGE_LAYERS) && !rect_equal(image->region, image->frame);
    g_autoptr(imbuf) framed =
        reframe ? imbuf_crop(image->color, rect_move(image->frame, -image->region.x0, -image->region.y0), error) : NULL;
    g_autoptr(imbuf_access) access =
        framed || !reframe ? imbuf_access_new(framed ? framed : image->color, options->working, error) : NULL;
    if (!access)
        return NULL;
    int channels = image->has_alpha && abilities & IMAGE_ALPHA && !options->opaque ? 4 : 3;
    if (!(abilities & IMAGE_LIGHT))
        return imbuf_quantize(
            access,
            &(quantize_desc){options->display,
                             options->bits == 16 && abilities & IMAGE_16_BITS ? IMBUF_SHORT : IMBUF_BYTE,
                             options->is_matte && abilities & IMAGE_GREY ? 1 : channels, options->dither,
                             image->region.x0, image->region.y0},
            error);
    bool is_exr = abilities & IMAGE_LAYERS;
    imbuf *light = imbuf_access_all(
        access, is_exr ? 4 : 3, is_exr && !options->exr_float && !options->is_matte ? IMBUF_HALF : IMBUF_FLOAT, error);
    if (light)
        light->space = color_working_space(options->working);
    return light;
}

imbuf *image_file_pixels(const layered_image *image, unsigned abilities, const image_write_options *options,
                         GError **error)
{
    imbuf *pixels = export_color(image, abilities, options, error);
    const image_layer *overlay = layered_find(image, OVERLAY_LAYER);
    if (overlay && pixels && imbuf_has_codes(pixels))
        imbuf_overlay(pixels, overlay->pixels);
    return pixels;
}

bool image_file_write(const char *path, const layered_image *image, const image_write_options *options, GError **error)
{
    const image_format *format = writable_format(path, error);
    if (!format)
        return false;
    g_autoptr(GPtrArray) sidecars = g_ptr_array_new_with_free_func((GDestroyNotify)cryptomatte_sidecar_free);
    g_autoptr(layered_image) notes = options->sidecar_manifests && format->abilities & IMAGE_LAYERS
                                         ? cryptomatte_split_sidecars(image, path, sidecars)
                                         : NULL;
    layered_image written = *image;
    written.attributes = (notes ? notes : image)->attributes;

    g_autoptr(imbuf) pixels = image->color ? image_file_pixels(image, format->abilities, options, error) : NULL;
    g_autoptr(GBytes) bytes =
        pixels || !image->color ? format->encode(&(encoding){pixels, &written, options}, error) : NULL;
    if (!bytes)
        g_prefix_error(error, "%s: ", path);
    for (unsigned i = 0; bytes && i < sidecars->len; i++)
        if (!file_write(((cryptomatte_sidecar *)sidecars->pdata[i])->path,
                        ((cryptomatte_sidecar *)sidecars->pdata[i])->bytes, error))
            return false;
    return bytes && file_write(path, bytes, error);
}
