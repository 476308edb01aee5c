/*
 * Finds the surfaces that pixels show. The first are the host's fragments. Where one is a mirror or clear glass, a ray
 * goes on, and what it hits is a surface of that pixel too: Whitted, "An Improved Illumination Model for Shaded
 * Display", 1980. So all are lit alike, whether they are seen directly or not.
 */
#ifndef EEVEE_SURFACES_H
#define EEVEE_SURFACES_H

#include "engines/eevee/array.h"
#include "engines/eevee/lobes.h"
#include "engines/eevee/rays.h"

enum { ANY_CHANNEL = -1 };

/* For roughen_by_curvature. The deviation is the pixel filter's, times the square root of 2 to make it an alpha. */
#define CURVATURE_DEVIATION 0.6F
#define MAX_CURVATURE_ALPHA 0.3F
#define FLAT_TILT_SQUARED 1e-8F /* A surface is flat if its normal is no further from its triangle's. */

#define NOTICED_REFLECTION                                                                                             \
    4.0F /* A blurred one is noticed from this product of its object's radius in pixels and its albedo. */

/* The way from a pixel to a surface, or to the sky. */
typedef struct {
    vec weight;       /* Of the light at its end, in the pixel. */
    vec absorption;   /* Of the volume that it is in. */
    float width;      /* Of the pixel's footprint. */
    float alpha;      /* How much the lobes on the way have blurred it. */
    float faint_gain; /* Multiplies the faint lobes on its way. Of a pixel's supersamples, one follows those for all. */
    uint16_t x, y;
    uint8_t depth;  /* 0 for a fragment. */
    int8_t channel; /* The one colour that it follows after dispersion, or ANY_CHANNEL. */
    bool has_turned, has_reflected;
    bool mark;
    bool is_held_out; /* It has ended on a holdout. */
} view_path;

typedef struct {
    view_path path;
    ray_source place;
    vec to_eye;
    vec emission;
    vec absorption_behind; /* Of what lies beyond the boundary of a volume. */
    float occlusion;       /* From the material. */
    bool is_catcher;       /* It is one, and the camera sees it. */
    uint32_t lobe_count;   /* 0 if it is unlit. */
    lobe lobes[MAX_LOBES];
    bsdf bsdf;
} surface;

enum { SURFACE_BATCH = 32 };

/* Hits that have their points and materials, and are no surfaces yet. */
typedef struct {
    uint32_t count;
    const view_path *paths;
    const gesso_hit *hits;
    const gesso_point *points;
    const gesso_material *materials;
} hit_batch;

/* Set its first fields, and zero `count` and `pending`. The owner clears `pending`. */
typedef struct {
    const lit_scene *scene;
    void (*visit)(void *user, const surface *surfaces, uint32_t count);
    void (*escape)(void *user, const view_path *path, vec direction); /* For a ray that hits nothing. Optional. */
    void *user;
    bool supersamples; /* Mirrors and glass get several rays for a pixel. */

    /* Optional. It sees the hits first, and returns a bit for each that it has dealt with. Those are not visited. */
    uint32_t (*take)(void *user, const hit_batch *batch);

    uint32_t count;
    gesso_hit hits[SURFACE_BATCH];
    view_path paths[SURFACE_BATCH];
    array pending; /* The rays that are yet to be followed. */
} surface_finder;

/* Queues a fragment of a pixel. `mark` is the caller's, and every path from there has it. */
void surfaces_add(surface_finder *self, const gesso_hit *hit, float weight, uint32_t x, uint32_t y, bool mark);

/* Visits all that is still queued. */
void surfaces_finish(surface_finder *self);

#endif
