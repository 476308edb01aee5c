#include "drw/cpu/bins.h"

typedef struct {
    const drw_span *span;
    double distance;
} sorted_span;

/* Spans at one distance keep their order. */
static int by_distance(const void *a, const void *b)
{
    const sorted_span *first = a, *second = b;
    if (first->distance < second->distance || first->distance > second->distance)
        return first->distance < second->distance ? -1 : 1;
    return first->span < second->span ? -1 : 1;
}

/* Blended spans keep their order too, since the last transparent layer's dither depends on it. */
static sorted_span *drawing_order(const drw_canvas *canvas)
{
    sorted_span *order = g_new(sorted_span, canvas->spans->len + 1);
    size_t opaque = 0;
    size_t others = canvas->spans->len;
    for (unsigned i = 0; i < canvas->spans->len; i++) {
        const drw_span *span = &g_array_index(canvas->spans, drw_span, i);
        drw_opacity opacity = drw_opacity_of(canvas->geometry, span->instance);
        double distance =
            -vec3_dot(drw_placement_of(canvas->geometry, span->instance).origin, canvas->view.camera.pose.z);
        order[opacity == DRW_OPAQUE ? opaque++ : --others] =
            (sorted_span){span, opacity == DRW_CUT_OUT && isfinite(distance) ? distance : INFINITY};
    }
    qsort(order + opaque, canvas->spans->len - opaque, sizeof *order, by_distance);
    return order;
}

/* Counts the span in each bin that it may touch, and lists it there once the bins have room. */
static void add_span(cpu_bins *self, size_t across, const drw_span *span)
{
    rect pixels = span->pixels;
    for (int y = pixels.y0 / CPU_TILE_SIDE; y * CPU_TILE_SIDE < pixels.y1; y++) {
        for (int x = pixels.x0 / CPU_TILE_SIDE; x * CPU_TILE_SIDE < pixels.x1; x++) {
            cpu_bin *bin = &self->all[(size_t)y * across + (size_t)x];
            rect cell = rect_move((rect){0, 0, CPU_TILE_SIDE, CPU_TILE_SIDE}, x * CPU_TILE_SIDE, y * CPU_TILE_SIDE);
            if (bin->spans)
                bin->spans[bin->span_count] = span;
            else
                bin->touched = rect_union(bin->touched, rect_intersect(pixels, cell));
            bin->span_count++;
        }
    }
}

cpu_bins cpu_bins_make(const drw_canvas *canvas)
{
    size_t across = ((size_t)canvas->desc.width + CPU_TILE_SIDE - 1) / CPU_TILE_SIDE;
    size_t down = ((size_t)canvas->desc.height + CPU_TILE_SIDE - 1) / CPU_TILE_SIDE;
    cpu_bins self = {g_new0(cpu_bin, across * down), across * down};
    g_autofree sorted_span *order = drawing_order(canvas);
    for (unsigned i = 0; i < canvas->spans->len; i++)
        add_span(&self, across, order[i].span);

    size_t total = 0;
    for (size_t i = 0; i < self.count; i++)
        total += self.all[i].span_count;
    self.memory = g_new(const drw_span *, total + 1);
    const drw_span **next = self.memory;
    for (cpu_bin *bin = self.all; bin < self.all + self.count; bin++) {
        bin->spans = next;
        next += bin->span_count;
        bin->span_count = 0;
    }
    for (unsigned i = 0; i < canvas->spans->len; i++)
        add_span(&self, across, order[i].span);
    return self;
}

void cpu_bins_clear(cpu_bins *self)
{
    g_free(self->all);
    g_free(self->memory);
}
