#include "engines/eevee/lobes.h"

static inline float sharpness_at(float roughness)
{
    return clamp((BLURRED_ROUGHNESS - roughness) * (1 / (BLURRED_ROUGHNESS - SHARP_ROUGHNESS)), 0, 1);
}

vec refract(vec direction, vec normal, float eta)
{
    float cosine = -dot(direction, normal);
    float squared = 1 - (1 - cosine * cosine) / (eta * eta);
    if (!(squared > 0))
        return direction + normal * (2 * cosine);
    return direction * (1 / eta) + normal * (cosine / eta - sqrtf(squared));
}

vec lobe_sharp_direction(const lobe *self, const bsdf *surface, float eta)
{
    vec view = lobe_ggx(self, surface)->view;
    if (self->kind == GLOSSY_LOBE)
        return out_of_basis(lobe_axes(self, surface), view * (vec){-1, -1, 1});
    return out_of_basis(&surface->axes, self->layer == LOBE_GLASS ? refract(-view, (vec){0, 0, 1}, eta) : -view);
}

/* A rough lobe leans towards the normal: Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering". */
static inline vec lean(vec sharp, vec normal, float alpha)
{
    float smoothness = (1 - alpha) * (sqrtf(1 - alpha) + alpha);
    return normal + (sharp - normal) * smoothness;
}

static inline vec dominant_direction(const lobe *self, const bsdf *surface)
{
    vec normal = self->is_behind ? -surface->axes.z : lobe_axes(self, surface)->z;
    vec sharp = lobe_sharp_direction(self, surface, self->layer == LOBE_GLASS ? surface->glass.eta : 1);
    return unit(lean(sharp, normal, self->roughness * self->roughness));
}

static inline lobe diffuse_lobe(const bsdf *surface, bsdf_lobe layer)
{
    bool is_behind = layer == LOBE_DIFFUSE_TRANSMISSION;
    return (lobe){surface->lobe_albedos[layer],
                  is_behind ? -surface->axes.z : surface->axes.z,
                  DIFFUSE_LOBE,
                  layer,
                  is_behind,
                  .roughness = 1,
                  .own_probes = 1};
}

static inline lobe glossy_lobe(const bsdf *surface, bsdf_lobe layer, vec albedo, const quality *settings)
{
    lobe self = {albedo, .kind = GLOSSY_LOBE, .layer = layer};
    self.roughness = sqrtf(least(lobe_ggx(&self, surface)->alpha, 1));
    self.axis = dominant_direction(&self, surface);
    if (settings->reflections) {
        self.own_probes = clamp((settings->reflection_roughness - self.roughness) * (1 / OWN_PROBES_FADE), 0, 1);
        self.sharpness = sharpness_at(self.roughness) * self.own_probes;
    }
    return self;
}

/* Refraction spreads light less than reflection does, and hardly at all as eta nears 1. */
static lobe transmitted_lobe(const bsdf *surface, bsdf_lobe layer, vec albedo)
{
    float spread = layer == LOBE_GLASS ? least(0.5F * fabsf(1 - 1 / surface->glass.eta) + 0.1F, 1) : 1;
    lobe self = {albedo, .kind = TRANSMITTED_LOBE, .layer = layer, .is_behind = true, .own_probes = 1};
    self.roughness = sqrtf(least(lobe_ggx(&self, surface)->alpha, 1) * spread);
    self.axis = dominant_direction(&self, surface);
    self.sharpness = sharpness_at(self.roughness);
    return self;
}

uint32_t lobes_of(const bsdf *surface, const quality *settings, lobe lobes[MAX_LOBES])
{
    const float *present = surface->probabilities;
    const vec *albedos = surface->lobe_albedos;
    uint32_t count = 0;
    lobes[count++] = diffuse_lobe(surface, LOBE_DIFFUSE);
    if (present[LOBE_DIFFUSE_TRANSMISSION] > 0)
        lobes[count++] = diffuse_lobe(surface, LOBE_DIFFUSE_TRANSMISSION);
    if (present[LOBE_COAT] > 0)
        lobes[count++] = glossy_lobe(surface, LOBE_COAT, albedos[LOBE_COAT], settings);

    vec reflected = albedos[LOBE_SPECULAR];
    if (present[LOBE_GLASS] > 0) {
        float reflectance = glass_reflectance(&surface->glass);
        reflected += (vec){1, 1, 1} * (reflectance * surface->glass_share);
        vec refracted = surface->glass_tint * ((1 - reflectance) * surface->glass_share);
        if (reflectance < 1)
            lobes[count++] = transmitted_lobe(surface, LOBE_GLASS, refracted);
    } else if (present[LOBE_THIN_SMOOTH] + present[LOBE_THIN_ROUGH] > 0) {
        lobes[count++] = transmitted_lobe(surface, LOBE_THIN_ROUGH, surface->transmittance);
    }
    if (largest(reflected) > 0)
        lobes[count++] = glossy_lobe(surface, LOBE_SPECULAR, reflected, settings);
    return count;
}

