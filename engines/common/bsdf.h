/*
 * How a surface scatters light: glTF's principled material. From the top its layers are a clear coat, sheen, GGX
 * reflection, and a base that is diffuse or transmits. Each layer passes on what its albedo leaves, so the whole
 * conserves energy.
 *
 * A material's extras change those layers as glTF's extensions say: anisotropy stretches the GGX reflection,
 * iridescence replaces its Fresnel term, and diffuse transmission sends a part of the diffuse light to the other side.
 */
#ifndef COMMON_BSDF_H
#define COMMON_BSDF_H

#include "engines/common/albedo_table.h"
#include "engines/common/anisotropy.h"
#include "engines/common/glass.h"

#include <gesso/scene.h>

/* The features of an instance whose hits need bsdf_make_with_extras. */
enum {
    BSDF_EXTRA_FEATURES = GESSO_MATERIAL_ANISOTROPY | GESSO_MATERIAL_IRIDESCENCE | GESSO_MATERIAL_DISPERSION |
                          GESSO_MATERIAL_DIFFUSE_TRANSMISSION
};

#define COAT_F0 0.04F         /* KHR_materials_clearcoat fixes the coat's index of refraction at 1.5. */
#define MIN_VIEW_COSINE 0.01F /* A shading normal is bent towards the eye until it has this. */

/* Directional albedos that all surfaces share. */
typedef struct {
    vec albedo[ALBEDO_SIDE][ALBEDO_SIDE];
    glass_table glass;
    anisotropy_table anisotropy;
    bool has_glass, has_anisotropy; /* Those tables are filled in. */
} bsdf_tables;

typedef enum {
    LOBE_DIFFUSE, /* With the sheen. */
    LOBE_SPECULAR,
    LOBE_COAT,
    LOBE_THIN_ROUGH,           /* Transmission through a rough thin wall. */
    LOBE_GLASS,                /* Reflection and refraction at the boundary of a volume. */
    LOBE_DIFFUSE_TRANSMISSION, /* Lambertian, to the other side. */
    LOBE_THIN_SMOOTH,          /* Straight through a smooth thin wall. It is a delta lobe, and no part of bsdf_value. */
    LOBE_COUNT,
    LOBE_NONE = LOBE_COUNT,
} bsdf_lobe;

/* GGX with Schlick's Fresnel term. The lobe's weight and its multiple scattering are multiplied into f0 and f90. */
typedef struct {
    ggx ggx;
    vec f0, f90; /* The reflectances at normal and at grazing incidence. */
} microfacet_lobe;

/* A BSDF for one view direction. A lobe's fields may be unset if its probability is zero. */
typedef struct {
    basis axes, coat_axes; /* z is the shading normal. */
    vec diffuse, diffuse_transmitted, sheen, glass_tint;
    microfacet_lobe specular, coat, thin_rough;
    glass glass;
    anisotropic_ggx
        stretched; /* If `is_anisotropic`, the specular lobe's true shape. Its `ggx` then approximates it. */
    bool is_anisotropic;
    float sheen_inverse_alpha;       /* Zero if there is no sheen. */
    float glass_share;               /* The part of the light that meets the boundary of a volume. */
    float glass_weight;              /* The same, with the multiple scattering made up for. */
    float probabilities[LOBE_COUNT]; /* Of sampling each lobe. They add up to 1, unless the surface is black. */

    vec lobe_albedos[LOBE_COUNT];
    vec albedo;               /* Of all lobes. */
    vec transmittance;        /* What goes through, if the surface is taken as a thin wall. */
    float coat_transmittance; /* What the coat leaves, of emission too. */
} bsdf;

void bsdf_tables_init(bsdf_tables *tables);

/* Needed before any material transmits. It is separate because it is slow, the first time. */
void bsdf_tables_add_glass(bsdf_tables *tables);

/* Likewise, before any is anisotropic. Without it such a reflection is up to half too bright or too dark. */
void bsdf_tables_add_anisotropy(bsdf_tables *tables);

/* `front` says that the eye is outside the material's volume. */
void bsdf_make(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec to_eye, bool front);

/* The same with the extras, except for their dispersion. For that, the caller follows one colour channel, and gives
 * the material that channel's bsdf_dispersed_ior. */
void bsdf_make_with_extras(bsdf *self, const bsdf_tables *tables, const gesso_material *material,
                           const gesso_material_extras *extras, vec to_eye, bool front);

/* The `transmittance` that bsdf_make would find. It is much faster than that. */
vec bsdf_transmittance(const bsdf_tables *tables, const gesso_material *material, vec to_eye, bool front);

/* The index of refraction for red, green or blue, which are channels 0, 1 and 2. Green has `ior` itself. */
float bsdf_dispersed_ior(float ior, float dispersion, int channel);

/* The part of bsdf_value that is LOBE_DIFFUSE_TRANSMISSION. */
vec bsdf_diffuse_transmission(const bsdf *self, vec to_light);

/* The BSDF times the cosine. `pdf` gets the density with which bsdf_sample gives this direction. */
vec bsdf_value(const bsdf *self, vec to_light, float *pdf);

/* Takes three random numbers. Returns LOBE_NONE if the light is lost. LOBE_THIN_SMOOTH leaves `to_light` alone. */
bsdf_lobe bsdf_sample(const bsdf *self, vec random, vec *to_light);

#endif
