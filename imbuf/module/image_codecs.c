/*
 * A format that imbuf has a codec for goes through that codec. Any other, such as TGA, BMP or PSD, goes through
 * stb_image, which is not hardened against damaged files. That is why it is linked only into this module, which runs
 * in the importer's process, and not into libgesso.
 */
#include "imbuf/module/image_codecs.h"

#include "imbuf/access.h"
#include "imbuf/codecs.h"
#include "imbuf/image_file.h"

#include <math.h>
#include <stb/stb_image.h>
#include <string.h>

/* The linear values of a Radiance HDR are encoded for a display of this gamma. */
#define HDR_GAMMA 2.2F

static rgba8_image decode_with_stb(const void *data, size_t size)
{
    rgba8_image image = {0};
    int channels = 0;
    if (size < INT32_MAX)
        image.pixels = (void *)stbi_load_from_memory(data, (int)size, &image.width, &image.height, &channels, 4);
    image.has_alpha = channels == 2 || channels == 4;
    return image;
}

/* Converts shorts, floats or CMYK to RGBA bytes. Returns NULL if the ICC profile of the CMYK is broken. */
static void *convert_to_bytes(const imbuf *source)
{
    const color_working srgb = {.linear = false, .primaries = color_rec709};
    g_autoptr(imbuf_access) access = imbuf_access_new(source, source->space.model == COLOR_CMYK ? &srgb : NULL, NULL);
    if (!access)
        return NULL;
    bool is_linear = !imbuf_has_codes(source);
    size_t row_length = 4 * (size_t)source->width;
    g_autofree float *row = g_new(float, row_length);
    uint8_t *bytes = g_malloc_n(row_length, (size_t)source->height);
    for (int y = 0; y < source->height; y++) {
        imbuf_access_row(access, y, (float(*)[4])row);
        for (size_t i = 0; i < row_length; i++) {
            float value = CLAMP(row[i], 0, 1);
            if (is_linear)
                value = powf(value, 1 / HDR_GAMMA);
            bytes[(size_t)y * row_length + i] = (uint8_t)lrintf(255 * value);
        }
    }
    return bytes;
}

/* Of the formats of floats only Radiance HDR is taken. The others may hold data, which a gamma would falsify. */
static rgba8_image decode_with_imbuf(const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_string_new_len(data, (gssize)size)); /* A zero must follow. */
    g_autoptr(layered_image) decoded = image_file_decode("", bytes, &(image_read_options){.untagged = true}, NULL);
    bool is_radiance = memcmp(data, "#?", 2) == 0;
    if (!decoded || !(imbuf_has_codes(decoded->color) || is_radiance))
        return (rgba8_image){0};

    imbuf *color = decoded->color;
    rgba8_image image = {.width = color->width, .height = color->height, .has_alpha = decoded->has_alpha};
    if (color->type == IMBUF_BYTE && color->space.model != COLOR_CMYK)
        image.pixels = g_steal_pointer(&color->pixels);
    else
        image.pixels = convert_to_bytes(color);
    return image;
}

static rgba8_image decode(const void *data, size_t size)
{
    return image_file_has_known_format(data, size) ? decode_with_imbuf(data, size) : decode_with_stb(data, size);
}

static GBytes *encode_png(const rgba8_image *image)
{
    return png_encode_uncompressed(&(imbuf){image->width, image->height, 4, IMBUF_BYTE, image->pixels});
}

__attribute__((visibility("default"))) const image_codecs imbuf_image_codecs = {decode, encode_png};