/* What sampling visible normals leaves of a reflection: the Fresnel term and the light's masking. */
static inline float reflection_weight(const microfacet_lobe *self, vec light)
{
    const ggx *distribution = &self->ggx;
    vec view = distribution->view;
    float x = most(1 - dot(light, unit(view + light)), 0);
    float fresnel = brightness(self->f0 + (self->f90 - self->f0) * (x * x * (x * x) * x)) + 1e-4F;
    float masking = light[2] * distribution->view_root + view[2] * smith_root(distribution->alpha_squared, light[2]);
    return fresnel * light[2] * (view[2] + distribution->view_root) / masking;
}

float lobe_sample(const lobe *self, const bsdf *surface, float u, float v, vec *direction)
{
    const ggx *distribution = lobe_ggx(self, surface);
    vec local;
    if (self->kind == DIFFUSE_LOBE)
        local = cos_sin(v) * sqrtf(u) + (vec){0, 0, sqrtf(1 - u)};
    else if (lobe_is_anisotropic(self, surface))
        local = anisotropic_ggx_sample(&surface->stretched, u, v);
    else if (self->layer == LOBE_GLASS)
        local =
            refract(-distribution->view, ggx_sample_normal(distribution, u, v), surface->glass.eta) * (vec){1, 1, -1};
    else
        local = ggx_reflect(distribution, ggx_sample_normal(distribution, u, v));
    *direction = out_of_basis(lobe_axes(self, surface), self->is_behind ? local * (vec){1, 1, -1} : local);
    if (!(local[2] > 0))
        return 0;
    if (self->kind != GLOSSY_LOBE)
        return 1;
    return reflection_weight(self->layer == LOBE_COAT ? &surface->coat : &surface->specular, local);
}

/* The map is blurred evenly, so an anisotropic lobe averages narrower lookups along its longer axis. */
static vec stretched_sky_radiance(const bsdf *surface, const lit_scene *scene)
{
    enum { LOOKUPS = 12 };
    const anisotropic_ggx *shape = &surface->stretched;
    float long_alpha = shape->stretch[0];
    float short_alpha = most(shape->stretch[1], long_alpha * (2.0F / LOOKUPS));
    float extra_alpha = sqrtf(most(long_alpha * long_alpha - short_alpha * short_alpha, 0));
    vec sum = {0};
    for (int i = 0; i < LOOKUPS; i++) {
        /* The inverse of the distribution function of GGX's slopes along one axis. */
        float quantile = (2 * (float)i + 1) / LOOKUPS - 1;
        vec normal = unit((vec){extra_alpha * quantile / sqrtf(1 - quantile * quantile), 0, 1});
        vec reflected = lean(ggx_reflect(&surface->specular.ggx, normal), (vec){0, 0, 1}, short_alpha);
        float weight = most(reflected[2], 0) * most(dot(normal, shape->view), 0) + 1e-6F;
        sum += with_last(sky_radiance(scene, out_of_basis(&surface->axes, reflected), sqrtf(short_alpha)), 1) * weight;
    }
    return with_last(sum / sum[3], 0);
}

vec lobe_sky_radiance(const lobe *self, const bsdf *surface, const lit_scene *scene)
{
    return lobe_is_anisotropic(self, surface) ? stretched_sky_radiance(surface, scene)
                                              : sky_radiance(scene, self->axis, self->roughness);
}

vec lobe_sky_integral(const lobe *self, const bsdf *surface, const lit_scene *scene)
{
    enum { SAMPLES = 13 };
    if (scene->environment.is_uniform || lobe_is_anisotropic(self, surface))
        return lobe_sky_radiance(self, surface, scene);

    /* The samples are laid out from the plane of incidence, so that they don't jump where the BSDF's axes do. */
    vec view = lobe_ggx(self, surface)->view;
    float first_turn = atan2_turns(view[1], view[0]);
    vec sum = {0};
    for (int i = 0; i < SAMPLES; i++) {
        vec direction;
        float weight = lobe_sample(self, surface, ((float)i + 0.5F) / SAMPLES,
                                   fraction((float)i * GOLDEN_FRACTION + first_turn), &direction);
        if (weight > 0)
            sum += with_last(sky_radiance(scene, direction, 0.5F * self->roughness), 1) * weight;
    }
    return sum[3] > 0 ? with_last(sum / sum[3], 0) : lobe_sky_radiance(self, surface, scene);
}
