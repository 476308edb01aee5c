#include "engines/common/occlusion.h"

GESSO_EMBED(occlusion_glsl, "engines/common/occlusion.glsl");
GESSO_EMBED(occlusion_blur_glsl, "engines/common/occlusion_blur.glsl");

static const gesso_shader_desc sampling_shader = {
    .name = "occlusion",
    .kind = GESSO_SHADER_FULLSCREEN,
    .fragment = &occlusion_glsl,
    .inputs = (const gesso_variable[]){{"prepass", GESSO_IMAGE, GESSO_NEAREST},
                                       {"reach", GESSO_FLOAT},
                                       {"ao_distance", GESSO_FLOAT},
                                       {"ao_samples", GESSO_INT},
                                       {0}},
};

static const gesso_shader_desc blur_shader = {
    .name = "occlusion_blur",
    .kind = GESSO_SHADER_FULLSCREEN,
    .fragment = &occlusion_blur_glsl,
    .inputs = (const gesso_variable[]){{"noisy", GESSO_IMAGE, GESSO_NEAREST}, {0}},
};

/* Half as many again as the frame's samples, so that its noise falls with theirs. */
static int32_t default_samples(uint32_t frame_samples)
{
    enum { MIN_SAMPLES = 8 };
    return frame_samples > MIN_SAMPLES ? 3 * (int32_t)frame_samples / 2 : MIN_SAMPLES;
}

gesso_texture occlusion_find(occlusion *self, const gesso_drw *drw, gesso_frame *frame, uint32_t framebuffer,
                             float distance, int32_t samples)
{
    if (!self->ready)
        *self = (occlusion){true, drw->create_shader(frame, &sampling_shader), drw->create_shader(frame, &blur_shader)};
    if (samples == 0)
        samples = default_samples(drw->info(frame)->samples);

    uint32_t noisy = framebuffer + 1;
    drw->bind_framebuffer(frame, noisy, 0);
    drw->draw_fullscreen(frame, self->sampling, 0,
                         GESSO_INPUTS({"prepass", .texture = drw->prepass_depth(frame)},
                                      {"reach", GESSO_FLOAT, &(float){OCCLUSION_REACH}},
                                      {"ao_distance", GESSO_FLOAT, &distance}, {"ao_samples", GESSO_INT, &samples}));
    drw->unbind_framebuffer(frame);

    drw->bind_framebuffer(frame, framebuffer, 0);
    drw->draw_fullscreen(frame, self->blur, 0, GESSO_INPUTS({"noisy", .texture = drw->attachment(frame, noisy, 0)}));
    drw->unbind_framebuffer(frame);
    return drw->attachment(frame, framebuffer, 0);
}

gesso_texture occlusion_draw(occlusion *self, const gesso_drw *drw, gesso_frame *frame, uint32_t framebuffer)
{
    /* Without `ao` no shader reads the texture, but the input must still be one. */
    if (!drw->param(frame, (gesso_batch){0}, "ao"))
        return drw->attachment(frame, framebuffer, 0);
    return occlusion_find(self, drw, frame, framebuffer, (float)drw->param(frame, (gesso_batch){0}, "ao_distance"),
                          (int32_t)drw->param(frame, (gesso_batch){0}, "ao_samples"));
}
