/*
 * Makes an effect's prepass show what its base has drawn, which need not be the scene's meshes. The base's depth pass
 * has one sample for each pixel. So where the prepass agrees with the pixels around, it stays, and keeps edges smooth.
 */
#include "base/parallel.h"
#include "framework/engine/instance.h"
#include "framework/profile/pass_set.h"

typedef struct {
    const imbuf *base;
    struct {
        float depth, background;
    } * prepass;
} merging;

static bool agrees(const imbuf *base, int x, int y, float depth)
{
    const float tolerance = 1.01F;
    float nearest = INFINITY, farthest = 0;
    for (int row = MAX(y - 1, 0); row < MIN(y + 2, base->height); row++)
        for (int column = MAX(x - 1, 0); column < MIN(x + 2, base->width); column++) {
            float each = ((const float *)imbuf_row(base, row))[column];
            nearest = MIN(nearest, each);
            farthest = MAX(farthest, each);
        }
    return depth * tolerance >= nearest && depth <= farthest * tolerance;
}

static void merge_rows(void *data, size_t first, size_t end)
{
    const merging *self = data;
    for (int y = (int)first; y < (int)end; y++)
        for (int x = 0; x < self->base->width; x++) {
            float *depth = &self->prepass[(size_t)y * (size_t)self->base->width + (size_t)x].depth;
            if (!agrees(self->base, x, y, *depth))
                *depth = ((const float *)imbuf_row(self->base, y))[x];
        }
}

void frame_take_base_depth(gesso_frame *frame)
{
    const engine *self = frame->engine;
    const image_layer *base = frame->given->base ? layered_find(frame->given->base, pass_names[PASS_DEPTH]) : NULL;
    if (!base || !self->settings->draws_geometry)
        return;
    rect all = {0, 0, base->pixels->width, base->pixels->height};
    drw_texture *prepass = self->canvas->gathered.colors[DRW_PREPASS];
    merging work = {base->pixels, g_malloc_n((size_t)all.x1 * (size_t)all.y1, sizeof *work.prepass)};
    self->device->backend->texture_read(self->device, prepass, 0, all, GESSO_RG32F, work.prepass);
    parallel_for((size_t)all.y1, imbuf_grain(base->pixels), merge_rows, &work);
    self->device->backend->texture_write(self->device, prepass, all, work.prepass);
    g_free(work.prepass);
}
