/*
 * The scene's triangles in Embree's bounding volume hierarchies (Wald et al., "Embree: A Kernel Framework for Efficient
 * CPU Ray Tracing", 2014). Static instances are in one, which is kept until the geometry is edited. Animated instances
 * are in another, which is built for each frame. Positions count from the context's anchor.
 */
#ifndef TRACER_GEOMETRY_H
#define TRACER_GEOMETRY_H

#include "engines/common/embree.h"

/* The fields of a gesso_instance that paths read at every hit, packed for the cache. */
typedef struct {
    bool two_sided, holdout, emits, unlit, transmits;
    bool has_extras;
    bool tests_alpha; /* Its material's alpha decides whether a ray passes. */
    bool hidden_from_camera, casts_no_shadow, catcher;
} instance_traits;

/* An Embree scene of one mesh, which its instances share. */
typedef struct {
    RTCScene scene;   /* NULL until an instance needs it. */
    unsigned filters; /* The filter functions that any of its instances needs. */
} shared_mesh;

/* It starts as zeros, but for the two filter functions and `only_catchers`. */
typedef struct {
    RTCDevice device;
    RTCScene static_scene, animated_scene; /* Either is NULL if it would be empty. */
    shared_mesh *meshes;
    instance_traits *traits;
    uint32_t mesh_count, instance_count;
    uint32_t serial, geometry_serial; /* The host's, at the last update. `serial` is zero if that failed. */
    bool has_non_casters;             /* Some instance casts no shadow. */
    bool has_catchers, has_lines;     /* Some instance is a shadow catcher; some has lines or points. */
    bool only_catchers;               /* Rays meet no other instances. */

    /* These judge the hits on instances that a path's ray, or a shadow ray, may pass. */
    RTCFilterFunctionN intersect_filter, occlusion_filter;
} geometry;

/* Call it before each frame. On failure it fails the frame and returns false. */
bool geometry_update(geometry *self, const context *ctx);
void geometry_clear(geometry *self);

/* If Embree has had an error since the last call, it fails the frame and returns false. */
bool geometry_check_device(const geometry *self, const context *ctx);

/* Finds each ray's nearest hit. */
void geometry_intersect(const geometry *self, embree_query *query, struct RTCRayHit *rays, uint32_t count);

/* Sets `tfar` to minus infinity in each ray that is blocked. */
void geometry_occlude(const geometry *self, embree_query *query, struct RTCRay *rays, uint32_t count);

#endif
