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

    /* The level being filled. */
    vec *map;
    map_level level;
    float alpha;
};

vec map_direction(map_level level, float x, float y)
{
    float step = 2 / (float)(level.side - 1);
    float u = clamp(x * step - 1, -1, 1);
    float v = clamp(y * step - 1, -1, 1);
    float up = 1 - fabsf(u) - fabsf(v);
    float fold = most(-up, 0);
    vec point = {u - copysignf(fold, u), up, v - copysignf(fold, v)};
    float inverse = 1 / length(point);
    return with_last(point * inverse, step * step * inverse * inverse * inverse);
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
    vec at = map_unfold(direction) * (float)LEAF_SIDE;
    vec center = with_last(direction, 1) * direction[3];
    add_lump(lump_at(self, LEAF_SIDE, (int)at[0], (int)at[1]),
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
    float cosine = dot(own->center, axis);
    float alpha = self->alpha;
    float max_area = alpha > 0.1F ? 0.02F : 0.3F; /* A wide lobe has much of its weight far from its axis. */
    if (side < LEAF_SIDE && own->center[3] > least(1 - cosine + 0.8F * alpha * alpha, cosine > -0.6F ? max_area : 9)) {
        for (int i = 0; i < 4; i++)
            gather(self, 2 * side, 2 * x + i % 2, 2 * y + i / 2, axis, sum, weight);
    } else if (cosine > -0.4F) {
        *sum += own->radiance * lobe(dot(own->brightest, axis), alpha);
        *weight += own->center[3] * lobe(cosine, alpha);
    }
}

static void blur_rows(void *data, size_t first, size_t end)
{
    map_tree *self = data;
    for (size_t y = first; y < end; y++) {
        for (int x = 0; x < self->level.side; x++) {
            vec axis = map_direction(self->level, (float)x, (float)y);
            vec sum = {0};
            float weight = 0;
            for (int i = 0; i < ROOT_SIDE * ROOT_SIDE; i++)
                gather(self, ROOT_SIDE, i % ROOT_SIDE, i / ROOT_SIDE, axis, &sum, &weight);
            self->map[self->level.first + (int)y * self->level.side + x] = sum / weight;
        }
    }
}

void map_tree_finish(map_tree *self, const context *ctx, vec *map)
{
    for (int side = LEAF_SIDE; side >= ROOT_SIDE; side /= 2) {
        for (int i = 0; i < side * side; i++) {
            lump *own = lump_at(self, side, i % side, i / side);
            add_lump(lump_at(self, side / 2, i % side / 2, i / side / 2), *own);
            own->center = with_last(unit(own->center), own->center[3]);
            own->brightest = unit(own->brightest);
        }
    }
    self->map = map;
    for (int level = 1; level < MAP_LEVELS; level++) {
        self->level = map_level_at(level);
        self->alpha = (float)(level * level) / ((MAP_LEVELS - 1) * (MAP_LEVELS - 1));
        ctx->tools->parallel_for((size_t)self->level.side, 8, blur_rows, self);
    }
    free(self);
}
