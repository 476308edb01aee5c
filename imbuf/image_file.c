#include "imbuf/image_file.h"

#include "imbuf/codecs.h"
#include "imbuf/cryptomatte.h"
#include "imbuf/overlay.h"
#include "imbuf/primaries.h"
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

bool image_file_has_known_format(const void *data, size_t size)
{
    return format_of_content(data, size, NULL) != NULL;
}

/* With no profile, all that is known of inks is that each takes away its own share of the paper's white. */
static void convert_untagged_cmyk(imbuf *image)
{
    uint32_t top = image->type == IMBUF_BYTE ? 255 : 65535;
    uint8_t *bytes = image->pixels;
    uint16_t *shorts = image->pixels;
    for (size_t i = 0; i < 4 * (size_t)image->width * (size_t)image->height; i++) {
        uint32_t ink = top == 255 ? bytes[i] : shorts[i];
        uint32_t black = top == 255 ? bytes[i | 3] : shorts[i | 3];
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
    const image_format *format = format_of_content(self->data, self->size, error);
    const image_format *named = format_of_name(path);
    layered_image *image = self->image;
    if (!format || !format->decode(self, error))
        return false;
    if (self->options->layer && !(format->abilities & IMAGE_LAYERS))
        return FAIL(error, GESSO_ERROR_INVALID, "it has no layer '%s': only an EXR has layers", self->options->layer);
    if (named && named != format && self->options->warnings)
        g_ptr_array_add(
            self->options->warnings,
            g_strdup_printf("%s: it is named as %s, but is %s, and is read as that", path, named->name, format->name));
    image->needs_floats = image->color->type == IMBUF_FLOAT && format->decode != hdr_decode;
    if (image->color->space.model == COLOR_CMYK && image->color->space.kind != COLOR_ICC)
        convert_untagged_cmyk(image->color);
    if (self->options->untagged && imbuf_has_codes(image->color) && image->color->space.model != COLOR_CMYK) {
        color_space_clear(&image->color->space);
        image->color->space.kind = COLOR_SRGB;
    }
    if (!decoding_shrink_whole(self, error))
        return false;
    return self->orientation <= 1 || self->options->untagged ||
           layered_set_color(image, imbuf_orient(g_steal_pointer(&image->color), self->orientation, error));
}

layered_image *image_file_decode(const char *name, GBytes *bytes, const image_read_options *options, GError **error)
{
    g_autoptr(layered_image) image = layered_new();
    decoding self = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), options, image, 1, bytes};
    bool is_decoded = decode(name, &self, error);
    decoding_clear(&self);
    if (is_decoded)
        return g_steal_pointer(&image);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

layered_image *image_file_read(const char *path, const image_read_options *options, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, UINT32_MAX, error);
    layered_image *image = bytes ? image_file_decode(path, bytes, options, error) : NULL;
    if (image && (options->with_layers || options->with_origin))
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
    const float *backdrop = options->has_backdrop && !options->is_matte ? options->backdrop : NULL;
    int channels = image->has_alpha && abilities & IMAGE_ALPHA && !options->opaque && !backdrop ? 4 : 3;
    if (!(abilities & IMAGE_LIGHT))
        return imbuf_quantize(
            access,
            &(quantize_desc){options->display,
                             (options->bits == 16 || image->needs_16_bits) && abilities & IMAGE_16_BITS ? IMBUF_SHORT
                                                                                                        : IMBUF_BYTE,
                             options->is_matte && abilities & IMAGE_GREY ? 1 : channels, options->dither,
                             image->region.x0, image->region.y0, backdrop},
            error);
    bool is_exr = abilities & IMAGE_LAYERS;
    bool as_floats = options->exr_type == EXR_TYPE_UNSET ? image->needs_floats : options->exr_type == EXR_FLOAT;
    imbuf *light = imbuf_access_all(access, is_exr ? 4 : 3,
                                    is_exr && !as_floats && !options->is_matte ? IMBUF_HALF : IMBUF_FLOAT, error);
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

static bool primaries_are_equal(const color_primaries *a, const color_primaries *b)
{
    bool are_equal = true;
    for (int i = 0; i < 2; i++)
        are_equal &= a->red[i] == b->red[i] && a->green[i] == b->green[i] && a->blue[i] == b->blue[i] &&
                     a->white[i] == b->white[i];
    return are_equal;
}

static bool spaces_agree(const color_space *a, const color_space *b)
{
    return a->kind == b->kind && a->gamma == b->gamma && g_strcmp0(a->name, b->name) == 0 &&
           primaries_are_equal(&a->primaries, &b->primaries);
}

