#include "engines/tracer/integrator.h"

#include "engines/tracer/ray.h"
#include "engines/tracer/shading.h"

#include <float.h>

void integrator_init(wavefront *self, const tracer_state *tracer)
{
    embree_query_init(&self->query);
    self->tracer = tracer;
    self->geometry = &tracer->geometry;
    self->is_tracing_lines = false;
    self->count = 0;
    self->batch.count = 0;
    self->shadow_count = 0;
}

void integrator_intersect_lines(wavefront *self, struct RTCRayHit *ray)
{
    const tracer_state *tracer = self->tracer;
    if (!tracer->lines.scene || self->geometry->only_catchers)
        return;
    self->is_tracing_lines = true;
    lines_intersect(&tracer->lines, &tracer->ctx, &self->query, ray);
    self->is_tracing_lines = false;
}

/*
 * Adds the environment's light. If the path has only gone through clear glass, the grey part of its throughput shows
 * the transparent background instead. Alpha has no colour, so the rest, which is the glass's tint, stays opaque.
 */
static inline void add_environment(const tracer_state *tracer, const path *current, const environment_query *query)
{
    light_sink sink = path_sink(current);
    if (current->clarity > 0 && current->is_dispersed) {
        current->sums->transparency += current->clarity * brightness(current->throughput) / 3;
        sink.throughput *= 1 - current->clarity;
    } else if (current->clarity > 0) {
        float transparency = current->clarity * weakest_channel(current->throughput);
        current->sums->transparency += transparency;
        sink.throughput -= transparency;
    }
    light_sink_add(&sink, DEFAULT_GROUP, lights_environment_radiance(&tracer->lights, &current->previous, query));
}

/*
 * Adds the light of a ray that leaves the scene. A camera ray behind smooth thin walls shows the frame's background,
 * unless that is transparent. Other rays show the distant lights.
 */
static inline void add_escaped_light(const tracer_state *tracer, const path *current, const environment_query *query)
{
    if (current->previous.pdf > 0) {
        light_sink sink = path_sink(current);
        lights_add_suns(&tracer->lights, &current->previous, query->direction, &sink);
        add_environment(tracer, current, query);
        return;
    }
    const float direction[3] = {query->direction[0], query->direction[1], query->direction[2]};
    float background[4];
    tracer->film->background(tracer->ctx.frame, current->row, direction, background);
    if (background[3] > 0)
        path_add_light(current, vec_from(background));
    else
        add_environment(tracer, current, query);
}

/* Lamps are not in Embree's scene, so each scattered ray is tested against their shapes here. */
static void add_crossed_lamps(const wavefront *self)
{
    const lights *all = &self->tracer->lights;
    for (uint32_t i = 0; all->tree.has_hittable_lamps && i < self->count; i++) {
        const path *current = &self->paths[i];
        const struct RTCRayHit *ray = &self->rays[i];
        if (!(current->previous.pdf > 0))
            continue;
        light_sink sink = path_sink(current);
        lights_add_lamps(all, &current->previous, ray_origin(ray), ray_direction(ray), ray->ray.tfar, &sink);
    }
}

/* Ends the paths whose rays hit nothing. Lists the indices of the others in `hits`, and returns their number. */
static uint32_t finish_misses(const wavefront *self, uint16_t *hits)
{
    uint16_t misses[WAVEFRONT_CAPACITY];
    uint32_t hit_count = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        /* The index goes into both lists and only one of them grows, which avoids an unpredictable branch. */
        hits[hit_count] = (uint16_t)i;
        misses[i - hit_count] = (uint16_t)i;
        hit_count += ray_has_hit(&self->rays[i]);
    }
    uint32_t miss_count = self->count - hit_count;
    environment_query queries[WAVEFRONT_CAPACITY];
    for (uint32_t i = 0; i < miss_count; i++) {
        queries[i].direction = ray_direction(&self->rays[misses[i]]);
        queries[i].pdf_scale = 1;
    }
    environment_look_up(&self->tracer->lights.environment, queries, miss_count);
    for (uint32_t i = 0; i < miss_count; i++)
        add_escaped_light(self->tracer, &self->paths[misses[i]], &queries[i]);
    return hit_count;
}

/* Moves a path to its ray's hit, and queues it for shading. A volume on the way absorbs by the Beer-Lambert law. */
static inline void queue_hit(wavefront *self, const path *current, const struct RTCRayHit *ray)
{
    float distance = ray->ray.tfar;
    path *next = integrator_next_path(self);
    *next = *current;
    next->width += current->spread * distance;
    self->batch.hits[self->batch.count++] = ray_hit(ray, next->width, self->tracer->time);
    if (!(largest(current->absorption) > 0))
        return;
    vec transmittance = {0};
    for (int channel = 0; channel < 3; channel++)
        transmittance[channel] = expf(-current->absorption[channel] * distance);
    next->throughput *= transmittance;
    path_note_tint(next, transmittance);
}

