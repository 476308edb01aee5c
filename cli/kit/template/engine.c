/* An engine for Gesso. `pkg-config --variable=docdir gesso` has the tutorial, and the headers are the reference. */
#include <gesso/drw.h>

GESSO_EMBED(surface_glsl, "surface.glsl");

/* What a profile may set under `engines`. A shader's input of the same name gets the value. */
static const gesso_param params[] = {
    {.name = "tint",
     .type = GESSO_COLOR,
     .initial = "[1, 1, 1]",
     .scopes = GESSO_SCOPE_ANY,
     .help = "Multiplies the material's colour."},
    {0},
};

enum { SURFACE };

static const gesso_shader_desc shaders[] = {
    [SURFACE] = {.name = "surface",
                 .kind = GESSO_SHADER_SURFACE,
                 .fragment = &surface_glsl,
                 .inputs = (const gesso_variable[]){{"tint", GESSO_COLOR}, {0}}},
    {0},
};

/* All state goes here, since several instances may run at once. */
typedef struct {
    const gesso_drw *drw;
} state;

/* Returns NULL, or the reason why the engine can't start. */
static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    state *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    return self->drw ? NULL : "the host has no DRW table of this version";
}

/* Draws the background, and then all objects with the shader SURFACE. */
static void view_realtime(void *instance, gesso_frame *frame)
{
    const gesso_drw *drw = ((const state *)instance)->drw;

    drw->draw_background(frame, GESSO_BACKGROUND_WORLD);
    drw->draw_batch_list(frame, drw->create_param_batches(frame, SURFACE, NULL), 0, NULL);
}

/* The only function that the library exports. Gesso calls it when it loads the engine. */
const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "@NAME@",
        .params = params,
        .shaders = shaders,
        .instance_size = sizeof(state),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
