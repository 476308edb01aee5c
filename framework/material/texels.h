/*
 * Samples a material's image on the CPU, with the wrapping and the filtering of a GPU sampler.
 */
#ifndef MATERIAL_TEXELS_H
#define MATERIAL_TEXELS_H

#include "base/quad.h"
#include "drw/material.h"

/* Builds the table that decodes sRGB. Call it at least once before texels_read, from any thread. */
void texels_prepare(void);

enum { TEXELS_MOST_PLACES = 32 };

/*
 * Replaces each texture coordinate in `places` with the linear RGBA there. The flags are those of a drw_sampler.
 * `footprints` is NULL, or for an image with mipmaps two arrays of perpendicular axes, over which it is averaged.
 * All three arrays have room for a whole number of LANES, and what lies past `count` in `places` is overwritten.
 */
void texels_read(const drw_image *image, uint32_t flags, quad *places, const quad *const footprints[2], size_t count);

/* The alpha alone, at one place, of an image that has its `alphas`. */
float texels_alpha(const drw_image *image, uint32_t flags, float u, float v);

#endif
