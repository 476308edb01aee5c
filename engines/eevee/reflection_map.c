#include "engines/eevee/reflection_map.h"

#include <stdlib.h>

enum { LEAF_SIDE = 128, ROOT_SIDE = 4 };

typedef struct {
    vec radiance;  /* Times the solid angle. */
    vec center;    /* Its last number is the solid angle. */
    vec brightest; /* The centre of its light, which keeps a sun in its place. */
} lump;

/* The square of side n starts at n * n. */
struct map_tree {
    lump lumps[2 * LEAF_SIDE * LEAF_SIDE];
    map_tile tile;
    float alpha;
};

map_tile map_tile_at(vec *atlas, int row, int level)
{
    int x = level == 0 ? 384 : level < 3 ? 128 * (level - 1) : 192 + 32 * (level - 3);
    return (map_tile){atlas + (ptrdiff_t)row * MAP_ROW * ATLAS_WIDTH + x, (level == 0  ? MAP_SHARP_SIDE
                                                                           : level < 3 ? 256 >> level
                                                                                       : 32) -
                                                                              1};
}

vec map_direction(map_tile tile, float x, float y)
{
    float step = 2 / (float)(tile.side - 1), u = clamp(x * step - 1, -1, 1), v = clamp(y * step - 1, -1, 1);
    float up = 1 - fabsf(u) - fabsf(v), fold = most(-up, 0);
    vec point = {u - copysignf(fold, u), up, v - copysignf(fold, v)};
    float inverse = 1 / length(point);
    return with_last(point * inverse, step * step * inverse * inverse * inverse);
}

/* From 0 to 1. */
static vec unfold(vec direction)
{
    vec p = direction * (1 / most(brightness(absolute(direction)), 1e-20F));
    float fold = most(-p[1], 0);
    return (vec){p[0] + copysignf(fold, p[0]), p[2] + copysignf(fold, p[2])} * 0.5F + 0.5F;
}

vec map_lookup(map_tile tile, vec direction)
{
    float last = (float)(tile.side - 1);
    vec at = unfold(direction) * last + 0.5F;
    return tile.texels[(int)clamp(at[1], 0, last) * ATLAS_WIDTH + (int)clamp(at[0], 0, last)];
}

map_tree *map_tree_new(const context *ctx)
{
    return context_allocate(ctx, 1, sizeof(map_tree));
}

static lump *lump_at(map_tree *self, int side, int x, int y)
{
    return &self->lumps[side * (side + y) + x];
}

static void add_lump(lump *sum, lump part)
{
    *sum = (lump){sum->radiance + part.radiance, sum->center + part.center, sum->brightest + part.brightest};
}

void map_tree_add(map_tree *self, vec direction, vec radiance)
{
    vec at = unfold(direction) * (float)LEAF_SIDE, center = with_last(direction, 1) * direction[3];
    add_lump(lump_at(self, LEAF_SIDE, (int)clamp(at[0], 0, LEAF_SIDE - 1), (int)clamp(at[1], 0, LEAF_SIDE - 1)),
             (lump){radiance * direction[3], center, center * (brightness(radiance) + 1e-9F)});
}

/* GGX times the cosine, with the view along the normal: Karis, "Real Shading in Unreal Engine 4", 2013. */
static float lobe(float cosine, float alpha)
{
    float spread = 0.5F * (1 - cosine) + 0.5F * (1 + cosine) * alpha * alpha;
    return most(cosine, 0) / (spread * spread);
}

/* Barnes and Hut's criterion: a lump is opened if it is large for its distance from the lobe's axis. */
static inline void gather(map_tree *self, int side, int x, int y, vec axis, vec *sum, float *weight)
{
    const lump *own = lump_at(self, side, x, y);
    float cosine = dot(own->center, axis), alpha = self->alpha;
    if (side < LEAF_SIDE && own->center[3] > least(1 - cosine + 0.8F * alpha * alpha, cosine > -0.6F ? 0.3F : 9)) {
        for (int i = 0; i < 4; i++)
            gather(self, 2 * side, 2 * x + i % 2, 2 * y + i / 2, axis, sum, weight);
    } else if (cosine > -0.4F) {
        float plain = lobe(cosine, alpha), bright = lobe(dot(own->brightest, axis), alpha);
        *sum += own->radiance * (vec){bright, bright, bright, plain};
        *weight += own->center[3] * plain;
    }
}

static void blur_rows(void *data, size_t first, size_t end)
{
    map_tree *self = data;
    for (size_t y = first; y < end; y++) {
        for (int x = 0; x < self->tile.side; x++) {
            vec axis = map_direction(self->tile, (float)x, (float)y), sum = {0};
            float weight = 0;
            for (int i = 0; i < ROOT_SIDE * ROOT_SIDE; i++)
                gather(self, ROOT_SIDE, i % ROOT_SIDE, i / ROOT_SIDE, axis, &sum, &weight);
            self->tile.texels[y * ATLAS_WIDTH + (size_t)x] = sum / weight;
        }
    }
}

void map_tree_finish(map_tree *self, const context *ctx, vec *atlas, int row, int first)
{
    for (int side = LEAF_SIDE; side >= ROOT_SIDE; side /= 2) {
        for (int i = 0; i < side * side; i++) {
            lump *own = lump_at(self, side, i % side, i / side);
            add_lump(lump_at(self, side / 2, i % side / 2, i / side / 2), *own);
            own->center = with_last(unit(own->center), own->center[3]);
            own->brightest = unit(own->brightest);
        }
    }
    for (int level = first; level < MAP_LEVELS; level++) {
        self->tile = map_tile_at(atlas, row, level);
        self->alpha = (float)(level * level) / ((MAP_LEVELS - 1) * (MAP_LEVELS - 1));
        ctx->tools->parallel_for((size_t)self->tile.side, 8, blur_rows, self);
    }
    free(self);
}
