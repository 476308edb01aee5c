/* A round's fragments (canvas.h), read back from the device for code that shades on the CPU. */
#ifndef DRW_FRAGMENTS_H
#define DRW_FRAGMENTS_H

#include "drw/canvas.h"

enum { DRW_MAX_FRAGMENTS = 4 + 2 * DRW_TRANSPARENT_LAYERS };

/* One plane of two fragments for each pixel, in the words that fragments.glsl describes. */
typedef struct {
    uint32_t (*words)[4];
    uint16_t (*blend_losses)[4]; /* Halves. NULL if nothing is blended. */
} drw_fragment_plane;

/* It starts as zeros, and keeps its memory from one round to the next. */
typedef struct {
    size_t pixel_count;
    float (*prepass)[2];
    drw_fragment_plane opaque, layers[DRW_TRANSPARENT_LAYERS];
    uint32_t (*more_opaque)[4];
    bool has_blending;
    int layer_count;
} drw_fragments;

typedef struct {
    uint32_t instance;
    uint32_t vertex; /* The provoking one, in the geometry's buffers. */
    int tap;         /* Of the round's pattern. The surface was seen there. */
    float weight;
} drw_fragment;

bool drw_fragments_read(drw_fragments *self, drw_canvas *canvas, GError **error);
void drw_fragments_clear(drw_fragments *self);

/* Returns how many fragments with some weight a pixel has. */
size_t drw_fragments_at(const drw_fragments *self, size_t pixel, drw_fragment found[DRW_MAX_FRAGMENTS]);

#endif
