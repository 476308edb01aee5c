#include "engines/common/bsdf.h"

#include <string.h>

#define SMOOTH_WALL_ROUGHNESS 0.03F /* Below this, light goes straight through a thin wall. */
#define COAT_F0 0.04F               /* KHR_materials_clearcoat fixes the coat's index of refraction at 1.5. */
#define MIN_SHEEN_ALPHA 0.01F       /* As in albedo_table.c. */
#define MIN_VIEW_COSINE 0.01F       /* A shading normal is bent towards the eye until it has this. */
#define MIN_VOLUME_IOR 1.001F       /* A volume with less does not refract, and counts as a thin wall. */
#define MAX_VOLUME_IOR 100

#define WHITE ((vec){1, 1, 1})

/* The lanes of an entry in the albedo table. */
enum { F0_FACTOR, F90_FACTOR, SHEEN_FACTOR };

void bsdf_tables_init(bsdf_tables *tables)
{
    albedo_table_write(&tables->albedo[0][0], ALBEDO_SIDE);
    tables->has_glass = false;
}

void bsdf_tables_add_glass(bsdf_tables *tables)
{
    if (!tables->has_glass)
        glass_table_init(&tables->glass);
    tables->has_glass = true;
}

/* Bilinear interpolation in the albedo table. */
static inline vec look_up_albedo(const bsdf_tables *tables, float cosine, float roughness)
{
    const float almost_last = ALBEDO_SIDE - 1.001F;
    float x = cosine * almost_last;
    float y = roughness * almost_last;
    float across = x - (float)(int)x;
    float down = y - (float)(int)y;
    const vec *above = &tables->albedo[(int)y][(int)x];
    const vec *below = &tables->albedo[(int)y + 1][(int)x];
    vec upper = above[0] + (above[1] - above[0]) * across;
    vec lower = below[0] + (below[1] - below[0]) * across;
    return upper + (lower - upper) * down;
}

/* Axes around a normal, which is first bent if it faces away from the eye. `view` gets `to_eye` in those axes. */
static inline basis shading_axes(const float normal[3], vec to_eye, vec *view)
{
    float bend = most(MIN_VIEW_COSINE - dot(vec_from(normal), to_eye), 0);
    basis axes = basis_around(unit(vec_from(normal) + to_eye * bend));
    *view = into_basis(&axes, to_eye);
    (*view)[2] = clamp((*view)[2], 1e-4F, 1);
    return axes;
}

/* The energy that GGX loses by single scattering, over what it keeps. */
static inline float missing_energy(vec table)
{
    return 1 / (table[F0_FACTOR] + table[F90_FACTOR]) - 1;
}

/*
 * Adds a weighted reflectance to a lobe, and returns the albedo of that part. The missing energy is put back after
 * Turquin, "Practical Multiple Scattering Compensation for Microfacet Models", 2019.
 */
static inline vec add_reflectance(microfacet_lobe *self, vec table, vec f0, float f90, float weight)
{
    vec gain = (1 + f0 * missing_energy(table)) * weight;
    vec added_f0 = f0 * gain;
    vec added_f90 = with_last(f90 * gain, 0);
    self->f0 += added_f0;
    self->f90 += added_f90;
    return added_f0 * table[F0_FACTOR] + added_f90 * table[F90_FACTOR];
}

/* Lobes are sampled in proportion to their albedos. */
static inline void add_albedo(bsdf *self, bsdf_lobe lobe, vec albedo)
{
    self->albedo += albedo;
    self->probabilities[lobe] += brightness(albedo);
}

static void add_coat(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec to_eye)
{
    vec view;
    float roughness = clamp(material->clearcoat_roughness, 0, 1);
    self->coat_axes = shading_axes(material->clearcoat_normal, to_eye, &view);
    self->coat = (microfacet_lobe){ggx_make(view, roughness, true)};
    vec table = look_up_albedo(tables, view[2], roughness);
    vec albedo = add_reflectance(&self->coat, table, WHITE * COAT_F0, 1, least(material->clearcoat, 1));
    add_albedo(self, LOBE_COAT, albedo);
    self->coat_transmittance -= albedo[0];
}

/* Returns the part of the light that the sheen takes from the layers below. */
static float add_sheen(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec view)
{
    float roughness = clamp(material->sheen_roughness, 0, 1);
    self->sheen = clamped(vec_from(material->sheen_color), 1) * self->coat_transmittance;
    self->sheen_inverse_alpha = 1 / most(roughness * roughness, MIN_SHEEN_ALPHA);
    vec albedo = self->sheen * look_up_albedo(tables, view[2], roughness)[SHEEN_FACTOR];
    add_albedo(self, LOBE_DIFFUSE, albedo);
    return largest(albedo);
}

