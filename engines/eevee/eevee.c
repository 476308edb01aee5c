/* Eevee: glTF's surface model under lights, shadows and baked ambient light, shaded once for each surface in a pixel.
 */
#include "engines/common/defocus.h"
#include "engines/common/occlusion.h"
#include "engines/eevee/ambient.h"
#include "engines/eevee/bloom.h"
#include "engines/eevee/shadows.h"

#include <stdlib.h>

GESSO_EMBED(occlusion_lookup_glsl, "engines/common/occlusion_lookup.glsl");
GESSO_EMBED(ambient_glsl, "engines/eevee/ambient.glsl");
GESSO_EMBED(brdf_glsl, "engines/eevee/brdf.glsl");
GESSO_EMBED(shadow_glsl, "engines/eevee/shadow.glsl");
GESSO_EMBED(surface_glsl, "engines/eevee/surface.glsl");
GESSO_EMBED(reflection_rays_glsl, "engines/eevee/reflection_rays.glsl");
GESSO_EMBED(reflection_glsl, "engines/eevee/reflection.glsl");

static const gesso_param params[] = {
    {"shadows", GESSO_BOOL, "true", .help = "Lights cast shadows."},
    {"shadow_detail", GESSO_FLOAT, "1", 0.125, 4, .help = "Multiplies the resolution of their maps."},
    {"shadow_samples", GESSO_INT, "32", 4, 256, .help = "For the soft shadow of a light that has a size."},
    {"light_threshold", GESSO_FLOAT, "0.001", 0, 1000,
     .help = "The irradiance at which a lamp has faded out. One weaker than 1 reaches as far as that."},
    {"bounces", GESSO_INT, "6", 0, 64, .help = "Of baked light. 0 bakes neither the grid nor probes."},
    {"grid_size", GESSO_INT, "4096", 64, 65536, .help = "The most nodes that the irradiance grid may have."},
    {"grid_samples", GESSO_INT, "3", 1, 64, .help = "Paths from each of a node's six faces."},
    {"room_probes", GESSO_BOOL, "true", .help = "Put a reflection probe into each enclosed space."},
    {"probe", GESSO_BOOL, "false", .scopes = GESSO_SCOPE_ANY,
     .help = "Give an object that stands still a reflection probe of its own."},
    OCCLUSION_PARAMS,
    {"reflections", GESSO_BOOL, "true", .help = "Reflect what is on the screen."},
    {"reflection_roughness", GESSO_FLOAT, "0.45", 0, 1, .help = "The roughest surface that does."},
    {"reflection_steps", GESSO_INT, "16", 4, 256,
     .help = "Along a ray, at a roughness of 0.2. Smoother surfaces take more."},
    DEFOCUS_PARAMS,
    BLOOM_PARAMS,
    {0},
};

enum { SURFACE, REFLECTION_RAYS, REFLECTION };

#define VARIABLES(...) ((const gesso_variable[]){__VA_ARGS__, {0}})
#define SWITCH(name)                                                                                                   \
    {                                                                                                                  \
        name, GESSO_BOOL, GESSO_CONSTANT                                                                               \
    }
#define TEXELS(name)                                                                                                   \
    {                                                                                                                  \
        name, GESSO_IMAGE, GESSO_NEAREST                                                                               \
    }

static const gesso_shader_desc shaders[] = {
    [SURFACE] = {.name = "surface",
                 .kind = GESSO_SHADER_SURFACE,
                 .uses_material = true,
                 .common = GESSO_SOURCES(&occlusion_lookup_glsl, &ambient_glsl, &brdf_glsl, &shadow_glsl),
                 .fragment = &surface_glsl,
                 .inputs = VARIABLES(
                     {"eye", GESSO_VEC3}, SWITCH("has_suns"), SWITCH("has_lamps"), SWITCH("has_shadows"),
                     SWITCH("has_soft_shadows"), {"shadow_samples", GESSO_INT, GESSO_CONSTANT}, TEXELS("lights"),
                     {"light_lists", GESSO_IMAGE_UINT}, {"list_origin", GESSO_VEC3}, {"list_scale", GESSO_VEC4},
                     {"first_light", GESSO_INT, GESSO_CONSTANT}, {"lights_per_pass", GESSO_INT, GESSO_CONSTANT},
                     TEXELS("shadow_maps"), {"atlas", GESSO_IMAGE}, {"world_color", GESSO_VEC3},
                     {"world_turn", GESSO_VEC2}, SWITCH("has_grid"), {"grid", GESSO_IMAGE_VOLUME},
                     {"grid_origin", GESSO_VEC4}, {"probe_count", GESSO_INT, GESSO_CONSTANT}, TEXELS("probes"),
                     OCCLUSION_INPUTS, SWITCH("reflections"), TEXELS("prepass"), {"behind", GESSO_IMAGE}),
                 .outputs = VARIABLES({"color", GESSO_VEC4}, {"mirror", GESSO_VEC4}, {"mirror_shape", GESSO_VEC4},
                                      {"mirrored", GESSO_VEC4})},
    [REFLECTION_RAYS] = {.name = "reflection_rays",
                         .kind = GESSO_SHADER_FULLSCREEN,
                         .fragment = &reflection_rays_glsl,
                         .inputs = VARIABLES(TEXELS("prepass"), TEXELS("shaded"), TEXELS("mirror_shape"),
                                             {"reflection_roughness", GESSO_FLOAT, GESSO_CONSTANT},
                                             {"reflection_steps", GESSO_INT, GESSO_CONSTANT})},
    [REFLECTION] = {.name = "reflection",
                    .kind = GESSO_SHADER_FULLSCREEN,
                    .fragment = &reflection_glsl,
                    .inputs = VARIABLES(TEXELS("shaded"), TEXELS("mirror"), TEXELS("mirror_shape"), TEXELS("mirrored"),
                                        TEXELS("found"), {"reflection_roughness", GESSO_FLOAT, GESSO_CONSTANT})},
    {0},
};

