#include "framework/material/texture.h"

#include "base/file.h"
#include "imbuf/access.h"
#include "imbuf/bumps.h"
#include "imbuf/mipmaps.h"
#include "scene/import.h"

#include <string.h>

const char *texture_name(const graph_image *source)
{
    return !source->embedded ? source->path : source->embedded->path ? source->embedded->path : source->embedded->name;
}

GBytes *texture_read(const scene_image *image, GError **error)
{
    if (image->path)
        return file_read(image->path, UINT32_MAX, error);
    gsize size = image->size;
    g_autofree guchar *decoded = image->base64 ? g_base64_decode(image->base64, &size) : NULL;
    return g_string_free_to_bytes(g_string_new_len((const char *)(decoded ? decoded : image->data), (gssize)size));
}

static layered_image *decode_foreign(const char *name, GBytes *encoded, const char *home, GError **error)
{
    static const char ktx[] = "\xABKTX 20";
    size_t size;
    const char *data = g_bytes_get_data(encoded, &size);
    g_autoptr(GBytes) decoded = NULL;
    if (size >= sizeof ktx && memcmp(data, ktx, sizeof ktx - 1) == 0)
        g_set_error_literal(error, GESSO_ERROR, GESSO_ERROR_INVALID, SCENE_KTX_ADVICE);
    else
        decoded = import_image(home, encoded, error);
    const imported_image *header = decoded ? g_bytes_get_data(decoded, &size) : NULL;
    g_autoptr(layered_image) image = layered_new();
    if (!header || !layered_set_color(image, imbuf_new(header->width, header->height, 4, IMBUF_BYTE, error))) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    memcpy(image->color->pixels, header + 1,
           MIN(size - sizeof *header, 4 * (size_t)header->width * (size_t)header->height));
    image->has_alpha = header->has_alpha;
    return g_steal_pointer(&image);
}

/* glTF has its images' own tags ignored. */
static layered_image *decode(const graph_image *source, GBytes *encoded, const texture_options *given, GError **error)
{
    const profile_spaces *spaces = given->spaces;
    const char *name = texture_name(source);
    image_read_options options = {.untagged = source->embedded != NULL,
                                  .least_side = given->least_side,
                                  .is_color = source->is_color && spaces->materials.linear &&
                                              !(source->treatment & IMAGE_AS_MASK)};
    if (!source->embedded)
        return spaces_read_image(spaces, source->path, &options, error);
    size_t size = g_bytes_get_size(encoded);
    bool is_foreign = given->home && size > 0 && !image_file_has_known_format(g_bytes_get_data(encoded, NULL), size);
    g_autoptr(layered_image) image = is_foreign ? decode_foreign(name, encoded, given->home, error)
                                                : image_file_decode(name, encoded, &options, error);
    return image && spaces_impose(spaces, name, &image->color->space, error) ? g_steal_pointer(&image) : NULL;
}

static bool treat(layered_image *file, unsigned treatment, GError **error)
{
    const float bump_height = 4; /* Of white above black, in texels of the whole image. */
    imbuf *image = file->color;
    if (treatment & IMAGE_AS_BUMPS && imbuf_is_height_map(image))
        return layered_set_color(file, imbuf_normals_of_heights(image, ldexpf(bump_height, -file->halvings), error));
    if (!(treatment & IMAGE_AS_MASK) || file->has_alpha)
        return true;
    size_t size = imbuf_sample_size(image->type);
    for (char *pixel = image->pixels;
         pixel < (char *)imbuf_row(image, image->height - 1) + 4 * size * (size_t)image->width; pixel += 4 * size)
        memcpy(pixel + 3 * size, pixel, size);
    return true;
}

/* An opaque material shows the colours under an alpha of zero, so codes are converted with their alpha set aside. */
static imbuf *straight_halves(imbuf *image, const color_working *space, GError **error)
{
    g_autoptr(imbuf_access) access = imbuf_access_new(image, space, error);
    imbuf *result = access ? imbuf_new(image->width, image->height, 4, IMBUF_HALF, error) : NULL;
    size_t width = (size_t)image->width, size = imbuf_sample_size(image->type);
    g_autofree float *stored = g_new(float, 4 * width), *row = g_new(float, 4 * width);
    bool set_aside = imbuf_has_codes(image) && image->space.model != COLOR_CMYK;
    for (int y = 0; result && y < image->height; y++) {
        imbuf_read_row(image, y, stored);
        for (size_t x = 0; set_aside && x < width; x++)
            memset((char *)imbuf_row(image, y) + (4 * x + 3) * size, 0xFF, size);
        imbuf_access_row(access, y, (float(*)[4])row);
        for (size_t x = 0; x < 4 * width; x += 4) {
            for (size_t c = 0; c < 3 && space && row[x + 3] > 0; c++)
                row[x + c] /= row[x + 3];
            row[x + 3] = set_aside ? stored[x + 3] : row[x + 3];
        }
        imbuf_write_row(result, y, row);
    }
    return result;
}

bool texture_load(const graph_image *source, GBytes *encoded, const texture_options *options, drw_image *result,
                  int *full_side, GError **error)
{
    const profile_spaces *spaces = options->spaces;
    bool mipmaps = options->mipmaps && !(source->treatment & IMAGE_WITHOUT_MIPMAPS);
    g_autoptr(layered_image) file = decode(source, encoded, options, error);
    if (!file || !layered_crop(file, file->frame, error) || !treat(file, source->treatment, error))
        return false;
    imbuf *image = file->color;
    *full_side = MIN(image->width, image->height) << file->halvings;
    const color_working *space =
        source->is_color && spaces->materials.linear && image->space.kind != COLOR_AS_IS ? &spaces->materials : NULL;
    bool bytes = image->type == IMBUF_BYTE && image->space.model != COLOR_CMYK &&
                 (!space || (image->space.kind == COLOR_SRGB &&
                             color_matrices_agree(color_working_from_rec709(space), color_scaling(1), 0)));
    g_autoptr(imbuf) halves =
        bytes ? NULL : straight_halves(image, source->is_color ? &spaces->materials : NULL, error);
    result->desc =
        (drw_texture){bytes ? GESSO_RGBA8 : GESSO_RGBA16F, image->width, image->height,
                      .levels = mipmaps ? drw_all_levels(image->width, image->height) : 1, .srgb = bytes && space};
    imbuf *level = bytes ? image : halves;
    if (level)
        result->pixels = mipmaps ? imbuf_mipmaps(level, result->desc.srgb, error) : g_steal_pointer(&level->pixels);
    if (!result->pixels)
        g_prefix_error(error, "%s: ", texture_name(source));
    return result->pixels != NULL;
}

size_t texture_texel_count(const drw_image *image)
{
    size_t count = 0;
    for (size_t level = 0; level < (size_t)image->desc.levels; level++)
        count += (size_t)drw_level_side(image->desc.width, level) * (size_t)drw_level_side(image->desc.height, level);
    return count;
}

uint8_t *texture_alphas(const drw_image *image)
{
    size_t count = texture_texel_count(image);
    uint8_t *alphas = image->desc.format == GESSO_RGBA8 ? g_try_malloc(count) : NULL;
    for (size_t i = 0; alphas && i < count; i++)
        alphas[i] = ((const uint8_t *)image->pixels)[4 * i + 3];
    return alphas;
}
