#include "engines/eevee/probes.h"

#include "engines/eevee/bounce.h"

#define MOST_SKY 0.25F /* That a node in a room sees. */

enum { TEXEL_RAYS = 4, SHADOW_RAYS = 2 };

static void find_objects(probes *self, const context *ctx)
{
    gesso_instance instance;
    for (uint32_t i = 0; ctx->scene->instance(ctx->frame, i, &instance); i++) {
        if (instance.animated || ctx->scene->param(ctx->frame, i, "probe") == 0)
            continue;
        probe *own = self->all;
        while (own < self->all + self->count && own->center[3] != (float)instance.object)
            own++;
        if (own == self->all + MOST_PROBES) {
            ctx->drw->fail(ctx->frame, "more than 8 objects ask for a probe");
            return;
        }
        own->room = own == self->all + self->count ? self->count++, ctx->boxes[i] : box_union(own->room, ctx->boxes[i]);
        own->center = with_last((own->room.low + own->room.high) / 2, (float)instance.object);
    }
}

/* In cubic cells. What is smaller than a cubic metre, and than an eighth of the scene, is a hollow in some object. */
static float least_room(const grid *baked)
{
    return least(1 / (baked->cell * baked->cell * baked->cell), (float)baked->count / 8);
}

/* High in the middle of a large room that has no probe yet. */
static float merit(const probes *self, const grid *baked, size_t index)
{
    const grid_node *node = &baked->nodes[index];
    float product = 1, volume = 1, sky = 0;
    for (int face = 0; face < FACES; face += 2) {
        float span = node->views[face] + node->views[face + 1];
        product *= span > 2 && span < INFINITY ? node->views[face] * node->views[face + 1] / span : 0;
        volume *= span;
        sky += (node->faces[face][3] + node->faces[face + 1][3]) / FACES;
    }
    for (const probe *other = self->all; other < self->all + self->count; other++)
        if (other->center[3] < 0 && box_distance(other->room, grid_position(baked, index)) == 0)
            return 0;
    return node->buried || sky > MOST_SKY || volume < least_room(baked) ? 0 : product;
}

static bool find_room(probes *self, const grid *baked)
{
    size_t best = 0;
    float highest = 0;
    for (size_t i = 0; i < baked->count; i++)
        if (merit(self, baked, i) > highest)
            highest = merit(self, baked, best = i);
    if (highest < 0.25F)
        return false;
    const float *views = baked->nodes[best].views;
    vec center = grid_position(baked, best);
    box room = {center - (vec){views[1], views[3], views[5]} * baked->cell,
                center + (vec){views[0], views[2], views[4]} * baked->cell};
    self->all[self->count++] = (probe){box_grown(room, 0.01F * baked->cell), with_last(center, -1)};
    return true;
}

typedef struct {
    const rays *scene;
    const grid *baked;
    const environment *world;
    vec center;
    map_tile tile;
} capture;

static vec light_from(const capture *self, vec direction, uint32_t *random)
{
    ray_hit hit;
    if (!rays_cast(self->scene, self->center, direction, self->center[3] < 0 ? NO_OBJECT : (uint32_t)self->center[3],
                   random, &hit))
        return (vec){0, 0, 0, 1};
    vec direct = rays_direct_light(self->scene, &hit, SHADOW_RAYS, random);
    return direct + bounce_at(self->baked, self->world, &hit, random);
}

static void capture_rows(void *data, size_t first, size_t end)
{
    static const float offsets[TEXEL_RAYS][2] = {{-0.2F, -0.6F}, {0.6F, -0.2F}, {0.2F, 0.6F}, {-0.6F, 0.2F}};
    const capture *self = data;
    for (size_t y = first; y < end; y++) {
        uint32_t random = (uint32_t)y * 2654435769U;
        for (int x = 0; x < self->tile.side; x++) {
            vec sum = {0};
            for (int i = 0; i < TEXEL_RAYS; i++)
                sum += light_from(self, map_direction(self->tile, (float)x + offsets[i][0], (float)y + offsets[i][1]),
                                  &random);
            self->tile.texels[y * ATLAS_WIDTH + (size_t)x] = sum / TEXEL_RAYS;
        }
    }
}

probes probes_bake(const context *ctx, const rays *scene, const grid *baked, const environment *world)
{
    probes self = {0};
    find_objects(&self, ctx);
    for (bool more = context_param(ctx, "room_probes") != 0; more && self.count < MOST_PROBES;)
        more = find_room(&self, baked);
    for (int i = 0; i < self.count; i++) {
        map_tile tile = map_tile_at(world->atlas, 1 + i, 1);
        map_tree *tree = map_tree_new(ctx);
        if (!tree)
            break;
        ctx->tools->parallel_for((size_t)tile.side, 4, capture_rows,
                                 &(capture){scene, baked, world, self.all[i].center, tile});
        for (int y = 0; y < tile.side; y++)
            for (int x = 0; x < tile.side; x++)
                map_tree_add(tree, map_direction(tile, (float)x, (float)y), tile.texels[y * ATLAS_WIDTH + x]);
        map_tree_finish(tree, ctx, world->atlas, 1 + i, 2);
    }
    return self;
}
