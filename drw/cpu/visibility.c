#include "drw/cpu/visibility.h"

#include "base/parallel.h"
#include "base/threads.h"
#include "drw/cpu/alpha_test.h"
#include "drw/cpu/bins.h"

#include <string.h>

/* One thread uploads all tiles, so more than these in flight would only take memory. */
enum { MAX_BUSY_TILES = 64 };

/*
 * The depth of an empty sample. Anything at or beyond the far plane fails the test against it. It is large enough that
 * its products are not denormal, which would be slow.
 */
#define EMPTY_DEPTH 0x1p-100F

struct cpu_visibility {
    GAsyncQueue *done;
    GPtrArray *idle; /* Tiles, whose memory is used again and again. */
};

/* The texels that a whole tile's filters may read. */
static rect texels_around(const drw_pattern *pattern, rect pixels)
{
    return rect_grow(drw_pattern_texels(pattern, pixels), DRW_TAP_REACH, DRW_TAP_REACH);
}

static cpu_tile *tile_new(const drw_canvas *canvas)
{
    rect most = texels_around(canvas->patterns, (rect){0, 0, CPU_TILE_SIDE, CPU_TILE_SIDE});
    cpu_tile *tile = g_new0(cpu_tile, 1);
    tile->canvas = canvas;
    tile->samples.stride = (size_t)rect_width(most) + LANES;
    size_t count = tile->samples.stride * (size_t)rect_height(most);
    tile->samples.keys = g_new0(uint32_t, count);
    tile->samples.vertices = g_new0(uint32_t, count);
    tile->samples.depths = g_new0(float, count);
    tile->samples.rows = g_new(struct cpu_row, (size_t)rect_height(most));
    return tile;
}

static void tile_free(cpu_tile *tile)
{
    g_free(tile->samples.keys);
    g_free(tile->samples.vertices);
    g_free(tile->samples.depths);
    g_free(tile->samples.rows);
    g_free(tile->samples.transparent_counts);
    g_free(tile->samples.transparent_hits);
    g_free(tile->blending);
    g_free(tile);
}

/* Finds the part of each row of texels that lies within two pixels of the tile, and empties it. */
VECTORIZED static void clear_samples(cpu_tile *tile, const drw_pattern *pattern)
{
    const double low[2] = {tile->pixels.x0 - 2, tile->pixels.y0 - 2};
    const double high[2] = {tile->pixels.x1 + 1, tile->pixels.y1 + 1};
    tile->texels = texels_around(pattern, tile->pixels);
    tile->samples.geometry = tile->canvas->geometry;
    tile->samples.view = &tile->canvas->view;
    tile->samples.warp = drw_pattern_warp(pattern, tile->texels.x0, tile->texels.y0);
    tile->samples.width = rect_width(tile->texels);
    tile->samples.height = rect_height(tile->texels);
    for (int row = 0; row < rect_height(tile->texels); row++) {
        double from = tile->texels.x0, to = tile->texels.x1;
        for (int axis = 0; axis < 2; axis++) {
            const double *slopes = pattern->pixels_per_texel[axis];
            double at_zero = slopes[1] * (row + tile->texels.y0 + pattern->shift[1]) + slopes[0] * pattern->shift[0];
            if (slopes[0] != 0) {
                from = MAX(from, ((slopes[0] > 0 ? low : high)[axis] - at_zero) / slopes[0]);
                to = MIN(to, ((slopes[0] > 0 ? high : low)[axis] - at_zero) / slopes[0] + 1);
            }
        }
        struct cpu_row *part = &tile->samples.rows[row];
        *part = (struct cpu_row){(int)floor(from) - tile->texels.x0, (int)floor(to) - tile->texels.x0};
        size_t first = (size_t)row * tile->samples.stride + (size_t)part->from;
        uint32_t *keys = tile->samples.keys + first;
        float *depths = tile->samples.depths + first;
        for (int n = 0, count = part->to - part->from; n < count; n += LANES) {
            *(uints *)(keys + n) = (uints){0} + CPU_NO_KEY;
            *(floats *)(depths + n) = (floats){0} + EMPTY_DEPTH;
        }
    }
}

static void clear_transparent_hits(cpu_tile *tile)
{
    rect most = texels_around(tile->canvas->patterns, (rect){0, 0, CPU_TILE_SIDE, CPU_TILE_SIDE});
    size_t count = tile->samples.stride * (size_t)rect_height(most);
    if (!tile->blending) {
        tile->blending = g_new(cpu_blending, 1);
        tile->samples.transparent_counts = g_malloc(count);
        tile->samples.transparent_hits = g_malloc_n(count, sizeof *tile->samples.transparent_hits);
    }
    memset(tile->samples.transparent_counts, 0, count);
}

/* Returns whether any of the spans is blended. */
static bool raster_spans(cpu_tile *tile, cpu_pass pass)
{
    const drw_canvas *canvas = tile->canvas;
    bool any = false;
    tile->samples.pass = pass;
    for (size_t i = 0; i < tile->span_count; i++) {
        const drw_span *span = tile->spans[i];
        if (rect_is_empty(rect_intersect(span->pixels, tile->pixels)))
            continue;
        bool blended = drw_opacity_of(canvas->geometry, span->instance) == DRW_BLENDED;
        if (blended || pass != CPU_PEEL)
            cpu_raster_span(&tile->samples, span);
        any |= blended;
    }
    return any;
}

