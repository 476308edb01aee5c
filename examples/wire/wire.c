/* An engine with a geometry shader: flat triangles, with edges of an even width. */
#include <gesso/drw.h>

GESSO_EMBED(vertex_glsl, "vertex.glsl");
GESSO_EMBED(geometry_glsl, "geometry.glsl");
GESSO_EMBED(fragment_glsl, "fragment.glsl");

static const gesso_param params[] = {
    {.name = "ink", .type = GESSO_COLOR, .scopes = GESSO_SCOPE_ANY, .help = "The colour of the edges."},
    {.name = "width", .type = GESSO_FLOAT, .initial = "1", .max = 32, .help = "The width of the edges, in pixels."},
    {0},
};

static const gesso_shader_desc shaders[] = {
    {.name = "wire",
     .kind = GESSO_SHADER_MESH,
     .vertex = &vertex_glsl,
     .geometry = &geometry_glsl,
     .fragment = &fragment_glsl,
     .inputs = (const gesso_variable[]){{"ink", GESSO_COLOR}, {"width", GESSO_FLOAT}, {0}},
     .varyings =
         (const gesso_variable[]){
             {"position", GESSO_VEC3}, {"corner", GESSO_VEC3}, {"light", GESSO_FLOAT, GESSO_FLAT}, {0}}},
    {0},
};

typedef struct {
    const gesso_drw *drw;
} wire;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    wire *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    return self->drw ? NULL : "the host has no DRW table of this version";
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    const gesso_drw *drw = ((const wire *)instance)->drw;

    drw->draw_background(frame, GESSO_BACKGROUND_WHOLE);
    drw->draw_batch_list(frame, drw->create_param_batches(frame, 0, NULL), GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE, NULL);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "wire",
        .flags = GESSO_ENGINE_DRAW_EVERY_SAMPLE, /* A mesh shader is anti-aliased only with this. */
        .params = params,
        .shaders = shaders,
        .instance_size = sizeof(wire),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
