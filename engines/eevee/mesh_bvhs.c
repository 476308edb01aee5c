#include "engines/eevee/mesh_bvhs.h"

#include <stdlib.h>

/* A mesh that has left the scene may only be hidden for a while. So many triangles of those keep their hierarchies. */
enum { SPARE_TRIANGLES = 1 << 20, SPARE_MESHES = 256 };

/* For a larger mesh, a good hierarchy takes longer to build than it saves a frame's rays. */
enum { WELL_BUILT_TRIANGLES = 1 << 16 };

static int by_serial(const void *a, const void *b)
{
    uint64_t first = ((const mesh_bvh *)a)->serial, second = ((const mesh_bvh *)b)->serial;
    return (first > second) - (first < second);
}

bool mesh_bvhs_update(mesh_bvhs *self, const context *ctx)
{
    uint32_t count = ctx->scene->info(ctx->frame)->mesh_count;
    if (!self->device)
        self->device = embree_device_new(ctx);
    mesh_bvh *all = self->device ? context_allocate(ctx, (size_t)count + SPARE_MESHES, sizeof *all) : NULL;
    if (!all)
        return false;
    if (self->count)
        qsort(self->all, self->count, sizeof *self->all, by_serial);
    gesso_mesh mesh;
    bool is_other_scene = count > 0;
    for (uint32_t i = 0; ctx->scene->mesh(ctx->frame, i, &mesh); i++) {
        all[i] = (mesh_bvh){mesh.serial, mesh.triangle_count};
        mesh_bvh *old = self->count ? bsearch(&all[i], self->all, self->count, sizeof *all, by_serial) : NULL;
        if (old) {
            all[i] = *old;
            old->scene = NULL;
            is_other_scene = false;
        }
    }

    uint32_t kept = count;
    uint64_t spare_triangles = 0;
    for (uint32_t i = self->count; i-- > 0;) { /* The newest come first. */
        const mesh_bvh *old = &self->all[i];
        if (!old->scene)
            continue;
        spare_triangles += old->triangle_count;
        if (!is_other_scene && kept < count + SPARE_MESHES && spare_triangles <= SPARE_TRIANGLES)
            all[kept++] = *old;
        else
            rtcReleaseScene(old->scene);
    }
    free(self->all);
    self->all = all;
    self->count = kept;
    return true;
}

RTCScene mesh_bvhs_new_scene(const mesh_bvhs *self)
{
    RTCScene scene = rtcNewScene(self->device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST | EMBREE_ALLOW_QUERY_FILTER);
    return scene;
}

RTCScene mesh_bvhs_get(mesh_bvhs *self, const context *ctx, const gesso_instance *instance)
{
    mesh_bvh *own = &self->all[instance->mesh];
    gesso_mesh mesh;
    if (own->scene || !own->triangle_count || !ctx->scene->mesh(ctx->frame, instance->mesh, &mesh))
        return own->scene;
    own->deforms = instance->deforms;
    own->scene = mesh_bvhs_new_scene(self);
    RTCGeometry triangles = embree_triangles(self->device, &mesh);
    embree_share_vertices(triangles, 0, mesh.vertices, mesh.vertex_count);
    if (instance->deforms || mesh.triangle_count > WELL_BUILT_TRIANGLES) {
        rtcSetGeometryBuildQuality(triangles, RTC_BUILD_QUALITY_LOW);
        rtcSetSceneBuildQuality(own->scene, RTC_BUILD_QUALITY_LOW);
    }
    embree_attach(own->scene, triangles, 0);
    rtcCommitScene(own->scene);
    return own->scene;
}

void mesh_bvhs_forget_deformed(mesh_bvhs *self)
{
    for (mesh_bvh *each = self->all; each < self->all + self->count; each++) {
        if (each->scene && each->deforms) {
            rtcReleaseScene(each->scene);
            each->scene = NULL;
        }
    }
}

void mesh_bvhs_clear(mesh_bvhs *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        if (self->all[i].scene)
            rtcReleaseScene(self->all[i].scene);
    if (self->device)
        rtcReleaseDevice(self->device);
    free(self->all);
    *self = (mesh_bvhs){0};
}
