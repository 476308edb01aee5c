#include "engines/common/defocus.h"

GESSO_EMBED(confusion_glsl, "engines/common/confusion.glsl");
GESSO_EMBED(defocus_glsl, "engines/common/defocus.glsl");

static const gesso_shader_desc confusion_shader = {
    .name = "confusion",
    .kind = GESSO_SHADER_FULLSCREEN,
    .fragment = &confusion_glsl,
    .inputs = (const gesso_variable[]){{"prepass", GESSO_IMAGE, GESSO_NEAREST}, {"reach", GESSO_FLOAT}, {0}},
};

static const gesso_shader_desc blur_shader = {
    .name = "defocus",
    .kind = GESSO_SHADER_FULLSCREEN,
    .fragment = &defocus_glsl,
    .inputs = (const gesso_variable[]){{"sharp", GESSO_IMAGE, GESSO_NEAREST},
                                       {"circles", GESSO_IMAGE, GESSO_NEAREST},
                                       {"reach", GESSO_FLOAT},
                                       {"dof_samples", GESSO_INT},
                                       {"prefilter", GESSO_BOOL},
                                       {0}},
};

bool defocus_is_wanted(const gesso_drw *drw, gesso_frame *frame)
{
    return drw->param(frame, (gesso_batch){0}, "dof") && drw->info(frame)->aperture > 0;
}

void defocus_draw(defocus *self, const gesso_drw *drw, gesso_frame *frame, uint32_t framebuffer, gesso_texture sharp)
{
    const gesso_input reach = {"reach", GESSO_FLOAT, &(float){DEFOCUS_WIDEST}};
    if (!self->ready)
        *self = (defocus){true, drw->create_shader(frame, &confusion_shader), drw->create_shader(frame, &blur_shader)};

    drw->bind_framebuffer(frame, framebuffer, 0);
    drw->draw_fullscreen(frame, self->confusion, 0,
                         GESSO_INPUTS({"prepass", .texture = drw->prepass_depth(frame)}, reach));
    drw->unbind_framebuffer(frame);

    const gesso_input circles = {"circles", .texture = drw->attachment(frame, framebuffer, 0)};
    uint32_t prefiltered = framebuffer + 1;
    drw->bind_framebuffer(frame, prefiltered, 0);
    drw->draw_fullscreen(
        frame, self->blur, 0,
        GESSO_INPUTS({"sharp", .texture = sharp}, {"prefilter", GESSO_BOOL, &(int32_t){1}}, circles, reach));
    drw->unbind_framebuffer(frame);

    drw->draw_fullscreen(frame, self->blur, 0,
                         GESSO_INPUTS({"sharp", .texture = drw->attachment(frame, prefiltered, 0)},
                                      {"prefilter", GESSO_BOOL, &(int32_t){0}}, circles, reach));
}
