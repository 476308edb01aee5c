/*
 * Screen-space ambient occlusion, for any engine that declares these parameters and framebuffers. occlusion.glsl
 * samples the depth prepass at half size, occlusion_blur.glsl removes the noise, and surface shaders read the result
 * through occlusion_lookup.glsl.
 */
#ifndef COMMON_OCCLUSION_H
#define COMMON_OCCLUSION_H

#include <gesso/drw.h>

/* The largest radius of its samples, as a fraction of the frame's height. */
#define OCCLUSION_REACH 0.12F

/* clang-format off */
#define OCCLUSION_PARAMS \
    {.name = "ao", .type = GESSO_BOOL, .initial = "true", .help = "Darken creases and contacts by ambient occlusion."}, \
    {.name = "ao_strength", .type = GESSO_FLOAT, .initial = "1", .max = 8, .help = "How much.", \
     .scopes = GESSO_SCOPE_ANY}, \
    {.name = "ao_distance", .type = GESSO_FLOAT, .initial = "0", .max = 1e9, \
     .help = "How far, in metres. 0 is as far as 8 % of the frame's height, at any scale."}, \
    {.name = "ao_samples", .type = GESSO_INT, .initial = "0", .max = 128, \
     .help = "Depth samples for each two by two pixels. 0 follows render.samples."}

/* Two consecutive entries for the engine's array of framebuffers. */
#define OCCLUSION_FRAMEBUFFERS \
    {.name = "occlusion", .attachments = {GESSO_RG32F}, .scale = 0.5F}, \
    {.name = "noisy occlusion", .attachments = {GESSO_RG32F}, .scale = 0.5F}

/* For a surface shader that includes engines/common/occlusion_lookup.glsl. */
#define OCCLUSION_INPUTS \
    {"ao", GESSO_BOOL, GESSO_CONSTANT}, {"ao_strength", GESSO_FLOAT}, {"occlusion", GESSO_IMAGE, GESSO_NEAREST}
/* clang-format on */

/* It starts as zeros. */
typedef struct {
    bool ready; /* The shaders below have been made. */
    uint32_t sampling, blur;
} occlusion;

/* Returns the texture for the input `occlusion`. `framebuffer` is the index of the first of OCCLUSION_FRAMEBUFFERS. */
gesso_texture occlusion_draw(occlusion *self, const gesso_drw *drw, gesso_frame *frame, uint32_t framebuffer);

/* The same for an engine without OCCLUSION_PARAMS. `distance` and `samples` stand for ao_distance and ao_samples. */
gesso_texture occlusion_find(occlusion *self, const gesso_drw *drw, gesso_frame *frame, uint32_t framebuffer,
                             float distance, int32_t samples);

#endif
