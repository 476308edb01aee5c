/*
 * Tracer: a path tracer on Embree, with Eevee's surfaces and lights. This file describes it to the host,
 * brings its geometry and lights up to date for each frame, and takes the samples in rounds.
 *
 * A sample goes through these files: blocks.c traces the camera's rays; integrator.c follows the paths from there;
 * shading.c shades their hits, with direct.c for the lights and scatter.c for the next rays.
 */
#include "engines/tracer/blocks.h"
#include "engines/tracer/filters.h"
#include "engines/tracer/regularization.h"

#include <stdlib.h>
#include <time.h>

enum { BLOCKS_PER_TASK = 4 };

static const gesso_param params[] = {
    {"bounces", GESSO_INT, "1024", 0, 1024, .help = "The most times that light is scattered before its last surface."},
    {"clamp", GESSO_FLOAT, "0", 0, 1e9, .help = "The most indirect light that one sample may have. 0 is no limit."},
    {"regularization", GESSO_FLOAT, "0.5", 0, 1,
     .help =
         "The least roughness of surfaces after a diffuse bounce. It blurs caustics to avoid fireflies. 0 is exact."},
    {"noise_threshold", GESSO_FLOAT, "0", 0, 1,
     .help = "Stop sampling where the noise is below this part of a display's range, such as 0.01. 0 never does."},
    {"time_limit", GESSO_FLOAT, "0", 0, 1e9, .help = "Take no more samples after so many seconds. 0 is no limit."},
    {0},
};

static const gesso_pass_desc passes[PASS_COUNT + 1] = {
    [PASS_ALBEDO] = {"albedo", .channels = "RGB"},
    [PASS_EMISSION] = {"emission", .channels = "RGB"},
    [PASS_DIRECT] = {"direct", .channels = "RGB"},
    [PASS_INDIRECT] = {"indirect", .channels = "RGB"},
};

static void destroy(void *instance)
{
    tracer_state *self = instance;
    lines_clear(&self->lines);
    geometry_clear(&self->geometry);
    geometry_clear(&self->catchers);
    lights_clear(&self->lights);
    free(self->sampler);
    free(self->tables);
}

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    tracer_state *self = instance;
    const char *failure = context_find_tables(&self->ctx, host);
    self->film = host->table(host, GESSO_FILM, GESSO_FILM_VERSION);
    if (failure || !self->film)
        return "the host lacks a table of this version";
    self->geometry = (geometry){.intersect_filter = filter_path_hits, .occlusion_filter = filter_shadow_hits};
    self->catchers = self->geometry;
    self->catchers.only_catchers = true;
    self->sampler = malloc(sizeof *self->sampler);
    self->tables = malloc(sizeof *self->tables);
    if (!self->sampler || !self->tables) {
        destroy(self);
        return "there is not enough memory";
    }
    sampler_init(self->sampler);
    bsdf_tables_init(self->tables);
    return NULL;
}

static double seconds_now(void)
{
    struct timespec now;
    return timespec_get(&now, TIME_UTC) ? (double)now.tv_sec + 1e-9 * (double)now.tv_nsec : 0;
}

static size_t count_blocks(const sample_round *round)
{
    return (size_t)round->coverage.columns * round->coverage.rows;
}

/* The samples per pixel of the round after `done` of them. Progressive rounds have 1, 1, 2, 4 and so on. */
static uint32_t round_size(uint32_t done, uint32_t total, bool is_progressive)
{
    uint32_t size = MAX_ROUND_SAMPLES;
    if (is_progressive && done < MAX_ROUND_SAMPLES)
        size = done > 0 ? done : 1;
    return size < total - done ? size : total - done;
}

static void take_samples(const tracer_state *self, sample_round *round, double start_time)
{
    const context *ctx = &self->ctx;
    double time_limit = context_param(ctx, "time_limit");
    bool is_progressive = round->info.interactive || time_limit > 0;
    uint32_t done = 0;
    while (done < round->info.samples && !self->film->is_cancelled(ctx->frame)) {
        round->first_sample = done;
        round->samples = round_size(done, round->info.samples, is_progressive);
        ctx->tools->parallel_for(count_blocks(round), BLOCKS_PER_TASK, blocks_trace, round);
        if (round->lacks_memory) {
            ctx->drw->fail(ctx->frame, "there is not enough memory");
            return;
        }
        done += round->samples;
        if (time_limit > 0 && seconds_now() - start_time >= time_limit)
            return;
        if (done < round->info.samples)
            self->film->show(ctx->frame, done);
    }
}

static void trace_frame(tracer_state *self, double start_time)
{
    const context *ctx = &self->ctx;
    sample_round round = {.tracer = self,
                          .info = *ctx->drw->info(ctx->frame),
                          .coverage = coverage_find(ctx, self->film),
                          .has_motion_blur = ctx->scene->info(ctx->frame)->steps > 1,
                          .clamp = (float)context_param(ctx, "clamp"),
                          .noise_threshold = (float)context_param(ctx, "noise_threshold")};
    for (uint32_t i = 0; i < ctx->instance_count; i++)
        if (self->geometry.traits[i].transmits)
            bsdf_tables_add_glass(self->tables);
    if (round.info.features & GESSO_MATERIAL_ANISOTROPY)
        bsdf_tables_add_anisotropy(self->tables);
    self->time = (float)round.info.time;
    self->max_bounces = (uint32_t)context_param(ctx, "bounces");
    self->regularization = (float)context_param(ctx, "regularization");
    self->truncation = find_truncation(self->regularization, round.info.samples);
    uint32_t group_count = ctx->scene->info(ctx->frame)->light_group_count;
    self->group_count = group_count > 0 ? group_count : 1;
    if (round.noise_threshold > 0)
        round.noise = context_allocate(ctx, count_blocks(&round), sizeof(block_noise));
    if (!self->geometry.has_catchers || catcher_film_init(&round.catchers, self))
        take_samples(self, &round, start_time);
    catcher_film_clear(&round.catchers);
    free(round.noise);
    free(round.coverage.counts);
}

/* Brings the geometry and the lights up to date. On failure it fails the frame and returns false. */
static bool update_scene(tracer_state *self)
{
    const context *ctx = &self->ctx;
    if (!geometry_update(&self->geometry, ctx))
        return false;
    if (self->geometry.has_catchers && !geometry_update(&self->catchers, ctx))
        return false;
    return lines_update(&self->lines, ctx, self->film, &self->geometry) && lights_update(&self->lights, ctx);
}

static void view_draw(void *instance, gesso_frame *frame)
{
    tracer_state *self = instance;
    context *ctx = &self->ctx;
    double start_time = seconds_now();
    if (context_begin(ctx, frame) && update_scene(self))
        trace_frame(self, start_time);
    context_end(ctx);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    (void)host;
    (void)manifest;
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "tracer",
        .flags = GESSO_ENGINE_CUT_OUTS | GESSO_ENGINE_BLENDING | GESSO_ENGINE_MATERIALS | GESSO_ENGINE_SCENE,
        .params = params,
        .passes = passes,
        .instance_size = sizeof(tracer_state),
        .create = create,
        .destroy = destroy,
        .view_draw = view_draw,
        .understands = GESSO_RECT_LIGHTS | GESSO_DISK_LIGHTS | GESSO_RAY_VISIBILITY | GESSO_LIGHT_LINKS |
                       GESSO_LIGHT_GROUPS | GESSO_CATCHERS | GESSO_MATERIAL_EXTRAS | GESSO_LINES_AND_POINTS,
    };
    return &engine;
}
