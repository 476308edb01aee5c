#include "drw/cpu/depth.h"

#include "base/lanes.h"
#include "base/parallel.h"
#include "drw/cpu/alpha_test.h"

#include <string.h>

/*
 * A piece of SIDE x SIDE texels fits a core's cache. Up to PIECES are drawn in parallel, and then uploaded by the
 * device's thread.
 */
enum { SIDE = 352, STRIDE = SIDE + LANES, PIECES = 32 };

typedef struct {
    const cpu_depth_map *map;
    rect texels;
} piece;

typedef struct {
    const drw_geometry *geometry;
    piece pieces[PIECES];
    float (*depths)[SIDE * STRIDE];
} job;

static void draw_piece(void *data, size_t index, size_t end G_GNUC_UNUSED)
{
    const job *self = data;
    const piece *own = &self->pieces[index];
    size_t width = (size_t)rect_width(own->texels), height = (size_t)rect_height(own->texels);
    cpu_samples samples = {.geometry = self->geometry,
                           .view = &own->map->view,
                           .warp = DRW_NO_WARP,
                           .width = (int)width,
                           .height = (int)height,
                           .stride = STRIDE,
                           .depths = self->depths[index]};
    samples.warp.offset[0] = -own->texels.x0;
    samples.warp.offset[1] = -own->texels.y0;
    samples.seed = cpu_dither_seed(own->texels.x0, own->texels.y0, 0);
    memset(samples.depths, 0, height * STRIDE * sizeof(float));
    for (unsigned i = 0; i < own->map->spans->len; i++) {
        const drw_span *span = &g_array_index(own->map->spans, drw_span, i);
        if (!rect_is_empty(rect_intersect(span->pixels, own->texels)) && drw_is_plain(self->geometry, span->instance))
            cpu_raster_span(&samples, span);
    }
    /* The upload needs rows without padding. */
    for (size_t y = 1; y < height; y++)
        memmove(samples.depths + y * width, samples.depths + y * STRIDE, width * sizeof(float));
}

static void draw_pieces(job *self, size_t count, drw_texture *texture)
{
    drw_device *device = self->geometry->device;
    parallel_for(count, 1, draw_piece, self);
    for (size_t i = 0; i < count; i++) {
        const piece *own = &self->pieces[i];
        device->backend->texture_write(device, texture, rect_move(own->texels, own->map->tile.x0, own->map->tile.y0),
                                       self->depths[i]);
    }
}

rect cpu_depth_pieces(const drw_view *view, rect texels)
{
    return (rect){texels.x0 / SIDE * SIDE, texels.y0 / SIDE * SIDE,
                  MIN((texels.x1 + SIDE - 1) / SIDE * SIDE, view->width),
                  MIN((texels.y1 + SIDE - 1) / SIDE * SIDE, view->height)};
}

void cpu_draw_depth(const drw_geometry *geometry, const cpu_depth_map *maps, size_t count, drw_texture *texture)
{
    job self = {geometry, .depths = g_malloc_n(PIECES, sizeof *self.depths)};
    size_t waiting = 0;
    for (const cpu_depth_map *map = maps; map < maps + count; map++) {
        for (int y = map->stale.y0; y < map->stale.y1; y += SIDE) {
            for (int x = map->stale.x0; x < map->stale.x1; x += SIDE) {
                self.pieces[waiting++] =
                    (piece){map, {x, y, MIN(x + SIDE, map->view.width), MIN(y + SIDE, map->view.height)}};
                if (waiting == PIECES) {
                    draw_pieces(&self, PIECES, texture);
                    waiting = 0;
                }
            }
        }
    }
    draw_pieces(&self, waiting, texture);
    g_free(self.depths);
}
