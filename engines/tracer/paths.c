#include "engines/tracer/paths.h"

void wave_init(wave *self, const stage *shown)
{
    embree_query_init(&self->options);
    self->stage = shown;
    self->count = self->visited.count = self->shadow_count = 0;
}

static inline vec direction_of(const struct RTCRayHit *ray)
{
    return (vec){ray->ray.dir_x, ray->ray.dir_y, ray->ray.dir_z};
}

/* Through glass alone the camera sees the background, if there is one. */
static inline void escape(const stage *shown, const path *self, const environment_draw *world)
{
    vec direction = world->direction;
    float behind[4] = {0};
    if (!self->reflected)
        shown->film->background(shown->ctx.frame, self->row, (const float[]){direction[0], direction[1], direction[2]},
                                behind);
    path_add_light(self, behind[3] > 0 && self->from.density == 0 ? vec_from(behind)
                                                                  : lights_beyond(&shown->lights, &self->from, world));
}

/* Adds the light that rays meet without hitting a surface. Returns how many do hit one, and lists those. */
static uint32_t meet_lights(const wave *self, uint16_t *hits)
{
    const stage *shown = self->stage;
    for (uint32_t i = 0; shown->lights.tree.has_balls && i < self->count; i++) {
        const struct RTCRay *ray = &self->rays[i].ray;
        if (self->paths[i].from.density > 0)
            path_add_light(&self->paths[i],
                           lights_along(&shown->lights, &self->paths[i].from, (vec){ray->org_x, ray->org_y, ray->org_z},
                                        direction_of(&self->rays[i]), ray->tfar));
    }
    environment_draw world[WAVE_SIZE + BATCH_SIZE];
    uint16_t misses[WAVE_SIZE + BATCH_SIZE];
    uint32_t hit_count = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        misses[i - hit_count] = hits[hit_count] = (uint16_t)i;
        hit_count += self->rays[i].hit.geomID != RTC_INVALID_GEOMETRY_ID;
    }
    for (uint32_t i = 0; i < self->count - hit_count; i++)
        world[i].direction = direction_of(&self->rays[misses[i]]), world[i].share = 1;
    environment_find(&shown->lights.world, world, self->count - hit_count);
    for (uint32_t i = 0; i < self->count - hit_count; i++)
        escape(shown, &self->paths[misses[i]], &world[i]);
    return hit_count;
}

static inline void arrive(wave *self, const path *current, const struct RTCRayHit *ray)
{
    path *next = wave_next(self);
    *next = *current;
    next->width += current->spread * ray->ray.tfar;
    self->visited.hits[self->visited.count++] = stage_hit(self->stage, ray, next->width);
    for (int c = 0; c < 3 && largest(current->absorption) > 0; c++)
        next->throughput[c] *= expf(-current->absorption[c] * ray->ray.tfar);
}

/* The traits of the instance that the ray has hit, or NULL if it has hit nothing. */
static const instance_traits *traits_at(const wave *self, const struct RTCRayHit *ray)
{
    if (ray->hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return NULL;
    return &self->stage->geometry.traits[geometry_instance(ray->hit.instID[0], ray->hit.geomID)];
}

/* Moves the ray's hit on to the next surface along it. */
static void trace_past_hit(wave *self, struct RTCRayHit *ray)
{
    ray->ray.tnear = nextafterf(ray->ray.tfar * 1.000002F, INFINITY);
    ray->ray.tfar = INFINITY;
    forget_hit(ray);
    geometry_intersect(&self->stage->geometry, &self->options, ray, 1);
}

/* Adds the light of the lamps between the ray's start and its hit, and of the emitter or the world at its end. */
static void add_light_of_segment(const stage *shown, const path *current, const struct RTCRayHit *ray)
{
    vec direction = direction_of(ray);
    if (shown->lights.tree.has_balls) {
        vec start = (vec){ray->ray.org_x, ray->ray.org_y, ray->ray.org_z} + direction * ray->ray.tnear;
        float distance = ray->ray.tfar - ray->ray.tnear;
        path_add_light(current, lights_along(&shown->lights, &current->from, start, direction, distance));
    }
    if (ray->hit.geomID == RTC_INVALID_GEOMETRY_ID) {
        environment_draw world = {.direction = direction, .share = 1};
        environment_find(&shown->lights.world, &world, 1);
        escape(shown, current, &world);
        return;
    }
    gesso_hit hit = stage_hit(shown, ray, 0);
    if (!shown->geometry.traits[hit.instance].emits)
        return;
    gesso_point point;
    gesso_material material;
    shown->ctx.scene->points(shown->ctx.frame, &hit, 1, GESSO_EMISSION, &point, &material);
    vec position = context_place(&shown->ctx, point.position);
    float weight = lights_weigh_emitter(&shown->lights, &current->from, &hit, &point, position);
    path_add_light(current, clamped(vec_from(material.emission), 1e20F) * weight);
}

/*
 * Shadow rays find only a part of the direct light, and scattered rays find the rest. So a diffuse ray that hits an
 * instance which casts no shadow also collects the direct light behind it. It ignores glass of that kind altogether,
 * whose caustics would count the light twice. Glossy rays stop as usual, or reflections would be see-through.
 */
static void see_past_non_casters(wave *self, const path *current, struct RTCRayHit *ray)
{
    const instance_traits *traits = traits_at(self, ray);
    while (traits && traits->casts_no_shadow && traits->transmits && !traits->emits) {
        trace_past_hit(self, ray);
        traits = traits_at(self, ray);
    }
    struct RTCRayHit beyond = *ray;
    while (traits && traits->casts_no_shadow) {
        trace_past_hit(self, &beyond);
        add_light_of_segment(self->stage, current, &beyond);
        traits = traits_at(self, &beyond);
    }
}

void wave_finish(wave *self)
{
    for (wave_shade(self); self->count;) {
        geometry_intersect(&self->stage->geometry, &self->options, self->rays, self->count);
        for (uint32_t i = 0; self->stage->geometry.has_non_casters && i < self->count; i++)
            if (self->paths[i].is_diffuse_ray)
                see_past_non_casters(self, &self->paths[i], &self->rays[i]);
        uint16_t hits[WAVE_SIZE + BATCH_SIZE];
        uint32_t count = meet_lights(self, hits);
        self->count = 0;
        for (uint32_t done = 0; done < count; wave_shade(self)) {
            for (; done < count && self->visited.count < BATCH_SIZE; done++)
                arrive(self, &self->paths[hits[done]], &self->rays[hits[done]]);
            stage_read(self->stage, &self->visited, 0, self->visited.count);
        }
    }
}

void wave_start(wave *self, const surfaces *from, uint32_t index)
{
    surfaces *to = &self->visited;
    to->hits[to->count] = from->hits[index];
    to->points[to->count] = from->points[index];
    to->materials[to->count] = from->materials[index];
    if (++to->count == BATCH_SIZE)
        wave_shade(self);
    if (self->count > WAVE_SIZE)
        wave_finish(self);
}
