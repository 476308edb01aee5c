/*
 * Draws depth maps, such as shadow maps, on all cores, with the rasteriser of raster.c. It draws only the instances
 * that drw_is_plain accepts. A map is cut into square pieces, which are drawn independently and then uploaded.
 */
#ifndef DRW_CPU_DEPTH_H
#define DRW_CPU_DEPTH_H

#include "drw/cull.h"

typedef struct {
    drw_view view;
    rect tile;     /* The map's place in the texture. */
    GArray *spans; /* The drw_spans that the view may see. */
    rect stale;    /* The part of the view to draw, in whole pieces. */
} cpu_depth_map;

/* Grows a rectangle of texels to whole pieces. A piece comes out the same whichever others are drawn. */
rect cpu_depth_pieces(const drw_view *view, rect texels);

/* Replaces the stale parts of the tiles of a depth texture. */
void cpu_draw_depth(const drw_geometry *geometry, const cpu_depth_map *maps, size_t count, drw_texture *texture);

#endif
