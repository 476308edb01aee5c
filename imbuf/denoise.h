/*
 * Removes the noise of path tracing from a picture with Open Image Denoise, which is a U-Net: Ronneberger, Fischer and
 * Brox, 2015. The picture's albedo and normals tell it which detail is real.
 *
 * The network knows no alpha, so a noisy alpha goes through it a second time, as a grey picture. It also changes every
 * pixel a little, so those that are known to be exact keep their values: flat areas, and the alpha of sharp outlines.
 */
#ifndef IMBUF_DENOISE_H
#define IMBUF_DENOISE_H

#include "imbuf/layered.h"
#include "imbuf/module/denoiser.h"

/* `home` is the library's folder. If the module is not there, the error says how to get it. It is never unloaded. */
const denoiser_module *denoiser_load(const char *home, GError **error);

typedef struct {
    const denoiser_module *module;

    /* Its channels albedo.R, .G and .B guide the denoiser, and with them normal.X, .Y and .Z. It may lack them. */
    const layered_image *guides;
    const atomic_bool *cancelled; /* Optional. If it becomes true, the picture may be left partly noisy. */
} denoise_options;

/* Changes premultiplied RGBA halves or floats, which are as large as the guides. */
bool imbuf_denoise(imbuf *color, const denoise_options *options, GError **error);

#endif
