#include "engines/eevee/environment.h"

#include "engines/common/albedo_table.h"
#include "engines/eevee/reflection_map.h"

#include <stdio.h>
#include <stdlib.h>

/* A smaller image is enlarged to this, so that every leaf of the tree gets some of it. */
enum { LEAST_WIDTH = 768 };

typedef struct {
    const context *ctx;
    gesso_world world;
    vec *atlas;
} source;

/* It may be one pixel outside. */
static inline vec pixel_at(const gesso_world *world, int x, int y)
{
    int width = (int)world->width, height = (int)world->height;
    size_t row = (size_t)(y < 0        ? 0
                          : y < height ? y
                                       : height - 1),
           column = (size_t)(x < 0       ? width - 1
                             : x < width ? x
                                         : 0);
    const float *light = world->pixels + 3 * (row * world->width + column);
    return (vec){most(light[0], 0), most(light[1], 0), most(light[2], 0), 1};
}

/* Across and down are from 0 to 1. */
static vec interpolate(const gesso_world *world, float across, float down)
{
    float x = across * (float)world->width - 0.5F, y = down * (float)world->height - 0.5F;
    int left = (int)(x + 1) - 1, top = (int)(y + 1) - 1;
    x -= (float)left, y -= (float)top;
    return (pixel_at(world, left, top) * (1 - x) + pixel_at(world, left + 1, top) * x) * (1 - y) +
           (pixel_at(world, left, top + 1) * (1 - x) + pixel_at(world, left + 1, top + 1) * x) * y;
}

static void unfold_rows(void *data, size_t first, size_t end)
{
    const source *self = data;
    map_tile tile = map_tile_at(self->atlas, 0, 0);
    int steps = (int)least((float)self->world.width / (3 * MAP_SHARP_SIDE) + 1, 6);
    for (size_t y = first; y < end; y++) {
        for (int x = 0; x < tile.side; x++) {
            vec sum = {0};
            for (int i = 0; i < steps * steps; i++) {
                div_t step = div(i, steps);
                vec d = map_direction(tile, (float)x + ((float)step.rem + 0.5F) / (float)steps - 0.5F,
                                      (float)y + ((float)step.quot + 0.5F) / (float)steps - 0.5F);
                sum += interpolate(&self->world, atan2f(d[2], d[0]) / (2 * PI) + 0.5F, acosf(clamp(d[1], -1, 1)) / PI);
            }
            tile.texels[y * ATLAS_WIDTH + (size_t)x] = sum / sum[3];
        }
    }
}

/* Every pixel goes in once, so that a sun keeps its energy. */
static void fill_tree(const gesso_world *world, map_tree *tree, vec *ring, int width)
{
    int height = world->height < LEAST_WIDTH / 2 ? LEAST_WIDTH / 2 : (int)world->height;
    bool enlarged = width > (int)world->width || height > (int)world->height;
    for (int x = 0; x < width; x++)
        ring[x] =
            -(vec){cosf(2 * PI * ((float)x + 0.5F) / (float)width), 0, sinf(2 * PI * ((float)x + 0.5F) / (float)width)};
    for (int y = 0; y < height; y++) {
        float down = ((float)y + 0.5F) / (float)height, radius = sinf(PI * down);
        vec rest = {0, cosf(PI * down), 0, radius * 2 * PI * PI / ((float)width * (float)height)};
        for (int x = 0; x < width; x++)
            map_tree_add(tree, ring[x] * radius + rest,
                         enlarged ? interpolate(world, ((float)x + 0.5F) / (float)width, down) : pixel_at(world, x, y));
    }
}

static void fill_plain(const source *self)
{
    for (int level = 0; level < MAP_LEVELS; level++) {
        map_tile tile = map_tile_at(self->atlas, 0, level);
        for (int i = 0; i < tile.side * tile.side; i++)
            tile.texels[i / tile.side * ATLAS_WIDTH + i % tile.side] = pixel_at(&self->world, 0, 0);
    }
}

static bool prefilter(void *data)
{
    source *self = data;
    albedo_table_write(self->atlas + (size_t)64 * ATLAS_WIDTH + 192, ATLAS_WIDTH); /* Where ambient.glsl looks. */
    if (self->world.width == 1 && self->world.height == 1)
        return fill_plain(self), true;
    int width = self->world.width < LEAST_WIDTH ? LEAST_WIDTH : (int)self->world.width;
    vec *ring = context_allocate(self->ctx, (size_t)width, sizeof(vec));
    map_tree *tree = ring ? map_tree_new(self->ctx) : NULL;
    bool fine = tree != NULL;
    if (fine) {
        self->ctx->tools->parallel_for((size_t)map_tile_at(self->atlas, 0, 0).side, 16, unfold_rows, self);
        fill_tree(&self->world, tree, ring, width);
        map_tree_finish(tree, self->ctx, self->atlas, 0, 1);
    }
    free(ring);
    return fine;
}

/* The device has the atlas in halves, which an image in physical units overflows until its strength is applied. */
static void dim_atlas(environment *self)
{
    float strength = largest(self->color);
    if (!(strength > 0 && strength < 0.25F))
        return;
    for (int level = 0; level < MAP_LEVELS; level++) {
        map_tile tile = map_tile_at(self->atlas, 0, level);
        for (int i = 0; i < tile.side * tile.side; i++)
            tile.texels[i / tile.side * ATLAS_WIDTH + i % tile.side] *= strength;
    }
    self->color /= strength;
}

bool environment_update(environment *self, const context *ctx)
{
    uint32_t serial = ctx->scene->info(ctx->frame)->world_serial;
    if (self->serial == serial)
        return true;
    if (!self->atlas)
        self->atlas = context_allocate(ctx, (size_t)ATLAS_WIDTH * ATLAS_HEIGHT, sizeof(vec));
    source from = {ctx, .atlas = self->atlas};
    const gesso_world *world = &from.world;
    if (!self->atlas || !ctx->scene->world(ctx->frame, &from.world))
        return false;
    char recipe[64];
    snprintf(recipe, sizeof recipe, "eevee environment 2, %u across", world->width);
    if (!ctx->tools->cached(recipe, world->pixels, sizeof(float[3]) * world->width * world->height, self->atlas,
                            sizeof(vec) * ATLAS_WIDTH * MAP_SHARP_SIDE, prefilter, &from))
        return false;
    *self = (environment){serial, self->atlas, vec_from(world->color), {cosf(world->rotation), sinf(world->rotation)}};
    dim_atlas(self);
    return true;
}

vec environment_light(const environment *self, vec d, int level)
{
    vec turned = {d[0] * self->turn[0] - d[2] * self->turn[1], d[1], d[0] * self->turn[1] + d[2] * self->turn[0]};
    return map_lookup(map_tile_at(self->atlas, 0, level), turned) * self->color;
}
