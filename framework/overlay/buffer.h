/*
 * The image that overlays are drawn into, on the CPU, by stencil-then-cover. Shapes first mark their coverage in a
 * mask, in which each pixel keeps the greatest value, so strokes may overlap and come from any thread. Painting then
 * blends one colour through the mask, and clears the mask.
 */
#ifndef OVERLAY_BUFFER_H
#define OVERLAY_BUFFER_H

#include "imbuf/imbuf.h"

#include <stdatomic.h>

typedef struct {
    imbuf *pixels; /* Premultiplied RGBA halves, as imbuf/overlay.h describes. */
    int width, height;
    rect frame;                /* The whole frame, in the buffer's pixel coordinates. */
    double scale;              /* Of lines and text. */
    atomic_uchar *marks;       /* The mask: each pixel's coverage, from 0 to 255. */
    atomic_uchar *marked_rows; /* For each row, whether it has any mark. */
} overlay_buffer;

/* A transparent buffer that covers `region`, which is a part of `frame`. */
overlay_buffer *overlay_buffer_new(rect region, rect frame, double scale, GError **error);
void overlay_buffer_free(overlay_buffer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(overlay_buffer, overlay_buffer_free)

/* Marks one pixel. Coverage above 1 counts as 1, and a pixel outside the buffer is ignored. */
static inline void overlay_mark(const overlay_buffer *self, int x, int y, double coverage)
{
    if (!(coverage > 0) || (unsigned)x >= (unsigned)self->width || (unsigned)y >= (unsigned)self->height)
        return;
    atomic_uchar *mark = &self->marks[(size_t)y * (size_t)self->width + (size_t)x];
    unsigned char strength = (unsigned char)(255 * MIN(coverage, 1) + 0.5),
                  seen = atomic_load_explicit(mark, memory_order_relaxed);
    if (seen == 0 && !atomic_load_explicit(&self->marked_rows[y], memory_order_relaxed))
        self->marked_rows[y] = 1;
    while (seen < strength && !atomic_compare_exchange_weak(mark, &seen, strength))
        continue;
}

void overlay_mark_rect(const overlay_buffer *self, rect area);
void overlay_mark_disc(const overlay_buffer *self, double x, double y, double radius);

/* Paints the marked pixels and clears the marks. The colour is 0xRRGGBBAA in sRGB, or linear with straight alpha. */
void overlay_paint(const overlay_buffer *self, uint32_t color);
void overlay_paint_linear(const overlay_buffer *self, const float color[4]);

/* A length times the buffer's scale, rounded to pixels. */
int overlay_scaled_length(const overlay_buffer *self, double length);

#endif
