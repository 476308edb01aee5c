/* `render.denoise`: the passes that a frame needs for it, and denoising the finished frame. */
#ifndef RENDER_DENOISING_H
#define RENDER_DENOISING_H

#include "framework/render/renderer.h"
#include "imbuf/denoise.h"

typedef struct {
    const denoiser_module *module; /* NULL if the frame is not to be denoised. */
    const pass_set *wanted;        /* Borrowed: the passes that the picture is to have in the end. */
    pass_set *passes;              /* Those and the guides, which the frame is drawn with. */
} frame_denoising;

/* Call it before the frame is drawn, so that a missing denoiser wastes no time. */
bool denoising_begin(frame_denoising *self, const renderer *host, const profile_keys *keys, const pass_set *wanted,
                     GError **error);

/* Denoises the picture's colour, and takes out the guides that are not wanted. `cancelled` may be NULL. */
bool denoising_finish(const frame_denoising *self, layered_image *picture, const atomic_bool *cancelled,
                      GError **error);

void denoising_clear(frame_denoising *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(frame_denoising, denoising_clear)

#endif
