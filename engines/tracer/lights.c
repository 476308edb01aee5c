#include "engines/tracer/lights.h"

#include "engines/common/angles.h"
#include "engines/tracer/area_lights.h"
#include "engines/tracer/ray.h"
#include "engines/tracer/regularization.h"

/* The rounding error of a shadow ray's end, for each metre of its length and of that end's coordinates. */
#define ERROR_PER_METRE 2e-6F

/* A glossy lobe counts half, since BSDF samples serve it better. */
static inline float environment_weight(const lights *self, const receiver *to)
{
    float front = environment_importance(&self->environment, to->normal);
    float back = to->back_sign < 0 ? environment_importance(&self->environment, -to->normal) : 0;
    return (front + back) * (to->diffuse + 0.5F * to->glossy);
}

static inline float sun_weight(const analytic_light *sun, const receiver *to)
{
    if (!is_linked(to, sun->link))
        return 0;
    float cos_normal = -dot(sun->direction, to->normal);
    float cos_reflection = -dot(sun->direction, to->reflection);
    return brightness(sun->color) * receiver_response(to, cos_normal, cos_reflection, sqrtf(2 * sun->cap_height));
}

/* A sun or a lamp fills a spherical cap of directions. This is its radiance times its solid angle, per irradiance. */
static inline float cap_light(float cap_height)
{
    return 2 / (2 - cap_height);
}

/* Takes a sample that has a light's irradiance and central direction, and spreads it over the light's cap. */
static inline void sample_light_cap(light_sample *sample, float cap_height, float probability, vec random)
{
    sample->light *= cap_light(cap_height) / probability;
    sample->pdf = cap_height > 0 && sample->casts_shadow ? probability / (2 * PI * cap_height) : 0;
    if (cap_height > 0) {
        basis axes = basis_around(sample->direction);
        sample->direction = out_of_basis(&axes, sample_cap(cap_height, random[0], random[1]));
    }
}

/*
 * A lamp's irradiance at a point, with the range and the cone that KHR_lights_punctual recommends. It also gives the
 * direction to the lamp and the height of its cap. From inside its sphere, a lamp is a delta light of limited strength.
 */
static inline vec lamp_irradiance(const analytic_light *lamp, vec point, vec *direction, float *cap_height)
{
    vec to_lamp = lamp->position - point;
    float distance_squared = most(dot(to_lamp, to_lamp), 1e-12F);
    float inverse_square = 1 / distance_squared;
    *direction = to_lamp * sqrtf(inverse_square);

    float sine_squared = lamp->radius * lamp->radius * inverse_square;
    *cap_height = sine_squared > 0 && sine_squared < 1 ? sine_squared / (1 + sqrtf(1 - sine_squared)) : 0;

    float range_used = distance_squared * lamp->inverse_range_squared;
    float window = most(1 - range_used * range_used, 0);
    float cone = clamp(lamp->cone_offset - dot(*direction, lamp->direction) * lamp->cone_scale, 0, 1);
    float falloff = sine_squared > 1 ? inverse_square / sine_squared : inverse_square;
    return lamp->color * (window * cone * cone * falloff);
}

/* Samples a point or spot light. */
static inline void sample_sphere_lamp(const analytic_light *lamp, vec point, float probability, vec random,
                                      light_sample *sample)
{
    float cap_height;
    sample->light = lamp_irradiance(lamp, point, &sample->direction, &cap_height);
    sample->position = lamp->position;
    sample_light_cap(sample, cap_height, probability, random);
    if (cap_height > 0) {
        /* The shadow ray ends where it enters the sphere. */
        float along = dot(lamp->position - point, sample->direction);
        vec aside = lamp->position - point - sample->direction * along;
        float half_chord = sqrtf(most(lamp->radius * lamp->radius - dot(aside, aside), 0));
        sample->position = point + sample->direction * (along - half_chord);
    }
}

static bool sample_area_lamp(const analytic_light *lamp, vec viewer, float probability, vec random,
                             light_sample *sample)
{
    vec point;
    float pdf = probability * area_light_sample(lamp, viewer, random, &point);
    if (!(pdf > 0))
        return false;
    sample->direction = unit(point - viewer);
    sample->light = lamp->color / pdf;
    sample->pdf = lamp->casts_shadow ? pdf : 0;

    /* The shadow ray ends just in front of the light, which may lie in a ceiling. */
    float clearance = ERROR_PER_METRE * (largest(absolute(point)) + length(point - viewer));
    sample->position = point + lamp->direction * clearance;
    return true;
}

static inline bool sample_lamp(const analytic_light *moving_lamp, const path_vertex *vertex, float probability,
                               vec random, light_sample *sample)
{
    analytic_light between;
    const analytic_light *lamp = light_at_time(moving_lamp, vertex->shutter, &between);
    sample->casts_shadow = lamp->casts_shadow;
    sample->group = lamp->group;
    if (is_area_light(lamp))
        return sample_area_lamp(lamp, vertex->receiver.position, probability, random, sample);
    sample_sphere_lamp(lamp, vertex->receiver.position, probability, random, sample);
    return true;
}

