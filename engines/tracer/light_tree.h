/*
 * Picks one of many lamps and emitting triangles by its importance: an estimate of the light that it gives to a point.
 * After Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018. Here nodes
 * have 16 children, which are weighed at once in SIMD lanes, and the estimate includes the surface's glossy lobe.
 */
#ifndef TRACER_LIGHT_TREE_H
#define TRACER_LIGHT_TREE_H

#include "engines/common/context.h"

enum { TREE_WIDTH = 16 };

/* A point that is to be lit, with its BSDF summed up in a few numbers. */
typedef struct {
    vec position, normal;
    vec reflection;        /* The view direction, mirrored about the normal. */
    float diffuse, glossy; /* The shares of the broad lobes and of the specular one. */
    float alpha_squared;   /* Of the specular lobe's GGX. */
    float back_sign;       /* -1 if it takes light from behind too, and else 1. */
    uint64_t light_links;  /* As in gesso_instance. */
} receiver;

/* Whether a light with this link, or any of a group with these links, lights the receiver. */
static inline bool is_linked(const receiver *self, uint64_t links)
{
    return links == 0 || (links & self->light_links) != 0;
}

/* A light, or a group of them, within a sphere. */
typedef struct {
    vec center, axis;
    float radius, power;
    float cone_scale,
        cone_offset; /* At a cosine c to the axis, it gives clamp(c * scale + offset, 0, 1) of its power. */
    bool two_sided;  /* The sign of c is ignored. */
    bool can_be_hit; /* It is a lamp that rays can hit. In a group, some member is one. */
    uint64_t links;  /* Of all its lights. Zero if any of them lights everything. */
    uint32_t id;
} emitter;

typedef struct tree_node tree_node;

/* It starts as zeros. */
typedef struct {
    tree_node *nodes; /* The root is first. NULL if there are no emitters. */
    uint32_t node_count;
    uint32_t *slots; /* For each id: the index of its node times TREE_WIDTH, plus its lane. */
    bool has_hittable_lamps;
} light_tree;

/* The emitters' ids must be their indices, and it reorders them. On failure it fails the frame and returns false. */
bool light_tree_build(light_tree *self, const context *ctx, emitter *emitters, uint32_t count);
void light_tree_clear(light_tree *self);

/*
 * Roughly what a receiver scatters of a light that has these cosines to its normal and its reflection, and this angular
 * radius. The constants are empirical. They change the noise, and never the converged picture.
 */
static inline float receiver_response(const receiver *self, float cos_normal, float cos_reflection, float angle)
{
    const float horizon_steepness = 8; /* The glossy lobe fades only at cosines below 1 over this. */
    const float glossy_floor = 0.05F;  /* Lights far from the reflection keep some probability. */
    float cosine = clamp(most(cos_normal, cos_normal * self->back_sign) + angle, 0, 1);
    float width = self->alpha_squared + 0.25F * angle * angle;
    float falloff = width + 0.5F * (1 - cos_reflection);
    float lobe = glossy_floor + 0.25F * width / (falloff * falloff); /* The shape of GGX, widened by the light. */
    return cosine * self->diffuse + least(horizon_steepness * cosine, 1) * self->glossy * lobe;
}

/* Fills in the importances of the root's children, and returns their sum. */
float light_tree_weigh(const light_tree *self, const receiver *to, float importances[TREE_WIDTH]);

/*
 * Returns an emitter's id. It takes the importances from light_tree_weigh, and overwrites them. `choice` is a random
 * number from 0 to their sum. `share` gets the emitter's part of that sum, which is 0 if none was found.
 */
uint32_t light_tree_pick(const light_tree *self, const receiver *to, float importances[TREE_WIDTH], double choice,
                         float *share);

/* The share that light_tree_pick would give for this emitter. */
float light_tree_share(const light_tree *self, const receiver *to, uint32_t id);

/* Calls `visit` for each hittable lamp whose sphere a ray touches before `end`. It needs `has_hittable_lamps`. */
void light_tree_trace(const light_tree *self, vec origin, vec direction, float end,
                      void (*visit)(void *user, uint32_t id), void *user);

#endif
