/* An effect: fog that thins with height, and in which the scene's lights cast shafts. It lies over any engine. */
#include <gesso/drw.h>

GESSO_EMBED(march_glsl, "march.glsl");
GESSO_EMBED(compose_glsl, "compose.glsl");

static const gesso_param params[] = {
    {"density", GESSO_FLOAT, "0.1", .max = 1000, .help = "The extinction at the fog's level, for each metre."},
    {"level", GESSO_FLOAT, "0", .help = "The height in the world at which it has that density."},
    {"height", GESSO_FLOAT, "2", .min = 1e-3, .max = 1e9, .help = "Over so many metres it thins by a factor of e."},
    {"extent", GESSO_FLOAT, "20", .max = 1e6, .help = "How far from the camera there is fog, in metres."},
    {"albedo", GESSO_COLOR, "[0.9, 0.9, 0.9]", .max = 1, .help = "How much of the light that it stops it scatters."},
    {"anisotropy", GESSO_FLOAT, "0.4", .min = -0.95, .max = 0.95, .help = "Above 0, it glows around lights."},
    {0},
};

static const gesso_variable march_inputs[] = {{"depths", GESSO_IMAGE, GESSO_NEAREST},
                                              {"density", GESSO_FLOAT},
                                              {"level", GESSO_FLOAT},
                                              {"height", GESSO_FLOAT},
                                              {"extent", GESSO_FLOAT},
                                              {"albedo", GESSO_COLOR},
                                              {"anisotropy", GESSO_FLOAT},
                                              {0}};
static const gesso_variable compose_inputs[] = {{"base", GESSO_IMAGE}, {"fog", GESSO_IMAGE}, {0}};

enum { MARCH, COMPOSE };
static const gesso_shader_desc shaders[] = {
    [MARCH] = {"march", GESSO_SHADER_FULLSCREEN, .fragment = &march_glsl, .inputs = march_inputs, .uses_lights = true},
    [COMPOSE] = {"compose", GESSO_SHADER_FULLSCREEN, .fragment = &compose_glsl, .inputs = compose_inputs},
    {0},
};

enum { FOG };
static const gesso_framebuffer_desc framebuffers[] = {[FOG] = {"fog", {GESSO_RGBA16F}}, {0}};

typedef struct {
    const gesso_drw *drw;
} fog;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    fog *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    return self->drw ? NULL : "the host has no DRW table of this version";
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    const gesso_drw *drw = ((const fog *)instance)->drw;

    drw->bind_framebuffer(frame, FOG, 0);
    drw->draw_fullscreen(frame, MARCH, 0, GESSO_INPUTS({"depths", .texture = drw->base_texture(frame, "depth")}));
    drw->unbind_framebuffer(frame);
    drw->draw_fullscreen(frame, COMPOSE, 0,
                         GESSO_INPUTS({"base", .texture = drw->base_texture(frame, "color")},
                                      {"fog", .texture = drw->attachment(frame, FOG, 0)}));
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const char *const base_passes[] = {"depth", NULL};
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "fog",
        .flags = GESSO_ENGINE_LIGHTS,
        .params = params,
        .shaders = shaders,
        .framebuffers = framebuffers,
        .reach_pixels = 1,
        .base = "eevee",
        .base_passes = base_passes,
        .instance_size = sizeof(fog),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
