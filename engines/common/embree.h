/* The host's meshes and our vectors, as Embree takes them. All that differs between Embree 3 and 4 is here. */
#ifndef COMMON_EMBREE_H
#define COMMON_EMBREE_H

#include "engines/common/context.h"

#include <stdio.h>

#if EMBREE_MAJOR == 4
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext embree_context;
#define embree_context_init rtcInitRayQueryContext
#define EMBREE_ALLOW_QUERY_FILTER RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext embree_context;
#define embree_context_init rtcInitIntersectContext
#define EMBREE_ALLOW_QUERY_FILTER RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION
#endif

/* The options with which rays are traced. Filter functions are given its address as their context. */
typedef struct {
    embree_context context;
    bool coherent;             /* The rays of one call run close together. */
    RTCFilterFunctionN filter; /* Judges every hit, unless it is NULL. The scene needs EMBREE_ALLOW_QUERY_FILTER. */
} embree_query;

static inline void embree_query_init(embree_query *query)
{
    *query = (embree_query){0};
    embree_context_init(&query->context);
}

/* embree_intersect finds each ray's nearest hit. embree_occlude sets a blocked ray's `tfar` to minus infinity. */
#if EMBREE_MAJOR == 4
static inline void embree_intersect(RTCScene scene, embree_query *query, struct RTCRayHit *batch, uint32_t count)
{
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &query->context;
    arguments.filter = query->filter;
    arguments.flags = query->filter ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : RTC_RAY_QUERY_FLAG_NONE;
    for (uint32_t i = 0; i < count; i++)
        rtcIntersect1(scene, &batch[i], &arguments);
}

static inline void embree_occlude(RTCScene scene, embree_query *query, struct RTCRay *batch, uint32_t count)
{
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.context = &query->context;
    for (uint32_t i = 0; i < count; i++)
        rtcOccluded1(scene, &batch[i], &arguments);
}
#else
static inline void embree_intersect(RTCScene scene, embree_query *query, struct RTCRayHit *batch, uint32_t count)
{
    embree_context options = query->context;
    query->context.filter = query->filter;
    query->context.flags = query->coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : options.flags;
    rtcIntersect1M(scene, &query->context, batch, count, sizeof *batch);
    query->context = options;
}

static inline void embree_occlude(RTCScene scene, embree_query *query, struct RTCRay *batch, uint32_t count)
{
    rtcOccluded1M(scene, &query->context, batch, count, sizeof *batch);
}
#endif

/* The same for one ray, and for a packet of rays that run close together. These use the query's filter
 * for shadows too. */
enum { EMBREE_PACKET_SIZE = 8 };

#if EMBREE_MAJOR == 4
static inline void embree_intersect_one(RTCScene scene, embree_query *query, struct RTCRayHit *ray)
{
    embree_intersect(scene, query, ray, 1);
}

static inline struct RTCOccludedArguments embree_occlusion_arguments(embree_query *query, enum RTCRayQueryFlags flags)
{
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.context = &query->context;
    arguments.filter = query->filter;
    arguments.flags = query->filter ? flags | RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : flags;
    return arguments;
}

static inline void embree_occlude_one(RTCScene scene, embree_query *query, struct RTCRay *ray)
{
    struct RTCOccludedArguments arguments = embree_occlusion_arguments(query, RTC_RAY_QUERY_FLAG_INCOHERENT);
    rtcOccluded1(scene, ray, &arguments);
}

static inline void embree_occlude_packet(RTCScene scene, embree_query *query, const int *valid, struct RTCRay8 *rays)
{
    struct RTCOccludedArguments arguments = embree_occlusion_arguments(query, RTC_RAY_QUERY_FLAG_COHERENT);
    rtcOccluded8(valid, scene, rays, &arguments);
}
#else
static inline void embree_intersect_one(RTCScene scene, embree_query *query, struct RTCRayHit *ray)
{
    query->context.filter = query->filter;
    rtcIntersect1(scene, &query->context, ray);
}

static inline void embree_occlude_one(RTCScene scene, embree_query *query, struct RTCRay *ray)
{
    query->context.filter = query->filter;
    rtcOccluded1(scene, &query->context, ray);
}

static inline void embree_occlude_packet(RTCScene scene, embree_query *query, const int *valid, struct RTCRay8 *rays)
{
    query->context.filter = query->filter;
    query->context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    rtcOccluded8(valid, scene, &query->context, rays);
}
#endif

/* A device that builds with no more threads than the host has. */
static inline RTCDevice embree_device_new(const context *ctx)
{
    char options[32];
    snprintf(options, sizeof options, "threads=%u", ctx->tools->thread_count());
    return rtcNewDevice(options);
}

/* A geometry that borrows the mesh's indices, and has no vertices yet. */
static inline RTCGeometry embree_triangles(RTCDevice device, const gesso_mesh *mesh)
{
    RTCGeometry triangles = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(triangles, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->triangles, 0,
                               sizeof *mesh->triangles, mesh->triangle_count);
    return triangles;
}

static inline void embree_share_vertices(RTCGeometry triangles, uint32_t step, const float (*vertices)[4],
                                         uint32_t count)
{
    rtcSetSharedGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, step, RTC_FORMAT_FLOAT3, vertices, 0,
                               sizeof *vertices, count);
}

/* Commits a geometry and hands it over to the scene, in which hits on it have this id. */
static inline void embree_attach(RTCScene scene, RTCGeometry part, uint32_t id)
{
    rtcCommitGeometry(part);
    rtcAttachGeometryByID(scene, part, id);
    rtcReleaseGeometry(part);
}

/* The columns of an instance's matrix, with its translation counted from the context's anchor. */
static inline void embree_columns(const context *ctx, const double transform[3][4], vec columns[4])
{
    for (int i = 0; i < 3; i++)
        columns[i] = (vec){(float)transform[0][i], (float)transform[1][i], (float)transform[2][i]};
    columns[3] = context_place(ctx, (const double[]){transform[0][3], transform[1][3], transform[2][3]});
}

#endif
