/*
 * Radiance from all directions, blurred for nine roughnesses from 0 to 1. The last is also the irradiance over pi.
 *
 * Each level is an octahedron, unfolded into a square whose outer and middle texels lie on the folds, so that it is
 * interpolated with no seams. The levels follow each other in one array.
 */
#ifndef EEVEE_REFLECTION_MAP_H
#define EEVEE_REFLECTION_MAP_H

#include "engines/common/context.h"

enum {
    MAP_LEVELS = 9,
    MAP_FINE_LEVELS = 3, /* The others are all of one size. */
    MAP_SHARP_SIDE = 511,
    MAP_TEXELS = MAP_SHARP_SIDE * MAP_SHARP_SIDE + 127 * 127 + 63 * 63 + (MAP_LEVELS - MAP_FINE_LEVELS) * 31 * 31,
};

typedef struct {
    int first, side; /* The index of its top left texel, and its texels across. */
} map_level;

static inline map_level map_level_at(int level)
{
    enum { SECOND = MAP_SHARP_SIDE * MAP_SHARP_SIDE, THIRD = SECOND + 127 * 127, REST = THIRD + 63 * 63 };
    static const map_level finest[] = {{0, MAP_SHARP_SIDE}, {SECOND, 127}, {THIRD, 63}};
    return level < MAP_FINE_LEVELS ? finest[level] : (map_level){REST + (level - MAP_FINE_LEVELS) * 31 * 31, 31};
}

/* A direction's place in the square, from 0 to 1 across and down. */
static inline vec map_unfold(vec direction)
{
    vec p = direction * (1 / most(brightness(absolute(direction)), 1e-20F));
    float fold = most(-p[1], 0);
    return clamped((vec){p[0] + copysignf(fold, p[0]), p[2] + copysignf(fold, p[2])} * 0.5F + 0.5F, 0.999999F);
}

/* Bilinear interpolation at such a place. */
static inline vec map_look_up(const vec *map, map_level level, vec place)
{
    vec at = place * (float)(level.side - 1);
    int x = (int)at[0];
    int y = (int)at[1];
    const vec *above = map + level.first + (ptrdiff_t)y * level.side + x;
    const vec *below = above + level.side;
    float across = at[0] - (float)x;
    vec upper = above[0] + (above[1] - above[0]) * across;
    vec lower = below[0] + (below[1] - below[0]) * across;
    return upper + (lower - upper) * (at[1] - (float)y);
}

/* The direction of a place in a level, in texels. Its last number is the solid angle of a texel there. */
vec map_direction(map_level level, float x, float y);

/* A quadtree of radiance, in which light from far off a lobe's axis is taken in large lumps. */
typedef struct map_tree map_tree;

map_tree *map_tree_new(const context *ctx);

/* The direction's last number is its solid angle. */
void map_tree_add(map_tree *self, vec direction, vec radiance);

/* Fills all levels but the first, and frees the tree. */
void map_tree_finish(map_tree *self, const context *ctx, vec *map);

#endif
