/*
 * Workbench: solid shading for playblasts. It has its own lights, and takes from a material only its colour.
 *
 * A frame draws the key light's shadow maps and the ambient occlusion, and shades the nearest surfaces with
 * surface.glsl. If `xray` makes some transparent, all surfaces are drawn again as layers. finish.glsl composites these
 * with the floor and the background, and depth of field comes last. Nothing that depends on the scene is kept between
 * frames.
 */
#include "engines/common/defocus.h"
#include "engines/common/matcaps.h"
#include "engines/common/occlusion.h"
#include "engines/workbench/key_light.h"

#include <stdlib.h>

GESSO_EMBED(matcap_glsl, "engines/common/matcap.glsl");
GESSO_EMBED(occlusion_lookup_glsl, "engines/common/occlusion_lookup.glsl");
GESSO_EMBED(shadow_glsl, "engines/workbench/shadow.glsl");
GESSO_EMBED(floor_glsl, "engines/workbench/floor.glsl");
GESSO_EMBED(surface_glsl, "engines/workbench/surface.glsl");
GESSO_EMBED(finish_glsl, "engines/workbench/finish.glsl");

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define FLAGS(...) .flags = ((const uint32_t[]){__VA_ARGS__})

/* The engine's flags with `color_by: texture`. */
#define TEXTURED (GESSO_ENGINE_BASE_COLOR | GESSO_ENGINE_CUT_OUTS | GESSO_ENGINE_BLENDING)

static const gesso_param params[] = {
    {"lighting", GESSO_CHOICE, "studio", .scopes = GESSO_SCOPE_ANY, CHOICES("studio", "flat", "matcap"),
     .help = "A key light with fills that follow the camera, the colour alone, or a matcap."},
    MATCAP_PARAM,
    {"color_by", GESSO_CHOICE, "material", .scopes = GESSO_SCOPE_ANY,
     CHOICES("texture", "material", "vertex", "object", "random", "single"),
     FLAGS(TEXTURED, 0, GESSO_ENGINE_VERTEX_COLOR, 0, 0, 0),
     .help = "The material's whole base colour with its alpha, its factor alone, or what the name says."},
    {"object_color", GESSO_COLOR, "[0.8, 0.8, 0.8]", .max = 1000, .scopes = GESSO_SCOPE_ANY,
     .help = "For color_by: object."},
    {"single_color", GESSO_COLOR, "[0.6, 0.6, 0.6]", .max = 1000, .help = "For color_by: single."},
    {"specular", GESSO_FLOAT, "1", .max = 16, .scopes = GESSO_SCOPE_ANY,
     .help = "The strength of the studio's highlights."},
    {"roughness", GESSO_FLOAT, "0.42", 0.1, 1, GESSO_SCOPE_ANY, .help = "How wide they are."},

    {"light_azimuth", GESSO_FLOAT, "-25", .help = "Where the key light stands: degrees from +z towards +x."},
    {"light_elevation", GESSO_FLOAT, "50", -90, 90, .help = "And how far above the horizon."},
    {"shadows", GESSO_BOOL, "true", FLAGS(0, GESSO_ENGINE_SCENE), .help = "It casts sharp shadows."},
    {"shadow_strength", GESSO_FLOAT, "0.55", .max = 1, .help = "The part of the light that they take away."},
    {"shadow_detail", GESSO_FLOAT, "1", 0.125, 8, .help = "Multiplies the resolution of their maps."},

    {"cavity", GESSO_BOOL, "true", .help = "Darken valleys and lighten ridges."},
    {"cavity_valley", GESSO_FLOAT, "1", .max = 8, .help = "How much darker."},
    {"cavity_ridge", GESSO_FLOAT, "1", .max = 8, .help = "How much lighter."},
    {"cavity_distance", GESSO_FLOAT, "0", .max = 1e9,
     .help = "How far a valley reaches, in metres. 0 is 8 % of the frame's height, at any scale."},

    {"outline", GESSO_BOOL, "false", .help = "Draw a line where one object meets another, or the background."},
    {"outline_color", GESSO_COLOR, "[0, 0, 0]", .max = 1000, .help = "Its colour."},
    {"outline_width", GESSO_INT, "1", 1, 6, .help = "In pixels, on each object's side."},

    {"xray", GESSO_FLOAT, "0", .max = 0.99, .scopes = GESSO_SCOPE_ANY, .help = "How much each surface lets through."},

    {"floor", GESSO_CHOICE, "none", CHOICES("none", "solid", "shadow"),
     FLAGS(0, GESSO_ENGINE_SCENE, GESSO_ENGINE_SCENE),
     .help = "A level plane that catches shadows: in its colour, or unseen but for them, which go into alpha."},
    {"floor_at", GESSO_CHOICE, "lowest", CHOICES("lowest", "origin"),
     .help = "It lies at the lowest point that the objects ever reach, or at y = 0."},
    {"floor_offset", GESSO_FLOAT, "0", .help = "Raises it from there, in metres."},
    {"floor_color", GESSO_COLOR, "[0.2, 0.21, 0.23]", .max = 1000,
     .help = "Of a solid one, which fades with distance."},
    DEFOCUS_PARAMS,
    {0},
};

