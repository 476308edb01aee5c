/* Reads an image's first level on the processor, as a device's sampler does. */
#ifndef MATERIAL_TEXELS_H
#define MATERIAL_TEXELS_H

#include "base/quad.h"
#include "drw/material.h"

/* Call it before the next. */
void texels_prepare(void);

/* Replaces each place by what is there. The flags are those of a drw_sampler. */
void texels_read(const drw_image *image, uint32_t flags, quad *places, size_t count);

#endif