static void keep_fragments(const cpu_tile *tile)
{
    const drw_fragments *kept = &tile->canvas->fragments;
    size_t width = (size_t)rect_width(tile->pixels);
    for (int y = tile->pixels.y0; y < tile->pixels.y1; y++) {
        size_t from = (size_t)(y - tile->pixels.y0) * width;
        size_t to = (size_t)y * (size_t)tile->canvas->desc.width + (size_t)tile->pixels.x0;
        memcpy(kept->opaque.words + to, tile->fragments + from, width * sizeof *tile->fragments);
        memcpy(kept->more_opaque + to, tile->more_fragments + from, width * sizeof *tile->more_fragments);
    }
}

static void draw_tile(void *data)
{
    cpu_tile *tile = data;
    const drw_canvas *canvas = tile->canvas;
    clear_samples(tile, &canvas->patterns[canvas->round]);
    tile->samples.seed = cpu_dither_seed(tile->texels.x0, tile->texels.y0, canvas->round);
    tile->may_blend = raster_spans(tile, CPU_SOLID);
    if (tile->may_blend) {
        clear_transparent_hits(tile);
        raster_spans(tile, CPU_PEEL);
    }
    cpu_gather(tile);
    if (canvas->fragments.is_only_in_memory)
        keep_fragments(tile);
    g_autoptr(GAsyncQueue) done = tile->done;
    g_async_queue_push(done, tile);
}

cpu_visibility *cpu_visibility_new(void)
{
    cpu_visibility *self = g_new(cpu_visibility, 1);
    self->done = g_async_queue_new();
    self->idle = g_ptr_array_new_with_free_func((GDestroyNotify)tile_free);
    return self;
}

void cpu_visibility_free(cpu_visibility *self)
{
    g_async_queue_unref(self->done);
    g_ptr_array_unref(self->idle);
    g_free(self);
}

static void upload_transparent_layers(const cpu_tile *tile, drw_canvas *canvas)
{
    drw_device *device = canvas->device;
    drw_use_transparent_layers(canvas, tile->transparent_layer_count);
    device->backend->texture_write(device, canvas->gathered.colors[DRW_BLEND_LOSSES], tile->pixels,
                                   tile->blending->blend_losses);
    for (int i = 0; i < tile->transparent_layer_count; i++) {
        const struct cpu_layer_pixels *layer = &tile->blending->layers[i];
        device->backend->texture_write(device, canvas->transparent_layers[i].colors[DRW_FRAGMENTS], tile->pixels,
                                       layer->fragments);
        device->backend->texture_write(device, canvas->transparent_layers[i].colors[DRW_LAYER_BLEND_LOSSES],
                                       tile->pixels, layer->blend_losses);
        device->backend->texture_write(device, canvas->transparent_layers[i].depth, tile->pixels, layer->covered);
    }
}

/* Waits for a tile to be finished, uploads it, and makes it idle. */
static void upload_next(cpu_visibility *self, drw_canvas *canvas)
{
    cpu_tile *tile = g_async_queue_pop(self->done);
    const drw_target *to = &canvas->gathered;
    drw_device *device = canvas->device;
    device->backend->texture_write(device, to->colors[DRW_PREPASS], tile->pixels, tile->prepass);
    device->backend->texture_write(device, to->depth, tile->pixels, tile->covered);
    if (!canvas->fragments.is_only_in_memory) {
        device->backend->texture_write(device, to->colors[DRW_FRAGMENTS], tile->pixels, tile->fragments);
        device->backend->texture_write(device, to->colors[DRW_MORE_FRAGMENTS], tile->pixels, tile->more_fragments);
    }
    if (tile->transparent_layer_count)
        upload_transparent_layers(tile, canvas);
    g_ptr_array_add(self->idle, tile);
}

/* The part of `pixels` that lies above, below, left or right of `hole`, for sides 0 to 3. The four don't overlap. */
static rect beside(rect pixels, rect hole, size_t side)
{
    if (rect_is_empty(rect_intersect(pixels, hole)))
        return side == 0 ? pixels : (rect){0};
    const rect around[] = {{0, 0, INT_MAX, hole.y0},
                           {0, hole.y1, INT_MAX, INT_MAX},
                           {0, hole.y0, hole.x0, hole.y1},
                           {hole.x1, hole.y0, INT_MAX, hole.y1}};
    return rect_intersect(pixels, around[side]);
}

void cpu_find_visibility(cpu_visibility *self, drw_canvas *canvas)
{
    size_t busy = 0, most_busy = MIN(2 * threads_count(), MAX_BUSY_TILES);
    g_auto(cpu_bins) bins = cpu_bins_make(canvas);
    for (size_t i = 0; i < 4 * bins.count; i++) {
        const cpu_bin *bin = &bins.all[i / 4];
        rect pixels = beside(bin->touched, canvas->on_device, i % 4);
        if (rect_is_empty(pixels))
            continue;
        if (busy == most_busy) {
            upload_next(self, canvas);
            busy--;
        }
        cpu_tile *tile = self->idle->len ? g_ptr_array_steal_index(self->idle, self->idle->len - 1) : tile_new(canvas);
        tile->pixels = pixels;
        tile->spans = bin->spans;
        tile->span_count = bin->span_count;
        tile->done = g_async_queue_ref(self->done);
        parallel_submit(draw_tile, tile);
        busy++;
    }
    for (; busy > 0; busy--)
        upload_next(self, canvas);
}