/* The choices of `floor` and `floor_at` that this file tells apart. */
enum { NO_FLOOR };
enum { AT_LOWEST, AT_ORIGIN };

enum { SURFACE, FINISH };

/* clang-format off */
#define FLOOR_INPUTS {"floor_kind", GESSO_INT, GESSO_CONSTANT}, {"floor_disc", GESSO_VEC4}, {"floor_color", GESSO_COLOR}
/* clang-format on */

static const gesso_shader_desc shaders[] = {
    [SURFACE] = {.name = "surface",
                 .kind = GESSO_SHADER_SURFACE,
                 .uses_material = true,
                 .common = GESSO_SOURCES(&matcap_glsl, &occlusion_lookup_glsl, &shadow_glsl, &floor_glsl),
                 .fragment = &surface_glsl,
                 .inputs = (const gesso_variable[]){{"lighting", GESSO_CHOICE, GESSO_CONSTANT},
                                                    {"color_by", GESSO_CHOICE, GESSO_CONSTANT},
                                                    {"layered", GESSO_BOOL, GESSO_CONSTANT},
                                                    {"ao", GESSO_BOOL, GESSO_CONSTANT},
                                                    {"ao_strength", GESSO_FLOAT},
                                                    {"occlusion", GESSO_IMAGE, GESSO_NEAREST},
                                                    {"matcap", GESSO_IMAGE},
                                                    {"object_color", GESSO_COLOR},
                                                    {"single_color", GESSO_COLOR},
                                                    {"specular", GESSO_FLOAT},
                                                    {"roughness", GESSO_FLOAT},
                                                    {"xray", GESSO_FLOAT},
                                                    KEY_LIGHT_INPUTS,
                                                    FLOOR_INPUTS,
                                                    {0}},
                 .outputs =
                     (const gesso_variable[]){
                         {"color", GESSO_VEC4}, {"shape", GESSO_VEC4}, {"transparent", GESSO_VEC4}, {0}}},
    [FINISH] = {.name = "finish",
                .kind = GESSO_SHADER_FULLSCREEN,
                .common = GESSO_SOURCES(&shadow_glsl, &floor_glsl),
                .fragment = &finish_glsl,
                .inputs = (const gesso_variable[]){{"cavity", GESSO_BOOL, GESSO_CONSTANT},
                                                   {"outline", GESSO_BOOL, GESSO_CONSTANT},
                                                   {"outline_width", GESSO_INT, GESSO_CONSTANT},
                                                   {"layered", GESSO_BOOL, GESSO_CONSTANT},
                                                   {"cavity_valley", GESSO_FLOAT},
                                                   {"cavity_ridge", GESSO_FLOAT},
                                                   {"outline_color", GESSO_COLOR},
                                                   {"prepass", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"backdrop", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"front_color", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"front_shape", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"front_transparent", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"layers_color", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"layers_shape", GESSO_IMAGE, GESSO_NEAREST},
                                                   {"layers_transparent", GESSO_IMAGE, GESSO_NEAREST},
                                                   KEY_LIGHT_INPUTS,
                                                   FLOOR_INPUTS,
                                                   {0}}},
    {0},
};

enum { BACKDROP, FRONT, LAYERED_FRONT, LAYERS, SHARP, CIRCLES, OCCLUSION = CIRCLES + 2 };

/*
 * BACKDROP takes the background. The next three take the outputs of surface.glsl, which says what they hold: for the
 * nearest surfaces, for those if some are transparent, and for the layers. SHARP takes the picture before depth of
 * field.
 */