/* The pdf per solid angle of a uniform point on a triangle, which lies `offset` from the viewer. */
static float triangle_pdf(const gesso_point *point, vec offset)
{
    float distance_squared = dot(offset, offset);
    return distance_squared * sqrtf(distance_squared) /
           most(point->area * fabsf(dot(vec_from(point->face_normal), offset)), 1e-30F);
}

/* Samples the triangle of `hit` uniformly: Heitz, "A Low-Distortion Map Between Triangle and Square", 2019. */
static bool sample_triangle(const context *ctx, gesso_hit hit, vec viewer, float probability, vec random,
                            light_sample *sample)
{
    float shift = least(random[0], random[1]) / 2;
    hit.weights[0] = random[0] - shift;
    hit.weights[1] = random[1] - shift;

    /* The host is asked twice, because the material depends on the direction to the point. */
    gesso_point point;
    ctx->scene->points(ctx->frame, &hit, 1, GESSO_EMISSION, &point, NULL);
    vec position = context_place(ctx, point.position);
    sample->direction = unit(position - viewer);
    for (int i = 0; i < 3; i++)
        hit.direction[i] = sample->direction[i];
    gesso_material material;
    ctx->scene->points(ctx->frame, &hit, 1, GESSO_EMISSION, &point, &material);

    sample->pdf = probability * triangle_pdf(&point, position - viewer);
    sample->light = clamped(vec_from(material.emission), MAX_RADIANCE) * (clamp(material.alpha, 0, 1) / sample->pdf);

    /* The shadow ray ends just off the triangle. Its rounding error grows with its length. */
    float clearance = 2 * ray_epsilon(position, &point) + ERROR_PER_METRE * length(position - viewer);
    sample->position = position + vec_from(point.face_normal) * clearance;
    return sample->pdf > 0;
}

HOT void lights_weigh(const lights *self, path_vertex *vertex, float sample_count, light_weights *weights)
{
    weights->tree = light_tree_weigh(&self->tree, &vertex->receiver, weights->branches);
    weights->environment = environment_weight(self, &vertex->receiver);
    weights->total = weights->tree + weights->environment;
    analytic_light between;
    for (uint32_t i = 0; i < self->sun_count; i++)
        weights->total += sun_weight(light_at_time(&self->suns[i], vertex->shutter, &between), &vertex->receiver);
    vertex->samples_per_importance = weights->total > 1e-30F ? sample_count / weights->total : 0;
}

/* `choice` is from 0 to the tree's importance. */
static inline bool sample_tree(const lights *self, const context *ctx, const path_vertex *vertex,
                               const light_weights *weights, double choice, vec random, const gesso_hit *hit,
                               light_sample *sample)
{
    const receiver *to = &vertex->receiver;
    float importances[TREE_WIDTH];
    memcpy(importances, weights->branches, sizeof importances);
    float share;
    uint32_t id = light_tree_pick(&self->tree, to, importances, choice, &share);
    float probability = share * vertex->samples_per_importance;
    if (!(probability > 0))
        return false;
    if (id < self->lamp_count)
        return sample_lamp(&self->lamps[id], vertex, probability, random, sample);
    const emitting_triangle *source = &self->triangles[id - self->lamp_count];
    sample->triangle = source;
    gesso_hit on_source = {source->instance, source->triangle, .shutter = hit->shutter, .time = hit->time};
    return sample_triangle(ctx, on_source, to->position, probability, random, sample);
}

/* `choice` is from 0 to the importance of all suns. */
static inline bool sample_suns(const lights *self, const path_vertex *vertex, double choice, vec random,
                               light_sample *sample)
{
    if (!(vertex->samples_per_importance > 0))
        return false;
    for (uint32_t i = 0; i < self->sun_count; i++) {
        analytic_light between;
        const analytic_light *sun = light_at_time(&self->suns[i], vertex->shutter, &between);
        float weight = sun_weight(sun, &vertex->receiver);
        choice -= weight;
        if (choice >= 0)
            continue;
        sample->direction = -sun->direction;
        sample->light = sun->color;
        sample->group = sun->group;
        sample->casts_shadow = sun->casts_shadow;
        sample_light_cap(sample, sun->cap_height, weight * vertex->samples_per_importance, random);
        return true;
    }
    return false;
}

HOT bool lights_sample(const lights *self, const context *ctx, const path_vertex *vertex, const light_weights *weights,
                       vec random, const gesso_hit *hit, environment_query *query, light_sample *sample)
{
    /* Two random numbers make one of 48 bits, since 24 are too few to pick among a million triangles. */
    double choice = ((double)random[2] + random[3] * 0x1p-24) * weights->total;
    sample->casts_shadow = true;
    sample->pending = NULL;
    sample->triangle = NULL;
    sample->group = DEFAULT_GROUP;
    sample->is_distant = !(choice < weights->tree);
    if (!sample->is_distant)
        return sample_tree(self, ctx, vertex, weights, choice, random, hit, sample);
    choice -= weights->tree + weights->environment;
    if (choice < 0) {
        query->u = random[0];
        query->v = random[1];
        query->pdf_scale = weights->environment * vertex->samples_per_importance;
        sample->pending = query;
        return true;
    }
    return sample_suns(self, vertex, choice, random, sample);
}

