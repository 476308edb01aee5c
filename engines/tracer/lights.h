/*
 * All that gives light: the environment, suns, lamps (see analytic_light.h) and emitting triangles. A light sample
 * picks one of them by its importance, with light_tree.c for the last two kinds.
 *
 * A scattered ray can hit the same lights, unless they are delta lights, which have no size. The two ways are combined
 * by multiple importance sampling (MIS): Veach and Guibas, "Optimally Combining Sampling Techniques for Monte Carlo
 * Rendering", 1995.
 */
#ifndef TRACER_LIGHTS_H
#define TRACER_LIGHTS_H

#include "engines/tracer/analytic_light.h"
#include "engines/tracer/environment.h"
#include "engines/tracer/light_tree.h"
#include "engines/tracer/sums.h"

typedef struct {
    uint32_t instance, triangle;
} emitting_triangle;

/* It starts as zeros. In the tree, the lamps have the first ids and the triangles the rest. */
typedef struct {
    environment environment;
    analytic_light *suns, *lamps;
    uint32_t sun_count, lamp_count;
    emitting_triangle *triangles;

    /* For each instance, NULL or an array with each triangle's id plus 1. Zero is a triangle that is not
     * in the tree. */
    uint32_t **triangle_ids;
    uint64_t *instance_links; /* Each instance's `light_links`. NULL if no light has a link. */
    uint32_t instance_count;

    light_tree tree;
    bool can_be_hit; /* Some light is no delta light. */
    uint32_t serial; /* The host's, when the lights were collected. Zero if they must be collected for every frame. */
} lights;

/* A point where a path scatters. The path keeps it until the next one, for the MIS weight of the light that it hits. */
typedef struct {
    receiver receiver;
    float samples_per_importance; /* The number of light samples there, over the importance of all lights. */
    float pdf;                    /* Of the direction that the path took. Zero for the camera. */
    float inverse_max_pdf;        /* For caustic_weight in regularization.h. */
    float shutter;                /* The path's time, from 0 to 1. */
} path_vertex;

/* The importances of the lights for one receiver. */
typedef struct {
    float branches[TREE_WIDTH]; /* Of the children of the tree's root. */
    float tree, environment, total;
} light_weights;

typedef struct {
    vec direction;
    vec position; /* On the light, unless that is distant. */
    vec light;    /* The radiance over `pdf`. For a delta light, the irradiance over the probability of picking it. */
    float pdf;    /* Per solid angle, times the number of samples. Zero for a delta light, which no ray can hit. */
    environment_query *pending;        /* Unless this is NULL, the fields above must still be taken from it. */
    const emitting_triangle *triangle; /* NULL for any other kind of light. */
    uint32_t group;
    bool is_distant, casts_shadow;
} light_sample;

/* These two are in collect_lights.c. Update before each frame. On failure that fails the frame and returns false. */
bool lights_update(lights *self, const context *ctx);
void lights_clear(lights *self);

/* Prepares for `sample_count` samples at a vertex, and sets its `samples_per_importance`. */
void lights_weigh(const lights *self, path_vertex *vertex, float sample_count, light_weights *weights);

/*
 * Samples one light, at the time of `hit`. Returns false if it finds none. If it picks the environment, it only sets up
 * `query` and makes that the sample's `pending`, so that the caller can hand many to environment_sample.
 */
bool lights_sample(const lights *self, const context *ctx, const path_vertex *vertex, const light_weights *weights,
                   vec random, const gesso_hit *hit, environment_query *query, light_sample *sample);

/* The MIS-weighted radiance of the environment, for a query that environment_look_up has answered. */
vec lights_environment_radiance(const lights *self, const path_vertex *previous, const environment_query *query);

/* Adds the MIS-weighted radiance of the suns in the direction of a scattered ray. */
void lights_add_suns(const lights *self, const path_vertex *previous, vec direction, const light_sink *sink);

/* Adds the MIS-weighted radiance of the lamps that a scattered ray meets before the distance `end`. */
void lights_add_lamps(const lights *self, const path_vertex *previous, vec origin, vec direction, float end,
                      const light_sink *sink);

/* The MIS weight of the emission that a ray from `previous` has hit. */
float lights_emitter_mis_weight(const lights *self, const path_vertex *previous, const gesso_hit *hit,
                                const gesso_point *point, vec position);

/* The MIS weight of a sample with this pdf, against another technique's pdf for the same direction. */
static inline float power_heuristic(float pdf, float other_pdf)
{
    float ratio = other_pdf / pdf;
    return 1 / (1 + ratio * ratio);
}

#endif
