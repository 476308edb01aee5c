/*
 * The rough dielectric boundary of a volume: Walter et al., "Microfacet Models for Refraction through Rough Surfaces",
 * 2007. That model loses the light which meets more than one microfacet. A table of its albedo makes up for the loss.
 * Directions are local, with the normal along +z on the viewer's side.
 */
#ifndef COMMON_GLASS_H
#define COMMON_GLASS_H

#include "engines/common/ggx.h"

enum { GLASS_TABLE_SIDE = 17 };

/* The light that is reflected or transmitted by single scattering: by eta, roughness and the view's cosine. */
typedef struct {
    float albedo[GLASS_TABLE_SIDE][GLASS_TABLE_SIDE][GLASS_TABLE_SIDE];
} glass_table;

typedef struct {
    ggx ggx;
    float eta;      /* The index of refraction beyond the boundary, over that on the viewer's side. Never 1. */
    float specular; /* Multiplies the Fresnel term, except in total internal reflection. */
} glass;

void glass_table_init(glass_table *table);

/* The factor that makes up for multiple scattering. */
float glass_compensation(const glass *self, const glass_table *table);

/* The part of the light that a smooth boundary reflects towards the view. */
float glass_reflectance(const glass *self);

/* `u` and `v` pick a microfacet, and `choice` reflection or refraction. False if the ray leaves on the wrong side. */
bool glass_sample(const glass *self, float u, float v, float choice, vec *to_light);

/* The BSDF times the cosine. `pdf` gets that of glass_sample. */
float glass_value(const glass *self, vec to_light, float *pdf);

#endif
