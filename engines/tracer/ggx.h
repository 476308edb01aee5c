/* GGX's microfacets as one direction sees them, with Smith's height-correlated masking. The normal is +z. */
#ifndef TRACER_GGX_H
#define TRACER_GGX_H

#include "engines/tracer/angles.h"

typedef struct {
    vec view;
    float alpha, squared;
    float root;  /* ggx_root of the view. */
    float bound; /* Below 1, it leaves out facets that reflect into the surface. */
} ggx;

static inline float ggx_root(float squared, float cosine)
{
    return sqrtf(squared + (1 - squared) * cosine * cosine);
}

/* Nothing is quite a mirror, as in Eevee. The bound is from Eto and Tokuyoshi, "Bounded VNDF Sampling", 2023. */
static inline ggx ggx_make(vec view, float roughness, bool only_reflects)
{
    float alpha = most(roughness * roughness, 0.002F), squared = alpha * alpha,
          s = 1 + sqrtf(view[0] * view[0] + view[1] * view[1]);
    return (ggx){view, alpha, squared, ggx_root(squared, view[2]),
                 only_reflects ? (1 - squared) * s * s / (s * s + squared * view[2] * view[2]) : 1};
}

/* One of the visible normals: Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023. */
static inline vec ggx_facet(const ggx *self, float u, float v)
{
    const vec stretch = {self->alpha, self->alpha, 1};
    vec stretched = self->view * stretch * (1 / self->root);
    return unit((in_cone(1 + self->bound * stretched[2], u, v) + stretched) * stretch);
}

static inline vec ggx_reflect(const ggx *self, vec facet)
{
    return facet * (2 * dot(self->view, facet)) - self->view;
}

/* The density of what such a facet reflects, and the lobe's value there times the cosine, if it reflected all. */
static inline float ggx_reflection(const ggx *self, vec facet, float lit, float *density)
{
    float spread = facet[0] * facet[0] + facet[1] * facet[1] + facet[2] * facet[2] * self->squared;
    float seen = self->bound * self->view[2] + self->root,
          masked = lit * self->root + self->view[2] * ggx_root(self->squared, lit),
          common = self->squared / (2 * PI * spread * spread * seen * masked);
    *density = common * masked;
    return common * seen * lit;
}

#endif
