#include "engines/tracer/geometry.h"

#include "engines/common/bsdf.h"

#include "engines/common/embree.h"

#include <stdlib.h>
#include <string.h>

/*
 * Rays are faster without instancing. So a static mesh that is used once is flattened: its vertices are transformed
 * into the static scene. Meshes that are used more often are flattened too, if that adds no more triangles than this.
 */
enum { MAX_FLATTENED_TRIANGLES = 1 << 18 };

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
                             .has_extras = instance->features & BSDF_EXTRA_FEATURES,
                             .transmits = instance->features & GESSO_MATERIAL_TRANSMISSION,
                             .tests_alpha = !instance->opaque || instance->holdout,
                             .hidden_from_camera = instance->hidden_from_camera,
                             .casts_no_shadow = instance->casts_no_shadow,
                             .catcher = instance->catcher};
}

static bool is_traced(const geometry *self, const gesso_instance *instance, const gesso_mesh *mesh)
{
    return mesh->triangle_count > 0 && (instance->catcher || !self->only_catchers);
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

/* Makes the scene if it is NULL. */
static void attach(const geometry *self, RTCScene *scene, RTCGeometry part, uint32_t id)
{
    if (!*scene)
        *scene = new_scene(self);
    embree_attach(*scene, part, id);
}

static RTCGeometry new_triangles(const geometry *self, const gesso_mesh *mesh, unsigned filters)
{
    RTCGeometry triangles = embree_triangles(self->device, mesh);
    if (filters & INTERSECT_FILTER)
        rtcSetGeometryIntersectFilterFunction(triangles, self->intersect_filter);
    if (filters & OCCLUSION_FILTER)
        rtcSetGeometryOccludedFilterFunction(triangles, self->occlusion_filter);
    return triangles;
}

static void add_flattened(geometry *self, const context *ctx, uint32_t index, const gesso_instance *instance,
                          const gesso_mesh *mesh)
{
    RTCGeometry triangles = new_triangles(self, mesh, filters_needed(&self->traits[index]));
    vec *vertices = rtcSetNewGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(vec),
                                            mesh->vertex_count);
    vec columns[4];
    embree_columns(ctx, instance->transform, columns);
    for (uint32_t i = 0; vertices && i < mesh->vertex_count; i++)
        vertices[i] = transform_point(columns, mesh->vertices[i]);
    attach(self, &self->static_scene, triangles, index);
}

/* Builds the shared scene of an instance's mesh. One that deforms gets its vertices at every step of the motion. */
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

/* Embree inverts an instance's matrix, so an axis that is scaled to zero gets a little length. */
static void make_invertible(vec columns[4])
{
    const float little = 1e-6F;
    for (int axis = 0; axis < 3; axis++)
        if (largest(absolute(columns[axis])) == 0)
            columns[axis] = unit(cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3])) * little;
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
        make_invertible(columns);
        rtcSetGeometryTransform(placed, i, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, columns);
    }
    attach(self, instance->animated ? &self->animated_scene : &self->static_scene, placed, index);
}

static bool read_instance(const context *ctx, uint32_t index, gesso_instance *instance, gesso_mesh *mesh)
{
    return ctx->scene->instance(ctx->frame, index, instance) && ctx->scene->mesh(ctx->frame, instance->mesh, mesh);
}

static void release_scenes(geometry *self)
{
    release(&self->static_scene);
    release(&self->animated_scene);
    for (uint32_t i = 0; self->meshes && i < self->mesh_count; i++)
        release(&self->meshes[i].scene);
    free(self->meshes);
    free(self->traits);
    self->meshes = NULL;
    self->traits = NULL;
}

