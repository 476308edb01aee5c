#include "engines/common/bsdf.h"

#include "engines/common/thin_film.h"

#include <string.h>

#define SMOOTH_WALL_ROUGHNESS 0.03F /* Below this, light goes straight through a thin wall. */

#define MIN_SHEEN_ALPHA 0.01F /* As in albedo_table.c. */

#define MIN_VOLUME_IOR 1.001F /* A volume with less does not refract, and counts as a thin wall. */
#define MAX_VOLUME_IOR 100

#define WHITE ((vec){1, 1, 1})

/* The lanes of an entry in the albedo table. */
enum { F0_FACTOR, F90_FACTOR, SHEEN_FACTOR };

void bsdf_tables_init(bsdf_tables *tables)
{
    albedo_table_write(&tables->albedo[0][0], ALBEDO_SIDE);
    tables->has_glass = false;
    tables->has_anisotropy = false;
}

void bsdf_tables_add_glass(bsdf_tables *tables)
{
    if (!tables->has_glass)
        glass_table_init(&tables->glass);
    tables->has_glass = true;
}

void bsdf_tables_add_anisotropy(bsdf_tables *tables)
{
    if (!tables->has_anisotropy)
        anisotropy_table_init(&tables->anisotropy);
    tables->has_anisotropy = true;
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

/* Turns the axes about the normal until x lies under `direction`, and `view` with them. */
static void align_axes(basis *axes, vec direction, vec *view)
{
    vec flat = unit(into_basis(axes, direction) * (vec){1, 1, 0});
    if (!(dot(flat, flat) > 0.5F)) /* The direction is zero or the normal, so any will do. */
        return;
    axes->x = out_of_basis(axes, flat);
    axes->y = cross(axes->z, axes->x);
    vec across = {-flat[1], flat[0]};
    *view = (vec){dot(*view, flat), dot(*view, across), (*view)[2]};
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
static inline vec add_reflectance(microfacet_lobe *self, vec table, vec f0, vec f90, float weight)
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
    self->lobe_albedos[lobe] = albedo;
    self->probabilities[lobe] = brightness(albedo);
}

static void add_coat(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec to_eye)
{
    vec view;
    float roughness = clamp(material->clearcoat_roughness, 0, 1);
    self->coat_axes = shading_axes(material->clearcoat_normal, to_eye, &view);
    self->coat = (microfacet_lobe){ggx_make(view, roughness, true)};
    vec table = look_up_albedo(tables, view[2], roughness);
    vec albedo = add_reflectance(&self->coat, table, WHITE * COAT_F0, WHITE, least(material->clearcoat, 1));
    add_albedo(self, LOBE_COAT, albedo);
    self->coat_transmittance -= albedo[0];
}

/* Returns the sheen's albedo. */
static vec add_sheen(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec view)
{
    float roughness = clamp(material->sheen_roughness, 0, 1);
    self->sheen = clamped(vec_from(material->sheen_color), 1) * self->coat_transmittance;
    self->sheen_inverse_alpha = 1 / most(roughness * roughness, MIN_SHEEN_ALPHA);
    return self->sheen * look_up_albedo(tables, view[2], roughness)[SHEEN_FACTOR];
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

/* The base colour tints light once, as it enters the volume. `specular` multiplies the Fresnel term. */
static void add_glass(bsdf *self, const bsdf_tables *tables, const gesso_material *material, bool front, float specular,
                      float weight)
{
    float ior = least(material->ior, MAX_VOLUME_IOR);
    self->glass = (glass){.ggx = ggx_make(self->specular.ggx.view, clamp(material->roughness, 0, 1), false),
                          .eta = front ? ior : 1 / ior,
                          .specular = specular};
    self->glass_share = weight;
    self->glass_weight = weight * glass_compensation(&self->glass, &tables->glass);
    self->glass_tint = front ? clamped(vec_from(material->base_color), 1) : WHITE;

    /* A rough estimate of the albedo is enough: a tenth is reflected, without the tint. */
    add_albedo(self, LOBE_GLASS, (0.1F * WHITE + 0.9F * self->glass_tint) * weight);
}

/* The layers under the sheen, with their inputs clamped. */
typedef struct {
    vec color, dielectric_f0;
    float metallic, roughness, specular, transmission;
    bool is_volume;
    float weight; /* The light that the coat and the sheen have left. */

    /* What the dielectric reflects, in its strongest channel: at normal incidence, and of all light. */
    float max_f0, reflected;
    float film, film_reflected; /* The strength of the iridescence, and the part of `reflected` that is due to it. */
} base_layers;

static inline base_layers read_base(const gesso_material *material, float weight)
{
    vec factors =
        clamped((vec){material->metallic, material->roughness, material->specular, material->transmission}, 1);
    base_layers base = {.color = clamped(vec_from(material->base_color), 1),
                        .metallic = factors[0],
                        .roughness = factors[1],
                        .specular = factors[2],
                        .transmission = factors[3],
                        .weight = weight};
    base.is_volume = base.transmission > 0 && material->thickness > 0 && material->ior > MIN_VOLUME_IOR;

    /* The dielectric's reflectance is that of KHR_materials_specular. */
    float amplitude = (material->ior - 1) / (fabsf(material->ior) + 1);
    base.dielectric_f0 = clamped(amplitude * amplitude * vec_from(material->specular_color), 1) * base.specular;
    return base;
}

/* Starts the specular lobe with its shape, and returns its entry of the albedo table. */
static inline vec shape_specular(bsdf *self, const bsdf_tables *tables, vec view, float roughness, float anisotropy)
{
    float mean_roughness = roughness;
    self->is_anisotropic = anisotropy > 0;
    if (self->is_anisotropic) {
        self->stretched = anisotropic_ggx_make(view, roughness, anisotropy);
        mean_roughness = anisotropic_ggx_mean_roughness(&self->stretched);
    }
    self->specular = (microfacet_lobe){ggx_make(view, mean_roughness, true)};
    if (self->is_anisotropic && tables->has_anisotropy)
        return anisotropy_table_look_up(&tables->anisotropy, view, roughness, anisotropy);
    return look_up_albedo(tables, view[2], mean_roughness);
}

/* The part of all light that the dielectric reflects, in its strongest channel. */
static inline float dielectric_reflection(const base_layers *base, vec table)
{
    float max_f0 = largest(base->dielectric_f0);
    float scattered_once = max_f0 * table[F0_FACTOR] + base->specular * table[F90_FACTOR];
    return scattered_once * (1 + max_f0 * missing_energy(table));
}

/* Adds the reflection where there is no film, and returns its albedo. A volume does its own reflecting. */
static inline vec add_bare_reflection(bsdf *self, base_layers *base, vec table)
{
    float bare = 1 - base->film;
    float weight = base->weight * bare;
    float dielectric_weight = (1 - base->metallic) * (base->is_volume ? 1 - base->transmission : 1);
    vec dielectric_albedo = add_reflectance(&self->specular, table, base->dielectric_f0, WHITE * base->specular,
                                            weight * dielectric_weight);
    vec metal_albedo = add_reflectance(&self->specular, table, base->color, WHITE, weight * base->metallic);

    base->max_f0 = largest(base->dielectric_f0) * bare;
    base->reflected = dielectric_reflection(base, table) * bare;
    return dielectric_albedo + metal_albedo;
}

/* Adds the reflection of the film, and returns its albedo. As in glTF, its colour is that at the angle of view. */
static vec add_film_reflection(bsdf *self, base_layers *base, vec table, const gesso_material_extras *extras)
{
    const thin_film film = {extras->iridescence_ior, extras->iridescence_thickness};
    float cosine = self->specular.ggx.view[2];
    vec albedo = {0};
    if (base->metallic > 0) {
        vec fresnel = thin_film_reflectance(film, base->color, cosine);
        albedo += add_reflectance(&self->specular, table, fresnel, fresnel, base->weight * base->film * base->metallic);
    }
    if (base->metallic < 1) {
        vec fresnel = thin_film_reflectance(film, base->dielectric_f0, cosine);
        float weight = base->weight * base->film * (1 - base->metallic);
        albedo += add_reflectance(&self->specular, table, fresnel, fresnel, weight);

        float strongest = largest(fresnel);
        float scattered_once = strongest * (table[F0_FACTOR] + table[F90_FACTOR]);
        base->film_reflected = scattered_once * (1 + strongest * missing_energy(table)) * base->film;
        base->reflected += base->film_reflected;
        base->max_f0 += strongest * base->film;
    }
    return albedo;
}

/* glTF weighs the diffuse base by about 1 - f0. A pale surface would then gain energy, so that is limited. */
static inline void add_diffuse(bsdf *self, const base_layers *base, const gesso_material_extras *extras)
{
    float through = extras ? clamp(extras->diffuse_transmission, 0, 1) : 0;
    vec reflected = base->color * (1 - through);
    vec transmitted = extras ? clamped(vec_from(extras->diffuse_transmission_color), 1) * through : (vec){0};
    float unreflected = most(1 - base->reflected, 0);
    float entering = least(1 - base->max_f0, unreflected / (largest(reflected + transmitted) + 1e-6F));
    float weight = base->weight * (1 - base->metallic) * (1 - base->transmission) * entering;
    self->diffuse = reflected * weight;
    self->diffuse_transmitted = transmitted * weight;
    if (through > 0)
        add_albedo(self, LOBE_DIFFUSE_TRANSMISSION, self->diffuse_transmitted);
}

static inline void add_transmission(bsdf *self, const bsdf_tables *tables, const gesso_material *material,
                                    const base_layers *base, bool front)
{
    float weight = base->weight * (1 - base->metallic) * base->transmission;
    float unreflected = most(1 - base->reflected, 0);
    self->transmittance = (base->is_volume && !front ? WHITE : base->color) * (weight * unreflected);
    if (base->is_volume)
        add_glass(self, tables, material, front, base->specular * (1 - base->film),
                  weight * (1 - base->film_reflected));
    else
        add_thin_wall(self, tables, material, self->specular.ggx.view);
}

/* Adds the specular lobe and what lies under it. `weight` is the light that the coat and the sheen have left. */
static inline void add_base(bsdf *self, const bsdf_tables *tables, const gesso_material *material,
                            const gesso_material_extras *extras, vec view, bool front, float weight)
{
    base_layers base = read_base(material, weight);
    bool is_inside = base.is_volume && !front; /* A film is on the outside. */
    if (extras && extras->iridescence_thickness > 0 && !is_inside)
        base.film = clamp(extras->iridescence, 0, 1);

    vec table = shape_specular(self, tables, view, base.roughness, extras ? clamp(extras->anisotropy, 0, 1) : 0);
    vec specular_albedo = add_bare_reflection(self, &base, table);
    if (extras && base.film > 0)
        specular_albedo += add_film_reflection(self, &base, table, extras);
    add_albedo(self, LOBE_SPECULAR, specular_albedo);

    add_diffuse(self, &base, extras);
    if (base.transmission > 0)
        add_transmission(self, tables, material, &base, front);
}

/* `extras` may be NULL. This is inlined into both callers, so the one without extras has none of their code. */
static inline void make(bsdf *self, const bsdf_tables *tables, const gesso_material *material,
                        const gesso_material_extras *extras, vec to_eye, bool front)
{
    memset(self->probabilities, 0, sizeof self->probabilities);
    self->albedo = (vec){0};
    self->transmittance = (vec){0};
    self->sheen_inverse_alpha = 0;
    self->coat_transmittance = 1;
    vec view;
    self->axes = shading_axes(material->normal, to_eye, &view);
    if (extras && extras->anisotropy > 0)
        align_axes(&self->axes, vec_from(extras->anisotropy_direction), &view);

    if (material->clearcoat > 0)
        add_coat(self, tables, material, to_eye);
    vec sheen_albedo = {0};
    if (largest(vec_from(material->sheen_color)) > 0)
        sheen_albedo = add_sheen(self, tables, material, view);
    add_base(self, tables, material, extras, view, front, self->coat_transmittance - largest(sheen_albedo));
    add_albedo(self, LOBE_DIFFUSE, sheen_albedo + self->diffuse);

    float normalization = 1 / most(brightness(self->albedo), 1e-30F);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        self->probabilities[lobe] *= normalization;
}

HOT void bsdf_make(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec to_eye, bool front)
{
    make(self, tables, material, NULL, to_eye, front);
}

HOT void bsdf_make_with_extras(bsdf *self, const bsdf_tables *tables, const gesso_material *material,
                               const gesso_material_extras *extras, vec to_eye, bool front)
{
    make(self, tables, material, extras, to_eye, front);
}

HOT vec bsdf_transmittance(const bsdf_tables *tables, const gesso_material *material, vec to_eye, bool front)
{
    if (material->clearcoat > 0 || largest(vec_from(material->sheen_color)) > 0) {
        bsdf whole;
        make(&whole, tables, material, NULL, to_eye, front);
        return whole.transmittance;
    }
    base_layers base = read_base(material, 1);
    vec table =
        look_up_albedo(tables, clamp(dot(vec_from(material->normal), to_eye), MIN_VIEW_COSINE, 1), base.roughness);
    float unreflected = most(1 - dielectric_reflection(&base, table), 0);
    return (base.is_volume && !front ? WHITE : base.color) * ((1 - base.metallic) * base.transmission * unreflected);
}

/* Cauchy's equation, as in KHR_materials_dispersion. The channels are Fraunhofer's lines C, d and F. */
float bsdf_dispersed_ior(float ior, float dispersion, int channel)
{
    enum { RED, GREEN, BLUE };
    const float unit_abbe_number = 20; /* That of a dispersion of 1. */
    const vec nanometres = {656.3F, 587.6F, 486.1F, 1};
    const vec inverse_squares = 1 / (nanometres * nanometres);
    float spread = (ior - 1) * dispersion / unit_abbe_number; /* From red to blue. */
    float place = (inverse_squares[channel] - inverse_squares[GREEN]) / (inverse_squares[BLUE] - inverse_squares[RED]);

    /* However strong the dispersion is, a volume stays one for every channel. */
    return most(ior + spread * place, least(ior, nextafterf(MIN_VOLUME_IOR, INFINITY)));
}

static inline vec schlick_fresnel(const microfacet_lobe *self, float cosine)
{
    float x = most(1 - cosine, 0);
    return self->f0 + (self->f90 - self->f0) * (x * x * (x * x) * x);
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
    return schlick_fresnel(self, dot(light, half_vector)) * value;
}

/* Likewise, for the specular lobe, which may be anisotropic. */
static inline vec specular_value(const bsdf *self, vec light, float *pdf)
{
    float probability = self->probabilities[LOBE_SPECULAR];
    if (!self->is_anisotropic)
        return microfacet_value(&self->specular, light, probability, pdf);
    if (!(light[2] > 0))
        return (vec){0};
    vec half_vector = unit(self->stretched.view + light);
    float lobe_pdf;
    float value = anisotropic_ggx_reflection(&self->stretched, half_vector, light, &lobe_pdf);
    *pdf += probability * lobe_pdf;
    return schlick_fresnel(&self->specular, dot(light, half_vector)) * value;
}

vec bsdf_diffuse_transmission(const bsdf *self, vec to_light)
{
    return self->diffuse_transmitted * (most(-dot(to_light, self->axes.z), 0) * (1 / PI));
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
    vec sum = self->diffuse * lambert + specular_value(self, light, pdf);
    if (probabilities[LOBE_DIFFUSE_TRANSMISSION] > 0) {
        float lambert_behind = most(-light[2], 0) * (1 / PI);
        sum += self->diffuse_transmitted * lambert_behind;
        *pdf += probabilities[LOBE_DIFFUSE_TRANSMISSION] * lambert_behind;
    }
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

static inline vec sample_cosine_weighted(float u, float v)
{
    return cos_sin(v) * sqrtf(u) + (vec){0, 0, sqrtf(1 - u)};
}

HOT bsdf_lobe bsdf_sample(const bsdf *self, vec random, vec *to_light)
{
    bsdf_lobe lobe = 0;
    float choice = random[2];
    for (; lobe < LOBE_COUNT && choice >= self->probabilities[lobe]; lobe++)
        choice -= self->probabilities[lobe];

    vec light;
    if (lobe == LOBE_DIFFUSE) {
        light = sample_cosine_weighted(random[0], random[1]);
    } else if (lobe == LOBE_SPECULAR && self->is_anisotropic) {
        light = anisotropic_ggx_sample(&self->stretched, random[0], random[1]);
        if (!(light[2] > 0))
            return LOBE_NONE;
    } else if (lobe == LOBE_SPECULAR || lobe == LOBE_COAT || lobe == LOBE_THIN_ROUGH) {
        const ggx *distribution = ggx_of(self, lobe);
        light = ggx_reflect(distribution, ggx_sample_normal(distribution, random[0], random[1]));
        if (!(light[2] > 0))
            return LOBE_NONE;
        light[2] *= lobe == LOBE_THIN_ROUGH ? -1 : 1;
    } else if (lobe == LOBE_GLASS) {
        if (!glass_sample(&self->glass, random[0], random[1], choice / self->probabilities[lobe], &light))
            return LOBE_NONE;
    } else if (lobe == LOBE_DIFFUSE_TRANSMISSION) {
        light = -sample_cosine_weighted(random[0], random[1]);
    } else {
        return lobe;
    }
    *to_light = out_of_basis(lobe == LOBE_COAT ? &self->coat_axes : &self->axes, light);
    return lobe;
}
