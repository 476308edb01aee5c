#include "drw/fragments.h"

#include <half.h>

/* As in fragments.glsl. */
enum { INSTANCE_SHIFT = 8, SHARE_MASK = (1 << INSTANCE_SHIFT) - 1, TAP_SHIFT = 27, VERTEX_MASK = (1 << TAP_SHIFT) - 1 };

typedef struct {
    drw_canvas *canvas;
    size_t pixel_count;
    bool lacks_memory;
} reader;

/* Reads a whole texture into `pixels`, or into new memory if that is NULL, and returns the memory. */
static void *read_plane(reader *self, drw_texture *texture, void *pixels)
{
    drw_device *device = self->canvas->device;
    if (!pixels)
        pixels = g_try_malloc_n(self->pixel_count, drw_format_size(texture->format));
    if (pixels)
        device->backend->texture_read(device, texture, 0, (rect){0, 0, texture->width, texture->height},
                                      texture->format, pixels);
    self->lacks_memory |= !pixels;
    return pixels;
}

bool drw_fragments_read(drw_fragments *self, drw_canvas *canvas, GError **error)
{
    reader from = {canvas, (size_t)canvas->desc.width * (size_t)canvas->desc.height};
    if (self->pixel_count != from.pixel_count)
        drw_fragments_clear(self);
    self->pixel_count = from.pixel_count;
    self->has_blending = canvas->desc.shape.has_transparency;
    self->layer_count = canvas->transparent_layer_count;

    drw_texture *const *colors = canvas->gathered.colors;
    self->prepass = read_plane(&from, colors[DRW_PREPASS], self->prepass);
    self->opaque.words = read_plane(&from, colors[DRW_FRAGMENTS], self->opaque.words);
    self->more_opaque = read_plane(&from, colors[DRW_MORE_FRAGMENTS], self->more_opaque);
    if (self->has_blending)
        self->opaque.blend_losses = read_plane(&from, colors[DRW_BLEND_LOSSES], self->opaque.blend_losses);
    for (int i = 0; i < self->layer_count; i++) {
        const drw_target *layer = &canvas->transparent_layers[i];
        drw_fragment_plane *plane = &self->layers[i];
        plane->words = read_plane(&from, layer->colors[DRW_FRAGMENTS], plane->words);
        plane->blend_losses = read_plane(&from, layer->colors[DRW_LAYER_BLEND_LOSSES], plane->blend_losses);
    }
    if (from.lacks_memory)
        return FAIL(error, GESSO_ERROR_LIMIT, "no memory for the fragments of a frame of this size");
    return canvas->device->backend->check(canvas->device, error);
}

void drw_fragments_clear(drw_fragments *self)
{
    g_free(self->prepass);
    g_free(self->opaque.words);
    g_free(self->opaque.blend_losses);
    g_free(self->more_opaque);
    for (int i = 0; i < DRW_TRANSPARENT_LAYERS; i++) {
        g_free(self->layers[i].words);
        g_free(self->layers[i].blend_losses);
    }
    *self = (drw_fragments){0};
}

/* Unpacks the two fragments of a texel, and returns how many have any weight. `blend_losses` may be NULL. */
static inline size_t unpack(const uint32_t words[4], const uint16_t *blend_losses, drw_fragment *found)
{
    size_t count = 0;
    for (size_t i = 0; i < 2 && words[2 * i] & SHARE_MASK; i++) {
        uint32_t share = words[2 * i];
        uint32_t source = words[2 * i + 1];
        float weight = (float)(share & SHARE_MASK) / DRW_FULL_WEIGHT;
        if (blend_losses)
            weight -= imath_half_to_float(blend_losses[i]);
        found[count] =
            (drw_fragment){share >> INSTANCE_SHIFT, source & VERTEX_MASK, (int)(source >> TAP_SHIFT), weight};
        count += weight > 0;
    }
    return count;
}

size_t drw_fragments_at(const drw_fragments *self, size_t pixel, drw_fragment found[DRW_MAX_FRAGMENTS])
{
    size_t count = 0;
    if (self->prepass[pixel][1] < 1) { /* Where all is background, the words may be an earlier round's. */
        const uint32_t *first_two = self->opaque.words[pixel];
        const uint16_t *losses = self->has_blending ? self->opaque.blend_losses[pixel] : NULL;
        count = unpack(first_two, losses, found);
        if (first_two[2] & SHARE_MASK)
            count += unpack(self->more_opaque[pixel], losses ? losses + 2 : NULL, found + count);
    }
    for (int i = 0; i < self->layer_count; i++)
        count += unpack(self->layers[i].words[pixel], self->layers[i].blend_losses[pixel], found + count);
    return count;
}
