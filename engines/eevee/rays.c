#include "engines/eevee/rays.h"

enum { GLASS_BATCH = 32 };

/* What Embree hands to a filter function as its context. A ray's id is its index here. */
typedef struct {
    embree_query query;
    const lit_scene *scene;
    ray *rays;

    /* The glass that shadow rays have met. Its materials are evaluated together, which is much faster. */
    uint32_t glass_count;
    gesso_hit glass_hits[GLASS_BATCH];
    ray *glass_rays[GLASS_BATCH];
} ray_query;

typedef struct RTCFilterFunctionNArguments candidate_hits;

enum { REJECT = 0 };

vec volume_absorption(const gesso_material *material)
{
    float distance = most(material->attenuation_distance, 1e-9F);
    vec absorption = {0};
    for (int channel = 0; channel < 3; channel++)
        absorption[channel] = -logf(clamp(material->attenuation_color[channel], 1e-6F, 1)) / distance;
    return absorption;
}

vec volume_transmittance(vec absorption, float distance)
{
    if (!(largest(absorption) > 0))
        return (vec){1, 1, 1};
    return (vec){expf(-absorption[0] * distance), expf(-absorption[1] * distance), expf(-absorption[2] * distance)};
}

/* Embree lays out a packet field by field. These are the places of the fields that a filter reads. */
#define RAY_FIELD(candidates, lane, type, field)                                                                       \
    (((const type *)(const void *)(candidates)->ray)[offsetof(struct RTCRay, field) / 4 * (candidates)->N + (lane)])
#define HIT_FIELD(candidates, lane, type, field)                                                                       \
    (((const type *)(const void *)(candidates)->hit)[offsetof(struct RTCHit, field) / 4 * (candidates)->N + (lane)])

static inline gesso_hit hit_in_lane(const ray_query *query, const candidate_hits *candidates, size_t lane,
                                    const ray *own)
{
    return (gesso_hit){.instance = HIT_FIELD(candidates, lane, uint32_t, instID),
                       .triangle = HIT_FIELD(candidates, lane, uint32_t, primID),
                       .weights = {HIT_FIELD(candidates, lane, float, u), HIT_FIELD(candidates, lane, float, v)},
                       .direction = {own->direction[0], own->direction[1], own->direction[2]},
                       .shutter = 0.5F,
                       .time = (float)query->scene->info->time};
}

static inline bool is_ignored(const instance_traits *traits, const ray *own)
{
    return (own->flags & RAY_FROM_CAMERA && traits->hidden_from_camera) ||
           (own->flags & RAY_FROM_CATCHER && traits->catcher);
}

float ray_opacity_at(const lit_scene *scene, const gesso_hit *hit)
{
    gesso_material material;
    scene->ctx.scene->points(scene->ctx.frame, hit, 1, GESSO_OPACITY, NULL, &material);
    return clamp(material.alpha, 0, 1);
}

/* Light goes straight through glass. A volume absorbs it on the way in, over the thickness that its material states. */
static inline vec glass_transmittance(const lit_scene *scene, const gesso_hit *hit, const gesso_point *point,
                                      const gesso_material *material)
{
    vec passed = bsdf_transmittance(&scene->tables, material, -vec_from(hit->direction), point->front);
    if (material->thickness > 0 && point->front && smallest(vec_from(material->attenuation_color)) < 1)
        passed *= volume_transmittance(volume_absorption(material),
                                       material->thickness * traits_of(scene, hit->instance)->scale);
    float alpha = clamp(material->alpha, 0, 1);
    return passed * alpha + (1 - alpha);
}

__attribute__((noinline)) HOT static void pass_through_glass(ray_query *query)
{
    const context *ctx = &query->scene->ctx;
    gesso_point points[GLASS_BATCH];
    gesso_material materials[GLASS_BATCH];
    bool are_found =
        ctx->scene->points(ctx->frame, query->glass_hits, query->glass_count, GESSO_WHOLE_MATERIAL, points, materials);
    for (uint32_t i = 0; are_found && i < query->glass_count; i++)
        query->glass_rays[i]->transmittance *=
            glass_transmittance(query->scene, &query->glass_hits[i], &points[i], &materials[i]);
    query->glass_count = 0;
}

static inline void note_glass(ray_query *query, ray *own, const gesso_hit *hit)
{
    query->glass_rays[query->glass_count] = own;
    query->glass_hits[query->glass_count++] = *hit;
    if (query->glass_count == GLASS_BATCH)
        pass_through_glass(query);
}

static void filter_shadow_hits(const candidate_hits *candidates)
{
    ray_query *query = (ray_query *)candidates->context;
    for (size_t lane = 0; lane < candidates->N; lane++) {
        if (candidates->valid[lane] == REJECT)
            continue;
        const instance_traits *traits = traits_of(query->scene, HIT_FIELD(candidates, lane, uint32_t, instID));
        if (traits->stops_all_rays)
            continue;
        ray *own = &query->rays[RAY_FIELD(candidates, lane, uint32_t, id)];
        if (!traits->casts_no_shadow && !is_ignored(traits, own)) {
            gesso_hit hit = hit_in_lane(query, candidates, lane, own);
            if (traits->features & GESSO_MATERIAL_TRANSMISSION)
                note_glass(query, own, &hit);
            else
                own->transmittance *= traits->opaque ? 0 : 1 - ray_opacity_at(query->scene, &hit);
        }
        if (largest(own->transmittance) > 0)
            candidates->valid[lane] = REJECT;
    }
}

