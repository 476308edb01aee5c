/* Short paths are traced once. Each bounce then only passes light along their legs, from slot to slot. */
#include "engines/eevee/bounce.h"

#include <stdlib.h>
#include <string.h>

enum { LEGS = 3, SKY_LEVEL = 4 };

/* What a node's own rays count for, beside those from surfaces. */
#define OPEN_AIR 0.02F

typedef struct {
    int32_t from, to; /* Slots, or -1. */
    float weight;     /* Zero if there is no such leg. */
    vec sky;          /* The world's light in its direction. */
    vec light;        /* What comes back along it at once. Then 1 if that is the world. */
    vec albedo;       /* Of its end, */
    vec skylit;       /* and what that would reflect under the open sky. */
} leg;

typedef struct {
    vec light;     /* Then its weight. */
    vec seen, sky; /* Of the world's light: what gets through, and all. */
} tally;

typedef struct {
    grid *grid;
    const rays *scene;
    const environment *world;
    size_t paths; /* From each node. */
    leg *legs;
    tally *tallies, *spare;
    uint8_t *links; /* For each node, a bit for each neighbour that it sees. */
} baking;

static vec cosine_direction(vec normal, float along, float around)
{
    basis axes = basis_around(normal);
    float radius = sqrtf(along);
    return out_of_basis(&axes, (vec){radius * cosf(2 * PI * around), radius * sinf(2 * PI * around), sqrtf(1 - along)});
}

/* Returns whether its first leg ends on the back of a face. */
static bool trace_path(const baking *self, size_t node, size_t path, float turn, leg *legs, uint32_t *random)
{
    size_t ring = path / FACES;
    ray_hit hit = {.point = grid_position(self->grid, node), .normal = face_direction((int)(path % FACES))};
    float along = ((float)ring + random_next(random)) * FACES / (float)self->paths,
          around = turn + 0.618034F * (float)ring;
    int32_t from = (int32_t)(node * FACES + path % FACES);
    bool behind = false;
    for (leg *each = legs; each < legs + LEGS; each++) {
        vec direction = cosine_direction(hit.normal, least(along, 1), around);
        *each = (leg){from,
                      -1,
                      each == legs ? OPEN_AIR : 1,
                      environment_light(self->world, direction, SKY_LEVEL) + 1e-9F,
                      {0, 0, 0, 1}};
        if (!rays_cast(self->scene, hit.point, direction, NO_OBJECT, random, &hit))
            break;
        behind |= each == legs && !hit.front;
        each->to = from = grid_slot(self->grid, hit.point, hit.normal, random);
        each->light = rays_direct_light(self->scene, &hit, 1, random);
        each->albedo = hit.albedo;
        each->skylit = hit.albedo * environment_light(self->world, hit.normal, MAP_LEVELS - 1);
        along = random_next(random), around = random_next(random);
    }
    return behind;
}

/* A node is buried if it sees mostly backs, and no light. */
static void trace_nodes(void *data, size_t first, size_t end)
{
    const baking *self = data;
    for (size_t node = first; node < end; node++) {
        leg *legs = self->legs + node * self->paths * LEGS;
        uint32_t random = (uint32_t)node * 2654435769U;
        float turn = random_next(&random);
        size_t backs = 0, lit = 0;
        for (size_t path = 0; path < self->paths; path++) {
            backs += trace_path(self, node, path, turn, legs + path * LEGS, &random);
            lit += brightness(legs[path * LEGS].light) + legs[path * LEGS].light[3] > 0;
        }
        if ((self->grid->nodes[node].buried = 2 * backs > self->paths && 8 * lit < self->paths))
            memset(legs, 0, self->paths * LEGS * sizeof *legs);
    }
}

static vec value_of(const grid *baked, int32_t slot)
{
    return slot < 0 ? (vec){0, 0, 0, 1} : baked->nodes[slot / FACES].faces[slot % FACES];
}

