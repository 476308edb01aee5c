/*
 * The data of a wavefront: a few hundred paths that one thread advances together, a bounce at a time. Each step runs
 * over many paths before the next begins, which hides the latency of memory. After Laine, Karras and Aila, "Megakernels
 * Considered Harmful: Wavefront Path Tracing on GPUs", 2013. integrator.c drives the steps.
 */
#ifndef TRACER_WAVEFRONT_H
#define TRACER_WAVEFRONT_H

#include "engines/tracer/state.h"

enum {
    WAVEFRONT_SIZE = 256, /* Rays are traced once more than this many are queued. */
    BATCH_SIZE = 32,      /* Hits are shaded this many at a time. */
    WAVEFRONT_CAPACITY = WAVEFRONT_SIZE + BATCH_SIZE,
    MAX_LIGHT_SAMPLES = 2, /* At one surface. */
};

/* What each of the sampler's four-dimensional points is for. Each surface of a path takes two, from the last on. */
enum { DIMENSION_PIXEL, DIMENSION_SHUTTER, DIMENSION_LAYERS, DIMENSION_SURFACES };

typedef struct {
    vec throughput;
    vec absorption;       /* The coefficient of the volume that the path is in, per metre. */
    path_vertex previous; /* Where the path was last scattered. */
    sample_id sample;
    path_sums *sums;     /* Of its camera sample, to which the path adds its light. */
    float blur, rarity;  /* See regularization.h. */
    float clarity;       /* The part of it that still sees a transparent background, through glass. */
    float width, spread; /* Of its ray cone: the width at the latest hit, and its growth per metre. */
    float roulette;      /* A random number over the probability of having survived. Above 1, the path ends. */
    uint32_t row;        /* Of its pixel, for the background. */
    uint16_t surfaces;   /* How many it has hit. */
    uint16_t bounces;    /* The same, without the smooth thin walls that it went straight through. */
    bool has_reflected;  /* Some bounce was a reflection, or diffuse. */
    bool has_diffused;   /* Some bounce was diffuse. */
    bool is_dispersed;   /* It carries only one channel, which stands for all three; see extras.h. */
    bool is_diffuse_ray; /* The latest bounce was diffuse. */
} path;

/* The light that a shadow ray delivers if nothing blocks it. */
typedef struct {
    vec light;
    vec *pass;             /* The sum that the light is added to. */
    bool passes_any_glass; /* Otherwise the ray passes only smooth thin walls. */
} shadow_payload;

/* Hits with their points and materials, in the parallel arrays that the host's `points` takes. */
typedef struct {
    uint32_t count;
    gesso_hit hits[BATCH_SIZE];
    gesso_point points[BATCH_SIZE];
    gesso_material materials[BATCH_SIZE];
} hit_batch;

typedef struct {
    embree_query query; /* Must be first: filter functions cast its address to the wavefront's. */
    const tracer_state *tracer;
    const geometry *geometry; /* What its rays meet: the tracer's whole scene, or its catchers alone. */
    uint32_t count, shadow_count;
    bool is_tracing_lines; /* Tells filter functions that the hits are on the quads of lines.c. */

    /* The `count` paths that wait to be traced, and their rays. */
    path paths[WAVEFRONT_CAPACITY];
    struct RTCRayHit rays[WAVEFRONT_CAPACITY];

    /* The hits that wait to be shaded, and their paths. */
    hit_batch batch;
    path batch_paths[BATCH_SIZE];

    /* The `shadow_count` shadow rays that wait to be traced. A shadow ray's id is its index here. */
    shadow_payload shadows[MAX_LIGHT_SAMPLES * BATCH_SIZE];
    struct RTCRay shadow_rays[MAX_LIGHT_SAMPLES * BATCH_SIZE];
} wavefront;

/* A dispersed path's throughput doesn't show how it was tinted, so each tint takes from its clarity instead. */
static inline void path_note_tint(path *self, vec tint)
{
    if (self->is_dispersed)
        self->clarity *= weakest_channel(tint) / most(largest(tint), 1e-30F);
}

/* The order of light that has been scattered `bounces` times. */
static inline int light_order(int bounces)
{
    return bounces < ORDER_INDIRECT ? bounces : ORDER_INDIRECT;
}

/* What takes the radiance that arrives along the path's current ray. */
static inline light_sink path_sink(const path *self)
{
    return (light_sink){self->throughput, self->sums->groups, light_order(self->bounces)};
}

/* Adds such radiance from the world or from an emitting surface. */
static inline void path_add_light(const path *self, vec radiance)
{
    light_sink sink = path_sink(self);
    light_sink_add(&sink, DEFAULT_GROUP, radiance);
}

/* Asks the host for the points and materials of `count` of the batch's hits. */
static inline void hit_batch_evaluate(hit_batch *self, const context *ctx, uint32_t first, uint32_t count)
{
    ctx->scene->points(ctx->frame, self->hits + first, count, GESSO_WHOLE_MATERIAL, self->points + first,
                       self->materials + first);
}

#endif
