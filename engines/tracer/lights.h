/* All that gives light: the world, suns, lamps and emitting triangles. A path aims at one of them from each surface. */
#ifndef TRACER_LIGHTS_H
#define TRACER_LIGHTS_H

#include "engines/tracer/environment.h"
#include "engines/tracer/light_tree.h"

typedef struct {
    vec position, direction, color;
    float radius; /* Of a lamp. */
    float depth;  /* Of a sun: 1 less the cosine of its radius. */
    float fading; /* 1 over the square of the range. */
    float cone_scale, cone_offset;
    bool shadow;
} lamp;

typedef struct {
    uint32_t instance, triangle;
} emitting_triangle;

typedef struct {
    environment world;
    lamp *suns, *lamps;
    uint32_t sun_count, lamp_count;
    emitting_triangle *triangles; /* Their ids in the tree follow the lamps'. */
    uint32_t **ids;               /* For each instance that has some: its triangles' ids plus 1, or 0. */
    uint32_t instance_count;
    light_tree tree;
    bool can_be_met; /* Some of it, by a path. */
    uint32_t serial; /* Zero if anything in it moves. */
} lights;

/* What a path keeps of its last surface, to weigh the light that it meets against the chance of having aimed there. */
typedef struct {
    receiver to;
    float scale;   /* The number of light samples, over the weights of all lights. */
    float density; /* Of the direction that it took. Zero for the camera. */
} departure;

typedef struct {
    vec direction, target;
    vec light;                  /* Over the density, or over the chance if there is none. */
    float density;              /* Zero if no path can meet it. */
    environment_draw *in_world; /* Unless NULL, the above come from this. */
    bool distant;               /* It has no target. */
    bool shadow;
} light_sample;

/* gather.c. On failure it fails the frame. */
bool lights_update(lights *self, const context *ctx);
void lights_clear(lights *self);

/* The weights of the lights for one receiver. */
typedef struct {
    float branches[TREE_WIDTH], near, world, total;
} light_odds;

/* For `count` samples. Sets the departure's scale. */
void lights_weigh(const lights *self, departure *from, float count, light_odds *odds);

/* False if no light is found. If it picks the world it sets up `draw`, for environment_sample. */
bool lights_sample(const lights *self, const context *ctx, const departure *from, const light_odds *odds, vec random,
                   const gesso_hit *when, environment_draw *draw, light_sample *sample);

/* The light from beyond the scene, in a direction that environment_find has had. */
vec lights_beyond(const lights *self, const departure *from, const environment_draw *world);

/* That of lamps along a ray, and an emitter's weight. Like the above, they weigh against having aimed there. */
vec lights_along(const lights *self, const departure *from, vec origin, vec direction, float end);
float lights_weigh_emitter(const lights *self, const departure *from, const gesso_hit *hit, const gesso_point *point,
                           vec position);

/* Veach's power heuristic. */
static inline float balance(float own, float other)
{
    float ratio = other / own;
    return 1 / (1 + ratio * ratio);
}

#endif
