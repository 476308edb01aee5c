/* The scene's triangles in Embree. What stands still is built once, and the rest for each frame. */
#ifndef TRACER_GEOMETRY_H
#define TRACER_GEOMETRY_H

#include "engines/common/embree.h"

/* What paths ask of an instance at every hit. */
typedef struct {
    bool two_sided, holdout, emits, unlit, transmits;
    bool tests_alpha; /* Its material's alpha decides whether a ray passes. */
    bool hidden_from_camera, casts_no_shadow;
} instance_traits;

/* An Embree scene of one mesh, which its instances share. */
typedef struct {
    RTCScene scene;   /* NULL until an instance needs it. */
    unsigned filters; /* Those that any of its instances needs. */
} shared_mesh;

typedef struct {
    RTCDevice device;
    RTCScene still, moving; /* Either may be NULL. */
    shared_mesh *meshes;
    instance_traits *traits;
    uint32_t mesh_count, instance_count;
    uint32_t serial, geometry_serial; /* The scene's, when the traits were read and when `still` was built. */
    bool has_non_casters;             /* Some instance casts no shadow. */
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
