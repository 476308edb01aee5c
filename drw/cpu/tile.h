/* A rectangle of pixels whose visibility one thread finds. */
#ifndef DRW_CPU_TILE_H
#define DRW_CPU_TILE_H

#include "drw/canvas.h"

enum { CPU_TILE_SIDE = 64 };

#define CPU_NO_KEY UINT32_MAX

typedef struct {
    const drw_canvas *canvas;
    rect pixels;

    /* The samples: for each texel what raster.frag would store, in planes. The pixels make a parallelogram here. */
    rect texels;
    size_t stride;
    uint32_t *keys, *vertices;
    float *depths;
    struct cpu_row {
        int from, to;
    } * rows; /* The part of each row that some pixel's filter may read. */

    /* For each pixel, what gather.frag would write. */
    uint32_t fragments[CPU_TILE_SIDE * CPU_TILE_SIDE][4], more_fragments[CPU_TILE_SIDE * CPU_TILE_SIDE][4];
    float prepass[CPU_TILE_SIDE * CPU_TILE_SIDE][2], covered[CPU_TILE_SIDE * CPU_TILE_SIDE];
} cpu_tile;

/* Draws triangles into the samples, by the same rules as a device. */
void cpu_raster_span(cpu_tile *tile, const drw_span *span);

void cpu_gather(cpu_tile *tile);

#endif
