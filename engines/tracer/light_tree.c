#include "engines/tracer/light_tree.h"

#include <stdlib.h>

#define LEAF 0x80000000U

/* As HOT, and for AVX-512 too, whose registers hold all of a node's lanes. */
#if defined(__x86_64__) && !defined(__clang__)
#define HOT_WITH_AVX512 __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define HOT_WITH_AVX512
#endif

typedef float lanes[TREE_WIDTH];

/* The fields of an `emitter`, with a lane for each child. Unused lanes have no power. */
struct tree_node {
    lanes x, y, z, radius, power, axis_x, axis_y, axis_z, cone_scale, cone_offset;
    lanes back_sign;               /* -1 if the child is two-sided, and else 1. */
    uint32_t children[TREE_WIDTH]; /* The index of a node, or LEAF plus an emitter's id. */
    uint32_t slot;                 /* This node's own, in its parent, counted like the tree's `slots`. */
    uint32_t hittable_mask;        /* A bit for each child that is a hittable lamp or holds one. */
    uint32_t linked_mask;          /* A bit for each child that has links. */
    uint64_t links[TREE_WIDTH];
};

typedef struct {
    emitter *first;
    uint32_t count;
} emitter_range;

/* The box around the emitters' spheres, with their radii scaled. A scale of 0 bounds their centres. */
static box bounds_of(emitter_range range, float radius_scale)
{
    box bounds = NO_BOX;
    for (const emitter *each = range.first; each < range.first + range.count; each++)
        bounds = box_union(bounds, box_grown((box){each->center, each->center}, radius_scale * each->radius));
    return bounds;
}

static int longest_axis(vec size)
{
    if (size[0] >= size[1] && size[0] >= size[2])
        return 0;
    return size[1] >= size[2] ? 1 : 2;
}

/* Splits a range at the middle of its longest axis, or by count if one side would be empty. Returns the second part. */
static emitter_range split(emitter_range *range)
{
    box bounds = bounds_of(*range, 0);
    vec size = bounds.high - bounds.low;
    int axis = longest_axis(size);
    float middle = bounds.low[axis] + 0.5F * size[axis];
    uint32_t count = range->count;
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        emitter each = range->first[i];
        if (each.center[axis] < middle) {
            range->first[i] = range->first[below];
            range->first[below++] = each;
        }
    }
    range->count = below > 0 && below < count ? below : count / 2;
    return (emitter_range){range->first + range->count, count - range->count};
}

/* One emitter that stands for a range. A group shines all round, where a triangle's mean cosine is a half. */
static emitter merge(emitter_range range)
{
    if (range.count == 1)
        return *range.first;
    box bounds = bounds_of(range, 1);
    emitter group = {.center = (bounds.low + bounds.high) / 2, .cone_offset = 1, .links = range.first->links};
    for (const emitter *each = range.first; each < range.first + range.count; each++) {
        group.radius = most(group.radius, length(each->center - group.center) + each->radius);
        group.power += each->power * (each->two_sided ? 0.5F : 1);
        group.can_be_hit |= each->can_be_hit;
        group.links = group.links && each->links ? group.links | each->links : 0;
    }
    return group;
}

static void set_lane(tree_node *node, uint32_t lane, emitter child)
{
    node->x[lane] = child.center[0];
    node->y[lane] = child.center[1];
    node->z[lane] = child.center[2];
    node->axis_x[lane] = child.axis[0];
    node->axis_y[lane] = child.axis[1];
    node->axis_z[lane] = child.axis[2];
    node->radius[lane] = child.radius;
    node->power[lane] = child.power;
    node->cone_scale[lane] = child.cone_scale;
    node->cone_offset[lane] = child.cone_offset;
    node->back_sign[lane] = child.two_sided ? -1 : 1;
    node->hittable_mask |= (uint32_t)child.can_be_hit << lane;
    node->linked_mask |= (uint32_t)(child.links != 0) << lane;
    node->links[lane] = child.links;
}

