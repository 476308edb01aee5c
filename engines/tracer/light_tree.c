#include "engines/tracer/light_tree.h"

#include <stdlib.h>

#define LEAF 0x80000000U

#if defined(__x86_64__) && !defined(__clang__)
#define WIDE __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define WIDE
#endif

typedef float lanes[TREE_WIDTH];

/* The fields of an emitter, for each child. Spare lanes have no power. */
struct tree_node {
    lanes x, y, z, radius, power, axis_x, axis_y, axis_z, scale, offset, flip;
    uint32_t children[TREE_WIDTH]; /* A node, or LEAF and an id. */
    uint32_t place;                /* In its parent, as in `places`. */
    uint32_t balls;                /* A bit for each child that has one. */
};

typedef struct {
    emitter *first;
    uint32_t count;
} run;

static box bounds_of(run part, float radii)
{
    box all = NO_BOX;
    for (const emitter *each = part.first; each < part.first + part.count; each++)
        all = box_union(all, box_grown((box){each->center, each->center}, radii * each->radius));
    return all;
}

/* Across the middle of its longest side, unless that leaves next to nothing on one. Returns the second part. */
static run split(run *part)
{
    box all = bounds_of(*part, 0);
    vec size = all.high - all.low;
    int axis = size[0] >= size[1] && size[0] >= size[2] ? 0 : size[1] >= size[2] ? 1 : 2;
    uint32_t below = 0, count = part->count;
    for (uint32_t i = 0; i < count; i++) {
        emitter each = part->first[i];
        if (each.center[axis] < all.low[axis] + 0.5F * size[axis])
            part->first[i] = part->first[below], part->first[below++] = each;
    }
    part->count = below > 0 && below < count ? below : count / 2;
    return (run){part->first + part->count, count - part->count};
}

static emitter merge(run part)
{
    if (part.count == 1)
        return *part.first;
    box all = bounds_of(part, 1);
    emitter merged = {(all.low + all.high) / 2, .offset = 1};
    for (const emitter *each = part.first; each < part.first + part.count; each++) {
        merged.radius = most(merged.radius, length(each->center - merged.center) + each->radius);
        merged.power += each->power * (each->both_ways ? 0.5F : 1);
        merged.is_ball |= each->is_ball;
    }
    return merged;
}

static void set_lane(tree_node *node, uint32_t i, emitter from)
{
    node->x[i] = from.center[0], node->y[i] = from.center[1], node->z[i] = from.center[2];
    node->axis_x[i] = from.axis[0], node->axis_y[i] = from.axis[1], node->axis_z[i] = from.axis[2];
    node->radius[i] = from.radius, node->power[i] = from.power;
    node->scale[i] = from.scale, node->offset[i] = from.offset, node->flip[i] = from.both_ways ? -1 : 1;
    node->balls |= (uint32_t)from.is_ball << i;
}

/* With no nodes yet, it only counts them. */
static void build_node(light_tree *self, run all, uint32_t place)
{
    run parts[TREE_WIDTH] = {all};
    uint32_t index = self->node_count++, count = 1;
    for (; count < TREE_WIDTH && count < all.count; count++) {
        run *fullest = parts;
        for (run *each = parts; each < parts + count; each++)
            fullest = each->count > fullest->count ? each : fullest;
        parts[count] = split(fullest);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (self->nodes) {
            set_lane(&self->nodes[index], i, merge(parts[i]));
            self->nodes[index].children[i] = parts[i].count > 1 ? self->node_count : LEAF | parts[i].first->id;
            self->nodes[index].place = place;
            self->places[parts[i].first->id] = index * TREE_WIDTH + i;
        }
        if (parts[i].count > 1)
            build_node(self, parts[i], index * TREE_WIDTH + i);
    }
}

static int by_id(const void *a, const void *b)
{
    return (int)((const emitter *)a)->id - (int)((const emitter *)b)->id;
}

bool light_tree_build(light_tree *self, const context *ctx, emitter *emitters, uint32_t count)
{
    light_tree_clear(self);
    if (!count)
        return true;
    build_node(self, (run){emitters, count}, 0);
    qsort(emitters, count, sizeof *emitters, by_id);
    *self = (light_tree){context_allocate(ctx, self->node_count, sizeof(tree_node)), 0,
                         context_allocate(ctx, count, sizeof(uint32_t))};
    if (!self->nodes || !self->places)
        return false;
    build_node(self, (run){emitters, count}, 0);
    self->has_balls = self->nodes->balls;
    return true;
}

void light_tree_clear(light_tree *self)
{
    free(self->nodes);
    free(self->places);
    *self = (light_tree){0};
}

