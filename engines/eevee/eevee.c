/*
 * Eevee: a realtime engine whose light comes close to the tracer's, without its noise.
 *
 * The host finds what each pixel sees. Eevee shades each of those surfaces once, on the CPU: direct light in closed
 * form (direct.h), with traced shadows (shadows.h), and all other light from a sparse grid of traced probes (probes.h).
 * picture.c puts them together. The device then adds the background, depth of field and bloom.
 */
#include "engines/common/defocus.h"
#include "engines/eevee/bloom.h"
#include "engines/eevee/light_groups.h"
#include "engines/eevee/picture.h"
#include "engines/eevee/probes.h"
#include "engines/eevee/tile_fragments.h"

#include <stdlib.h>

GESSO_EMBED(compose_glsl, "engines/eevee/compose.glsl");

static const gesso_param params[] = {
    {"shadows", GESSO_BOOL, "true", .help = "Lights and the environment's suns cast shadows."},
    {"shadow_samples", GESSO_INT, "32", 4, 256, .help = "The most rays for a pixel in the penumbra of a small light."},
    {"light_threshold", GESSO_FLOAT, "0.001", 0, 1000,
     .help = "The irradiance at which a lamp has faded out. One weaker than 1 reaches as far as that."},
    {"rays", GESSO_FLOAT, "1", 0.25, 16,
     .help = "Multiplies the rays for the sky, wide lights, bounces and rough reflections."},
    {"bounces", GESSO_INT, "6", 0, 64, .help = "How often diffuse light is reflected on its way to a surface."},
    {"ao", GESSO_BOOL, "true", .help = "The sky casts shadows even if there are no bounces."},
    {"reflections", GESSO_BOOL, "true", .help = "Glossy surfaces reflect other objects."},
    {"reflection_roughness", GESSO_FLOAT, "0.5", 0, 1, .help = "The roughness at which they have ceased to."},
    DEFOCUS_PARAMS,
    BLOOM_PARAMS,
    {0},
};

enum { COMPOSE };

static const gesso_shader_desc shaders[] = {
    [COMPOSE] = {.name = "compose",
                 .kind = GESSO_SHADER_FULLSCREEN,
                 .fragment = &compose_glsl,
                 .inputs = (const gesso_variable[]){{"source", GESSO_IMAGE, GESSO_NEAREST},
                                                    {"prepass", GESSO_IMAGE, GESSO_NEAREST},
                                                    {"weighs_background", GESSO_BOOL, GESSO_CONSTANT},
                                                    {0}}},
    {0},
};

enum { SHARP, ALBEDO, GLOW, CIRCLES = GLOW + BLOOM_LEVELS };

static const gesso_framebuffer_desc framebuffers[] = {
    [SHARP] = {"sharp", {GESSO_RGBA16F}},
    [ALBEDO] = {"albedo", {GESSO_RGBA16F}},
    [GLOW] = BLOOM_FRAMEBUFFERS,
    [CIRCLES] = DEFOCUS_FRAMEBUFFERS,
    {0},
};

enum { ALBEDO_PASS };

static const gesso_pass_desc passes[] = {[ALBEDO_PASS] = {"albedo", ALBEDO, 0, "RGB"}, {0}};

typedef struct {
    lit_scene scene;
    defocus defocus;
    bloom bloom;
} eevee;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    lit_scene *scene = &((eevee *)instance)->scene;
    scene->fragments = host->table(host, GESSO_FRAGMENTS, GESSO_FRAGMENTS_VERSION);
    bsdf_tables_init(&scene->tables);
    return scene->fragments ? context_find_tables(&scene->ctx, host) : "the host lacks a table of this version";
}

static void destroy(void *instance)
{
    lit_scene *scene = &((eevee *)instance)->scene;
    bvh_clear(&scene->bvh);
    free(scene->environment.sky);
    free(scene->lights.all);
}

static bool update_scene(lit_scene *scene)
{
    const context *ctx = &scene->ctx;
    scene->info = ctx->drw->info(ctx->frame);
    scene->shades_margin = defocus_is_wanted(ctx->drw, ctx->frame) || context_param(ctx, "bloom") > 0;
    scene->quality = (quality){.ao = context_param(ctx, "ao") != 0,
                               .reflections = context_param(ctx, "reflections") != 0,
                               .bounces = (int)context_param(ctx, "bounces"),
                               .shadow_samples = (int)context_param(ctx, "shadow_samples"),
                               .rays = (float)context_param(ctx, "rays"),
                               .reflection_roughness = (float)context_param(ctx, "reflection_roughness")};
    if (scene->info->features & GESSO_MATERIAL_TRANSMISSION)
        bsdf_tables_add_glass(&scene->tables);
    if (scene->info->features & GESSO_MATERIAL_ANISOTROPY)
        bsdf_tables_add_anisotropy(&scene->tables);
    bool is_ready = environment_update(&scene->environment, ctx) && bvh_update(&scene->bvh, ctx) &&
                    scene->fragments->fetch(ctx->frame);
    scene->has_glsl = scene->fragments->has_glsl(ctx->frame);
    return is_ready;
}

