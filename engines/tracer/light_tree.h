/*
 * Picks one of many lamps and emitting triangles by what it is likely to give to a point. Conty Estevez and Kulla,
 * "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018, with wide nodes and the surface's gloss.
 */
#ifndef TRACER_LIGHT_TREE_H
#define TRACER_LIGHT_TREE_H

#include "engines/common/context.h"

enum { TREE_WIDTH = 16 };

/* A point that is to be lit, with its surface in few numbers. */
typedef struct {
    vec position, normal, mirrored;
    float matte, gloss, spread; /* Two albedos, and the square of GGX's alpha. */
    float behind;               /* -1 if it takes light from behind too, and else 1. */
} receiver;

/* At a cosine c to its axis, it gives `power` times c * scale + offset, from 0 to 1. */
typedef struct {
    vec center, axis;
    float radius, power, scale, offset;
    bool both_ways;
    bool is_ball; /* Rays can meet it as a sphere. */
    uint32_t id;
} emitter;

typedef struct tree_node tree_node;

typedef struct {
    tree_node *nodes;
    uint32_t node_count;
    uint32_t *places; /* Of each id: its node times TREE_WIDTH, plus its lane. */
    bool has_balls;
} light_tree;

/* It sorts the emitters, whose ids are below their count. On failure it fails the frame. */
bool light_tree_build(light_tree *self, const context *ctx, emitter *emitters, uint32_t count);
void light_tree_clear(light_tree *self);

/* Of light from a direction with these cosines to the normal and the mirrored view, and this angular radius. */
static inline float receiver_weight(const receiver *to, float lit, float aligned, float size)
{
    lit = clamp(most(lit, lit * to->behind) + size, 0, 1);
    float spread = to->spread + 0.25F * size * size, falloff = spread + 0.5F * (1 - aligned);
    return lit * to->matte + least(8 * lit, 1) * to->gloss * (0.05F + 0.25F * spread / (falloff * falloff));
}

/* Fills in the weights of the root's children, and returns their sum. */
float light_tree_weigh(const light_tree *self, const receiver *to, float weights[TREE_WIDTH]);

/* `choice` is from 0 to that sum. `weight` gets the emitter's share of the sum, which may be 0. */
uint32_t light_tree_pick(const light_tree *self, const receiver *to, float weights[TREE_WIDTH], double choice,
                         float *weight);

/* That share again. */
float light_tree_share(const light_tree *self, const receiver *to, uint32_t id);

/* Calls `meet` for each ball that a ray goes into before `end`. */
void light_tree_trace(const light_tree *self, vec from, vec direction, float end, void (*meet)(void *user, uint32_t id),
                      void *user);

#endif
