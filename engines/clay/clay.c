/* Clay: shows form and nothing else. A matcap gives each normal its colour, so it needs no lights and no textures. */
#include "matcaps.h"

#include <gesso/drw.h>

GESSO_EMBED(surface_glsl, "engines/clay/surface.glsl");
GESSO_EMBED(occlusion_glsl, "engines/clay/occlusion.glsl");
GESSO_EMBED(occlusion_blur_glsl, "engines/clay/occlusion_blur.glsl");
GESSO_EMBED(confusion_glsl, "engines/clay/confusion.glsl");
GESSO_EMBED(defocus_glsl, "engines/clay/defocus.glsl");

/* The most that occlusion and defocus reach, as fractions of the frame's height. */
#define OCCLUSION_REACH 0.12F
#define DEFOCUS_REACH 0.03F

#define ANYWHERE (GESSO_SCOPE_LAYER | GESSO_SCOPE_MATERIAL | GESSO_SCOPE_OBJECT)

static const gesso_param params[] = {
    {.name = "matcap",
     .type = GESSO_IMAGE,
     .initial = "clay",
     .scopes = ANYWHERE,
     .choices = matcap_names,
     .paint = matcap_paint,
     .paint_size = 128,
     .help = "A picture of a lit ball, from which each normal takes its colour."},
    {.name = "tint",
     .type = GESSO_COLOR,
     .initial = "[1, 1, 1]",
     .max = 1000,
     .scopes = ANYWHERE,
     .help = "Multiplies the matcap."},
    {.name = "material_color",
     .type = GESSO_FLOAT,
     .initial = "0",
     .max = 1,
     .scopes = ANYWHERE,
     .help = "How much the material's base colour factor tints it too."},
    {.name = "ao", .type = GESSO_BOOL, .initial = "true", .help = "Darken creases and contacts by ambient occlusion."},
    {.name = "ao_strength", .type = GESSO_FLOAT, .initial = "1", .max = 8, .scopes = ANYWHERE, .help = "How much."},
    {.name = "ao_distance",
     .type = GESSO_FLOAT,
     .initial = "0",
     .max = 1e9,
     .help = "How far, in metres. 0 is as far as 8 % of the frame's height, at any scale."},
    {.name = "ao_samples",
     .type = GESSO_INT,
     .initial = "0",
     .max = 128,
     .help = "Depth samples for each two by two pixels. 0 follows render.samples."},
    {.name = "dof",
     .type = GESSO_BOOL,
     .initial = "true",
     .help = "Blur what is out of focus, if the camera has an f_stop."},
    {.name = "dof_samples", .type = GESSO_INT, .initial = "32", .min = 4, .max = 1024, .help = "For each pixel."},
    {0},
};

enum { SURFACE, OCCLUSION, OCCLUSION_BLUR, CONFUSION, DEFOCUS };

static const gesso_shader_desc shaders[] = {
    [SURFACE] = {.name = "surface",
                 .kind = GESSO_SHADER_SURFACE,
                 .fragment = &surface_glsl,
                 .inputs = (const gesso_variable[]){{"matcap", GESSO_IMAGE},
                                                    {"tint", GESSO_COLOR},
                                                    {"material_color", GESSO_FLOAT},
                                                    {"ao", GESSO_BOOL, GESSO_CONSTANT},
                                                    {"ao_strength", GESSO_FLOAT},
                                                    {"occlusion", GESSO_IMAGE, GESSO_NEAREST},
                                                    {0}}},
    [OCCLUSION] = {.name = "occlusion",
                   .kind = GESSO_SHADER_FULLSCREEN,
                   .fragment = &occlusion_glsl,
                   .inputs = (const gesso_variable[]){{"prepass", GESSO_IMAGE, GESSO_NEAREST},
                                                      {"reach", GESSO_FLOAT},
                                                      {"ao_distance", GESSO_FLOAT},
                                                      {"ao_samples", GESSO_INT},
                                                      {0}}},
    [OCCLUSION_BLUR] = {.name = "occlusion_blur",
                        .kind = GESSO_SHADER_FULLSCREEN,
                        .fragment = &occlusion_blur_glsl,
                        .inputs = (const gesso_variable[]){{"noisy", GESSO_IMAGE, GESSO_NEAREST}, {0}}},
    [CONFUSION] = {.name = "confusion",
                   .kind = GESSO_SHADER_FULLSCREEN,
                   .fragment = &confusion_glsl,
                   .inputs =
                       (const gesso_variable[]){{"prepass", GESSO_IMAGE, GESSO_NEAREST}, {"reach", GESSO_FLOAT}, {0}}},
    [DEFOCUS] = {.name = "defocus",
                 .kind = GESSO_SHADER_FULLSCREEN,
                 .fragment = &defocus_glsl,
                 .inputs = (const gesso_variable[]){{"sharp", GESSO_IMAGE, GESSO_NEAREST},
                                                    {"circles", GESSO_IMAGE, GESSO_NEAREST},
                                                    {"reach", GESSO_FLOAT},
                                                    {"dof_samples", GESSO_INT},
                                                    {0}}},
    {0},
};

