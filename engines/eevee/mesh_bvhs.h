/* A bounding volume hierarchy for each mesh, kept by the mesh's serial so that an edit rebuilds only
 * what it changes. */
#ifndef EEVEE_MESH_BVHS_H
#define EEVEE_MESH_BVHS_H

#include "engines/common/embree.h"

typedef struct {
    uint64_t serial;
    uint32_t triangle_count;
    RTCScene scene; /* NULL until it is needed. */
    bool deforms;
} mesh_bvh;

/* It starts as zeros. */
typedef struct {
    RTCDevice device;
    mesh_bvh *all; /* One for each of the scene's meshes, then some that it no longer has. */
    uint32_t count;
} mesh_bvhs;

/* Matches the hierarchies to the scene's meshes. False if there is no memory, or no Embree device. */
bool mesh_bvhs_update(mesh_bvhs *self, const context *ctx);

/* That of an instance's mesh, which it builds if need be. NULL if the mesh has no triangles. */
RTCScene mesh_bvhs_get(mesh_bvhs *self, const context *ctx, const gesso_instance *instance);

/* Drops those of the meshes that deform, whose vertices may have changed since the last draw callback. */
void mesh_bvhs_forget_deformed(mesh_bvhs *self);

/* An empty scene with the flags that rays.c relies on. */
RTCScene mesh_bvhs_new_scene(const mesh_bvhs *self);

void mesh_bvhs_clear(mesh_bvhs *self);

#endif