/* Adds the subtree of a range, whose root goes into `slot` of its parent. While `nodes` is NULL, it
 * only counts nodes. */
static void build_node(light_tree *self, emitter_range range, uint32_t slot)
{
    uint32_t index = self->node_count++;
    emitter_range children[TREE_WIDTH] = {range};
    uint32_t count = 1;
    for (; count < TREE_WIDTH && count < range.count; count++) {
        emitter_range *fullest = children;
        for (emitter_range *each = children; each < children + count; each++)
            fullest = each->count > fullest->count ? each : fullest;
        children[count] = split(fullest);
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        emitter_range child = children[lane];
        uint32_t child_slot = index * TREE_WIDTH + lane;
        if (self->nodes) {
            tree_node *node = &self->nodes[index];
            set_lane(node, lane, merge(child));
            node->children[lane] = child.count > 1 ? self->node_count : LEAF | child.first->id;
            node->slot = slot;
            self->slots[child.first->id] = child_slot; /* For a group, its subtree overwrites this. */
        }
        if (child.count > 1)
            build_node(self, child, child_slot);
    }
}

static int compare_ids(const void *a, const void *b)
{
    return (int)((const emitter *)a)->id - (int)((const emitter *)b)->id;
}

bool light_tree_build(light_tree *self, const context *ctx, emitter *emitters, uint32_t count)
{
    light_tree_clear(self);
    if (count == 0)
        return true;

    /* The first build counts the nodes. The second starts from the same order, so that it splits alike. */
    build_node(self, (emitter_range){emitters, count}, 0);
    qsort(emitters, count, sizeof *emitters, compare_ids);
    *self = (light_tree){.nodes = context_allocate(ctx, self->node_count, sizeof(tree_node)),
                         .slots = context_allocate(ctx, count, sizeof(uint32_t))};
    if (!self->nodes || !self->slots)
        return false;
    build_node(self, (emitter_range){emitters, count}, 0);
    self->has_hittable_lamps = self->nodes->hittable_mask != 0;
    return true;
}

void light_tree_clear(light_tree *self)
{
    free(self->nodes);
    free(self->slots);
    *self = (light_tree){0};
}