/* A thin wall transmits a mirrored reflection lobe. Its roughness falls to 0 as its index falls from 1.5 to 1. */
static void add_thin_wall(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec view)
{
    float roughness = clamp(material->roughness, 0, 1) * sqrtf(clamp(2 * material->ior - 2, 0, 1));
    vec table = look_up_albedo(tables, view[2], roughness);
    vec compensated = self->transmittance / (table[F0_FACTOR] + table[F90_FACTOR]);
    self->thin_rough = (microfacet_lobe){ggx_make(view, roughness, true), compensated, compensated};
    add_albedo(self, roughness < SMOOTH_WALL_ROUGHNESS ? LOBE_THIN_SMOOTH : LOBE_THIN_ROUGH, self->transmittance);
}

/* The base colour tints light once, as it enters the volume. */
static void add_glass(bsdf *self, const bsdf_tables *tables, const gesso_material *material, bool front, float weight)
{
    float ior = least(material->ior, MAX_VOLUME_IOR);
    self->glass = (glass){.ggx = ggx_make(self->specular.ggx.view, clamp(material->roughness, 0, 1), false),
                          .eta = front ? ior : 1 / ior,
                          .specular = clamp(material->specular, 0, 1)};
    self->glass_weight = weight * glass_compensation(&self->glass, &tables->glass);
    self->glass_tint = front ? clamped(vec_from(material->base_color), 1) : WHITE;

    /* A rough estimate of the albedo is enough: a tenth is reflected, without the tint. */
    add_albedo(self, LOBE_GLASS, (0.1F * WHITE + 0.9F * self->glass_tint) * weight);
}

/* Adds the specular lobe and what lies under it. `weight` is the light that the coat and the sheen have left. */
static inline void add_base(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec view, bool front,
                            float weight)
{
    vec color = clamped(vec_from(material->base_color), 1);
    vec factors =
        clamped((vec){material->metallic, material->roughness, material->specular, material->transmission}, 1);
    float metallic = factors[0];
    float roughness = factors[1];
    float specular = factors[2];
    float transmission = factors[3];
    bool is_volume = transmission > 0 && material->thickness > 0 && material->ior > MIN_VOLUME_IOR;

    /* The dielectric's reflectance is that of KHR_materials_specular. A volume does its own reflecting. */
    float amplitude = (material->ior - 1) / (fabsf(material->ior) + 1);
    vec dielectric_f0 = clamped(amplitude * amplitude * vec_from(material->specular_color), 1) * specular;
    float dielectric_weight = (1 - metallic) * (is_volume ? 1 - transmission : 1);
    vec table = look_up_albedo(tables, view[2], roughness);
    self->specular = (microfacet_lobe){ggx_make(view, roughness, true)};
    vec dielectric_albedo =
        add_reflectance(&self->specular, table, dielectric_f0, specular, weight * dielectric_weight);
    vec metal_albedo = add_reflectance(&self->specular, table, color, 1, weight * metallic);
    add_albedo(self, LOBE_SPECULAR, dielectric_albedo + metal_albedo);

    /* glTF weighs the diffuse base by about 1 - f0. A pale surface would then gain energy, so that is limited. */
    float max_f0 = largest(dielectric_f0);
    float reflected = (max_f0 * table[F0_FACTOR] + specular * table[F90_FACTOR]) * (1 + max_f0 * missing_energy(table));
    float unreflected = most(1 - reflected, 0);
    float diffuse_weight = least(1 - max_f0, unreflected / (largest(color) + 1e-6F));
    weight *= 1 - metallic;
    self->diffuse = color * (weight * (1 - transmission) * diffuse_weight);
    add_albedo(self, LOBE_DIFFUSE, self->diffuse);

    if (!(transmission > 0))
        return;
    self->transmittance = (is_volume && !front ? WHITE : color) * (weight * transmission * unreflected);
    if (is_volume)
        add_glass(self, tables, material, front, weight * transmission);
    else
        add_thin_wall(self, tables, material, view);
}

HOT void bsdf_make(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec to_eye, bool front)
{
    memset(self->probabilities, 0, sizeof self->probabilities);
    self->albedo = (vec){0};
    self->transmittance = (vec){0};
    self->sheen_inverse_alpha = 0;
    self->coat_transmittance = 1;
    vec view;
    self->axes = shading_axes(material->normal, to_eye, &view);

    if (material->clearcoat > 0)
        add_coat(self, tables, material, to_eye);
    float weight = self->coat_transmittance;
    if (largest(vec_from(material->sheen_color)) > 0)
        weight -= add_sheen(self, tables, material, view);
    add_base(self, tables, material, view, front, weight);

    float normalization = 1 / most(brightness(self->albedo), 1e-30F);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        self->probabilities[lobe] *= normalization;
}