static const gesso_framebuffer_desc framebuffers[] = {
    [BACKDROP] = {"backdrop", {GESSO_RGBA16F}},
    [FRONT] = {"front", {GESSO_RGBA16F, GESSO_RGBA16F}},
    [LAYERED_FRONT] = {"layered front", {GESSO_RGBA16F, GESSO_RGBA16F, GESSO_R16F}},
    [LAYERS] = {"layers", {GESSO_RGBA16F, GESSO_R16F, GESSO_RGBA16F, GESSO_DEPTH}, .scale = 2},
    [SHARP] = {"sharp", {GESSO_RGBA16F}},
    [CIRCLES] = DEFOCUS_FRAMEBUFFERS,
    [OCCLUSION] = OCCLUSION_FRAMEBUFFERS,
    {0},
};

typedef struct {
    context ctx;
    key_light key;
    occlusion occlusion;
    defocus defocus;

    /* The rest is set anew in each draw callback. */
    gesso_batch_list batches;
    gesso_texture occlusion_map;
    int32_t floor_kind;
    float floor_disc[4]; /* Its middle in render space, and the radius at which it starts to fade. */
} workbench;

/* clang-format off */
#define FLOOR_VALUES(self) {"floor_kind", GESSO_INT, &(self)->floor_kind}, {"floor_disc", GESSO_VEC4, (self)->floor_disc}
/* clang-format on */

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    return context_find_tables(&((workbench *)instance)->ctx, host);
}

static void place_floor(workbench *self)
{
    const context *ctx = &self->ctx;
    self->floor_kind = (int32_t)context_param(ctx, "floor");
    if (self->floor_kind == NO_FLOOR)
        return;
    double corners[2][3] = {0};
    ctx->scene->bounds(ctx->frame, corners);
    const double *low = corners[0];
    const double *high = corners[1];
    const double *camera = ctx->drw->info(ctx->frame)->origin;
    double height = context_param(ctx, "floor_at") == AT_ORIGIN ? 0 : low[1];
    height += context_param(ctx, "floor_offset");
    self->floor_disc[0] = (float)((low[0] + high[0]) / 2 - camera[0]);
    self->floor_disc[1] = (float)(height - camera[1]);
    self->floor_disc[2] = (float)((low[2] + high[2]) / 2 - camera[2]);

    /* The disc has room for the objects, and for a shadow as long as they are high. */
    self->floor_disc[3] = (float)(hypot(high[0] - low[0], high[2] - low[2]) / 2 + fabs(high[1] - height));
}

static bool is_transparent(const workbench *self, gesso_batch batch)
{
    return self->ctx.drw->param(self->ctx.frame, batch, "xray") > 0;
}

/* Past the last batch, its id is zero. */
static gesso_batch batch_at(const workbench *self, uint32_t index)
{
    return self->ctx.drw->batch(self->ctx.frame, self->batches, index);
}

static bool has_transparency(const workbench *self)
{
    for (uint32_t i = 0; batch_at(self, i).id; i++)
        if (is_transparent(self, batch_at(self, i)))
            return true;
    return false;
}

typedef enum { NEAREST, OPAQUE_LAYERS, TRANSPARENT_LAYERS } surface_pass;

static void draw_surfaces(const workbench *self, surface_pass which)
{
    const context *ctx = &self->ctx;
    int32_t layered = which != NEAREST;
    int32_t ao = !layered && context_param(ctx, "cavity");
    float valley = (float)context_param(ctx, "cavity_valley");
    const gesso_input *inputs =
        GESSO_INPUTS({"layered", GESSO_BOOL, &layered}, {"ao", GESSO_BOOL, &ao}, {"ao_strength", GESSO_FLOAT, &valley},
                     {"occlusion", .texture = self->occlusion_map}, KEY_LIGHT_VALUES(&self->key), FLOOR_VALUES(self));
    if (!layered) {
        ctx->drw->draw_batch_list(ctx->frame, self->batches, 0, inputs);
        return;
    }
    bool transparent = which == TRANSPARENT_LAYERS;
    uint32_t state = GESSO_DEPTH_TEST | (transparent ? GESSO_BLEND_ADD : GESSO_DEPTH_WRITE);
    for (uint32_t i = 0; batch_at(self, i).id; i++)
        if (is_transparent(self, batch_at(self, i)) == transparent)
            ctx->drw->draw_batch(ctx->frame, batch_at(self, i), state, inputs);
}

