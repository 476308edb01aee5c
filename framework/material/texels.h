/*
 * Samples a material's image on the CPU, with the wrapping and the filtering of a GPU sampler.
 */
#ifndef MATERIAL_TEXELS_H
#define MATERIAL_TEXELS_H

#include "base/quad.h"
#include "drw/material.h"

/* Builds the table that decodes sRGB. Call it at least once before texels_read, from any thread. */
void texels_prepare(void);

/* Replaces each texture coordinate in `places` with the linear RGBA there. The flags are those of a drw_sampler. */
void texels_read(const drw_image *image, uint32_t flags, quad *places, size_t count);

/* Likewise, but averaged over a footprint at each place, which two perpendicular axes span. The image has mipmaps. */
void texels_filter(const drw_image *image, uint32_t flags, quad *places, const quad (*footprints)[2], size_t count);

#endif
