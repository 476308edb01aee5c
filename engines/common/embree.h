/* The host's meshes and our vectors, as Embree takes them. */
#ifndef COMMON_EMBREE_H
#define COMMON_EMBREE_H

#include "engines/common/context.h"

#include <embree3/rtcore.h>

/* It borrows the mesh's triangles, and has no vertices yet. */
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

/* The scene takes the part over. */
static inline void embree_attach(RTCScene scene, RTCGeometry part, uint32_t id)
{
    rtcCommitGeometry(part);
    rtcAttachGeometryByID(scene, part, id);
    rtcReleaseGeometry(part);
}

/* An instance's transform, from the context's anchor. */
static inline void embree_columns(const context *ctx, const double transform[3][4], vec columns[4])
{
    for (int i = 0; i < 3; i++)
        columns[i] = (vec){(float)transform[0][i], (float)transform[1][i], (float)transform[2][i]};
    columns[3] = context_place(ctx, (const double[]){transform[0][3], transform[1][3], transform[2][3]});
}

#endif
