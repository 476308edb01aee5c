/*
 * The Cryptomatte layers of a frame: for each pixel, a ranked list of ids and their coverage (tally.h), added up from
 * the samples of the visibility pass. The CPU adds its pixels straight to `lists`. The device adds its own to textures,
 * with matte_ranks.frag, and those are read into `lists` when the frame ends.
 */
#ifndef DRW_MATTES_H
#define DRW_MATTES_H

#include "drw/canvas.h"
#include "drw/tally.h"

struct drw_mattes {
    const drw_canvas *canvas;
    int32_t capacity;                  /* Entries in a pixel's list: the ranks, and spare ones that may yet rise. */
    drw_rank *lists[DRW_MATTE_LAYERS]; /* For each pixel of the canvas. NULL if the layer is not wanted. */

    drw_texture *on_device[DRW_MATTE_LAYERS]; /* For the device's pixels. Layer 2n has the ids of rank n, and 2n + 1 its
                                                 weights. */
    drw_buffer *ids;                          /* A texel for each instance, with its id in each layer. */
};

drw_mattes *drw_mattes_new(const drw_canvas *canvas, GError **error);
void drw_mattes_free(drw_mattes *self);

void drw_mattes_begin(drw_mattes *self);
void drw_mattes_end(drw_mattes *self);

/* After drw_mattes_end and a new culling: goes on adding to the same lists. */
void drw_mattes_resume(drw_mattes *self);

/* Multiplies the coverage that drw_mattes_add has added so far. */
void drw_mattes_scale(drw_mattes *self, float factor);

/* An instance's part of DRW_BLENDED_WEIGHT in one round. */
typedef struct {
    uint32_t instance, weight;
} drw_share;

/* Adds a round's shares to a pixel's lists. Threads may add to different pixels at once. */
void drw_mattes_add(drw_mattes *self, int x, int y, const drw_share *shares, size_t count);

static inline drw_rank *drw_mattes_at(const drw_mattes *self, int layer, int x, int y)
{
    return self->lists[layer] + ((size_t)y * (size_t)self->canvas->desc.width + (size_t)x) * (size_t)self->capacity;
}

#endif