enum { SHADED, FOUND, BEHIND, SHARP, GLOW, CIRCLES = GLOW + BLOOM_LEVELS, OCCLUSION = CIRCLES + 2 };

static const gesso_framebuffer_desc framebuffers[] = {
    [SHADED] = {"shaded", {GESSO_RGBA16F, GESSO_RGBA16F, GESSO_RGBA16F, GESSO_RGBA16F}},
    [FOUND] = {"found by reflection", {GESSO_RGBA16F}},
    [BEHIND] = {"behind glass", {GESSO_RGBA16F}, .mipmaps = true},
    [SHARP] = {"sharp", {GESSO_RGBA16F}},
    [GLOW] = BLOOM_FRAMEBUFFERS,
    [CIRCLES] = DEFOCUS_FRAMEBUFFERS,
    [OCCLUSION] = OCCLUSION_FRAMEBUFFERS,
    {0},
};

typedef struct {
    context ctx;
    ambient ambient;
    lights lights;
    shadows shadows;
    occlusion occlusion;
    defocus defocus;
    bloom bloom;
} eevee;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    return context_find_tables(&((eevee *)instance)->ctx, host);
}

static void destroy(void *instance)
{
    eevee *self = instance;
    ambient_clear(&self->ambient);
    free(self->lights.all);
}

/* clang-format off */
#define SURFACE_CONSTANTS(self, pass) \
    {"first_light", GESSO_INT, &(int32_t){(pass) * LIGHTS_PER_PASS}}, \
    {"lights_per_pass", GESSO_INT, &(int32_t){LIGHTS_PER_PASS}}, \
    {"has_suns", GESSO_BOOL, &(self)->lights.has_suns}, \
    {"has_lamps", GESSO_BOOL, &(self)->lights.has_lamps}, \
    {"has_shadows", GESSO_BOOL, &(self)->lights.has_shadows}, \
    {"has_soft_shadows", GESSO_BOOL, &(self)->lights.has_soft_shadows}, \
    {"shadow_samples", GESSO_INT, &(self)->lights.shadow_samples}, \
    {"has_grid", GESSO_BOOL, &(self)->ambient.has_grid}, \
    {"probe_count", GESSO_INT, &(self)->ambient.probe_count}
/* clang-format on */

static void expect_programs(const eevee *self)
{
    const context *ctx = &self->ctx;
    ctx->drw->expect(ctx->frame, SURFACE, GESSO_INPUTS(SURFACE_CONSTANTS(self, 0)));
    if (context_param(ctx, "reflections") != 0) {
        ctx->drw->expect(ctx->frame, REFLECTION_RAYS, NULL);
        ctx->drw->expect(ctx->frame, REFLECTION, NULL);
    }
}

static void draw_surfaces(eevee *self, gesso_texture behind)
{
    const gesso_drw *drw = self->ctx.drw;
    gesso_frame *frame = self->ctx.frame;
    const lights *lit = &self->lights;
    const ambient *around = &self->ambient;
    gesso_texture occluded = occlusion_draw(&self->occlusion, drw, frame, OCCLUSION);
    drw->draw_background(frame, GESSO_BACKGROUND_WORLD);
    gesso_batch_list surfaces = drw->create_param_batches(frame, SURFACE, NULL);
    for (int32_t pass = 0; pass < lit->pass_count; pass++)
        drw->draw_batch_list(
            frame, surfaces, GESSO_DEPTH_TEST,
            GESSO_INPUTS(SURFACE_CONSTANTS(self, pass), {"eye", GESSO_VEC3, &self->ctx.eye},
                         {"lights", .texture = lit->table}, {"light_lists", .texture = lit->lists},
                         {"list_origin", GESSO_VEC3, &lit->grid_origin}, {"list_scale", GESSO_VEC4, &lit->grid_scale},
                         {"shadow_maps", .texture = self->shadows.atlas}, {"atlas", .texture = around->atlas},
                         {"world_color", GESSO_VEC3, &around->world.color},
                         {"world_turn", GESSO_VEC2, around->world.turn}, {"grid", .texture = around->grid},
                         {"grid_origin", GESSO_VEC4, &around->grid_origin}, {"probes", .texture = around->probes},
                         {"occlusion", .texture = occluded}, {"prepass", .texture = drw->prepass_depth(frame)},
                         {"behind", .texture = behind}));
}