enum { NOISY, BLURRED, SHARP, CIRCLES };

static const gesso_framebuffer_desc framebuffers[] = {
    [NOISY] = {.name = "noisy occlusion", .attachments = {GESSO_RG32F}, .scale = 0.5F},
    [BLURRED] = {.name = "occlusion", .attachments = {GESSO_RG32F}, .scale = 0.5F},
    [SHARP] = {.name = "sharp", .attachments = {GESSO_RGBA16F}},
    [CIRCLES] = {.name = "circles of confusion", .attachments = {GESSO_R32F}},
    {0},
};

typedef struct {
    const gesso_drw *drw;
} clay;

static const char *create(void *instance, const gesso_host *host)
{
    clay *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    return self->drw ? NULL : "the host has no DRW table of this version";
}

static void draw_occlusion(const gesso_drw *drw, gesso_frame *frame)
{
    int32_t samples = (int32_t)drw->param(frame, (gesso_batch){0}, "ao_samples");
    if (samples == 0)
        samples = drw->info(frame)->samples > 8 ? 3 * (int32_t)drw->info(frame)->samples / 2 : 8;

    drw->bind_framebuffer(frame, NOISY, 0);
    drw->draw_fullscreen(frame, OCCLUSION, 0,
                         GESSO_INPUTS({"prepass", .texture = drw->prepass_depth(frame)},
                                      {"reach", GESSO_FLOAT, &(float){OCCLUSION_REACH}},
                                      {"ao_samples", GESSO_INT, &samples}));
    drw->unbind_framebuffer(frame);

    drw->bind_framebuffer(frame, BLURRED, 0);
    drw->draw_fullscreen(frame, OCCLUSION_BLUR, 0,
                         GESSO_INPUTS({"noisy", .texture = drw->attachment(frame, NOISY, 0)}));
    drw->unbind_framebuffer(frame);
}

static void draw_objects(const gesso_drw *drw, gesso_frame *frame)
{
    drw->draw_background(frame, GESSO_BACKGROUND_WORLD);
    drw->draw_batch_list(frame, drw->create_param_batches(frame, SURFACE, "matcap"), GESSO_DEPTH_TEST,
                         GESSO_INPUTS({"occlusion", .texture = drw->attachment(frame, BLURRED, 0)}));
}

static void draw_defocused(const gesso_drw *drw, gesso_frame *frame)
{
    const gesso_input reach = {"reach", GESSO_FLOAT, &(float){DEFOCUS_REACH}};

    drw->bind_framebuffer(frame, SHARP, 0);
    draw_objects(drw, frame);
    drw->unbind_framebuffer(frame);

    drw->bind_framebuffer(frame, CIRCLES, 0);
    drw->draw_fullscreen(frame, CONFUSION, 0, GESSO_INPUTS({"prepass", .texture = drw->prepass_depth(frame)}, reach));
    drw->unbind_framebuffer(frame);

    drw->draw_fullscreen(frame, DEFOCUS, 0,
                         GESSO_INPUTS({"sharp", .texture = drw->attachment(frame, SHARP, 0)},
                                      {"circles", .texture = drw->attachment(frame, CIRCLES, 0)}, reach));
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    const gesso_drw *drw = ((const clay *)instance)->drw;
    const gesso_batch scene = {0};

    if (drw->param(frame, scene, "ao"))
        draw_occlusion(drw, frame);
    if (drw->param(frame, scene, "dof") && drw->info(frame)->aperture > 0)
        draw_defocused(drw, frame);
    else
        draw_objects(drw, frame);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "clay",
        .params = params,
        .shaders = shaders,
        .framebuffers = framebuffers,
        .reach = OCCLUSION_REACH + DEFOCUS_REACH,
        .instance_size = sizeof(clay),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host, (void)manifest;
    return &engine;
}
