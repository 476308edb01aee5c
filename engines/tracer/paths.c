#include "engines/tracer/paths.h"

static inline gesso_hit hit_of(const stage *self, const struct RTCRayHit *ray, float width)
{
    return (gesso_hit){geometry_instance(ray->hit.instID[0], ray->hit.geomID),
                       ray->hit.primID,
                       {ray->hit.u, ray->hit.v},
                       {ray->ray.dir_x, ray->ray.dir_y, ray->ray.dir_z},
                       width,
                       ray->ray.time,
                       self->time};
}

static inline void read_surface(const stage *self, surface *found)
{
    self->ctx.scene->point(self->ctx.frame, &found->hit, GESSO_WHOLE_MATERIAL, &found->point, &found->material);
}

void stage_find_surface(const stage *self, const struct RTCRayHit *ray, float width, surface *found)
{
    found->hit = hit_of(self, ray, width);
    read_surface(self, found);
}

void wave_init(wave *self, const stage *shown)
{
    rtcInitIntersectContext(&self->options);
    self->stage = shown;
    self->count = self->visit_count = self->shadow_count = 0;
}

/* Through glass alone the camera sees the background, if there is one. */
static inline void escape(const stage *shown, const path *self, vec direction)
{
    float behind[4] = {0};
    if (!self->reflected)
        shown->film->background(shown->ctx.frame, self->row, (const float[]){direction[0], direction[1], direction[2]},
                                behind);
    path_add_light(self, behind[3] > 0 && self->from.density == 0
                             ? vec_from(behind)
                             : lights_beyond(&shown->lights, &self->from, direction));
}

static inline void arrive(wave *self, const path *current, const struct RTCRayHit *ray)
{
    const stage *shown = self->stage;
    vec direction = {ray->ray.dir_x, ray->ray.dir_y, ray->ray.dir_z};
    if (shown->lights.tree.has_balls && current->from.density > 0)
        path_add_light(current,
                       lights_along(&shown->lights, &current->from,
                                    (vec){ray->ray.org_x, ray->ray.org_y, ray->ray.org_z}, direction, ray->ray.tfar));
    if (ray->hit.geomID == RTC_INVALID_GEOMETRY_ID) {
        escape(shown, current, direction);
        return;
    }
    visit *next = &self->visits[self->visit_count++];
    next->path = *current;
    next->path.width += current->spread * ray->ray.tfar;
    next->at.hit = hit_of(shown, ray, next->path.width);
    for (int c = 0; c < 3 && largest(current->absorption) > 0; c++)
        next->path.throughput[c] *= expf(-current->absorption[c] * ray->ray.tfar);
}

void wave_finish(wave *self)
{
    for (wave_shade(self); self->count;) {
        uint32_t count = self->count;
        geometry_intersect(&self->stage->geometry, &self->options, self->rays, count);
        self->count = 0;
        for (uint32_t done = 0; done < count; wave_shade(self)) {
            for (; done < count && self->visit_count < BATCH_SIZE; done++)
                arrive(self, &self->paths[done], &self->rays[done]);
            for (uint32_t i = 0; i < self->visit_count; i++)
                read_surface(self->stage, &self->visits[i].at);
        }
    }
}

void wave_start(wave *self)
{
    if (++self->visit_count == BATCH_SIZE)
        wave_shade(self);
    if (self->count > WAVE_SIZE)
        wave_finish(self);
}
