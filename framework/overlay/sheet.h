/*
 * The buffer that overlays are drawn into. Shapes first leave marks, of which a pixel keeps the strongest, so that
 * strokes may overlap and come from any thread. Then all marks get one colour.
 */
#ifndef OVERLAY_SHEET_H
#define OVERLAY_SHEET_H

#include "imbuf/imbuf.h"

#include <stdatomic.h>

typedef struct {
    imbuf *pixels; /* As imbuf/overlay.h has them. */
    int width, height;
    rect frame;   /* The whole one, in those pixels. */
    double scale; /* Of lines and text. */
    atomic_uchar *marks, *marked_rows;
} sheet;

/* For a region of a frame. */
sheet *sheet_new(rect region, rect frame, double scale, GError **error);
void sheet_free(sheet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sheet, sheet_free)

/* Coverage above 1 counts as 1. A pixel that it doesn't have is ignored. */
static inline void sheet_mark(const sheet *self, int x, int y, double coverage)
{
    if (!(coverage > 0) || (unsigned)x >= (unsigned)self->width || (unsigned)y >= (unsigned)self->height)
        return;
    atomic_uchar *mark = &self->marks[(size_t)y * (size_t)self->width + (size_t)x];
    unsigned char strength = (unsigned char)(255 * MIN(coverage, 1) + 0.5),
                  seen = atomic_load_explicit(mark, memory_order_relaxed);
    if (seen == 0 && !atomic_load_explicit(&self->marked_rows[y], memory_order_relaxed))
        self->marked_rows[y] = 1;
    while (seen < strength && !atomic_compare_exchange_weak(mark, &seen, strength))
        ;
}

void sheet_mark_rect(const sheet *self, rect area);
void sheet_mark_disc(const sheet *self, double x, double y, double radius);

/* Paints the marks over what is there, and takes them away: with 0xRRGGBBAA in sRGB, or with straight light. */
void sheet_paint(const sheet *self, uint32_t color);
void sheet_paint_light(const sheet *self, const float color[4]);

/* A length in its pixels, rounded. */
int sheet_pixels(const sheet *self, double length);

#endif
