/* Colour textures from sRGB bytes. */
#ifndef DRW_SRGB_TEXTURE_H
#define DRW_SRGB_TEXTURE_H

#include "drw/canvas.h"

/* Shaders read and filter light. Where the hardware can't decode, a shader does so once, into half floats. */
drw_texture *drw_srgb_texture_new(drw_canvas *canvas, int width, int height, const uint8_t *rgba, GError **error);

#endif
