/* Which hits count. Embree asks as it finds them, in any order. */
#include "engines/tracer/paths.h"

typedef const struct RTCFilterFunctionNArguments *candidates;

static const stage *stage_of(candidates all)
{
    return ((const wave *)all->context)->stage;
}

/* Embree lays the fields of N rays, or of N hits, side by side. Its accessors are for C++ alone. */
#define OF_RAY(type, field) ((const type *)all->ray)[offsetof(struct RTCRay, field) / sizeof(type) * all->N + i]
#define OF_HIT(type, field) ((const type *)all->hit)[offsetof(struct RTCHit, field) / sizeof(type) * all->N + i]

static gesso_hit hit_at(candidates all, unsigned i)
{
    return (gesso_hit){geometry_instance(OF_HIT(uint32_t, instID), OF_HIT(uint32_t, geomID)),
                       OF_HIT(uint32_t, primID),
                       {OF_HIT(float, u), OF_HIT(float, v)},
                       {OF_RAY(float, dir_x), OF_RAY(float, dir_y), OF_RAY(float, dir_z)},
                       .shutter = OF_RAY(float, time),
                       .time = stage_of(all)->time};
}

void filter_by_chance(candidates all)
{
    const context *ctx = &stage_of(all)->ctx;
    for (unsigned i = 0; i < all->N; i++) {
        if (!all->valid[i])
            continue;
        gesso_hit hit = hit_at(all, i);
        const instance_traits *traits = &stage_of(all)->geometry.traits[hit.instance];
        uint64_t id = OF_RAY(uint32_t, id);
        if (traits->hidden_from_camera && !(id & SCATTERED_RAY)) {
            all->valid[i] = 0;
            continue;
        }
        if (!traits->tests_alpha)
            continue;
        gesso_material material;
        ctx->scene->points(ctx->frame, &hit, 1, GESSO_OPACITY, NULL, &material);
        uint64_t bits = hash(hash((id | SCATTERED_RAY) << 32 | hit.instance) + hit.triangle);
        all->valid[i] = material.alpha > (id == MEETS_ALL ? 0 : (float)(bits >> 40) * 0x1p-24F) ? -1 : 0;
    }
}

static vec light_passed(const stage *shown, const gesso_hit *hit, bool through_any_glass)
{
    const instance_traits *traits = &shown->geometry.traits[hit->instance];
    bool transmits = traits->transmits;
    if (traits->casts_no_shadow)
        return (vec){1, 1, 1};
    if (!traits->tests_alpha && !transmits)
        return (vec){0};
    gesso_point point;
    gesso_material material;
    shown->ctx.scene->points(shown->ctx.frame, hit, 1, transmits ? GESSO_WHOLE_MATERIAL : GESSO_OPACITY, &point,
                             &material);
    float alpha = clamp(material.alpha, 0, 1);
    vec passed = {1 - alpha, 1 - alpha, 1 - alpha};
    if (!transmits)
        return passed;
    bsdf scattering;
    bsdf_make(&scattering, shown->tables, &material, -vec_from(hit->direction), point.front);
    return through_any_glass || scattering.chances[LOBE_STRAIGHT] > 0 ? passed + scattering.passed * alpha : passed;
}

void filter_shadows(candidates all)
{
    for (unsigned i = 0; i < all->N; i++) {
        if (!all->valid[i])
            continue;
        shadow *own = &((wave *)all->context)->shadows[OF_RAY(uint32_t, id)];
        gesso_hit hit = hit_at(all, i);
        own->light *= light_passed(stage_of(all), &hit, own->through_any_glass);
        all->valid[i] = largest(own->light) > 0 ? 0 : -1;
    }
}

void filter_backs(candidates all)
{
    const stage *shown = stage_of(all);
    for (unsigned i = 0; i < all->N; i++) {
        gesso_hit hit = all->valid[i] ? hit_at(all, i) : (gesso_hit){0};
        gesso_point point;
        if (all->valid[i] && !shown->geometry.traits[hit.instance].two_sided &&
            shown->ctx.scene->points(shown->ctx.frame, &hit, 1, GESSO_OPACITY, &point, NULL) && !point.front)
            all->valid[i] = 0;
    }
}