vec bounce_at(const grid *baked, const environment *world, const ray_hit *hit, uint32_t *random)
{
    vec value = value_of(baked, baked->nodes ? grid_slot(baked, hit->point, hit->normal, random) : -1);
    return hit->albedo * (value + environment_light(world, hit->normal, MAP_LEVELS - 1) * value[3]);
}

/* Through a surface only a trace gets, which fills the slots that have nothing of their own. */
static void blur_along(baking *self, int axis)
{
    const grid *target = self->grid;
    size_t step = FACES * grid_stride(target, axis), end = target->count * FACES;
    for (size_t slot = 0; slot < end; slot++) {
        tally sum = self->tallies[slot];
        for (int back = 0; back < 2; back++) {
            size_t other = back ? slot - step : slot + step;
            float share = self->links[slot / FACES] >> (2 * axis + back) & 1 ? 0.5F : 1e-6F;
            if (other < end)
                sum = (tally){sum.light + self->tallies[other].light * share,
                              sum.seen + self->tallies[other].seen * share, sum.sky + self->tallies[other].sky * share};
        }
        self->spare[slot] = sum;
    }
    tally *blurred = self->spare;
    self->spare = self->tallies;
    self->tallies = blurred;
}

/* Where the world's light that gets through has another colour than all of it, the difference counts as bounced. */
static vec resolve(const tally *sum)
{
    if (!(brightness(sum->sky) > 0 && sum->light[3] > 0))
        return (vec){0};
    float open = brightness(sum->seen) / brightness(sum->sky);
    return with_last((sum->light + sum->seen - sum->sky * open) / sum->light[3], open);
}

static void pass_light(baking *self, bool is_first, int blurs)
{
    grid *target = self->grid;
    memset(self->tallies, 0, target->count * FACES * sizeof(tally));
    for (const leg *each = self->legs, *end = each + target->count * self->paths * LEGS; each < end; each++) {
        if (each->weight == 0 || each->from < 0)
            continue;
        vec there = is_first ? (vec){0} : value_of(target, each->to);
        self->tallies[each->from].light +=
            with_last(is_first ? there : each->light + each->albedo * there + each->skylit * there[3], 1) *
            each->weight;
        self->tallies[each->from].seen += each->sky * (each->light[3] * each->weight);
        self->tallies[each->from].sky += each->sky * each->weight;
    }
    for (int i = 0; i < 3 * blurs; i++)
        blur_along(self, i % 3);
    for (size_t slot = 0; slot < target->count * FACES; slot++) {
        target->nodes[slot / FACES].faces[slot % FACES] = resolve(&self->tallies[slot]);
    }
}

static void link_nodes(const baking *self)
{
    for (size_t i = 0; i < self->grid->count; i++)
        for (int face = 0; face < FACES; face++)
            self->links[i] |=
                (uint8_t)((grid_neighbour(self->grid, i, face) && self->grid->nodes[i].views[face] >= 1) << face);
}

void bounce_light(grid *target, const context *ctx, const rays *scene, const environment *world)
{
    size_t paths = FACES * (size_t)context_param(ctx, "grid_samples");
    baking self = {target,
                   scene,
                   world,
                   paths,
                   context_allocate(ctx, target->count * paths * LEGS, sizeof(leg)),
                   context_allocate(ctx, target->count * FACES, sizeof(tally)),
                   context_allocate(ctx, target->count * FACES, sizeof(tally)),
                   context_allocate(ctx, target->count, 1)};
    if (self.legs && self.tallies && self.spare && self.links) {
        int bounces = (int)context_param(ctx, "bounces");
        ctx->tools->parallel_for(target->count, 32, trace_nodes, &self);
        link_nodes(&self);
        for (int bounce = 0; bounce <= bounces; bounce++)
            pass_light(&self, bounce == 0, bounce == bounces ? 2 : 1);
    }
    free(self.legs);
    free(self.tallies);
    free(self.spare);
    free(self.links);
}