/* Embree calls it for one ray at a time. */
static void filter_hits(const candidate_hits *candidates)
{
    const ray_query *query = (const ray_query *)candidates->context;
    const ray *own = query->rays;
    const instance_traits *traits = traits_of(query->scene, HIT_FIELD(candidates, 0, uint32_t, instID));
    if (is_ignored(traits, own)) {
        candidates->valid[0] = REJECT;
    } else if (!traits->opaque) {
        gesso_hit hit = hit_in_lane(query, candidates, 0, own);
        uint32_t random = own->seed + hit.triangle * 0x9E3779B9U + hit.instance;
        float threshold = own->flags & RAY_FINDS_BLENDED ? 0 : random_next(&random);
        if (!(ray_opacity_at(query->scene, &hit) > threshold))
            candidates->valid[0] = REJECT;
    }
}

static inline void start_query(ray_query *query, const lit_scene *scene, ray *rays, RTCFilterFunctionN filter)
{
    embree_query_init(&query->query);
    query->query.filter = scene->bvh.stops_all_rays ? NULL : filter;
    query->scene = scene;
    query->rays = rays;
    query->glass_count = 0;
}

/* Embree's documentation allows no NaN or infinity in a ray's origin and direction. */
static inline bool is_traceable(const ray *self)
{
    const float largest_coordinate = 1e18F;
    return brightness(absolute(self->origin) + absolute(self->direction)) < largest_coordinate && self->end > 0;
}

static inline struct RTCRay embree_ray(const ray *self, uint32_t id)
{
    return (struct RTCRay){.org_x = self->origin[0],
                           .org_y = self->origin[1],
                           .org_z = self->origin[2],
                           .dir_x = self->direction[0],
                           .dir_y = self->direction[1],
                           .dir_z = self->direction[2],
                           .tfar = self->end,
                           .mask = ~0U,
                           .id = id};
}

static void occlude_packet(ray_query *query, uint32_t first, uint32_t count)
{
    struct RTCRay8 packet = {0};
    _Alignas(32) int valid[EMBREE_PACKET_SIZE] = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        const ray *own = &query->rays[first + lane];
        valid[lane] = is_traceable(own) ? -1 : 0;
        packet.org_x[lane] = own->origin[0];
        packet.org_y[lane] = own->origin[1];
        packet.org_z[lane] = own->origin[2];
        packet.dir_x[lane] = own->direction[0];
        packet.dir_y[lane] = own->direction[1];
        packet.dir_z[lane] = own->direction[2];
        packet.tfar[lane] = most(own->end, 0);
        packet.mask[lane] = ~0U;
        packet.id[lane] = first + lane;
    }
    embree_occlude_packet(query->scene->bvh.scene, &query->query, valid, &packet);
    for (uint32_t lane = 0; lane < count; lane++)
        query->rays[first + lane].transmittance *= (float)(packet.tfar[lane] >= 0);
}

void rays_occlude(const lit_scene *scene, ray *rays, uint32_t count, bool coherent)
{
    ray_query query;
    start_query(&query, scene, rays, filter_shadow_hits);
    for (uint32_t i = 0; i < count; i++)
        rays[i].transmittance = (vec){1, 1, 1};
    for (uint32_t i = 0; coherent && i < count; i += EMBREE_PACKET_SIZE)
        occlude_packet(&query, i, count - i < EMBREE_PACKET_SIZE ? count - i : EMBREE_PACKET_SIZE);
    for (uint32_t i = 0; !coherent && i < count; i++) {
        if (!is_traceable(&rays[i]))
            continue;
        struct RTCRay single = embree_ray(&rays[i], i);
        embree_occlude_one(scene->bvh.scene, &query.query, &single);
        rays[i].transmittance *= (float)(single.tfar >= 0);
    }
    if (query.glass_count > 0)
        pass_through_glass(&query);
}

bool ray_intersect(const lit_scene *scene, ray *self, gesso_hit *hit)
{
    if (!is_traceable(self))
        return false;
    ray_query query;
    start_query(&query, scene, self, filter_hits);
    struct RTCRayHit found = {embree_ray(self, 0),
                              {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    embree_intersect_one(scene->bvh.scene, &query.query, &found);
    if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    self->end = found.ray.tfar;
    *hit = (gesso_hit){.instance = found.hit.instID[0],
                       .triangle = found.hit.primID,
                       .weights = {found.hit.u, found.hit.v},
                       .direction = {self->direction[0], self->direction[1], self->direction[2]},
                       .shutter = 0.5F,
                       .time = (float)scene->info->time};
    return true;
}