static void draw_pixels(const context *ctx, const vec *pixels, uint32_t state, int32_t weighs_background)
{
    const gesso_frame_info *info = ctx->drw->info(ctx->frame);
    gesso_texture source = ctx->drw->create_texture(
        ctx->frame, &(gesso_texture_desc){GESSO_RGBA16F, info->width, info->height, pixels, .from_floats = true});
    ctx->drw->draw_fullscreen(ctx->frame, COMPOSE, state,
                              GESSO_INPUTS({"source", .texture = source},
                                           {"prepass", .texture = ctx->drw->prepass_depth(ctx->frame)},
                                           {"weighs_background", GESSO_BOOL, &weighs_background}));
    ctx->drw->free_texture(ctx->frame, source);
}

static void draw_over_background(const context *ctx, const picture *shaded)
{
    ctx->drw->draw_background(ctx->frame, shaded->see_through ? GESSO_BACKGROUND_WHOLE : GESSO_BACKGROUND_WORLD);
    if (shaded->see_through)
        draw_pixels(ctx, shaded->see_through, GESSO_BLEND_MULTIPLY, true);
    draw_pixels(ctx, shaded->color, ctx->drw->info(ctx->frame)->transparent ? 0 : GESSO_BLEND_ADD, false);
}

static void draw_through_lens(eevee *self, const picture *shaded)
{
    const context *ctx = &self->scene.ctx;
    bool is_blurred = defocus_is_wanted(ctx->drw, ctx->frame);
    bool blooms = context_param(ctx, "bloom") > 0;
    if (!is_blurred && !blooms) {
        draw_over_background(ctx, shaded);
        return;
    }
    ctx->drw->bind_framebuffer(ctx->frame, SHARP, 0);
    draw_over_background(ctx, shaded);
    ctx->drw->unbind_framebuffer(ctx->frame);
    gesso_texture sharp = ctx->drw->attachment(ctx->frame, SHARP, 0);
    if (is_blurred)
        defocus_draw(&self->defocus, ctx->drw, ctx->frame, CIRCLES, sharp);
    else
        bloom_copy(&self->bloom, ctx, sharp);
    if (blooms)
        bloom_add(&self->bloom, ctx, GLOW, sharp);
}

static void draw_albedo(const context *ctx, const vec *albedo)
{
    ctx->drw->bind_framebuffer(ctx->frame, ALBEDO, 0);
    draw_pixels(ctx, albedo, 0, false);
    ctx->drw->unbind_framebuffer(ctx->frame);
}

static void draw_scene(eevee *self)
{
    lit_scene *scene = &self->scene;
    const context *ctx = &scene->ctx;
    const gesso_frame_info *info = scene->info;
    size_t pixel_count = (size_t)info->width * info->height;
    bool shows_background =
        !info->transparent && (info->features & GESSO_MATERIAL_TRANSMISSION || scene->bvh.has_catchers);
    bool wants_albedo = info->passes & 1U << ALBEDO_PASS;
    vec *planes = context_allocate(ctx, pixel_count * (1U + shows_background + wants_albedo), sizeof(vec));
    if (!planes)
        return;
    picture shaded = {planes, shows_background ? planes + pixel_count : NULL,
                      wants_albedo ? planes + pixel_count * (1U + shows_background) : NULL};
    if (lit_scene_choose_lights(scene, ALL_LIGHT_GROUPS) && picture_shade(&shaded, scene)) {
        draw_through_lens(self, &shaded);
        if (wants_albedo)
            draw_albedo(ctx, shaded.albedo);
        light_groups_deliver(scene, shaded.color);
    }
    free(planes);
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    eevee *self = instance;
    if (context_begin(&self->scene.ctx, frame) && update_scene(&self->scene))
        draw_scene(self);
    context_end(&self->scene.ctx);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    (void)host;
    (void)manifest;
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "eevee",
        .flags = GESSO_ENGINE_CUT_OUTS | GESSO_ENGINE_BLENDING | GESSO_ENGINE_MATERIALS | GESSO_ENGINE_SCENE |
                 GESSO_ENGINE_FRAGMENTS,
        .understands = GESSO_RECT_LIGHTS | GESSO_DISK_LIGHTS | GESSO_RAY_VISIBILITY | GESSO_LIGHT_LINKS |
                       GESSO_LIGHT_GROUPS | GESSO_CATCHERS | GESSO_MATERIAL_EXTRAS | GESSO_MOTION_BLUR,
        .params = params,
        .shaders = shaders,
        .framebuffers = framebuffers,
        .passes = passes,
        .reach = DEFOCUS_REACH,
        .reach_pixels = TILE_SIDE + PROBE_REACH * MAX_PROBE_SPACING,
        .instance_size = sizeof(eevee),
        .create = create,
        .destroy = destroy,
        .view_realtime = view_realtime,
    };
    return &engine;
}