/* The weight of light that a ray from `previous` has hit, and that a light sample there finds with this pdf. */
static inline float hit_weight(const path_vertex *previous, float light_pdf)
{
    return power_heuristic(previous->pdf, light_pdf) *
           caustic_weight(previous->inverse_max_pdf, previous->pdf, light_pdf);
}

/* The MIS-weighted radiance of a sun or a lamp whose cap a ray has hit. */
static inline vec hit_cap_radiance(const path_vertex *previous, vec irradiance, float cap_height, float importance)
{
    float cap_pdf = 1 / (2 * PI * cap_height);
    float light_pdf = importance * previous->samples_per_importance * cap_pdf;
    return irradiance * (cap_light(cap_height) * cap_pdf * hit_weight(previous, light_pdf));
}

HOT vec lights_environment_radiance(const lights *self, const path_vertex *previous, const environment_query *query)
{
    vec radiance = environment_radiance(query->texels);
    if (previous->pdf == 0)
        return radiance;
    float light_pdf = query->pdf * environment_weight(self, &previous->receiver) * previous->samples_per_importance;
    return radiance * hit_weight(previous, light_pdf);
}

void lights_add_suns(const lights *self, const path_vertex *previous, vec direction, const light_sink *sink)
{
    const receiver *to = &previous->receiver;
    for (uint32_t i = 0; i < self->sun_count; i++) {
        analytic_light between;
        const analytic_light *sun = light_at_time(&self->suns[i], previous->shutter, &between);
        vec chord = direction + sun->direction; /* More precise than a cosine, for a small sun. */
        if (dot(chord, chord) < 2 * sun->cap_height && sun->casts_shadow && is_linked(to, sun->link))
            light_sink_add(sink, sun->group,
                           hit_cap_radiance(previous, sun->color, sun->cap_height, sun_weight(sun, to)));
    }
}

/* The arguments of lights_add_lamps. */
typedef struct {
    vec origin, direction;
    float end;
    const lights *lights;
    const path_vertex *previous;
    const light_sink *sink;
} lamp_ray;

static bool enters_sphere(const lamp_ray *ray, const analytic_light *lamp)
{
    vec to_center = lamp->position - ray->origin;
    float along = dot(to_center, ray->direction);
    vec aside = to_center - ray->direction * along;
    float half_chord_squared = lamp->radius * lamp->radius - dot(aside, aside);
    if (half_chord_squared <= 0)
        return false;
    float entry = along - sqrtf(half_chord_squared);
    return entry > 0 && entry <= ray->end;
}

static vec sphere_lamp_radiance(const lamp_ray *ray, const analytic_light *lamp, uint32_t id)
{
    const receiver *to = &ray->previous->receiver;
    vec direction;
    float cap_height;
    vec irradiance = lamp_irradiance(lamp, to->position, &direction, &cap_height);
    if (!(cap_height > 0 && enters_sphere(ray, lamp)))
        return (vec){0};
    return hit_cap_radiance(ray->previous, irradiance, cap_height, light_tree_share(&ray->lights->tree, to, id));
}

static vec area_lamp_radiance(const lamp_ray *ray, const analytic_light *lamp, uint32_t id)
{
    vec point;
    if (!area_light_intersect(lamp, ray->origin, ray->direction, ray->end, &point))
        return (vec){0};
    const receiver *to = &ray->previous->receiver;
    float probability = light_tree_share(&ray->lights->tree, to, id) * ray->previous->samples_per_importance;
    return lamp->color * hit_weight(ray->previous, probability * area_light_pdf(lamp, to->position, point));
}

static void add_lamp(void *data, uint32_t id)
{
    const lamp_ray *ray = data;
    analytic_light between;
    const analytic_light *lamp = light_at_time(&ray->lights->lamps[id], ray->previous->shutter, &between);
    if (!is_linked(&ray->previous->receiver, lamp->link))
        return;
    vec radiance = is_area_light(lamp) ? area_lamp_radiance(ray, lamp, id) : sphere_lamp_radiance(ray, lamp, id);
    light_sink_add(ray->sink, lamp->group, radiance);
}

void lights_add_lamps(const lights *self, const path_vertex *previous, vec origin, vec direction, float end,
                      const light_sink *sink)
{
    lamp_ray ray = {origin, direction, end, self, previous, sink};
    light_tree_trace(&self->tree, origin, direction, end, add_lamp, &ray);
}

float lights_emitter_mis_weight(const lights *self, const path_vertex *previous, const gesso_hit *hit,
                                const gesso_point *point, vec position)
{
    const uint32_t *ids = self->triangle_ids[hit->instance];
    if (previous->pdf == 0 || !ids || !ids[hit->triangle])
        return 1;
    const receiver *to = &previous->receiver;
    float probability = light_tree_share(&self->tree, to, ids[hit->triangle] - 1) * previous->samples_per_importance;
    return hit_weight(previous, probability * triangle_pdf(point, position - to->position));
}
