/*
 * GGX reflection that is rougher along x than along y, as KHR_materials_anisotropy defines it. It is the distribution
 * of ggx.h, stretched: Heitz, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs", 2014, section
 * 5.4. A table holds its albedo. Directions are local, with the normal along +z.
 */
#ifndef COMMON_ANISOTROPY_H
#define COMMON_ANISOTROPY_H

#include "engines/common/ggx.h"

typedef struct {
    vec view;
    vec stretch;     /* The alphas along x and y, and 1. */
    float view_root; /* The length of the stretched view. */
    float cap_bound; /* As in a ggx. */
} anisotropic_ggx;

/* The strength is from 0 to 1. */
anisotropic_ggx anisotropic_ggx_make(vec view, float roughness, float strength);

/* The roughness of the isotropic distribution that has the same mean squared alpha. */
float anisotropic_ggx_mean_roughness(const anisotropic_ggx *self);

/* Samples a reflected direction, which may lie below the surface. */
vec anisotropic_ggx_sample(const anisotropic_ggx *self, float u, float v);

/* The BRDF times the light's cosine, without the Fresnel term. `pdf` gets that of sampling the light's direction. */
float anisotropic_ggx_reflection(const anisotropic_ggx *self, vec half_vector, vec light, float *pdf);

enum { ANISOTROPY_TABLE_SIDE = 8 };

/* It has four axes: the view's elevation and azimuth, the roughness and the strength. */
typedef struct {
    float entries[ANISOTROPY_TABLE_SIDE * ANISOTROPY_TABLE_SIDE * ANISOTROPY_TABLE_SIDE * ANISOTROPY_TABLE_SIDE][2];
} anisotropy_table;

void anisotropy_table_init(anisotropy_table *table);

/* Returns (a, b), such that the albedo is a f0 + b f90. */
vec anisotropy_table_look_up(const anisotropy_table *table, vec view, float roughness, float strength);

#endif
