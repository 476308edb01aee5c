/* A small engine: flat bands of light, with ink where the depth jumps. docs/tutorial.md arrives at it. */
#include <gesso/drw.h>

GESSO_EMBED(surface_glsl, "surface.glsl");
GESSO_EMBED(outline_glsl, "outline.glsl");

static const gesso_param params[] = {
    {.name = "paint",
     .type = GESSO_COLOR,
     .initial = "#e8a33d",
     .scopes = GESSO_SCOPE_MATERIAL | GESSO_SCOPE_OBJECT,
     .help = "The colour in full light."},
    {.name = "bands", .type = GESSO_INT, .initial = "3", .min = 1, .max = 16, .help = "Steps from dark to light."},
    {.name = "ink", .type = GESSO_COLOR, .help = "The colour of the outline."},
    {0},
};

enum { SURFACE, OUTLINE };

static const gesso_shader_desc shaders[] = {
    [SURFACE] = {.name = "surface",
                 .kind = GESSO_SHADER_SURFACE,
                 .fragment = &surface_glsl,
                 .inputs = (const gesso_variable[]){{"paint", GESSO_COLOR}, {"bands", GESSO_INT}, {0}}},
    [OUTLINE] = {.name = "outline",
                 .kind = GESSO_SHADER_FULLSCREEN,
                 .fragment = &outline_glsl,
                 .inputs = (const gesso_variable[]){{"depths", GESSO_IMAGE, GESSO_NEAREST}, {"ink", GESSO_COLOR}, {0}}},
    {0},
};

typedef struct {
    const gesso_drw *drw;
} toon;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    toon *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    return self->drw ? NULL : "the host has no DRW table of this version";
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    const gesso_drw *drw = ((const toon *)instance)->drw;

    drw->draw_background(frame, GESSO_BACKGROUND_WORLD);
    drw->draw_batch_list(frame, drw->create_param_batches(frame, SURFACE, NULL), 0, NULL);
    drw->draw_fullscreen(frame, OUTLINE, GESSO_BLEND_OVER,
                         GESSO_INPUTS({"depths", .texture = drw->prepass_depth(frame)}));
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "toon",
        .flags = GESSO_ENGINE_DRAW_EVERY_SAMPLE,
        .params = params,
        .shaders = shaders,
        .instance_size = sizeof(toon),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
