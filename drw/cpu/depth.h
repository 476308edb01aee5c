/* Depth maps of the instances that are plain, on all cores. */
#ifndef DRW_CPU_DEPTH_H
#define DRW_CPU_DEPTH_H

#include "drw/cull.h"

typedef struct {
    drw_view view;
    rect tile;     /* Its place in the texture. */
    GArray *spans; /* What it sees. */
    rect stale;    /* The part of the view to draw, in whole pieces. */
} cpu_depth_map;

/* The pieces around some texels. A piece comes out the same whichever others are drawn. */
rect cpu_depth_pieces(const drw_view *view, rect texels);

/* Replaces the stale parts of the tiles of a depth texture. */
void cpu_draw_depth(const drw_geometry *geometry, const cpu_depth_map *maps, size_t count, drw_texture *texture);

#endif