/* Where a ray finds something on the screen, that takes the place of what the probes gave. */
static void draw_scene(eevee *self, gesso_texture behind)
{
    const gesso_drw *drw = self->ctx.drw;
    gesso_frame *frame = self->ctx.frame;
    if (!context_param(&self->ctx, "reflections")) {
        draw_surfaces(self, behind);
        return;
    }
    drw->bind_framebuffer(frame, SHADED, 0);
    draw_surfaces(self, behind);
    drw->unbind_framebuffer(frame);

    const gesso_input shaded = {"shaded", .texture = drw->attachment(frame, SHADED, 0)},
                      shape = {"mirror_shape", .texture = drw->attachment(frame, SHADED, 2)};
    drw->bind_framebuffer(frame, FOUND, 0);
    drw->draw_fullscreen(frame, REFLECTION_RAYS, GESSO_ONLY_SURFACES,
                         GESSO_INPUTS(shaded, shape, {"prepass", .texture = drw->prepass_depth(frame)}));
    drw->unbind_framebuffer(frame);
    drw->draw_fullscreen(frame, REFLECTION, 0,
                         GESSO_INPUTS(shaded, shape, {"mirror", .texture = drw->attachment(frame, SHADED, 1)},
                                      {"mirrored", .texture = drw->attachment(frame, SHADED, 3)},
                                      {"found", .texture = drw->attachment(frame, FOUND, 0)}));
}

/* The picture without its glass, for the glass to refract. With none, any image does. */
static gesso_texture draw_behind_glass(eevee *self)
{
    const gesso_drw *drw = self->ctx.drw;
    gesso_frame *frame = self->ctx.frame;
    if (!(drw->info(frame)->features & GESSO_MATERIAL_TRANSMISSION))
        return self->ambient.atlas;
    drw->look_past(frame, GESSO_MATERIAL_TRANSMISSION);
    drw->bind_framebuffer(frame, BEHIND, 0);
    draw_scene(self, self->ambient.atlas);
    drw->unbind_framebuffer(frame);
    drw->look_past(frame, 0);
    drw->reduce(frame, BEHIND);

    drw->bind_framebuffer(frame, SHADED, 0);
    drw->clear(frame);
    drw->unbind_framebuffer(frame);
    return drw->attachment(frame, BEHIND, 0);
}

static void draw_through_lens(eevee *self, gesso_texture behind)
{
    const context *ctx = &self->ctx;
    bool blurred = defocus_is_wanted(ctx->drw, ctx->frame), blooms = context_param(ctx, "bloom") > 0;
    if (!blurred && !blooms) {
        draw_scene(self, behind);
        return;
    }
    ctx->drw->bind_framebuffer(ctx->frame, SHARP, 0);
    draw_scene(self, behind);
    ctx->drw->unbind_framebuffer(ctx->frame);
    gesso_texture sharp = ctx->drw->attachment(ctx->frame, SHARP, 0);
    if (blurred)
        defocus_draw(&self->defocus, ctx->drw, ctx->frame, CIRCLES, sharp);
    else
        bloom_copy(&self->bloom, ctx, sharp);
    if (blooms)
        bloom_add(&self->bloom, ctx, GLOW, sharp);
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    eevee *self = instance;
    context *ctx = &self->ctx;
    if (context_begin(ctx, frame) && lights_read(&self->lights, ctx)) {
        ambient_update(&self->ambient, ctx);
        expect_programs(self);
        shadows_update(&self->shadows, ctx, &self->lights);
        lights_upload(&self->lights, ctx);
        draw_through_lens(self, draw_behind_glass(self));
    }
    context_end(ctx);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "eevee",
        .understands = GESSO_MOTION_BLUR,
        .flags = GESSO_ENGINE_CUT_OUTS | GESSO_ENGINE_BLENDING | GESSO_ENGINE_MATERIALS | GESSO_ENGINE_SCENE,
        .params = params,
        .shaders = shaders,
        .framebuffers = framebuffers,
        .reach = 1,
        .instance_size = sizeof(eevee),
        .create = create,
        .destroy = destroy,
        .view_realtime = view_realtime,
    };
    (void)host, (void)manifest;
    return &engine;
}
