#include "engines/tracer/scatter.h"

#include "engines/tracer/regularization.h"

enum {
    MAX_SURFACES = 4096,
    LONG_PATH_SURFACES = 12, /* From here on even a path that loses no light may end, as it must inside clear glass. */
};
#define LONG_PATH_SURVIVAL 0.99F

/* The survival of diffuse paths is divided by 1 plus this. Empirical: it adds as much noise as it saves time. */
#define DIFFUSE_PENALTY 0.3F

/* Glass shows all of a transparent background up to the first roughness, and none from the second on. */
#define CLEAR_ROUGHNESS 0.1F
#define FROSTED_ROUGHNESS 0.3F

/* In proportion to the throughput after this surface. The first bounce is spared if it may find direct light. */
static inline float survival_probability(const tracer_state *tracer, const shading_point *self)
{
    const path *current = self->path;
    if (current->bounces == 0 && tracer->lights.can_be_hit)
        return 1;
    float diffuse_part = current->has_diffused ? 1 : self->bsdf.probabilities[LOBE_DIFFUSE];
    float throughput = largest(current->throughput * self->bsdf.albedo);
    float limit = current->surfaces < LONG_PATH_SURFACES ? 1 : LONG_PATH_SURVIVAL;
    return least(throughput / (1 + DIFFUSE_PENALTY * diffuse_part), limit);
}

/* One random number decides the roulette all along a path, so the lengths of a pixel's paths are stratified. */
static inline bool survives_roulette(const tracer_state *tracer, shading_point *self)
{
    const float above_zero = 0x1p-25F; /* Half the sampler's step. Zero would survive for ever. */
    path *current = self->path;
    self->random = sampler_get(tracer->sampler, current->sample, DIMENSION_SURFACES + 2U * current->surfaces + 1);
    current->roulette = current->surfaces == 0 ? self->random[3] + above_zero : current->roulette;
    current->surfaces++;

    float compensation = 1 / survival_probability(tracer, self);
    current->throughput *= compensation;
    current->roulette *= compensation;
    return (current->roulette <= 1) & (current->surfaces < MAX_SURFACES);
}

/* The absorption coefficient, as KHR_materials_volume defines it. */
static vec absorption_of(const gesso_material *material)
{
    float distance = most(material->attenuation_distance, 1e-9F);
    vec absorption = {0};
    for (int channel = 0; channel < 3; channel++)
        absorption[channel] = -logf(clamp(material->attenuation_color[channel], 1e-6F, 1)) / distance;
    return absorption;
}

/* An id that differs between pixels, samples and surfaces. ray.h says what it is for. */
static inline uint32_t next_ray_id(const path *next)
{
    const int sample_shift = 13; /* Above twice MAX_SURFACES. */
    uint32_t seed = (uint32_t)next->sample.key + (next->sample.index << sample_shift) + 2U * next->surfaces;
    return (seed & ~SCATTERED_RAY) | (next->bounces > 0 ? SCATTERED_RAY : 0);
}

/* The part of a path's clarity that is left once it has been scattered here. */
static inline float clarity_left(const shading_point *self, bool transmitted)
{
    if (!transmitted || (self->lobe != LOBE_GLASS && self->lobe != LOBE_THIN_ROUGH))
        return 0;
    return clamp((FROSTED_ROUGHNESS - self->roughness) / (FROSTED_ROUGHNESS - CLEAR_ROUGHNESS), 0, 1);
}

/* Roughly the probability of the kind of bounce that was sampled. Glass reflects little, unless it reflects all. */
static inline float bounce_probability(const shading_point *self, bool transmitted)
{
    const float typical_reflectance = 0.1F; /* Of glass, averaged over all angles. */
    float probability = self->bsdf.probabilities[self->lobe];
    if (self->lobe != LOBE_GLASS || transmitted)
        return probability;
    const glass *boundary = &self->bsdf.glass;
    float cosine = boundary->ggx.view[2];
    bool reflects_totally = 1 - cosine * cosine > boundary->eta * boundary->eta;
    return reflects_totally ? probability : probability * typical_reflectance;
}

/* Queues the path with its sampled direction, unless its throughput is zero or either is not finite. */
static inline void queue_scattered_ray(wavefront *wave, const shading_point *self)
{
    const bsdf *surface = &self->bsdf;
    bool diffuses_through = self->lobe == LOBE_DIFFUSE_TRANSMISSION;
    bool transmitted = diffuses_through || self->lobe == LOBE_THIN_SMOOTH || self->lobe == LOBE_THIN_ROUGH ||
                       (self->lobe == LOBE_GLASS && dot(self->direction, surface->axes.z) < 0);
    path *next = &wave->paths[wave->count];
    *next = *self->path;
    if (self->lobe == LOBE_THIN_SMOOTH) {
        next->throughput *= surface->transmittance / surface->probabilities[LOBE_THIN_SMOOTH];
    } else {
        next->previous = self->vertex;
        next->previous.pdf = self->pdf;
        next->throughput *= self->value * (1 / self->pdf);
        next->blur = blur_after_bounce(next->blur, self->pdf);
        next->rarity = rarity_after_bounce(next->rarity, bounce_probability(self, transmitted));
        if (next->clarity > 0)
            next->clarity *= clarity_left(self, transmitted);
        next->bounces++;
        next->has_reflected |= !transmitted | diffuses_through;
        next->is_diffuse_ray = self->lobe == LOBE_DIFFUSE || diffuses_through;
        next->has_diffused |= next->is_diffuse_ray;
    }
    if (transmitted)
        path_note_tint(next, surface->transmittance);
    if ((self->lobe == LOBE_GLASS && transmitted) || (diffuses_through && self->material->thickness > 0))
        next->absorption = self->point->front ? absorption_of(self->material) : (vec){0};

    struct RTCRayHit *ray = &wave->rays[wave->count];
    vec origin = spawn_origin(self, self->direction, transmitted);
    ray->ray = ray_make(origin, self->direction, INFINITY, self->hit->shutter, next_ray_id(next));
    ray_clear_hit(ray);

    float strength = brightness(next->throughput);
    bool has_valid_direction = dot(self->direction, self->direction) < 2; /* False for NaN. */
    wave->count += (strength > 0) & (strength < INFINITY) & has_valid_direction;
}

HOT void scatter_paths(wavefront *wave, const shading_list *points)
{
    shading_list survivors = {0};
    EACH (each, *points)
        append_if(&survivors, each, survives_roulette(wave->tracer, each));

    shading_list scattered = {0};
    EACH (each, survivors) {
        each->direction = vec_from(each->hit->direction);
        each->lobe = bsdf_sample(&each->bsdf, each->random, &each->direction);
        append_if(&scattered, each, each->lobe != LOBE_NONE);
    }
    shading_list with_pdf = {0};
    EACH (each, scattered)
        append_if(&with_pdf, each, each->lobe != LOBE_THIN_SMOOTH);
    evaluate_bsdfs(&with_pdf);
    EACH (each, scattered)
        queue_scattered_ray(wave, each);
}