/* Runs finish.glsl. An image that this variant of it does not read must still be given, and the prepass stands in. */
static void finish(const workbench *self, int32_t layered, bool has_backdrop)
{
    const gesso_drw *drw = self->ctx.drw;
    gesso_frame *frame = self->ctx.frame;
    gesso_texture prepass = drw->prepass_depth(frame);
    uint32_t front = layered ? LAYERED_FRONT : FRONT;
    drw->draw_fullscreen(
        frame, FINISH, has_backdrop ? 0 : GESSO_BLEND_ADD,
        GESSO_INPUTS({"layered", GESSO_BOOL, &layered}, {"prepass", .texture = prepass},
                     {"backdrop", .texture = has_backdrop ? drw->attachment(frame, BACKDROP, 0) : prepass},
                     {"front_color", .texture = drw->attachment(frame, front, 0)},
                     {"front_shape", .texture = drw->attachment(frame, front, 1)},
                     {"front_transparent", .texture = layered ? drw->attachment(frame, front, 2) : prepass},
                     {"layers_color", .texture = layered ? drw->attachment(frame, LAYERS, 0) : prepass},
                     {"layers_shape", .texture = layered ? drw->attachment(frame, LAYERS, 1) : prepass},
                     {"layers_transparent", .texture = layered ? drw->attachment(frame, LAYERS, 2) : prepass},
                     KEY_LIGHT_VALUES(&self->key), FLOOR_VALUES(self)));
}

/* Lets the host compile these programs while the shadows and the occlusion are drawn. */
static void expect_programs(const workbench *self)
{
    const context *ctx = &self->ctx;
    int32_t ao = context_param(ctx, "cavity") != 0;
    if (!ao)
        return;
    int32_t layered = has_transparency(self);
    ctx->drw->expect(
        ctx->frame, SURFACE,
        GESSO_INPUTS({"layered", GESSO_BOOL, &(int32_t){false}}, {"ao", GESSO_BOOL, &ao}, FLOOR_VALUES(self)));
    ctx->drw->expect(ctx->frame, FINISH, GESSO_INPUTS({"layered", GESSO_BOOL, &layered}, FLOOR_VALUES(self)));
}

static void draw_scene(const workbench *self)
{
    const gesso_drw *drw = self->ctx.drw;
    gesso_frame *frame = self->ctx.frame;
    bool layered = has_transparency(self);
    bool has_backdrop = layered || self->floor_kind != NO_FLOOR;
    if (has_backdrop) {
        drw->bind_framebuffer(frame, BACKDROP, 0);
        drw->draw_background(frame, GESSO_BACKGROUND_WHOLE);
        drw->unbind_framebuffer(frame);
    } else {
        drw->draw_background(frame, GESSO_BACKGROUND_WORLD);
    }
    bool needs_finish = has_backdrop || context_param(&self->ctx, "cavity") || context_param(&self->ctx, "outline");
    if (!needs_finish) {
        draw_surfaces(self, NEAREST);
        return;
    }
    drw->bind_framebuffer(frame, layered ? LAYERED_FRONT : FRONT, 0);
    draw_surfaces(self, NEAREST);
    drw->unbind_framebuffer(frame);
    if (layered) {
        drw->bind_framebuffer(frame, LAYERS, 0);
        draw_surfaces(self, OPAQUE_LAYERS);
        draw_surfaces(self, TRANSPARENT_LAYERS);
        drw->unbind_framebuffer(frame);
    }
    finish(self, layered, has_backdrop);
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    workbench *self = instance;
    context *ctx = &self->ctx;
    const gesso_drw *drw = ctx->drw;
    if (!context_begin(ctx, frame))
        return;
    place_floor(self);
    self->batches = drw->create_param_batches(frame, SURFACE, NULL);
    expect_programs(self);
    key_light_update(&self->key, ctx);
    context_end(ctx);
    float cavity_distance = (float)context_param(ctx, "cavity_distance");
    if (context_param(ctx, "cavity"))
        self->occlusion_map = occlusion_find(&self->occlusion, drw, frame, OCCLUSION, cavity_distance, 0);
    else
        self->occlusion_map = drw->prepass_depth(frame); /* A stand-in that is never read. */

    bool blurred = defocus_is_wanted(drw, frame);
    if (blurred)
        drw->bind_framebuffer(frame, SHARP, 0);
    draw_scene(self);
    if (blurred) {
        drw->unbind_framebuffer(frame);
        defocus_draw(&self->defocus, drw, frame, CIRCLES, drw->attachment(frame, SHARP, 0));
    }
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "workbench",
        .understands = GESSO_MOTION_BLUR,
        .params = params,
        .shaders = shaders,
        .framebuffers = framebuffers,
        .reach = OCCLUSION_REACH + DEFOCUS_REACH,
        .instance_size = sizeof(workbench),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
