/*
 * The Cryptomatte layers of a frame, tallied from the samples of the visibility pass by whoever finds those: the device
 * keeps its lists until the frame ends, and they are then read back beside the processor's.
 */
#ifndef DRW_MATTES_H
#define DRW_MATTES_H

#include "drw/canvas.h"
#include "drw/tally.h"

struct drw_mattes {
    const drw_canvas *canvas;
    int32_t capacity;                  /* Of a pixel's list: its ranks, and some candidates. */
    drw_rank *lists[DRW_MATTE_LAYERS]; /* For each pixel of the canvas. NULL if the layer is not wanted. */

    drw_texture *on_device[DRW_MATTE_LAYERS]; /* For those pixels: ids and weights, in turn. */
    drw_buffer *ids;
};

drw_mattes *drw_mattes_new(const drw_canvas *canvas, GError **error);
void drw_mattes_free(drw_mattes *self);

void drw_mattes_begin(drw_mattes *self);
void drw_mattes_end(drw_mattes *self);

/* An instance's part of DRW_BLENDED_WEIGHT in one round. */
typedef struct {
    uint32_t instance, weight;
} drw_share;

/* Threads may add to different pixels at once. */
void drw_mattes_add(drw_mattes *self, int x, int y, const drw_share *shares, size_t count);

static inline drw_rank *drw_mattes_at(const drw_mattes *self, int layer, int x, int y)
{
    return self->lists[layer] + ((size_t)y * (size_t)self->canvas->desc.width + (size_t)x) * (size_t)self->capacity;
}

#endif
