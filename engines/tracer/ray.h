/* Embree's rays: how the tracer makes them, and how it reads what they hit. */
#ifndef TRACER_RAY_H
#define TRACER_RAY_H

#include "engines/common/embree.h"

/* The id of a ray that starts at the camera. It hits every surface whose alpha is above zero. */
#define PRIMARY_RAY 0

/*
 * The ids of a path's later rays are random, to seed the stochastic alpha test, but for this bit. It is set once the
 * path has been scattered. Until then the ray counts as a camera ray, even behind a smooth thin wall.
 */
#define SCATTERED_RAY 1U

/* A hit's distance times this is some 16 units in the last place further on, so a ray from there misses that hit. */
#define JUST_PAST_HIT 1.000002F

static inline struct RTCRay ray_make(vec origin, vec direction, float end, float shutter, uint32_t id)
{
    /* Whole vectors, because a copy would have to wait for stores of single fields. */
    union {
        struct {
            vec origin_and_start, direction_and_time;
            int_quad end_mask_id_and_flags;
        } vectors;
        struct RTCRay ray;
    } made = {
        {with_last(origin, 0), with_last(direction, shutter), (int_quad)(vec){end} | (int_quad){0, ~0, (int32_t)id}}};
    return made.ray;
}

static inline vec ray_origin(const struct RTCRayHit *self)
{
    return (vec){self->ray.org_x, self->ray.org_y, self->ray.org_z};
}

static inline vec ray_direction(const struct RTCRayHit *self)
{
    return (vec){self->ray.dir_x, self->ray.dir_y, self->ray.dir_z};
}

/* Embree needs this before each trace. */
static inline void ray_clear_hit(struct RTCRayHit *self)
{
    self->hit.geomID = RTC_INVALID_GEOMETRY_ID;
    self->hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
}

static inline bool ray_has_hit(const struct RTCRayHit *self)
{
    return self->hit.geomID != RTC_INVALID_GEOMETRY_ID;
}

/* The host's index of an instance is Embree's instance id, or its geometry id if geometry.c flattened it. */
static inline uint32_t instance_from_ids(uint32_t instance_id, uint32_t geometry_id)
{
    return instance_id == RTC_INVALID_GEOMETRY_ID ? geometry_id : instance_id;
}

static inline uint32_t ray_instance(const struct RTCRayHit *self)
{
    return instance_from_ids(self->hit.instID[0], self->hit.geomID);
}

/* The ray's hit as the host takes it. `width` is that of the ray cone there, and `time` the frame's. */
static inline gesso_hit ray_hit(const struct RTCRayHit *self, float width, float time)
{
    return (gesso_hit){.instance = ray_instance(self),
                       .triangle = self->hit.primID,
                       .weights = {self->hit.u, self->hit.v},
                       .direction = {self->ray.dir_x, self->ray.dir_y, self->ray.dir_z},
                       .width = width,
                       .shutter = self->ray.time,
                       .time = time};
}

/* How far off a surface a ray must start or end so as not to hit it through rounding. */
static inline float ray_epsilon(vec position, const gesso_point *point)
{
    const float relative_error = 1.5e-6F; /* About 12 units in the last place. */
    return relative_error * (largest(absolute(position)) + point->size);
}

#endif
