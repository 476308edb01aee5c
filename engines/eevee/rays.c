#include "engines/eevee/rays.h"

#include "engines/eevee/lights.h"

#include <stdlib.h>

enum { MOST_CANDIDATES = 32, MOST_LAYERS = 16 };

struct rays {
    const context *ctx;
    mesh_bvhs *meshes;
    RTCScene scene;
    gesso_instance *instances;
    light *lights;
    uint32_t light_count;
    bool all_block_light;
};

bool rays_include(const gesso_instance *instance)
{
    const double(*m)[4] = instance->transform;
    double determinant = 0;
    for (int i = 0; i < 3; i++)
        determinant += m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
    return !instance->animated && fabs(determinant) > 1e-30;
}

static void add_instance(rays *self, uint32_t index, const gesso_instance *instance)
{
    const context *ctx = self->ctx;
    RTCScene mesh = rays_include(instance) ? mesh_bvhs_get(self->meshes, ctx, instance->mesh) : NULL;
    if (!mesh)
        return;
    vec columns[4];
    embree_columns(ctx, instance->transform, columns);
    RTCGeometry placed = rtcNewGeometry(self->meshes->device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(placed, mesh);
    rtcSetGeometryTransform(placed, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, columns);
    embree_attach(self->scene, placed, index);
    self->all_block_light &=
        instance->opaque && !instance->casts_no_shadow && !(instance->features & GESSO_MATERIAL_TRANSMISSION);
}

static bool build(rays *self)
{
    const context *ctx = self->ctx;
    gesso_light source;
    self->scene = rtcNewScene(self->meshes->device);
    for (uint32_t i = 0; i < ctx->instance_count && ctx->scene->instance(ctx->frame, i, &self->instances[i]); i++)
        add_instance(self, i, &self->instances[i]);
    rtcCommitScene(self->scene);
    for (uint32_t i = 0; light_read(ctx, i, &self->lights[self->light_count], &source); i++)
        self->light_count += !source.animated;
    return rtcGetDeviceError(self->meshes->device) == RTC_ERROR_NONE;
}

rays *rays_new(const context *ctx, mesh_bvhs *meshes)
{
    const gesso_scene_info *info = ctx->scene->info(ctx->frame);
    rays *self = context_allocate(ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (rays){ctx, meshes, .instances = context_allocate(ctx, info->instance_count, sizeof(gesso_instance)),
                   .lights = context_allocate(ctx, info->light_count, sizeof(light)), .all_block_light = true};
    if (mesh_bvhs_update(meshes, ctx) && self->instances && self->lights && build(self))
        return self;
    ctx->drw->fail(ctx->frame, "Embree could not build the scene for baking; engines.eevee.bounces: 0 does without");
    rays_free(self);
    return NULL;
}

void rays_free(rays *self)
{
    if (self->scene)
        rtcReleaseScene(self->scene);
    free(self->instances);
    free(self->lights);
    free(self);
}

static struct RTCRay make_ray(vec from, vec direction, float start, float end)
{
    return (struct RTCRay){from[0],      from[1],      from[2],     start,      direction[0],
                           direction[1], direction[2], .tfar = end, .mask = ~0U};
}

/* In place of an object to ignore: a shadow ray ignores all that cast no shadow. */
#define NON_CASTERS (NO_OBJECT - 1)

static bool is_ignored(const gesso_instance *instance, uint32_t ignored)
{
    return ignored == NON_CASTERS ? instance->casts_no_shadow : instance->object == ignored;
}

/* The direction's last number is how far to look. */
static bool cast(const rays *self, vec from, vec direction, uint32_t ignored, uint32_t *random, ray_hit *hit)
{
    const context *ctx = self->ctx;
    embree_query options;
    embree_query_init(&options);
    hit->distance = 0;
    for (int layer = 0; layer < MOST_LAYERS; layer++) {
        struct RTCRayHit found = {make_ray(from, direction, hit->distance * 1.0001F, direction[3]),
                                  {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
        embree_intersect(self->scene, &options, &found, 1);
        gesso_hit place = {found.hit.instID[0],
                           found.hit.primID,
                           {found.hit.u, found.hit.v},
                           {direction[0], direction[1], direction[2]}};
        gesso_point there;
        gesso_material material;
        if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID ||
            !ctx->scene->points(ctx->frame, &place, 1, GESSO_WHOLE_MATERIAL, &there, &material))
            return false;
        vec normal = vec_from(there.face_normal), point = with_last(from + direction * found.ray.tfar, 0);
        *hit = (ray_hit){found.ray.tfar,
                         point + normal * (3e-5F * (largest(absolute(point)) + found.ray.tfar)),
                         normal,
                         clamped(vec_from(material.base_color), 1),
                         clamped(vec_from(material.emission), self->instances[place.instance].emits ? 65504 : 0),
                         there.front};
        float passed = clamp(material.transmission, 0, 1) * (1 - clamp(material.metallic, 0, 1));
        if (random_next(random) < least(material.alpha, 1) * (1 - passed) &&
            !is_ignored(&self->instances[place.instance], ignored))
            return true;
    }
    return false;
}

bool rays_cast(const rays *self, vec from, vec direction, uint32_t ignored, uint32_t *random, ray_hit *hit)
{
    return cast(self, from, with_last(direction, INFINITY), ignored, random, hit);
}

static bool reaches(const rays *self, const light *source, vec from, vec way, uint32_t *random)
{
    way[3] -= source->color[3] + 1e-3F;
    if (source->shadow_side == 0 || way[3] <= 0)
        return true;
    if (!self->all_block_light)
        return !cast(self, from, way, NON_CASTERS, random, &(ray_hit){0});
    embree_query options;
    struct RTCRay ray = make_ray(from, way, 0, way[3]);
    embree_query_init(&options);
    embree_occlude(self->scene, &options, &ray, 1);
    return ray.tfar >= 0;
}

/* All lights' sum, or that of an even choice, times the part that gets through: Heitz, Hill and McGuire, "Combining
 * Analytic Direct Illumination and Stochastic Shadows", 2018. */
vec rays_direct_light(const rays *self, const ray_hit *hit, int samples, uint32_t *random)
{
    uint32_t stride = (self->light_count + MOST_CANDIDATES - 1) / MOST_CANDIDATES, count = 0;
    const light *first = self->lights + (uint32_t)(random_next(random) * (float)stride);
    vec sum = {0}, ways[MOST_CANDIDATES];
    float totals[MOST_CANDIDATES];
    for (size_t i = 0; i < self->light_count - (size_t)(first - self->lights); i += stride, count++) {
        vec irradiance = light_at(first + i, hit->point, &ways[count]);
        sum += irradiance * most(dot(ways[count], hit->normal), 0);
        totals[count] = brightness(sum);
    }
    float start = random_next(random), step = brightness(sum) / (float)samples;
    int taken = 0, seen = 0;
    for (uint32_t i = 0; i < count && step > 0; i++) {
        int before = taken;
        taken = (int)least(ceilf(totals[i] / step - start), (float)samples);
        if (taken > before && reaches(self, first + (size_t)i * stride, hit->point, ways[i], random))
            seen += taken - before;
    }
    return hit->emission + hit->albedo * sum * ((float)seen * (float)stride / ((float)samples * PI));
}
