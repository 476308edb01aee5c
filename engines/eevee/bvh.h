/*
 * The scene as Embree has it: a hierarchy for each mesh, and one over their instances. An edit or an animation rebuilds
 * only the upper one, and those of the meshes whose vertices have changed.
 */
#ifndef EEVEE_BVH_H
#define EEVEE_BVH_H

#include "engines/eevee/mesh_bvhs.h"

/* What shading needs to know of an instance, as gesso_instance has it. */
typedef struct {
    vec half_size; /* Of the box around it. */
    uint64_t light_links;
    float scale; /* The mean factor by which its transform enlarges lengths. */
    uint16_t features;
    bool opaque : 1, emits : 1, holdout : 1, catcher : 1, hidden_from_camera : 1, casts_no_shadow : 1;
    bool stops_all_rays : 1;
    bool is_placed : 1; /* It is in the hierarchy. One without triangles, or scaled to nothing, is not. */
} instance_traits;

/* It starts as zeros. */
typedef struct {
    mesh_bvhs meshes;
    RTCScene scene;
    instance_traits *traits; /* For each instance. */
    bool stops_all_rays;     /* Every instance does. */
    bool has_catchers;

    /* What `scene` was built for. */
    uint32_t geometry_serial, instance_count;
    double anchor[3];
} bvh;

/* Call it in each draw callback. On failure it fails the frame and returns false. */
bool bvh_update(bvh *self, const context *ctx);
void bvh_clear(bvh *self);

#endif