/* The lobe times the cosine. Adds its pdf, times the probability of choosing it, to `pdf`. */
static inline vec microfacet_value(const microfacet_lobe *self, vec light, float probability, float *pdf)
{
    if (!(probability > 0 && light[2] > 0))
        return (vec){0};
    vec half_vector = unit(self->ggx.view + light);
    float lobe_pdf;
    float value = ggx_reflection(&self->ggx, half_vector, light[2], &lobe_pdf);
    *pdf += probability * lobe_pdf;
    float x = most(1 - dot(light, half_vector), 0);
    float schlick = x * x * (x * x) * x;
    return (self->f0 + (self->f90 - self->f0) * schlick) * value;
}

/*
 * The sheen times the cosine. The distribution is from Conty Estevez and Kulla, "Production Friendly Microfacet Sheen
 * BRDF", 2017, and the visibility term from Neubelt and Pettineo, 2013.
 */
static float sheen_value(const bsdf *self, vec light)
{
    vec view = self->specular.ggx.view;
    float cos_half = unit(view + light)[2];
    float sin_half_squared = most(1 - cos_half * cos_half, 1e-9F);
    float distribution = (2 + self->sheen_inverse_alpha) * powf(sin_half_squared, 0.5F * self->sheen_inverse_alpha);
    return distribution * light[2] / (8 * PI * (light[2] + view[2] - light[2] * view[2]));
}

HOT vec bsdf_value(const bsdf *self, vec to_light, float *pdf)
{
    const float *probabilities = self->probabilities;
    vec light = into_basis(&self->axes, to_light);
    float lambert = most(light[2], 0) * (1 / PI);
    *pdf = probabilities[LOBE_DIFFUSE] * lambert;
    vec sum = self->diffuse * lambert + microfacet_value(&self->specular, light, probabilities[LOBE_SPECULAR], pdf);
    if (self->sheen_inverse_alpha > 0 && lambert > 0)
        sum += self->sheen * sheen_value(self, light);
    if (probabilities[LOBE_COAT] > 0)
        sum += microfacet_value(&self->coat, into_basis(&self->coat_axes, to_light), probabilities[LOBE_COAT], pdf);
    if (probabilities[LOBE_THIN_ROUGH] > 0)
        sum += microfacet_value(&self->thin_rough, light * (vec){1, 1, -1}, probabilities[LOBE_THIN_ROUGH], pdf);
    if (probabilities[LOBE_GLASS] > 0) {
        float glass_pdf;
        float value = glass_value(&self->glass, light, &glass_pdf) * self->glass_weight;
        sum += (light[2] > 0 ? WHITE : self->glass_tint) * value;
        *pdf += probabilities[LOBE_GLASS] * glass_pdf;
    }
    return sum;
}

static inline const ggx *ggx_of(const bsdf *self, bsdf_lobe lobe)
{
    if (lobe == LOBE_SPECULAR)
        return &self->specular.ggx;
    return lobe == LOBE_COAT ? &self->coat.ggx : &self->thin_rough.ggx;
}

HOT bsdf_lobe bsdf_sample(const bsdf *self, vec random, vec *to_light)
{
    bsdf_lobe lobe = 0;
    float choice = random[2];
    for (; lobe < LOBE_COUNT && choice >= self->probabilities[lobe]; lobe++)
        choice -= self->probabilities[lobe];

    vec light;
    if (lobe == LOBE_DIFFUSE) {
        light = cos_sin(random[1]) * sqrtf(random[0]) + (vec){0, 0, sqrtf(1 - random[0])}; /* Cosine-weighted. */
    } else if (lobe == LOBE_SPECULAR || lobe == LOBE_COAT || lobe == LOBE_THIN_ROUGH) {
        const ggx *distribution = ggx_of(self, lobe);
        light = ggx_reflect(distribution, ggx_sample_normal(distribution, random[0], random[1]));
        if (!(light[2] > 0))
            return LOBE_NONE;
        light[2] *= lobe == LOBE_THIN_ROUGH ? -1 : 1;
    } else if (lobe == LOBE_GLASS) {
        if (!glass_sample(&self->glass, random[0], random[1], choice / self->probabilities[lobe], &light))
            return LOBE_NONE;
    } else {
        return lobe;
    }
    *to_light = out_of_basis(lobe == LOBE_COAT ? &self->coat_axes : &self->axes, light);
    return lobe;
}
