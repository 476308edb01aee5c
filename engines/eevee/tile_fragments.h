/*
 * The fragments of one tile, and which of them need no shading.
 *
 * The pixel filter reaches into neighbouring pixels, so a pixel beside an outline has a small fragment of the object
 * next door. If that object dominates the neighbour, the fragment borrows its colour from there. In a crowded frame
 * that is a third of all fragments.
 */
#ifndef EEVEE_TILE_FRAGMENTS_H
#define EEVEE_TILE_FRAGMENTS_H

#include "engines/eevee/array.h"
#include "engines/eevee/lit_scene.h"

enum { TILE_SIDE = 32, TILE_PIXELS = TILE_SIDE * TILE_SIDE };

typedef struct {
    gesso_hit hit;
    float weight;
    float borrowed;         /* 0, or its weight over that of the dominant fragment of `lender`. */
    uint16_t pixel, lender; /* In the tile. */
    bool is_dominant;       /* It has most of its pixel. */
} tile_fragment;

/* Replaces the array's items. They come in blocks of 4 by 4 pixels, so that the rays of a packet
 * start close together. */
void tile_fragments_read(array *fragments, const lit_scene *scene, uint32_t left, uint32_t top);

#endif
