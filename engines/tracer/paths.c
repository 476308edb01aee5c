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

void wave_finish(wave *self)
{
    for (wave_shade(self); self->count;) {
        geometry_intersect(&self->stage->geometry, &self->options, self->rays, self->count);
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
