#include "imbuf/primaries.h"

#include "imbuf/overlay.h"

bool imbuf_to_primaries(imbuf *pixels, const color_working *working, const color_primaries *primaries, GError **error)
{
    if (!working->linear)
        return FAIL(error, GESSO_ERROR_INVALID, "output.exr_space needs color.manage.enabled");
    color_matrix matrix =
        color_product(color_inverse(color_to_rec709(primaries)), color_to_rec709(&working->primaries));
    size_t count = (size_t)pixels->width * (size_t)pixels->channels;
    g_autofree float *row = g_new(float, count);
    for (int y = 0; y < pixels->height; y++) {
        imbuf_read_row(pixels, y, row);
        for (float *pixel = row; pixel < row + count; pixel += pixels->channels) {
            const float rgb[] = {pixel[0], pixel[1], pixel[2]};
            for (int c = 0; c < 3; c++)
                pixel[c] =
                    (float)(matrix.rows[c][0] * rgb[0] + matrix.rows[c][1] * rgb[1] + matrix.rows[c][2] * rgb[2]);
        }
        imbuf_write_row(pixels, y, row);
    }
    pixels->space = color_space_linear(primaries);
    return true;
}

/* A Cryptomatte's channels are named like colours too, and the overlay is in a display's light. */
static bool is_color(const image_layer *layer)
{
    return layer->pixels->channels >= 3 && g_str_has_suffix(layer->channels[0], ".R") &&
           !g_str_has_prefix(layer->channels[0], "Crypto") && !g_str_equal(layer->name, OVERLAY_LAYER);
}

layered_image *layers_to_primaries(const layered_image *image, const color_working *working,
                                   const color_primaries *primaries, GError **error)
{
    g_autoptr(layered_image) copy = layered_copy_description(image);
    for (unsigned i = 0; i < image->layers->len; i++) {
        const image_layer *layer = image->layers->pdata[i];
        imbuf *pixels = imbuf_crop(layer->pixels, (rect){0, 0, layer->pixels->width, layer->pixels->height}, error);
        if (!layered_add(copy, layer->name, (const char *const *)layer->channels, pixels) ||
            (is_color(layer) && !imbuf_to_primaries(pixels, working, primaries, error)))
            return NULL;
    }
    return g_steal_pointer(&copy);
}