/* `size` is at least the chord between the directions to a child's centre and to any other part of it. */
WIDE static float weigh(const tree_node *restrict node, const receiver *restrict to, float *restrict weights)
{
    for (int i = 0; i < TREE_WIDTH; i++) {
        float x = node->x[i] - to->position[0], y = node->y[i] - to->position[1], z = node->z[i] - to->position[2];
        float inverse = 1 / sqrtf(most(x * x + y * y + z * z, node->radius[i] * node->radius[i] + 1e-12F));
        float sine = node->radius[i] * inverse, size = sine + sine * sine;
        float lit = (x * to->normal[0] + y * to->normal[1] + z * to->normal[2]) * inverse,
              aligned = (x * to->mirrored[0] + y * to->mirrored[1] + z * to->mirrored[2]) * inverse,
              facing = (x * node->axis_x[i] + y * node->axis_y[i] + z * node->axis_z[i]) * -inverse;
        facing = clamp((most(facing, facing * node->flip[i]) + size) * node->scale[i] + node->offset[i], 0, 1);
        weights[i] = node->power[i] * facing * inverse * inverse * receiver_weight(to, lit, aligned, size);
    }
    float sums[4];
    for (int i = 0; i < 4; i++)
        sums[i] = (weights[i] + weights[i + 4]) + (weights[i + 8] + weights[i + 12]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

float light_tree_weigh(const light_tree *self, const receiver *to, float weights[TREE_WIDTH])
{
    return self->nodes ? weigh(self->nodes, to, weights) : 0;
}

/* Without a branch, which the processor could not predict. `choice` becomes what is left of it in that lane. */
static inline int find_lane(const float weights[TREE_WIDTH], double *choice)
{
    float quarters[4], before[5] = {0};
    for (size_t i = 0; i < 4; i++)
        quarters[i] = (weights[4 * i] + weights[4 * i + 1]) + (weights[4 * i + 2] + weights[4 * i + 3]);
    int lane = 0;
    const float *parts = quarters;
    for (int level = 0; level < 2; level++) {
        for (int i = 0; i < 3; i++)
            before[i + 1] = before[i] + parts[i];
        int part = (*choice >= before[1]) + (*choice >= before[2]) + (*choice >= before[3]);
        *choice -= before[part];
        lane = 4 * lane + part;
        parts = weights + 4 * (size_t)part;
    }
    return lane;
}

uint32_t light_tree_pick(const light_tree *self, const receiver *to, float weights[TREE_WIDTH], double choice,
                         float *weight)
{
    const tree_node *node = self->nodes;
    for (float factor = 1;;) {
        int lane = find_lane(weights, &choice);
        float own = weights[lane];
        *weight = own * factor;
        if (node->children[lane] & LEAF || !(own > 0))
            return node->children[lane] & ~LEAF;
        node = &self->nodes[node->children[lane]];
        float sum = weigh(node, to, weights);
        choice *= (double)sum / own;
        factor = *weight / most(sum, 1e-30F);
    }
}

float light_tree_share(const light_tree *self, const receiver *to, uint32_t id)
{
    float share = 1, weights[TREE_WIDTH];
    for (uint32_t place = self->places[id];; place = self->nodes[place / TREE_WIDTH].place) {
        float sum = weigh(&self->nodes[place / TREE_WIDTH], to, weights);
        if (place < TREE_WIDTH)
            return share * weights[place];
        share *= weights[place % TREE_WIDTH] / most(sum, 1e-30F);
    }
}

typedef struct {
    vec from, direction;
    float end;
    void (*meet)(void *user, uint32_t id);
    void *user;
} tracing;

static void trace_node(const light_tree *self, const tree_node *node, const tracing *ray)
{
    for (uint32_t left = node->balls; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        vec apart = (vec){node->x[i], node->y[i], node->z[i]} - ray->from;
        float along = dot(apart, ray->direction);
        vec aside = apart - ray->direction * along;
        float inside = node->radius[i] * node->radius[i] - dot(aside, aside);
        if (inside <= 0 || along - sqrtf(inside) > ray->end || along + sqrtf(inside) < 0)
            continue;
        if (!(node->children[i] & LEAF))
            trace_node(self, &self->nodes[node->children[i]], ray);
        else if (along > sqrtf(inside))
            ray->meet(ray->user, node->children[i] & ~LEAF);
    }
}

void light_tree_trace(const light_tree *self, vec from, vec direction, float end, void (*meet)(void *user, uint32_t id),
                      void *user)
{
    trace_node(self, self->nodes, &(tracing){from, direction, end, meet, user});
}
