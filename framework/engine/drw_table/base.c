/* An effect's reading of its base's picture. */
#include "framework/engine/drw_table/table.h"

#include <string.h>

static const imbuf *find_pass(gesso_frame *frame, const char *pass)
{
    const layered_image *base = frame->given->base;
    const char *const *declared = frame->engine->plugin->engine.base_passes;
    if (base && g_strcmp0(pass, "color") == 0)
        return base->color;
    if (base && pass && declared && g_strv_contains(declared, pass))
        return layered_find(base, pass)->pixels;
    (void)MISUSE(frame, "'%s' is not among the base_passes of an engine that has a base", pass ? pass : "");
    return NULL;
}

static float *widen(gesso_frame *frame, const imbuf *pass)
{
    size_t width = (size_t)pass->width, channels = (size_t)pass->channels;
    float *pixels = frame_keep(frame, g_new0(float, 4 * width * (size_t)pass->height));
    g_autofree float *row = g_new(float, width *channels);
    for (int y = 0; y < pass->height; y++) {
        for (size_t x = 0; pass->type == IMBUF_UINT && x < width; x++)
            row[x] = (float)((const uint32_t *)imbuf_row(pass, y))[x];
        if (pass->type != IMBUF_UINT)
            imbuf_read_row(pass, y, row);
        for (size_t x = 0; x < width; x++)
            memcpy(pixels + 4 * ((size_t)y * width + x), row + x * channels, MIN(channels, 4) * sizeof *row);
    }
    return pixels;
}

const float *table_base_pixels(gesso_frame *frame, const char *pass)
{
    const imbuf *found = table_begin(frame, CALL) ? find_pass(frame, pass) : NULL;
    return found ? widen(frame, found) : NULL;
}

gesso_texture table_base_texture(gesso_frame *frame, const char *pass)
{
    const imbuf *found = table_begin(frame, CALL) ? find_pass(frame, pass) : NULL;
    if (!found)
        return (gesso_texture){0};
    bool is_color = found == frame->given->base->color;
    drw_device *device = frame->engine->device;
    drw_texture *texture = device->backend->texture_new(
        device, &(drw_texture){is_color ? GESSO_RGBA16F : GESSO_RGBA32F, found->width, found->height},
        is_color ? found->pixels : widen(frame, found));
    return (gesso_texture){table_lend(frame, HANDLE_TEXTURE, frame_keep_texture(frame, texture), 0)};
}
