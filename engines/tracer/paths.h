/* Follows a wave of paths through the scene, a bounce at a time, and adds what they find to their samples. */
#ifndef TRACER_PATHS_H
#define TRACER_PATHS_H

#include "engines/tracer/bsdf.h"
#include "engines/tracer/geometry.h"
#include "engines/tracer/lights.h"
#include "engines/tracer/sampler.h"

#include <gesso/film.h>

enum { WAVE_SIZE = 256, BATCH_SIZE = 32, MOST_LIGHT_SAMPLES = 2 };

/* The engine's passes. The last three add up to the colour. */
enum { ALBEDO, EMISSION, DIRECT, INDIRECT, PASSES };

/* A sequence's dimensions. Each surface takes two more. */
enum { DIMENSION_PIXEL, DIMENSION_SHUTTER, DIMENSION_LAYERS, DIMENSION_SURFACES };

/* All that threads share while a frame is traced. */
typedef struct {
    context ctx;
    const gesso_film *film;
    geometry geometry;
    lights lights;
    sampler *sampler;
    bsdf_tables *tables;
    float time;
    uint32_t bounces;
} stage;

typedef struct {
    vec throughput;
    vec absorption; /* For each metre, inside a volume. */
    departure from;
    sequence sequence;
    vec *passes; /* Of its sample. */
    float width, spread;
    float luck; /* It ends when this passes 1. */
    uint32_t row;
    uint16_t surfaces, bounces; /* The first counts smooth sheets too. */
    bool reflected, diffused;   /* Ever. */
    bool is_diffuse_ray;        /* Its latest bounce was diffuse. */
} path;

typedef struct {
    vec light;
    vec *sum;
    bool through_any_glass;
} shadow;

/* Side by side, as the host takes them. */
typedef struct {
    uint32_t count;
    gesso_hit hits[BATCH_SIZE];
    gesso_point points[BATCH_SIZE];
    gesso_material materials[BATCH_SIZE];
} surfaces;

typedef struct {
    embree_query options; /* First, for filters to find the rest. */
    const stage *stage;
    uint32_t count, shadow_count;
    path paths[WAVE_SIZE + BATCH_SIZE];
    struct RTCRayHit rays[WAVE_SIZE + BATCH_SIZE];
    surfaces visited;          /* To be shaded, */
    path visitors[BATCH_SIZE]; /* with the paths that have come to them. */
    shadow shadows[MOST_LIGHT_SAMPLES * BATCH_SIZE];
    struct RTCRay shadow_rays[MOST_LIGHT_SAMPLES * BATCH_SIZE];
} wave;

static inline gesso_hit stage_hit(const stage *self, const struct RTCRayHit *ray, float width)
{
    return (gesso_hit){geometry_instance(ray->hit.instID[0], ray->hit.geomID),
                       ray->hit.primID,
                       {ray->hit.u, ray->hit.v},
                       {ray->ray.dir_x, ray->ray.dir_y, ray->ray.dir_z},
                       width,
                       ray->ray.time,
                       self->time};
}

/* Finds the points and materials of some of the hits. */
static inline void stage_read(const stage *self, surfaces *all, uint32_t first, uint32_t count)
{
    self->ctx.scene->points(self->ctx.frame, all->hits + first, count, GESSO_WHOLE_MATERIAL, all->points + first,
                            all->materials + first);
}

void wave_init(wave *self, const stage *shown);

/* Fill in the first with a path from the camera. The second takes it in, at one of these surfaces. */
static inline path *wave_next(wave *self)
{
    return &self->visitors[self->visited.count];
}
void wave_start(wave *self, const surfaces *from, uint32_t index);

/* Follows them all to their ends. */
void wave_finish(wave *self);

/* shading.c. Adds the light at the visited surfaces, and takes in the paths that go on from there. */
void wave_shade(wave *self);

/* filters.c. The first two are for the geometry, and need a wave's options. The last passes backs that have no side. */
void filter_by_chance(const struct RTCFilterFunctionNArguments *all);
void filter_shadows(const struct RTCFilterFunctionNArguments *all);
void filter_backs(const struct RTCFilterFunctionNArguments *all);

/* Where a path's light goes that has been scattered so many times. */
static inline vec *path_pass(const path *self, int bounces)
{
    return &self->passes[bounces < 2 ? EMISSION + bounces : INDIRECT];
}

static inline void path_add_light(const path *self, vec light)
{
    *path_pass(self, self->bounces) += self->throughput * light;
}

/* A ray with this id meets even what is quite clear. Other ids are random, but for their lowest bit. */
#define MEETS_ALL 0

/* That bit is set once the path has been scattered. Until then it is a camera ray, even behind a smooth sheet. */
#define SCATTERED_RAY 1U

static inline struct RTCRay make_ray(vec from, vec direction, float end, float shutter, uint32_t id)
{
    return (struct RTCRay){from[0],      from[1], from[2], 0,   direction[0], direction[1],
                           direction[2], shutter, end,     ~0U, id,           0};
}

static inline void forget_hit(struct RTCRayHit *ray)
{
    ray->hit.geomID = ray->hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
}

#endif
