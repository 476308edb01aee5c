/*
 * A tile: a rectangle of pixels whose visibility one thread finds. raster.c fills its samples, and gather.c turns those
 * into fragments. canvas.h defines the terms.
 */
#ifndef DRW_CPU_TILE_H
#define DRW_CPU_TILE_H

#include "drw/canvas.h"

enum { CPU_TILE_SIDE = 64 };

#define CPU_NO_KEY UINT32_MAX /* The key of a sample that hit nothing. */

/* What becomes of a surface that is not opaque, as in raster.frag. */
typedef enum {
    CPU_DITHERED, /* It is kept at a part of the samples that equals its opacity. */
    CPU_SOLID,    /* It is kept only where it is fully opaque. */
    CPU_PEEL,     /* Where it is partly opaque, it joins the texel's transparent hits. */
} cpu_pass;

typedef struct {
    float depth, opacity;
    uint32_t key, vertex;
} cpu_transparent_hit;

/* For each texel, what raster.frag would store, with an array for each quantity. */
typedef struct {
    const drw_geometry *geometry;
    const drw_view *view;
    drw_warp warp; /* From the view's pixels to these texels. */
    int width, height;
    size_t stride; /* Texels from row to row, with room for a last vector that overhangs. */
    float *depths;
    uint32_t *keys, *vertices; /* NULL for a shadow, which the backs of faces cast too. */
    struct cpu_row {
        int from, to;
    } * rows; /* The part of each row that matters. NULL is all. */

    cpu_pass pass;
    uint32_t seed; /* The dither's seed at the first texel. */
    uint8_t *transparent_counts;
    cpu_transparent_hit (*transparent_hits)[DRW_TRANSPARENT_LAYERS]; /* Nearest first. */
} cpu_samples;

enum { CPU_TILE_PIXELS = CPU_TILE_SIDE * CPU_TILE_SIDE };

/* What gather.frag would write for blended surfaces. The blend losses are half floats. */
typedef struct {
    uint16_t blend_losses[CPU_TILE_PIXELS][4];
    struct cpu_layer_pixels {
        uint32_t fragments[CPU_TILE_PIXELS][4];
        uint16_t blend_losses[CPU_TILE_PIXELS][4];
        float covered[CPU_TILE_PIXELS];
    } layers[DRW_TRANSPARENT_LAYERS];
} cpu_blending;

typedef struct {
    const drw_canvas *canvas;
    GAsyncQueue *done; /* Gets the tile once it is drawn. */
    rect pixels;
    const drw_span *const *spans; /* Those that may touch it, in the order in which they are drawn. */
    size_t span_count;
    rect texels; /* The texels that `samples` holds. The pixels' own make a parallelogram in it. */
    cpu_samples samples;

    /* For each pixel, what gather.frag would write. */
    uint32_t fragments[CPU_TILE_PIXELS][4], more_fragments[CPU_TILE_PIXELS][4];
    float prepass[CPU_TILE_PIXELS][2], covered[CPU_TILE_PIXELS];
    bool may_blend; /* A blended surface is near it. */
    int transparent_layer_count;
    cpu_blending *blending;
} cpu_tile;

/* Draws triangles into the samples, by the same rules as a device. */
void cpu_raster_span(const cpu_samples *tile, const drw_span *span);

/* Fills the tile's pixels from its samples, and adds to the canvas's mattes. */
void cpu_gather(cpu_tile *tile);

#endif
