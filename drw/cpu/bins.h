/* Sorts a frame's spans into a grid of tiles, so that a tile's time doesn't grow with what the others show. */
#ifndef DRW_CPU_BINS_H
#define DRW_CPU_BINS_H

#include "drw/cpu/tile.h"

typedef struct {
    rect touched; /* The tile's pixels that some span may touch. */

    /* The opaque ones come first. The rest follow from near to far, so that few hidden samples get an alpha test. */
    const drw_span **spans;
    size_t span_count;
} cpu_bin;

typedef struct {
    cpu_bin *all;
    size_t count;
    const drw_span **memory;
} cpu_bins;

/* They point into the canvas's spans. */
cpu_bins cpu_bins_make(const drw_canvas *canvas);
void cpu_bins_clear(cpu_bins *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cpu_bins, cpu_bins_clear)

#endif