/* Whether the colour that the image's origin stores can stand as it is, in a file of the space `target`. */
static bool keeps_stored_color(const layered_image *image, const color_working *target, exr_sample_type type)
{
    const exr_origin *origin = image->origin;
    if (!image->color)
        return true;
    const color_space *space = &image->color->space;
    if (image->is_edited || origin->is_picture_only)
        return false;
    if (!origin->is_color)
        return true;
    if (type != EXR_TYPE_UNSET || (space->kind != COLOR_AS_IS && !spaces_agree(space, &origin->space)))
        return false;
    g_auto(color_chain) conversion = {0};
    return !color_add_decoding(&conversion, space, target, NULL) || conversion.count == 0;
}

/*
 * The floats that replace the colour of an image's origin. `pixels` stays NULL if nothing does. One tag describes all
 * layers and only the picture is converted, so a file that has more colours keeps its own primaries.
 */
static bool export_over_origin(const layered_image *image, const image_write_options *options, imbuf **pixels,
                               GError **error)
{
    const exr_origin *origin = image->origin;
    color_working target = *options->working;
    if (options->exr_primaries && origin->has_more_colors)
        return FAIL(error, GESSO_ERROR_INVALID,
                    "output.exr_space would convert only one of the source's colour "
                    "layers; choose one with convert.layer");
    if (options->exr_primaries)
        target.primaries = *options->exr_primaries;
    else if (origin->has_more_colors && origin->space.kind == COLOR_POWER && origin->space.gamma == 1)
        target.primaries = origin->space.primaries;
    bool changes_space = options->exr_primaries && image->color && origin->is_color;
    if (!changes_space && keeps_stored_color(image, &target, options->exr_type))
        return true;

    g_autoptr(imbuf_access) decoded = imbuf_access_new(image->color, options->working, error);
    *pixels = decoded ? imbuf_access_all(decoded, 4, IMBUF_FLOAT, error) : NULL;
    if (!*pixels)
        return false;
    g_auto(color_chain) to_target = {0};
    color_space working = color_working_space(options->working);
    (*pixels)->space = color_working_space(&target);
    if (!color_add_decoding(&to_target, &working, &target, error))
        return false;
    color_steps_apply(to_target.steps, to_target.count, (*pixels)->pixels,
                      (size_t)(*pixels)->width * (size_t)(*pixels)->height);
    return true;
}

static GBytes *encode(const image_format *format, const layered_image *image, const image_write_options *options,
                      GError **error)
{
    g_autoptr(imbuf) pixels = NULL;
    bool exported = !image->color;
    if (image->origin && format->abilities & IMAGE_LAYERS) {
        exported = export_over_origin(image, options, &pixels, error);
    } else if (image->color) {
        pixels = image_file_pixels(image, format->abilities, options, error);
        exported = pixels != NULL;
    }
    g_autoptr(layered_image) converted = NULL;
    if (pixels && options->exr_primaries && !options->is_matte && !image->origin && format->abilities & IMAGE_LAYERS) {
        converted = layers_to_primaries(image, options->working, options->exr_primaries, error);
        exported = converted && imbuf_to_primaries(pixels, options->working, options->exr_primaries, error);
    }
    return exported ? format->encode(&(encoding){pixels, converted ? converted : image, options}, error) : NULL;
}

static bool add_draft(GPtrArray *drafts, const char *path, GBytes *bytes, GError **error)
{
    file_draft *draft = file_draft_of_bytes(path, bytes, error);
    if (draft)
        g_ptr_array_add(drafts, draft);
    return draft != NULL;
}

bool image_file_draft(const char *path, const layered_image *image, const image_write_options *options,
                      GPtrArray *drafts, GError **error)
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

    g_autoptr(GBytes) bytes = encode(format, &written, options, error);
    if (!bytes) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    for (unsigned i = 0; i < sidecars->len; i++) {
        const cryptomatte_sidecar *sidecar = sidecars->pdata[i];
        if (!add_draft(drafts, sidecar->path, sidecar->bytes, error))
            return false;
    }
    return add_draft(drafts, path, bytes, error);
}

bool image_file_write(const char *path, const layered_image *image, const image_write_options *options, GError **error)
{
    g_autoptr(GPtrArray) drafts = file_drafts_new();
    return image_file_draft(path, image, options, drafts, error) && file_drafts_commit(drafts, error);
}

/* Every format stores its metadata as plain text, so the hash is searched for among the bytes. */
bool image_file_is_current(const char *path, const char *source_hash)
{
    g_autoptr(GBytes) bytes = file_read(path, UINT32_MAX, NULL);
    if (!bytes || !memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), source_hash, strlen(source_hash)))
        return false;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(layered_image) image = image_file_decode(path, bytes, &(image_read_options){.with_origin = true}, NULL);
    if (image)
        cryptomatte_read_sidecars(image, path, warnings);
    return image && warnings->len == 0;
}
