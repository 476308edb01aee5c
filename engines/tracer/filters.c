#include "engines/tracer/filters.h"

#include "engines/tracer/ray.h"
#include "engines/tracer/wavefront.h"

typedef struct RTCFilterFunctionNArguments candidate_hits;

/* Embree's values for `valid`. A lane that comes in as REJECT holds no candidate. */
enum { REJECT = 0, ACCEPT = -1 };

/* A field of one lane. Embree stores N rays, or N hits, as a structure of arrays, and its accessors are C++ only. */
#define LANE_FIELD(array, layout, type, field, count, lane)                                                            \
    ((const type *)(array))[offsetof(layout, field) / sizeof(type) * (count) + (lane)]
#define RAY_FIELD(all, lane, type, field) LANE_FIELD((all)->ray, struct RTCRay, type, field, (all)->N, lane)
#define HIT_FIELD(all, lane, type, field) LANE_FIELD((all)->hit, struct RTCHit, type, field, (all)->N, lane)

static wavefront *wavefront_of(const candidate_hits *all)
{
    return (wavefront *)all->context;
}

static gesso_hit hit_in_lane(const candidate_hits *all, unsigned i)
{
    return (gesso_hit){.instance =
                           instance_from_ids(HIT_FIELD(all, i, uint32_t, instID), HIT_FIELD(all, i, uint32_t, geomID)),
                       .triangle = HIT_FIELD(all, i, uint32_t, primID),
                       .weights = {HIT_FIELD(all, i, float, u), HIT_FIELD(all, i, float, v)},
                       .direction = {RAY_FIELD(all, i, float, dir_x), RAY_FIELD(all, i, float, dir_y),
                                     RAY_FIELD(all, i, float, dir_z)},
                       .shutter = RAY_FIELD(all, i, float, time),
                       .time = wavefront_of(all)->tracer->time};
}

/* The alpha above which a ray stops. It is a hash, so it does not depend on the order in which hits are found. */
static float alpha_threshold(uint32_t ray_id, const gesso_hit *hit)
{
    if (ray_id == PRIMARY_RAY)
        return 0;
    uint64_t seed = ray_id | SCATTERED_RAY;
    uint64_t bits = hash(hash(seed << 32 | hit->instance) + hit->triangle);
    return (float)(bits >> 40) * 0x1p-24F; /* The top 24 bits, from 0 to below 1. */
}

static bool stops_path(const tracer_state *tracer, const gesso_hit *hit, uint32_t ray_id)
{
    const instance_traits *traits = &tracer->geometry.traits[hit->instance];
    if (traits->hidden_from_camera && !(ray_id & SCATTERED_RAY))
        return false;
    if (!traits->tests_alpha)
        return true;
    gesso_material material;
    tracer->ctx.scene->points(tracer->ctx.frame, hit, 1, GESSO_OPACITY, NULL, &material);
    return material.alpha > alpha_threshold(ray_id, hit);
}

void filter_path_hits(const candidate_hits *candidates)
{
    const tracer_state *tracer = wavefront_of(candidates)->tracer;
    for (unsigned i = 0; i < candidates->N; i++) {
        if (candidates->valid[i] == REJECT)
            continue;
        gesso_hit hit = hit_in_lane(candidates, i);
        if (wavefront_of(candidates)->is_tracing_lines)
            hit.weights[1] = 0; /* The second parameter of a line's quad runs across it. */
        candidates->valid[i] = stops_path(tracer, &hit, RAY_FIELD(candidates, i, uint32_t, id)) ? ACCEPT : REJECT;
    }
}

/* The part of a shadow ray's light that gets through a surface. */
static vec shadow_transmittance(const tracer_state *tracer, const gesso_hit *hit, bool passes_any_glass)
{
    const instance_traits *traits = &tracer->geometry.traits[hit->instance];
    if (traits->casts_no_shadow)
        return (vec){1, 1, 1};
    if (!traits->tests_alpha && !traits->transmits)
        return (vec){0};

    gesso_point point;
    gesso_material material;
    gesso_material_part part = traits->transmits ? GESSO_WHOLE_MATERIAL : GESSO_OPACITY;
    tracer->ctx.scene->points(tracer->ctx.frame, hit, 1, part, &point, &material);
    float alpha = clamp(material.alpha, 0, 1);
    vec uncovered = {1 - alpha, 1 - alpha, 1 - alpha};
    if (!traits->transmits)
        return uncovered;

    bsdf surface;
    bsdf_make(&surface, tracer->tables, &material, -vec_from(hit->direction), point.front);
    bool passes = passes_any_glass || surface.probabilities[LOBE_THIN_SMOOTH] > 0;
    return passes ? uncovered + surface.transmittance * alpha : uncovered;
}

void filter_shadow_hits(const candidate_hits *candidates)
{
    wavefront *wave = wavefront_of(candidates);
    for (unsigned i = 0; i < candidates->N; i++) {
        if (candidates->valid[i] == REJECT)
            continue;
        shadow_payload *payload = &wave->shadows[RAY_FIELD(candidates, i, uint32_t, id)];
        gesso_hit hit = hit_in_lane(candidates, i);
        payload->light *= shadow_transmittance(wave->tracer, &hit, payload->passes_any_glass);
        candidates->valid[i] = largest(payload->light) > 0 ? REJECT : ACCEPT;
    }
}

void filter_back_faces(const candidate_hits *candidates)
{
    const tracer_state *tracer = wavefront_of(candidates)->tracer;
    for (unsigned i = 0; i < candidates->N; i++) {
        if (candidates->valid[i] == REJECT)
            continue;
        gesso_hit hit = hit_in_lane(candidates, i);
        if (tracer->geometry.traits[hit.instance].two_sided)
            continue;
        gesso_point point;
        if (tracer->ctx.scene->points(tracer->ctx.frame, &hit, 1, GESSO_OPACITY, &point, NULL) && !point.front)
            candidates->valid[i] = REJECT;
    }
}