/* Fills in the importances of a node's children, and returns their sum. */
HOT_WITH_AVX512 static float weigh_children(const tree_node *restrict node, const receiver *restrict to,
                                            float *restrict importances)
{
    for (int i = 0; i < TREE_WIDTH; i++) {
        float x = node->x[i] - to->position[0];
        float y = node->y[i] - to->position[1];
        float z = node->z[i] - to->position[2];
        float inverse_distance = 1 / sqrtf(most(x * x + y * y + z * z, node->radius[i] * node->radius[i] + 1e-12F));

        /* `angle` is at least the chord between the directions to the child's centre and to any other part of it. */
        float sine = node->radius[i] * inverse_distance;
        float angle = sine + sine * sine;

        float cos_normal = (x * to->normal[0] + y * to->normal[1] + z * to->normal[2]) * inverse_distance;
        float cos_reflection =
            (x * to->reflection[0] + y * to->reflection[1] + z * to->reflection[2]) * inverse_distance;
        float cos_axis = (x * node->axis_x[i] + y * node->axis_y[i] + z * node->axis_z[i]) * -inverse_distance;
        float best_cos_axis = most(cos_axis, cos_axis * node->back_sign[i]) + angle;
        float cone = clamp(best_cos_axis * node->cone_scale[i] + node->cone_offset[i], 0, 1);
        importances[i] = node->power[i] * cone * inverse_distance * inverse_distance *
                         receiver_response(to, cos_normal, cos_reflection, angle);
    }

    for (uint32_t mask = node->linked_mask; mask; mask &= mask - 1) {
        int lane = __builtin_ctz(mask);
        if (!is_linked(to, node->links[lane]))
            importances[lane] = 0;
    }

    /* The order of the sum is spelled out, so that it is vectorised and rounds alike on every processor. */
    float sums[4];
    for (int i = 0; i < 4; i++)
        sums[i] = (importances[i] + importances[i + 4]) + (importances[i + 8] + importances[i + 12]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

float light_tree_weigh(const light_tree *self, const receiver *to, float importances[TREE_WIDTH])
{
    return self->nodes ? weigh_children(self->nodes, to, importances) : 0;
}

/* Which of four weights `choice` falls into. It subtracts the weights before that one, and has no
 * branch to mispredict. */
static inline size_t pick_of_four(const float weights[4], double *choice)
{
    float before[4] = {0};
    for (int i = 0; i < 3; i++)
        before[i + 1] = before[i] + weights[i];
    int picked = (*choice >= before[1]) + (*choice >= before[2]) + (*choice >= before[3]);
    *choice -= before[picked];
    return (size_t)picked;
}

/* Likewise, of all lanes. */
static inline size_t pick_lane(const float weights[TREE_WIDTH], double *choice)
{
    float quarters[4];
    for (size_t i = 0; i < 4; i++)
        quarters[i] = (weights[4 * i] + weights[4 * i + 1]) + (weights[4 * i + 2] + weights[4 * i + 3]);
    size_t first = 4 * pick_of_four(quarters, choice);
    return first + pick_of_four(weights + first, choice);
}

uint32_t light_tree_pick(const light_tree *self, const receiver *to, float importances[TREE_WIDTH], double choice,
                         float *share)
{
    const tree_node *node = self->nodes;
    float share_per_importance = 1;
    for (;;) {
        size_t lane = pick_lane(importances, &choice);
        float importance = importances[lane];
        *share = importance * share_per_importance;
        if (node->children[lane] & LEAF || !(importance > 0))
            return node->children[lane] & ~LEAF;

        /* What is left of the random number is stretched over the next node's children. */
        node = &self->nodes[node->children[lane]];
        float sum = weigh_children(node, to, importances);
        choice *= (double)sum / importance;
        share_per_importance = *share / most(sum, 1e-30F);
    }
}

float light_tree_share(const light_tree *self, const receiver *to, uint32_t id)
{
    float share = 1;
    uint32_t slot = self->slots[id];
    for (;;) {
        const tree_node *node = &self->nodes[slot / TREE_WIDTH];
        float importances[TREE_WIDTH];
        float sum = weigh_children(node, to, importances);
        if (node == self->nodes)
            return share * importances[slot];
        share *= importances[slot % TREE_WIDTH] / most(sum, 1e-30F);
        slot = node->slot;
    }
}

/* The arguments of light_tree_trace. */
typedef struct {
    vec origin, direction;
    float end;
    void (*visit)(void *user, uint32_t id);
    void *user;
} tree_ray;

static void trace_node(const light_tree *self, const tree_node *node, const tree_ray *ray)
{
    for (uint32_t mask = node->hittable_mask; mask; mask &= mask - 1) {
        int lane = __builtin_ctz(mask);
        vec to_center = (vec){node->x[lane], node->y[lane], node->z[lane]} - ray->origin;
        float along = dot(to_center, ray->direction);
        vec aside = to_center - ray->direction * along;
        float half_chord_squared = node->radius[lane] * node->radius[lane] - dot(aside, aside);
        if (half_chord_squared <= 0)
            continue;
        float half_chord = sqrtf(half_chord_squared);
        if (along - half_chord > ray->end || along + half_chord < 0)
            continue;
        if (!(node->children[lane] & LEAF))
            trace_node(self, &self->nodes[node->children[lane]], ray);
        else
            ray->visit(ray->user, node->children[lane] & ~LEAF);
    }
}

void light_tree_trace(const light_tree *self, vec origin, vec direction, float end,
                      void (*visit)(void *user, uint32_t id), void *user)
{
    trace_node(self, self->nodes, &(tree_ray){origin, direction, end, visit, user});
}
