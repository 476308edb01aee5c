#include "drw/fragments.h"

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

static size_t count_pixels(const drw_canvas *canvas)
{
    return (size_t)canvas->desc.width * (size_t)canvas->desc.height;
}

static void make_textures(drw_canvas *canvas)
{
    drw_texture **colors = canvas->gathered.colors;
    if (colors[DRW_FRAGMENTS])
        return;
    colors[DRW_FRAGMENTS] = drw_texture_new(canvas->device, GESSO_RGBA32UI, canvas->desc.width, canvas->desc.height);
    colors[DRW_MORE_FRAGMENTS] =
        drw_texture_new(canvas->device, GESSO_RGBA32UI, canvas->desc.width, canvas->desc.height);
}

void drw_fragments_prepare(drw_canvas *canvas)
{
    drw_fragments *self = &canvas->fragments;
    bool prefers_memory = canvas->desc.shades_on_cpu && rect_is_empty(canvas->on_device);
    if (prefers_memory && !self->opaque.words)
        self->opaque.words = g_try_malloc0_n(count_pixels(canvas), sizeof *self->opaque.words);
    if (prefers_memory && !self->more_opaque)
        self->more_opaque = g_try_malloc0_n(count_pixels(canvas), sizeof *self->more_opaque);
    self->is_only_in_memory = prefers_memory && self->opaque.words && self->more_opaque;
    if (!self->is_only_in_memory)
        make_textures(canvas);
}

void drw_fragments_upload(drw_canvas *canvas)
{
    drw_fragments *self = &canvas->fragments;
    if (!self->is_only_in_memory)
        return;
    drw_device *device = canvas->device;
    rect all = {0, 0, canvas->desc.width, canvas->desc.height};
    make_textures(canvas);
    device->backend->texture_write(device, canvas->gathered.colors[DRW_FRAGMENTS], all, self->opaque.words);
    device->backend->texture_write(device, canvas->gathered.colors[DRW_MORE_FRAGMENTS], all, self->more_opaque);
    self->is_only_in_memory = false;
}

bool drw_fragments_read(drw_canvas *canvas, GError **error)
{
    drw_fragments *self = &canvas->fragments;
    reader from = {canvas, count_pixels(canvas)};
    self->has_blending = canvas->desc.shape.has_transparency;
    self->layer_count = canvas->transparent_layer_count;

    drw_texture *const *colors = canvas->gathered.colors;
    self->prepass = read_plane(&from, colors[DRW_PREPASS], self->prepass);
    if (!self->is_only_in_memory) {
        self->opaque.words = read_plane(&from, colors[DRW_FRAGMENTS], self->opaque.words);
        self->more_opaque = read_plane(&from, colors[DRW_MORE_FRAGMENTS], self->more_opaque);
    }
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
