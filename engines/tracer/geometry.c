#include "engines/tracer/geometry.h"

#include "engines/common/embree.h"

#include <stdlib.h>
#include <string.h>

/* Rays are faster without instances. So a mesh that is used once is moved to its place, and so are the copies of all
 * others if together they have no more triangles than this. */
enum { MOST_COPIED_TRIANGLES = 1 << 18 };

/* Filter functions slow rays down, so triangles get only those that they need. */
enum { INTERSECT_FILTER = 1 << 0, OCCLUSION_FILTER = 1 << 1 };

static unsigned filters_needed(const instance_traits *traits)
{
    bool rays_may_pass = traits->tests_alpha || traits->hidden_from_camera;
    bool shadow_rays_may_pass = traits->tests_alpha || traits->transmits || traits->casts_no_shadow;
    return (rays_may_pass ? INTERSECT_FILTER : 0) | (shadow_rays_may_pass ? OCCLUSION_FILTER : 0);
}

static instance_traits traits_of(const gesso_instance *instance)
{
    return (instance_traits){.two_sided = instance->two_sided,
                             .holdout = instance->holdout,
                             .emits = instance->emits,
                             .unlit = instance->features & GESSO_MATERIAL_UNLIT,
                             .transmits = instance->features & GESSO_MATERIAL_TRANSMISSION,
                             .tests_alpha = !instance->opaque || instance->holdout,
                             .hidden_from_camera = instance->hidden_from_camera,
                             .casts_no_shadow = instance->casts_no_shadow};
}

static RTCScene new_scene(const geometry *self)
{
    RTCScene scene = rtcNewScene(self->device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST | EMBREE_ALLOW_QUERY_FILTER);
    return scene;
}

static void release(RTCScene *scene)
{
    if (*scene)
        rtcReleaseScene(*scene);
    *scene = NULL;
}

static void attach(const geometry *self, RTCScene *scene, RTCGeometry part, uint32_t id)
{
    *scene = *scene ? *scene : new_scene(self);
    embree_attach(*scene, part, id);
}

static RTCGeometry new_triangles(const geometry *self, const gesso_mesh *mesh, unsigned filters)
{
    RTCGeometry triangles = embree_triangles(self->device, mesh);
    if (filters & INTERSECT_FILTER)
        rtcSetGeometryIntersectFilterFunction(triangles, self->meets);
    if (filters & OCCLUSION_FILTER)
        rtcSetGeometryOccludedFilterFunction(triangles, self->shades);
    return triangles;
}

static void add_copy(geometry *self, const context *ctx, uint32_t index, const gesso_instance *instance,
                     const gesso_mesh *mesh)
{
    RTCGeometry triangles = new_triangles(self, mesh, filters_needed(&self->traits[index]));
    vec columns[4], *moved = rtcSetNewGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                     sizeof(vec), mesh->vertex_count);
    embree_columns(ctx, instance->transform, columns);
    for (uint32_t v = 0; moved && v < mesh->vertex_count; v++)
        moved[v] = columns[0] * mesh->vertices[v][0] + columns[1] * mesh->vertices[v][1] +
                   columns[2] * mesh->vertices[v][2] + columns[3];
    attach(self, &self->still, triangles, index);
}

static void build_mesh(geometry *self, const context *ctx, uint32_t index, const gesso_instance *instance,
                       const gesso_mesh *mesh)
{
    shared_mesh *shared = &self->meshes[instance->mesh];
    RTCGeometry triangles = new_triangles(self, mesh, shared->filters);
    uint32_t steps = instance->deforms ? ctx->scene->info(ctx->frame)->steps : 1;
    gesso_step step;
    rtcSetGeometryTimeStepCount(triangles, steps);
    for (uint32_t i = 0; i < steps && ctx->scene->step(ctx->frame, index, i, &step); i++)
        embree_share_vertices(triangles, i, instance->deforms ? step.vertices : mesh->vertices, mesh->vertex_count);
    attach(self, &shared->scene, triangles, 0);
    rtcCommitScene(shared->scene);
}

static void add_instance(geometry *self, const context *ctx, uint32_t index, const gesso_instance *instance,
                         const gesso_mesh *mesh)
{
    if (!self->meshes[instance->mesh].scene)
        build_mesh(self, ctx, index, instance, mesh);
    RTCGeometry placed = rtcNewGeometry(self->device, RTC_GEOMETRY_TYPE_INSTANCE);
    uint32_t steps = instance->animated ? ctx->scene->info(ctx->frame)->steps : 1;
    rtcSetGeometryInstancedScene(placed, self->meshes[instance->mesh].scene);
    rtcSetGeometryTimeStepCount(placed, steps);
    gesso_step step;
    for (uint32_t i = 0; i < steps && ctx->scene->step(ctx->frame, index, i, &step); i++) {
        vec columns[4];
        embree_columns(ctx, (const double(*)[4])step.transform, columns);
        /* Rays can't be taken into a mesh that is scaled flat, so that gets a little depth. */
        for (int axis = 0; axis < 3; axis++)
            if (largest(absolute(columns[axis])) == 0)
                columns[axis] = unit(cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3])) * 1e-6F;
        rtcSetGeometryTransform(placed, i, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, columns);
    }
    attach(self, instance->animated ? &self->moving : &self->still, placed, index);
}

