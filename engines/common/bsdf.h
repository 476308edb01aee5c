/*
 * How a surface scatters light: glTF's principled material. From the top its layers are a clear coat, sheen, GGX
 * reflection, and a base that is diffuse or transmits. Each layer passes on what its albedo leaves, so the whole
 * conserves energy. Eevee's brdf.glsl has the same layers, but for the glass.
 */
#ifndef COMMON_BSDF_H
#define COMMON_BSDF_H

#include "engines/common/albedo_table.h"
#include "engines/common/glass.h"

#include <gesso/scene.h>

/* Directional albedos that all surfaces share. */
typedef struct {
    vec albedo[ALBEDO_SIDE][ALBEDO_SIDE];
    glass_table glass;
    bool has_glass; /* That table is filled in. */
} bsdf_tables;

typedef enum {
    LOBE_DIFFUSE, /* With the sheen. */
    LOBE_SPECULAR,
    LOBE_COAT,
    LOBE_THIN_ROUGH,  /* Transmission through a rough thin wall. */
    LOBE_GLASS,       /* Reflection and refraction at the boundary of a volume. */
    LOBE_THIN_SMOOTH, /* Straight through a smooth thin wall. It is a delta lobe, and no part of bsdf_value. */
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
    vec diffuse, sheen, glass_tint;
    microfacet_lobe specular, coat, thin_rough;
    glass glass;
    float sheen_inverse_alpha; /* Zero if there is no sheen. */
    float glass_weight;
    float probabilities[LOBE_COUNT]; /* Of sampling each lobe. They add up to 1, unless the surface is black. */

    vec albedo;               /* Of all lobes. */
    vec transmittance;        /* What goes through, if the surface is taken as a thin wall. */
    float coat_transmittance; /* What the coat leaves, of emission too. */
} bsdf;

void bsdf_tables_init(bsdf_tables *tables);

/* Needed before any material transmits. It is separate because it is slow, the first time. */
void bsdf_tables_add_glass(bsdf_tables *tables);

/* `front` says that the eye is outside the material's volume. */
void bsdf_make(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec to_eye, bool front);

/* The BSDF times the cosine. `pdf` gets the density with which bsdf_sample gives this direction. */
vec bsdf_value(const bsdf *self, vec to_light, float *pdf);

/* Takes three random numbers. Returns LOBE_NONE if the light is lost. LOBE_THIN_SMOOTH leaves `to_light` alone. */
bsdf_lobe bsdf_sample(const bsdf *self, vec random, vec *to_light);

#endif
