/*
 * An effect as its author built it for version 2. To its base's colour it adds the first light's red, a ramp and the
 * frames of its pre-roll. It then draws a triangle of its own, whose colour is the first vertex's attribute.
 */
#include <gesso/drw.h>
#include <gesso/scene.h>
#include <string.h>

static const gesso_source add_glsl = {
    "add", "void main() { color = texelFetch(base, ivec2(gl_FragCoord.xy), 0) + "
           "vec4(gesso_light_at(0, vec3(0.0), vec3(0.0)).color.r, gesso_ramp(tones, 0.5).g, history, 0.0); }"};
static const gesso_source place_glsl = {
    "place", "void main() { int n = gesso_vertex_number(); gl_Position = gesso_project(vec3(n % 2, n / 2, -3)); }"};
static const gesso_source paint_glsl = {"paint", "void main() { color = vec4(vec3(heat), 1.0); }"};

static const gesso_param params[] = {
    {.name = "tones", .type = GESSO_RAMP, .initial = "[[0, [0, 0, 0]], [1, [0, 1, 0]]]", .help = "Added."},
    {.name = "shown", .type = GESSO_TEXT, .initial = "heat", .help = "An attribute."},
    {0},
};

enum { ADD, OWN };

static const gesso_shader_desc shaders[] = {
    [ADD] = {.name = "add",
             .kind = GESSO_SHADER_FULLSCREEN,
             .fragment = &add_glsl,
             .inputs =
                 (const gesso_variable[]){{"base", GESSO_IMAGE}, {"tones", GESSO_RAMP}, {"history", GESSO_FLOAT}, {0}},
             .uses_lights = true},
    [OWN] = {.name = "own",
             .kind = GESSO_SHADER_PROCEDURAL,
             .vertex = &place_glsl,
             .fragment = &paint_glsl,
             .inputs = (const gesso_variable[]){{"heat", GESSO_FLOAT}, {0}}},
    {0},
};

typedef struct {
    const gesso_drw *drw;
    const gesso_scene *scene;
} layered;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    layered *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    self->scene = host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION);
    return self->drw && self->scene ? NULL : "a table is missing";
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    const layered *self = instance;
    const gesso_drw *drw = self->drw;
    float history = (float)drw->info(frame)->history;
    float heat = 0;
    gesso_values values;
    if (self->scene->attribute(frame, 0, drw->param_text(frame, (gesso_batch){0}, "shown"), &values))
        memcpy(&heat, values.data, sizeof heat);
    drw->draw_fullscreen(
        frame, ADD, 0,
        GESSO_INPUTS({"base", .texture = drw->base_texture(frame, "color")}, {"history", GESSO_FLOAT, &history}));
    drw->draw_vertices(frame, OWN, &(gesso_vertices_desc){3, 1, true, GESSO_OWN_INSTANCE}, 0,
                       GESSO_INPUTS({"heat", GESSO_FLOAT, &heat}));
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "layered",
        .flags = GESSO_ENGINE_SCENE | GESSO_ENGINE_LIGHTS,
        .params = params,
        .shaders = shaders,
        .instance_size = sizeof(layered),
        .create = create,
        .view_realtime = view_realtime,
        .base = "eevee",
        .preroll = 2,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
