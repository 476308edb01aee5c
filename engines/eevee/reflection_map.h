/*
 * Radiance from all directions, blurred for nine roughnesses from 0 to 1. The last is also the irradiance over pi.
 *
 * Each level is an octahedron, unfolded into a square tile whose outer and middle texels lie on the folds, so that it
 * is interpolated with no seams. ambient.glsl reads the atlas that holds them:
 *
 *     | 1   | 2 |3|4|5|6|7|8|         |   the world's levels
 *     |     |   |table|     |    0    |
 *     | 1   | 2 |3|4|5|6|7|8|         |   a row for each probe, whose sharpest level is 1
 */
#ifndef EEVEE_REFLECTION_MAP_H
#define EEVEE_REFLECTION_MAP_H

#include "engines/common/context.h"

enum { MAP_LEVELS = 9, MAP_ROW = 128, MAP_SHARP_SIDE = 512, ATLAS_WIDTH = 384 + MAP_SHARP_SIDE };

typedef struct {
    vec *texels; /* Its top left one, in an atlas. */
    int side;
} map_tile;

map_tile map_tile_at(vec *atlas, int row, int level);

/* Of a place in a tile, in texels. Its last number is the solid angle of a texel there. */
vec map_direction(map_tile tile, float x, float y);

/* The nearest texel. */
vec map_lookup(map_tile tile, vec direction);

/* A quadtree of radiance, in which light from far off a lobe's axis is taken in large lumps. */
typedef struct map_tree map_tree;

map_tree *map_tree_new(const context *ctx);

/* The direction's last number is its solid angle. */
void map_tree_add(map_tree *self, vec direction, vec radiance);

/* Fills the levels of a row, from `first` on, and frees the tree. */
void map_tree_finish(map_tree *self, const context *ctx, vec *atlas, int row, int first);

#endif
