#include "drw/mattes.h"

#include <string.h>

static size_t list_bytes(const drw_mattes *self)
{
    return (size_t)self->canvas->desc.width * (size_t)self->canvas->desc.height * (size_t)self->capacity *
           sizeof(drw_rank);
}

drw_mattes *drw_mattes_new(const drw_canvas *canvas, GError **error)
{
    /* Spare entries matter only where a list is added to more than once. */
    enum { MIN_SPARE = 4 };
    int ranks = canvas->desc.matte_ranks;
    int spare = canvas->rounds > 1 || canvas->desc.may_blend ? MAX(ranks / 2, MIN_SPARE) : 0;
    drw_mattes *self = g_new(drw_mattes, 1);
    *self = (drw_mattes){.canvas = canvas, .capacity = ranks + spare};
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++) {
        if (!(canvas->desc.matte_layers & 1U << layer))
            continue;
        self->lists[layer] = g_try_malloc(list_bytes(self));
        if (!self->lists[layer]) {
            g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "no memory for mattes of this size");
            drw_mattes_free(self);
            return NULL;
        }
    }
    return self;
}

static void free_on_device(drw_mattes *self)
{
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        drw_texture_free(self->canvas->device, g_steal_pointer(&self->on_device[layer]));
    drw_buffer_free(self->canvas->device, g_steal_pointer(&self->ids));
}

void drw_mattes_free(drw_mattes *self)
{
    free_on_device(self);
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        g_free(self->lists[layer]);
    g_free(self);
}

static void make_on_device(drw_mattes *self)
{
    const drw_canvas *canvas = self->canvas;
    drw_device *device = canvas->device;
    size_t count = MAX(canvas->geometry->instance_count, 1);
    g_autofree uint32_t *ids = g_new0(uint32_t, 4 * count);
    for (size_t i = 0; i < canvas->geometry->instance_count; i++)
        memcpy(ids + 4 * i, canvas->geometry->instances[i].matte_ids, sizeof(uint32_t[DRW_MATTE_LAYERS]));
    self->ids = device->backend->buffer_new(device, &(drw_buffer){count * sizeof(uint32_t[4]), GESSO_RGBA32UI}, ids);

    drw_texture desc = {GESSO_R32UI, rect_width(canvas->on_device), rect_height(canvas->on_device),
                        .layers = 2 * self->capacity};
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++) {
        if (!self->lists[layer])
            continue;
        self->on_device[layer] = device->backend->texture_new(device, &desc, NULL);
        drw_clear(device, (drw_target){.colors = {self->on_device[layer]}});
    }
}

void drw_mattes_begin(drw_mattes *self)
{
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        if (self->lists[layer])
            memset(self->lists[layer], 0, list_bytes(self));
    drw_mattes_resume(self);
}

void drw_mattes_resume(drw_mattes *self)
{
    free_on_device(self);
    if (!rect_is_empty(self->canvas->on_device))
        make_on_device(self);
}

/* Adds one rank from the device to `lists`. Returns false if no pixel has it, and so none has a later one. */
static bool read_rank(drw_mattes *self, int layer, size_t rank, uint32_t *ids, uint32_t *weights)
{
    const drw_canvas *canvas = self->canvas;
    rect area = canvas->on_device, whole = rect_move(area, -area.x0, -area.y0);
    canvas->device->backend->texture_read(canvas->device, self->on_device[layer], 2 * rank, whole, GESSO_R32UI, ids);
    canvas->device->backend->texture_read(canvas->device, self->on_device[layer], 2 * rank + 1, whole, GESSO_R32UI,
                                          weights);
    float full_weight = (float)(DRW_BLENDED_WEIGHT * canvas->rounds);
    bool any = false;
    for (int y = area.y0; y < area.y1; y++) {
        for (int x = area.x0; x < area.x1; x++, ids++, weights++) {
            if (!*weights)
                continue;
            drw_rank added = {*ids, (float)*weights / full_weight};
            drw_tally(drw_mattes_at(self, layer, x, y), (size_t)self->capacity, &added, 1);
            any = true;
        }
    }
    return any;
}

void drw_mattes_end(drw_mattes *self)
{
    size_t count =
        self->ids ? (size_t)rect_width(self->canvas->on_device) * (size_t)rect_height(self->canvas->on_device) : 0;
    g_autofree uint32_t *planes = g_new(uint32_t, 2 * count);
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        for (int rank = 0; self->on_device[layer] && rank < self->canvas->desc.matte_ranks; rank++)
            if (!read_rank(self, layer, (size_t)rank, planes, planes + count))
                break;
}

void drw_mattes_scale(drw_mattes *self, float factor)
{
    size_t count = list_bytes(self) / sizeof(drw_rank);
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        for (size_t i = 0; self->lists[layer] && i < count; i++)
            self->lists[layer][i].coverage *= factor;
}

void drw_mattes_add(drw_mattes *self, int x, int y, const drw_share *shares, size_t count)
{
    const drw_instance *instances = self->canvas->geometry->instances;
    float unit = 1.0F / (float)(DRW_BLENDED_WEIGHT * self->canvas->rounds);
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++) {
        drw_rank added[DRW_MAX_TAPS];
        if (!self->lists[layer])
            continue;
        for (size_t i = 0; i < count; i++)
            added[i] = (drw_rank){instances[shares[i].instance].matte_ids[layer], (float)shares[i].weight * unit};
        drw_tally(drw_mattes_at(self, layer, x, y), (size_t)self->capacity, added, count);
    }
}
