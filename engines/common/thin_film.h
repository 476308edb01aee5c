/*
 * The reflectance of a surface under a thin film, in which light interferes with itself. Airy's sum over the
 * reflections inside the film is integrated against the eye's colour matching functions in Fourier space: Belcour and
 * Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence", 2017. It has the
 * simplifications of KHR_materials_iridescence: Schlick's Fresnel term, no polarisation, and no complex indices.
 */
#ifndef COMMON_THIN_FILM_H
#define COMMON_THIN_FILM_H

#include "engines/common/vector.h"

typedef struct {
    float ior;       /* Less than 1 counts as 1. */
    float thickness; /* In nanometres. */
} thin_film;

/* `base_f0` is the surface's reflectance at normal incidence without the film. The channels are taken as Rec. 709. */
vec thin_film_reflectance(thin_film film, vec base_f0, float cosine);

#endif
