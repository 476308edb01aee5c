/* A realtime engine as its author built it for version 1. It uses each of DRW's structs, in arrays where it can. */
#include <gesso/drw.h>

static const gesso_source halve = {"halve.glsl", "void main() { numbers[1] = numbers[0] * 0.5; }"};
static const gesso_source surface = {
    "surface.glsl",
    "void surface(gesso_surface s) { color = vec4(tint * numbers[1].x, 1.0); place = vec4(s.local, 1.0); }"};
static const gesso_source finish = {"finish.glsl",
                                    "void main() {\n"
                                    "    color = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);\n"
                                    "    color *= texelFetch(swatch, ivec2(0), 0) * texture(paper, vec2(0.5));\n"
                                    "    color.b = texture(depths, vec2(0.5)).x * color.a;\n"
                                    "}"};

static void paint(void *user, uint32_t choice, uint32_t size, float *rgba)
{
    (void)user;
    for (uint32_t i = 0; i < 4 * size * size; i++)
        rgba[i] = i % 4 == 0 && choice == 1 ? 0.5F : 1;
}

static const gesso_param params[] = {
    {"tint", GESSO_COLOR, "[1, 1, 1]", .scopes = GESSO_SCOPE_ANY, .help = "Of the surfaces."},
    {"gain", GESSO_FLOAT, "1", 0, 4, .help = "Twice what multiplies it."},
    {"paper", GESSO_IMAGE, "cyan", .help = "Multiplies the picture.",
     .choices = (const char *const[]){"white", "cyan", NULL}, .paint_size = 2, .paint = paint},
    {0},
};

enum { HALVE, SURFACE, FINISH };

static const gesso_shader_desc shaders[] = {
    [HALVE] = {"halve", GESSO_SHADER_COMPUTE, .compute = &halve,
               .inputs = (const gesso_variable[]){{"numbers", GESSO_BUFFER}, {0}}},
    [SURFACE] = {"surface", GESSO_SHADER_SURFACE, .fragment = &surface,
                 .inputs = (const gesso_variable[]){{"tint", GESSO_COLOR}, {"numbers", GESSO_BUFFER}, {0}},
                 .outputs = (const gesso_variable[]){{"color", GESSO_VEC4}, {"place", GESSO_VEC4}, {0}}},
    [FINISH] = {"finish", GESSO_SHADER_FULLSCREEN, .fragment = &finish,
                .inputs = (const gesso_variable[]){{"picture", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"swatch", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"depths", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"paper", GESSO_IMAGE},
                                                   {0}}},
    {0},
};

enum { FLAT, FROM_FRONT };

static const gesso_framebuffer_desc framebuffers[] = {
    [FLAT] = {"flat", {GESSO_RGBA16F, GESSO_RGBA16F}},
    [FROM_FRONT] = {"from front", {GESSO_DEPTH}, 16, 16},
    {0},
};

/* Both see the plane z = 0 a quarter of the way from their near plane to the far one. */
static void draw_depths(const gesso_drw *drw, gesso_frame *frame)
{
    const double *origin = drw->info(frame)->origin;
    gesso_view view = {
        {0, 0, (float)(2 - origin[2])}, {0, 0, -1}, {0, 1, 0}, .height = 2, .clip_start = 1, .clip_end = 5};
    drw->bind_framebuffer(frame, FROM_FRONT, 0);
    drw->set_view(frame, &view, NULL);
    drw->draw_depth(frame);
    drw->unbind_framebuffer(frame);

    gesso_view views[] = {view, view};
    views[0].tile[2] = views[1].tile[2] = views[1].tile[0] = 8;
    gesso_texture atlas = drw->create_texture(frame, &(gesso_texture_desc){GESSO_DEPTH, 16, 8});
    if (drw->draw_shadows(frame, &(gesso_shadows_desc){atlas, {origin[0], origin[1], origin[2]}, views, 2}) != 2)
        drw->fail(frame, "two new views were not both drawn");
    drw->free_texture(frame, atlas);
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    const gesso_drw *drw = *(const gesso_drw **)instance;
    gesso_buffer numbers = drw->create_buffer(frame, 2, (float[8]){(float)drw->param(frame, (gesso_batch){0}, "gain")});
    gesso_texture swatch = drw->create_texture(
        frame, &(gesso_texture_desc){GESSO_RGBA16F, 1, 1, (float[]){1, 0.25F, 1, 1}, .from_floats = true});
    drw->dispatch(frame, HALVE, (uint32_t[]){1, 1, 1}, GESSO_INPUTS({"numbers", .buffer = numbers}));
    draw_depths(drw, frame);

    drw->bind_framebuffer(frame, FLAT, 0);
    drw->draw_background(frame, GESSO_BACKGROUND_GRADIENT);
    drw->draw_batch_list(frame, drw->create_material_batches(frame, SURFACE), 0,
                         GESSO_INPUTS({"numbers", .buffer = numbers}));
    drw->unbind_framebuffer(frame);
    drw->draw_fullscreen(frame, FINISH, GESSO_BLEND_ADD,
                         GESSO_INPUTS({"picture", .texture = drw->attachment(frame, FLAT, 0)},
                                      {"swatch", .texture = swatch},
                                      {"depths", .texture = drw->attachment(frame, FROM_FRONT, 0)}));
    drw->free_texture(frame, swatch);
    drw->free_buffer(frame, numbers);
}

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    return (*(const void **)instance = host->table(host, GESSO_DRW, GESSO_DRW_VERSION)) ? NULL : "DRW 1 is gone";
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_pass_desc passes[] = {{"place", FLAT, 1, "XYZ"}, {0}};
    static const gesso_engine engine = {GESSO_ABI_VERSION,
                                        "drawn",
                                        .params = params,
                                        .shaders = shaders,
                                        .framebuffers = framebuffers,
                                        .passes = passes,
                                        .instance_size = sizeof(void *),
                                        .create = create,
                                        .view_realtime = view_realtime};
    (void)host, (void)manifest;
    return &engine;
}