/* The traits of the instance that the ray has hit, or NULL if it has hit nothing. */
static const instance_traits *traits_at(const wavefront *self, const struct RTCRayHit *ray)
{
    return ray_has_hit(ray) ? &self->tracer->geometry.traits[ray_instance(ray)] : NULL;
}

/* Moves the ray's hit on to the next surface along it. */
static void trace_past_hit(wavefront *self, struct RTCRayHit *ray)
{
    ray->ray.tnear = most(ray->ray.tfar * JUST_PAST_HIT, FLT_MIN);
    ray->ray.tfar = INFINITY;
    ray_clear_hit(ray);
    geometry_intersect(self->geometry, &self->query, ray, 1);
}

/* Adds the light of the lamps between the ray's start and its hit, and of the emitter or the environment at its end. */
static void add_light_of_segment(const tracer_state *tracer, const path *current, const struct RTCRayHit *ray)
{
    const context *ctx = &tracer->ctx;
    vec direction = ray_direction(ray);
    if (tracer->lights.tree.has_hittable_lamps) {
        vec start = ray_origin(ray) + direction * ray->ray.tnear;
        float distance = ray->ray.tfar - ray->ray.tnear;
        light_sink sink = path_sink(current);
        lights_add_lamps(&tracer->lights, &current->previous, start, direction, distance, &sink);
    }
    if (!ray_has_hit(ray)) {
        environment_query query = {.direction = direction, .pdf_scale = 1};
        environment_look_up(&tracer->lights.environment, &query, 1);
        add_escaped_light(tracer, current, &query);
        return;
    }
    gesso_hit hit = ray_hit(ray, 0, tracer->time);
    if (!tracer->geometry.traits[hit.instance].emits)
        return;
    gesso_point point;
    gesso_material material;
    ctx->scene->points(ctx->frame, &hit, 1, GESSO_EMISSION, &point, &material);
    vec position = context_place(ctx, point.position);
    float weight = lights_emitter_mis_weight(&tracer->lights, &current->previous, &hit, &point, position);
    path_add_light(current, clamped(vec_from(material.emission), MAX_RADIANCE) * weight);
}

/*
 * Shadow rays find only a part of the direct light, and scattered rays find the rest. So a diffuse ray that hits an
 * instance which casts no shadow also collects the direct light behind it. It ignores glass of that kind altogether,
 * whose caustics would count the light twice. Glossy rays stop as usual, or reflections would be see-through.
 */
static void see_past_non_casters(wavefront *self, const path *current, struct RTCRayHit *ray)
{
    const instance_traits *traits = traits_at(self, ray);
    while (traits && traits->casts_no_shadow && traits->transmits && !traits->emits) {
        trace_past_hit(self, ray);
        traits = traits_at(self, ray);
    }
    struct RTCRayHit beyond = *ray;
    while (traits && traits->casts_no_shadow) {
        trace_past_hit(self, &beyond);
        add_light_of_segment(self->tracer, current, &beyond);
        traits = traits_at(self, &beyond);
    }
}

static void trace_rays(wavefront *self)
{
    const geometry *scene = self->geometry;
    geometry_intersect(scene, &self->query, self->rays, self->count);
    for (uint32_t i = 0; scene->has_lines && i < self->count; i++)
        if (!self->paths[i].has_reflected)
            integrator_intersect_lines(self, &self->rays[i]);
    for (uint32_t i = 0; scene->has_non_casters && i < self->count; i++)
        if (self->paths[i].is_diffuse_ray)
            see_past_non_casters(self, &self->paths[i], &self->rays[i]);
}

void integrator_finish(wavefront *self)
{
    shade_batch(self);
    while (self->count > 0) {
        trace_rays(self);
        add_crossed_lamps(self);
        uint16_t hits[WAVEFRONT_CAPACITY];
        uint32_t hit_count = finish_misses(self, hits);

        /* Shading refills the queue from its start. It writes no more paths than have been read from there. */
        self->count = 0;
        for (uint32_t done = 0; done < hit_count;) {
            for (; done < hit_count && self->batch.count < BATCH_SIZE; done++)
                queue_hit(self, &self->paths[hits[done]], &self->rays[hits[done]]);
            hit_batch_evaluate(&self->batch, &self->tracer->ctx, 0, self->batch.count);
            shade_batch(self);
        }
    }
}

void integrator_start_path(wavefront *self, const hit_batch *first_hits, uint32_t index)
{
    hit_batch *batch = &self->batch;
    batch->hits[batch->count] = first_hits->hits[index];
    batch->points[batch->count] = first_hits->points[index];
    batch->materials[batch->count] = first_hits->materials[index];
    batch->count++;
    if (batch->count == BATCH_SIZE)
        shade_batch(self);
    if (self->count > WAVEFRONT_SIZE)
        integrator_finish(self);
}
