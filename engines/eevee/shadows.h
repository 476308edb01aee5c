/*
 * The shadows of key lights (lights.h), for the surfaces of one tile.
 *
 * Each surface first sends one pilot ray to each light. Where the pilots of nearby pixels agree, that is the answer.
 * A faint light gets pilots only from every fourth pixel at first, and from the rest where those differ. The others lie
 * on a shadow's edge, and take more rays, spread over the pixel and the light. All pixels use the same points on the
 * light, so a penumbra has neither noise nor a pattern.
 */
#ifndef EEVEE_SHADOWS_H
#define EEVEE_SHADOWS_H

#include "engines/eevee/rays.h"
#include "engines/eevee/tile_fragments.h"

enum { MAX_SHADOW_SAMPLES = 256 };

/* A surface, as far as shadow rays need it. */
typedef struct {
    ray_source place;
    vec to_eye;
    vec light;      /* The sum of the light that it reflects. */
    float width;    /* Of the pixel's footprint. */
    float weight;   /* In the pixel. */
    uint16_t pixel; /* In the tile. */
    bool is_catcher;
} receiver;

/* One light at one receiver. It repeats those of the receiver's fields that most queries need. */
typedef struct {
    vec light; /* What it adds to the receiver's, if nothing is in the way. Its last number is the receiver's weight. */
    uint32_t receiver, instance;
    float sine; /* Of the light's angular radius. */
    uint16_t pixel;
    bool is_behind; /* The light comes through the surface. */
} shadow_query;

/* It starts as zeros. */
typedef struct {
    array receivers;
    array *of_lights; /* The queries of each. */
    uint32_t light_count;
    array arriving; /* Room for the results of one light. */
} shadow_queue;

/* False if there is not enough memory. Either way it needs clearing, which says whether there has always been. */
bool shadow_queue_init(shadow_queue *self, uint32_t light_count);
bool shadow_queue_clear(shadow_queue *self);

static inline shadow_query shadow_query_for(const shadow_queue *self, uint32_t receiver_index)
{
    const receiver *to = (const receiver *)self->receivers.items + receiver_index;
    return (shadow_query){{0, 0, 0, to->weight}, receiver_index, to->place.instance, .pixel = to->pixel};
}

/* Completes a query from shadow_query_for. */
static inline void shadow_queue_add(shadow_queue *self, uint32_t light_index, shadow_query query, vec light, float sine,
                                    bool is_behind)
{
    array *queries = &self->of_lights[light_index];
    if (!array_reserve(queries, 1, sizeof query))
        return;

    ((shadow_query *)queries->items)[queries->count++] =
        (shadow_query){query.light + light, query.receiver, query.instance, sine, query.pixel, is_behind};
}

/* Adds each query's light to its receiver's, times the part that arrives, and drops the queries. */
void shadows_resolve(shadow_queue *self, const lit_scene *scene);

#endif
