#include "engines/eevee/bvh.h"

#include <stdlib.h>
#include <string.h>

static float scale_of(const gesso_instance *instance)
{
    const double(*m)[4] = instance->transform;
    double determinant = 0;
    for (int i = 0; i < 3; i++)
        determinant += m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
    return (float)cbrt(fabs(determinant));
}

static instance_traits read_traits(const gesso_instance *instance, box bounds)
{
    bool transmits = instance->features & GESSO_MATERIAL_TRANSMISSION;
    return (instance_traits){.half_size = (bounds.high - bounds.low) * 0.5F,
                             .scale = transmits ? scale_of(instance) : 1,
                             .light_links = instance->light_links,
                             .features = (uint16_t)instance->features,
                             .opaque = instance->opaque,
                             .emits = instance->emits,
                             .holdout = instance->holdout,
                             .catcher = instance->catcher,
                             .hidden_from_camera = instance->hidden_from_camera,
                             .casts_no_shadow = instance->casts_no_shadow,
                             .stops_all_rays = instance->opaque && !transmits && !instance->catcher &&
                                               !instance->hidden_from_camera && !instance->casts_no_shadow};
}

/* Embree inverts an instance's matrix, so an axis that is scaled to zero gets a little length. False if two are. */
static bool make_invertible(vec columns[4])
{
    const float little = 1e-6F;
    for (int axis = 0; axis < 3; axis++)
        if (largest(absolute(columns[axis])) == 0)
            columns[axis] = unit(cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3])) * little;
    return fabsf(dot(columns[0], cross(columns[1], columns[2]))) > 1e-36F;
}

/* Puts an instance into the upper hierarchy, which has no geometry of that index. */
static void place(bvh *self, const context *ctx, uint32_t index, const gesso_instance *instance)
{
    RTCScene mesh = mesh_bvhs_get(&self->meshes, ctx, instance);
    vec columns[4];
    embree_columns(ctx, instance->transform, columns);
    if (!mesh || !make_invertible(columns))
        return;
    RTCGeometry placed = rtcNewGeometry(self->meshes.device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(placed, mesh);
    rtcSetGeometryTransform(placed, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, columns);
    embree_attach(self->scene, placed, index);
    self->traits[index].is_placed = true;
}

static bool static_instances_are_current(const bvh *self, const context *ctx)
{
    return self->scene && self->geometry_serial == ctx->scene->info(ctx->frame)->geometry_serial &&
           self->instance_count == ctx->instance_count && self->anchor[0] == ctx->anchor[0] &&
           self->anchor[1] == ctx->anchor[1] && self->anchor[2] == ctx->anchor[2];
}

static void release_scene(bvh *self)
{
    if (self->scene)
        rtcReleaseScene(self->scene);
    free(self->traits);
    self->scene = NULL;
    self->traits = NULL;
}

static bool start_afresh(bvh *self, const context *ctx)
{
    release_scene(self);
    self->traits = context_allocate(ctx, ctx->instance_count, sizeof *self->traits);
    if (!self->traits || !mesh_bvhs_update(&self->meshes, ctx))
        return false;
    self->scene = mesh_bvhs_new_scene(&self->meshes);
    self->geometry_serial = ctx->scene->info(ctx->frame)->geometry_serial;
    self->instance_count = ctx->instance_count;
    memcpy(self->anchor, ctx->anchor, sizeof self->anchor);
    return self->scene != NULL;
}

static void update_instances(bvh *self, const context *ctx, bool keeps_static)
{
    mesh_bvhs_forget_deformed(&self->meshes);
    self->stops_all_rays = true;
    self->has_catchers = false;
    gesso_instance instance;
    for (uint32_t i = 0; ctx->scene->instance(ctx->frame, i, &instance); i++) {
        bool was_placed = self->traits[i].is_placed;
        self->traits[i] = read_traits(&instance, ctx->boxes[i]);
        self->stops_all_rays &= self->traits[i].stops_all_rays;
        self->has_catchers |= instance.catcher;
        if (keeps_static && !instance.animated) {
            self->traits[i].is_placed = was_placed;
            continue;
        }
        if (was_placed)
            rtcDetachGeometry(self->scene, i);
        place(self, ctx, i, &instance);
    }
    rtcCommitScene(self->scene);
}

bool bvh_update(bvh *self, const context *ctx)
{
    bool keeps_static = static_instances_are_current(self, ctx);
    bool started = keeps_static || start_afresh(self, ctx);
    if (started)
        update_instances(self, ctx, keeps_static);
    enum RTCError error = rtcGetDeviceError(self->meshes.device);
    if (started && error == RTC_ERROR_NONE)
        return true;
    ctx->drw->fail(ctx->frame, error == RTC_ERROR_OUT_OF_MEMORY ? "there is not enough memory"
                                                                : "Embree could not build the scene");
    bvh_clear(self);
    return false;
}

void bvh_clear(bvh *self)
{
    release_scene(self);
    mesh_bvhs_clear(&self->meshes);
}
