/*
 * Clay: shows form and nothing else. A matcap gives each normal its colour, so it needs no lights and no textures. A
 * frame draws the ambient occlusion, then the surfaces, then depth of field. Only shaders are kept between frames.
 */
#include "engines/common/defocus.h"
#include "engines/common/matcaps.h"
#include "engines/common/occlusion.h"

GESSO_EMBED(surface_glsl, "engines/clay/surface.glsl");
GESSO_EMBED(matcap_glsl, "engines/common/matcap.glsl");
GESSO_EMBED(occlusion_lookup_glsl, "engines/common/occlusion_lookup.glsl");

static const gesso_param params[] = {
    MATCAP_PARAM,
    {.name = "tint",
     .type = GESSO_COLOR,
     .initial = "[1, 1, 1]",
     .max = 1000,
     .scopes = GESSO_SCOPE_ANY,
     .help = "Multiplies the matcap."},
    {.name = "material_color",
     .type = GESSO_FLOAT,
     .initial = "0",
     .max = 1,
     .scopes = GESSO_SCOPE_ANY,
     .help = "How much the material's base colour factor tints it too."},
    OCCLUSION_PARAMS,
    DEFOCUS_PARAMS,
    {0},
};

enum { SURFACE };

static const gesso_shader_desc shaders[] = {
    [SURFACE] = {.name = "surface",
                 .kind = GESSO_SHADER_SURFACE,
                 .common = GESSO_SOURCES(&matcap_glsl, &occlusion_lookup_glsl),
                 .fragment = &surface_glsl,
                 .inputs = (const gesso_variable[]){{"matcap", GESSO_IMAGE},
                                                    {"tint", GESSO_COLOR},
                                                    {"material_color", GESSO_FLOAT},
                                                    OCCLUSION_INPUTS,
                                                    {0}}},
    {0},
};

/* SHARP takes the picture before depth of field. The other two each stand for a pair of framebuffers. */
enum { SHARP, CIRCLES, OCCLUSION = CIRCLES + 2 };

static const gesso_framebuffer_desc framebuffers[] = {
    [SHARP] = {.name = "sharp", .attachments = {GESSO_RGBA16F}},
    [CIRCLES] = DEFOCUS_FRAMEBUFFERS,
    [OCCLUSION] = OCCLUSION_FRAMEBUFFERS,
    {0},
};

typedef struct {
    const gesso_drw *drw;
    occlusion occlusion;
    defocus defocus;
} clay;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    clay *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    return self->drw ? NULL : "the host has no DRW table of this version";
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    clay *self = instance;
    const gesso_drw *drw = self->drw;
    drw->expect(frame, SURFACE, NULL); /* The host can compile it while the occlusion is drawn. */
    gesso_texture occlusion_map = occlusion_draw(&self->occlusion, drw, frame, OCCLUSION);
    bool blurred = defocus_is_wanted(drw, frame);

    if (blurred)
        drw->bind_framebuffer(frame, SHARP, 0);
    drw->draw_background(frame, GESSO_BACKGROUND_WORLD);
    drw->draw_batch_list(frame, drw->create_param_batches(frame, SURFACE, "matcap"), GESSO_DEPTH_TEST,
                         GESSO_INPUTS({"occlusion", .texture = occlusion_map}));
    if (blurred) {
        drw->unbind_framebuffer(frame);
        defocus_draw(&self->defocus, drw, frame, CIRCLES, drw->attachment(frame, SHARP, 0));
    }
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "clay",
        .understands = GESSO_MOTION_BLUR,
        .params = params,
        .shaders = shaders,
        .framebuffers = framebuffers,
        .reach = OCCLUSION_REACH + DEFOCUS_REACH,
        .instance_size = sizeof(clay),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