static bool read_instance(const context *ctx, uint32_t index, gesso_instance *instance, gesso_mesh *mesh)
{
    return ctx->scene->instance(ctx->frame, index, instance) && ctx->scene->mesh(ctx->frame, instance->mesh, mesh);
}

static void forget_scene(geometry *self)
{
    release(&self->still);
    release(&self->moving);
    for (uint32_t i = 0; self->meshes && i < self->mesh_count; i++)
        release(&self->meshes[i].scene);
    free(self->meshes);
    free(self->traits);
    self->meshes = NULL;
    self->traits = NULL;
}

static bool build_still(geometry *self, const context *ctx)
{
    forget_scene(self);
    self->mesh_count = ctx->scene->info(ctx->frame)->mesh_count;
    self->instance_count = ctx->instance_count;
    self->has_non_casters = false;
    self->meshes = context_allocate(ctx, self->mesh_count, sizeof *self->meshes);
    self->traits = context_allocate(ctx, ctx->instance_count, sizeof *self->traits);
    uint32_t *uses = self->meshes && self->traits ? context_allocate(ctx, self->mesh_count, sizeof *uses) : NULL;
    if (!uses)
        return false;
    uint64_t copied = 0;
    gesso_instance each;
    gesso_mesh mesh;
    for (uint32_t i = 0; read_instance(ctx, i, &each, &mesh); i++) {
        self->traits[i] = traits_of(&each);
        self->meshes[each.mesh].filters |= filters_needed(&self->traits[i]);
        self->has_non_casters |= each.casts_no_shadow;
        copied += !each.animated && uses[each.mesh]++ ? mesh.triangle_count : 0;
    }
    for (uint32_t i = 0; read_instance(ctx, i, &each, &mesh); i++)
        if (!each.animated && mesh.triangle_count)
            (uses[each.mesh] == 1 || copied <= MOST_COPIED_TRIANGLES ? add_copy : add_instance)(self, ctx, i, &each,
                                                                                                &mesh);
    if (self->still)
        rtcCommitScene(self->still);
    free(uses);
    return true;
}

static void build_moving(geometry *self, const context *ctx)
{
    gesso_instance each;
    gesso_mesh mesh;
    release(&self->moving);
    for (uint32_t i = 0; read_instance(ctx, i, &each, &mesh); i++)
        if (each.deforms)
            release(&self->meshes[each.mesh].scene);
    for (uint32_t i = 0; read_instance(ctx, i, &each, &mesh); i++)
        if (each.animated && mesh.triangle_count)
            add_instance(self, ctx, i, &each, &mesh);
    if (self->moving)
        rtcCommitScene(self->moving);
}

/* The geometry's serial does not vouch for the traits of animated instances, so they are compared here. */
static bool traits_are_current(const geometry *self, const context *ctx)
{
    if (ctx->instance_count != self->instance_count)
        return false;
    gesso_instance instance;
    for (uint32_t i = 0; ctx->scene->instance(ctx->frame, i, &instance); i++) {
        instance_traits traits = traits_of(&instance);
        if (memcmp(&traits, &self->traits[i], sizeof traits) != 0)
            return false;
    }
    return true;
}

static bool still_is_current(const geometry *self, const context *ctx)
{
    const gesso_scene_info *info = ctx->scene->info(ctx->frame);
    if (self->serial == 0)
        return false;
    if (info->serial == self->serial)
        return true;
    return info->geometry_serial != 0 && info->geometry_serial == self->geometry_serial &&
           traits_are_current(self, ctx);
}

bool geometry_update(geometry *self, const context *ctx)
{
    const gesso_scene_info *info = ctx->scene->info(ctx->frame);
    if (!self->device)
        self->device = embree_device_new(ctx);
    bool built = self->device && (still_is_current(self, ctx) || build_still(self, ctx));
    if (built)
        build_moving(self, ctx);
    enum RTCError error = rtcGetDeviceError(self->device);
    if (error)
        ctx->drw->fail(ctx->frame, error == RTC_ERROR_OUT_OF_MEMORY ? "there is not enough memory"
                                                                    : "Embree could not build the scene");
    self->serial = built && !error ? info->serial : 0;
    self->geometry_serial = info->geometry_serial;
    return self->serial != 0;
}

void geometry_clear(geometry *self)
{
    forget_scene(self);
    if (self->device)
        rtcReleaseDevice(self->device);
}

void geometry_intersect(const geometry *self, embree_query *options, struct RTCRayHit *rays, uint32_t count)
{
    if (self->still)
        embree_intersect(self->still, options, rays, count);
    if (self->moving)
        embree_intersect(self->moving, options, rays, count);
}

void geometry_occlude(const geometry *self, embree_query *options, struct RTCRay *rays, uint32_t count)
{
    if (self->still)
        embree_occlude(self->still, options, rays, count);
    if (self->moving)
        embree_occlude(self->moving, options, rays, count);
}
