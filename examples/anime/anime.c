/* Cel shading: a ramp colours the scene's lights and their shadows, and an inverted hull draws the outline. */
#include <gesso/drw.h>

GESSO_EMBED(cel_glsl, "cel.glsl");
GESSO_EMBED(hull_glsl, "hull.glsl");
static const gesso_source ink_glsl = {"ink", "void main() { color = vec4(ink, 1.0); }"};

static const gesso_param params[] = {
    {.name = "tones",
     .type = GESSO_RAMP,
     .initial = "[[0.08, '#9088b8'], [0.1, '#dcd0d8'], [0.44, '#dcd0d8'], [0.46, '#ffffff']]",
     .scopes = GESSO_SCOPE_ANY,
     .help = "Multiplies the base colour, from full shadow at 0 to facing the light at 1."},
    {.name = "rim",
     .type = GESSO_COLOR,
     .initial = "#605848",
     .scopes = GESSO_SCOPE_ANY,
     .help = "Added at lit edges."},
    {.name = "ink", .type = GESSO_COLOR, .initial = "#201828", .scopes = GESSO_SCOPE_ANY, .help = "The outline's."},
    {.name = "width",
     .type = GESSO_FLOAT,
     .initial = "2",
     .max = 64,
     .scopes = GESSO_SCOPE_ANY,
     .help = "Of the outline, in pixels."},
    {.name = "width_attribute",
     .type = GESSO_TEXT,
     .initial = "_OUTLINE",
     .help = "A vertex attribute that multiplies the width, in the meshes that have it."},
    {0},
};

enum { CEL, HULL };

static const gesso_shader_desc shaders[] = {
    [CEL] = {.name = "cel",
             .kind = GESSO_SHADER_SURFACE,
             .fragment = &cel_glsl,
             .inputs = (const gesso_variable[]){{"tones", GESSO_RAMP}, {"rim", GESSO_COLOR}, {0}},
             .uses_material = true,
             .uses_lights = true},
    [HULL] = {.name = "hull",
              .kind = GESSO_SHADER_MESH,
              .vertex = &hull_glsl,
              .fragment = &ink_glsl,
              .inputs = (const gesso_variable[]){{"width", GESSO_FLOAT}, {"ink", GESSO_COLOR}, {0}}},
    {0},
};

typedef struct {
    const gesso_drw *drw;
} anime;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    anime *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    return self->drw ? NULL : "the host has no DRW table of this version";
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    const gesso_drw *drw = ((const anime *)instance)->drw;

    drw->draw_background(frame, GESSO_BACKGROUND_WORLD);
    drw->draw_batch_list(frame, drw->create_material_batches(frame, CEL), GESSO_DEPTH_WRITE, NULL);
    drw->draw_batch_list(frame, drw->create_param_batches(frame, HULL, NULL), GESSO_DEPTH_TEST | GESSO_CULL_FRONT,
                         NULL);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const char *const attributes[] = {"width_attribute", NULL};
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "anime",
        .flags = GESSO_ENGINE_BASE_COLOR | GESSO_ENGINE_CUT_OUTS | GESSO_ENGINE_LIGHTS | GESSO_ENGINE_DRAW_EVERY_SAMPLE,
        .params = params,
        .shaders = shaders,
        .attributes = attributes,
        .instance_size = sizeof(anime),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
