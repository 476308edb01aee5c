/*
 * The GGX microfacet distribution for one view direction, with Smith's height-correlated masking: Heitz, "Understanding
 * the Masking-Shadowing Function in Microfacet-Based BRDFs", 2014. Directions are local, with the normal along +z.
 */
#ifndef COMMON_GGX_H
#define COMMON_GGX_H

#include "engines/common/angles.h"

/* Nothing is quite a mirror, as in Eevee. So every lobe has a finite pdf. */
#define GGX_MIN_ALPHA 0.002F

typedef struct {
    vec view;
    float alpha, alpha_squared;
    float view_root; /* smith_root of the view. */
    float cap_bound; /* Below 1, sampling leaves out normals that would reflect into the surface. */
} ggx;

/* The square root in Smith's masking function, which is 2 cos / (cos + root). */
static inline float smith_root(float alpha_squared, float cosine)
{
    return sqrtf(alpha_squared + (1 - alpha_squared) * cosine * cosine);
}

/* The bound, and the name s, are from Eto and Tokuyoshi, "Bounded VNDF Sampling for Smith-GGX Reflections", 2023. */
static inline ggx ggx_make(vec view, float roughness, bool only_reflects)
{
    float alpha = most(roughness * roughness, GGX_MIN_ALPHA);
    float alpha_squared = alpha * alpha;
    float s = 1 + sqrtf(view[0] * view[0] + view[1] * view[1]);
    float bound = only_reflects ? (1 - alpha_squared) * s * s / (s * s + alpha_squared * view[2] * view[2]) : 1;
    return (ggx){view, alpha, alpha_squared, smith_root(alpha_squared, view[2]), bound};
}

/* Samples a visible normal: Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023. */
static inline vec ggx_sample_normal(const ggx *self, float u, float v)
{
    const vec stretch = {self->alpha, self->alpha, 1};
    vec stretched_view = self->view * stretch * (1 / self->view_root);
    vec in_cap = sample_cap(1 + self->cap_bound * stretched_view[2], u, v);
    return unit((in_cap + stretched_view) * stretch);
}

static inline vec ggx_reflect(const ggx *self, vec half_vector)
{
    return half_vector * (2 * dot(self->view, half_vector)) - self->view;
}

/* The BRDF times the light's cosine, without the Fresnel term. `pdf` gets that of sampling the reflected direction. */
static inline float ggx_reflection(const ggx *self, vec half_vector, float cos_light, float *pdf)
{
    vec h = half_vector;
    float ndf_root = h[0] * h[0] + h[1] * h[1] + h[2] * h[2] * self->alpha_squared; /* D is alpha² / (pi root²). */
    float pdf_divisor = self->cap_bound * self->view[2] + self->view_root;
    float masking_divisor = cos_light * self->view_root + self->view[2] * smith_root(self->alpha_squared, cos_light);

    /* One division serves both results. */
    float common = self->alpha_squared / (2 * PI * ndf_root * ndf_root * pdf_divisor * masking_divisor);
    *pdf = common * masking_divisor;
    return common * pdf_divisor * cos_light;
}

#endif