/* Starts afresh: reads the traits of all instances, and builds the static scene. False if memory runs out. */
static bool build_static(geometry *self, const context *ctx)
{
    release_scenes(self);
    self->mesh_count = ctx->scene->info(ctx->frame)->mesh_count;
    self->instance_count = ctx->instance_count;
    self->has_non_casters = false;
    self->has_catchers = false;
    self->has_lines = false;
    self->meshes = context_allocate(ctx, self->mesh_count, sizeof *self->meshes);
    self->traits = context_allocate(ctx, ctx->instance_count, sizeof *self->traits);
    if (!self->meshes || !self->traits)
        return false;
    uint32_t *static_uses = context_allocate(ctx, self->mesh_count, sizeof *static_uses);
    if (!static_uses)
        return false;

    uint64_t repeated_triangles = 0;
    gesso_instance instance;
    gesso_mesh mesh;
    for (uint32_t i = 0; read_instance(ctx, i, &instance, &mesh); i++) {
        self->traits[i] = traits_of(&instance);
        self->meshes[instance.mesh].filters |= filters_needed(&self->traits[i]);
        self->has_non_casters |= instance.casts_no_shadow;
        self->has_catchers |= instance.catcher;
        self->has_lines |= mesh.line_count > 0;
        if (instance.animated)
            continue;
        if (static_uses[instance.mesh] > 0)
            repeated_triangles += mesh.triangle_count;
        static_uses[instance.mesh]++;
    }
    for (uint32_t i = 0; read_instance(ctx, i, &instance, &mesh); i++) {
        if (instance.animated || !is_traced(self, &instance, &mesh))
            continue;
        if (static_uses[instance.mesh] == 1 || repeated_triangles <= MAX_FLATTENED_TRIANGLES)
            add_flattened(self, ctx, i, &instance, &mesh);
        else
            add_instance(self, ctx, i, &instance, &mesh);
    }
    if (self->static_scene)
        rtcCommitScene(self->static_scene);
    free(static_uses);
    return true;
}

/* Rigid meshes keep their hierarchies and are only placed again. Those that deform are rebuilt. */
static void build_animated(geometry *self, const context *ctx)
{
    gesso_instance instance;
    gesso_mesh mesh;
    release(&self->animated_scene);
    for (uint32_t i = 0; read_instance(ctx, i, &instance, &mesh); i++)
        if (instance.deforms)
            release(&self->meshes[instance.mesh].scene);
    for (uint32_t i = 0; read_instance(ctx, i, &instance, &mesh); i++)
        if (instance.animated && is_traced(self, &instance, &mesh))
            add_instance(self, ctx, i, &instance, &mesh);
    if (self->animated_scene)
        rtcCommitScene(self->animated_scene);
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

static bool static_scene_is_current(const geometry *self, const context *ctx)
{
    const gesso_scene_info *info = ctx->scene->info(ctx->frame);
    if (self->serial == 0)
        return false;
    if (info->serial == self->serial)
        return true;
    return info->geometry_serial != 0 && info->geometry_serial == self->geometry_serial &&
           traits_are_current(self, ctx);
}

bool geometry_check_device(const geometry *self, const context *ctx)
{
    enum RTCError error = rtcGetDeviceError(self->device);
    if (error)
        ctx->drw->fail(ctx->frame, error == RTC_ERROR_OUT_OF_MEMORY ? "there is not enough memory"
                                                                    : "Embree could not build the scene");
    return !error;
}

bool geometry_update(geometry *self, const context *ctx)
{
    const gesso_scene_info *info = ctx->scene->info(ctx->frame);
    if (!self->device)
        self->device = embree_device_new(ctx);
    bool built = self->device && (static_scene_is_current(self, ctx) || build_static(self, ctx));
    if (built)
        build_animated(self, ctx);
    self->serial = geometry_check_device(self, ctx) && built ? info->serial : 0;
    self->geometry_serial = info->geometry_serial;
    return self->serial != 0;
}

void geometry_clear(geometry *self)
{
    release_scenes(self);
    if (self->device)
        rtcReleaseDevice(self->device);
}

void geometry_intersect(const geometry *self, embree_query *query, struct RTCRayHit *rays, uint32_t count)
{
    if (self->static_scene)
        embree_intersect(self->static_scene, query, rays, count);
    if (self->animated_scene)
        embree_intersect(self->animated_scene, query, rays, count);
}

void geometry_occlude(const geometry *self, embree_query *query, struct RTCRay *rays, uint32_t count)
{
    if (self->static_scene)
        embree_occlude(self->static_scene, query, rays, count);
    if (self->animated_scene)
        embree_occlude(self->animated_scene, query, rays, count);
}
