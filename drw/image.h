/* An image that any thread has made ready, and then its texture. */
#ifndef DRW_IMAGE_H
#define DRW_IMAGE_H

#include "drw/canvas.h"

/* Frees the pixels. Where the hardware can't decode sRGB, a shader does so once, into half floats. */
bool drw_image_upload(drw_canvas *canvas, drw_image *image, GError **error);

#endif
