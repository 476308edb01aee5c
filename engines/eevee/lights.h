/*
 * The frame's lights, with the environment's suns among them.
 *
 * A light's shadow is found in one of two ways. Where it is a key light, each pixel traces its own rays to it
 * (shadows.h). Where it is a fill light, because it is wide or only one of very many, the probes find the part of all
 * such light that arrives (probes.h). A light is partly both while it changes from one to the other.
 */
#ifndef EEVEE_LIGHTS_H
#define EEVEE_LIGHTS_H

#include "engines/common/angles.h"
#include "engines/eevee/environment.h"
#include "engines/eevee/light_packet.h"

typedef struct {
    vec position, direction, color;
    vec half_sides[2]; /* Of a rectangle, or a disk's radii. */
    gesso_light_kind kind;
    float radius;                  /* Of a sphere around it. For a directional light, the sine of its angular radius. */
    float area;                    /* Of a rectangle or a disk. */
    float inverse_range_squared;   /* Zero if the range is unlimited. */
    float cone_scale, cone_offset; /* Of a spot, as KHR_lights_punctual defines them. Otherwise 0 and 1. */
    bool casts_shadow;
    uint64_t link;
} light_source;

enum { MAX_LIGHTS = 4096 + MAX_SUNS, ALL_LIGHT_GROUPS = -1 };

typedef struct {
    uint32_t count;
    light_packet packets[(MAX_LIGHTS + PACKET_LIGHTS - 1) / PACKET_LIGHTS];
} light_list;

/* It starts as zeros. The owner frees `all`. */
typedef struct {
    light_source *all;
    uint32_t count;
    bool may_fill; /* Some light may be a fill light somewhere. */
    light_list everywhere;
} light_set;

/* With no more lights than this, none is a fill light for being faint. */
enum { FEW_LIGHTS = 20 };

/* Reads the lights of one group, or of all. On failure it fails the frame and returns false. */
bool lights_read(light_set *self, const context *ctx, const environment *world, int group);

/* A light as a point sees it. */
typedef struct {
    vec direction;  /* To its centre. */
    vec irradiance; /* On a surface that faces it. For a rectangle or a disk that is only an estimate. */
    float distance;
    float sine;   /* Of its angular radius. */
    float fading; /* What its range and its cone leave. The irradiance includes that. */
} incident_light;

static inline bool light_is_flat(const light_source *self)
{
    return self->kind == GESSO_RECT || self->kind == GESSO_DISK;
}

static inline bool light_is_linked(const light_source *self, uint64_t light_links)
{
    return !self->link || self->link & light_links;
}

/* The range and the cone are as KHR_lights_punctual recommends. */
static inline incident_light light_at(const light_source *self, vec point)
{
    if (self->kind == GESSO_DIRECTIONAL)
        return (incident_light){-self->direction, self->color, INFINITY, self->radius, 1};
    vec offset = self->position - point;
    float squared = most(dot(offset, offset), 1e-12F);
    float inverse_distance = 1 / sqrtf(squared);
    vec direction = offset * inverse_distance;
    float cosine = -dot(direction, self->direction);
    float range_used = squared * self->inverse_range_squared;
    float cone = clamp(self->cone_offset + cosine * self->cone_scale, 0, 1);
    float fading = most(1 - range_used * range_used, 0) * cone * cone;
    float falloff = light_is_flat(self) ? self->area * most(cosine, 0) / (squared + self->area * (1 / PI))
                                        : 1 / most(squared, self->radius * self->radius);
    return (incident_light){direction, self->color * (fading * falloff), squared * inverse_distance,
                            least(self->radius * inverse_distance, 1), fading};
}

/* The sines of angular radii of about 3 and 7 degrees. Between them, a light becomes wide. */
#define NARROW_SINE 0.05F
#define WIDE_SINE 0.12F

static inline float light_wideness(float sine)
{
    return clamp((sine - NARROW_SINE) * (1 / (WIDE_SINE - NARROW_SINE)), 0, 1);
}

#define FAINTEST_KEY 48.0F

/*
 * The part of a light that is key light, given the brightness of its irradiance. `total` is from light_list_total. A
 * light fades to fill as its share of that falls from 2 to 1 in FAINTEST_KEY, which bounds a pixel's shadow rays.
 */
static inline float light_key_share(float own, float sine, float total)
{
    float strength = total > 0 ? clamp(FAINTEST_KEY * own / total - 1, 0, 1) : 1;
    return strength * (1 - light_wideness(sine));
}

/* A shadow ray goes this part of the way, so that it does not hit a surface on which the light lies. */
#define SHADOW_RAY_LENGTH 0.9999F

typedef struct {
    vec direction;
    float distance;
    float weight; /* Times the light's irradiance, an estimate of that from this one sample. */
} light_sample;

/* The way to a point on the light. `in_disc` is a point in the unit disc, and `in_square` one from -1 to 1. */
light_sample light_sample_at(const light_source *self, const incident_light *incident, vec point, vec in_disc,
                             vec in_square);

/* The same for two numbers from 0 to 1. Evenly spread ones give evenly spread points. */
static inline light_sample light_sample_evenly(const light_source *self, const incident_light *incident, vec point,
                                               float u, float v)
{
    if (!(incident->sine > 0))
        return (light_sample){incident->direction, incident->distance, 1};
    return light_sample_at(self, incident, point, cos_sin(v) * sqrtf(u), (vec){2 * u - 1, 2 * v - 1});
}

/* Lists the lights that reach into a box. */
void lights_near(const light_set *self, box region, light_list *list);

/* Whether no listed light is flat, or wholly wide from anywhere in the box. */
bool lights_are_narrow(const light_set *self, const light_list *list, box region);

/* The brightness of all listed lights' irradiance at a point, or 0 if the frame has few lights. */
float light_list_total(const light_list *list, const light_set *all, vec point);

#endif
