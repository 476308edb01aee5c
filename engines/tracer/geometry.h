/* The scene's triangles in Embree. What stands still is built once, and the rest for each frame. */
#ifndef TRACER_GEOMETRY_H
#define TRACER_GEOMETRY_H

#include "engines/common/embree.h"

/* What paths ask of an instance at every hit. */
typedef struct {
    bool opaque, two_sided, holdout, emits, unlit, transmits;
} instance_traits;

typedef struct {
    RTCDevice device;
    RTCScene still, moving; /* Either may be NULL. */
    RTCScene *meshes;       /* Of those that are instanced. */
    uint32_t serial, mesh_count;
    instance_traits *traits;
    RTCFilterFunctionN meets, shades; /* Set these first. They judge hits on what rays and shadow rays may pass. */
} geometry;

/* On failure it fails the frame. */
bool geometry_update(geometry *self, const context *ctx);
void geometry_clear(geometry *self);

void geometry_intersect(const geometry *self, embree_query *options, struct RTCRayHit *rays, uint32_t count);
void geometry_occlude(const geometry *self, embree_query *options, struct RTCRay *rays, uint32_t count);

static inline uint32_t geometry_instance(uint32_t instance_id, uint32_t geometry_id)
{
    return instance_id == RTC_INVALID_GEOMETRY_ID ? geometry_id : instance_id;
}

/* How far off a surface a point must be, for rounding not to put it back. */
static inline float geometry_margin(vec position, const gesso_point *point)
{
    return 1.5e-6F * (largest(absolute(position)) + point->size);
}

#endif
