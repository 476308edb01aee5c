/* Tracer: an unbiased path tracer on Embree, with Eevee's surfaces and lights. */
#include "engines/tracer/blocks.h"

#include <stdlib.h>
#include <time.h>

static const gesso_param params[] = {
    {"bounces", GESSO_INT, "1024", 0, 1024, .help = "The most times that light is scattered before its last surface."},
    {"clamp", GESSO_FLOAT, "0", 0, 1e9, .help = "The most indirect light that one sample may have. 0 is no limit."},
    {"noise_threshold", GESSO_FLOAT, "0", 0, 1,
     .help = "Stop sampling where the noise is below this part of a display's range, such as 0.01. 0 never does."},
    {"time_limit", GESSO_FLOAT, "0", 0, 1e9, .help = "Take no more samples after so many seconds. 0 is no limit."},
    {0},
};

static const gesso_pass_desc passes[PASSES + 1] = {
    [ALBEDO] = {"albedo", .channels = "RGB"},
    [EMISSION] = {"emission", .channels = "RGB"},
    [DIRECT] = {"direct", .channels = "RGB"},
    [INDIRECT] = {"indirect", .channels = "RGB"},
};

static void destroy(void *instance)
{
    stage *self = instance;
    geometry_clear(&self->geometry);
    lights_clear(&self->lights);
    free(self->sampler);
    free(self->tables);
}

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    stage *self = instance;
    const char *failure = context_find_tables(&self->ctx, host);
    self->film = host->table(host, GESSO_FILM, GESSO_FILM_VERSION);
    self->geometry = (geometry){.meets = filter_by_chance, .shades = filter_shadows};
    if (failure || !self->film)
        return "the host lacks a table of this version";
    self->sampler = malloc(sizeof *self->sampler);
    self->tables = malloc(sizeof *self->tables);
    if (!self->sampler || !self->tables)
        return destroy(self), "there is not enough memory";
    sampler_init(self->sampler);
    bsdf_tables_init(self->tables);
    return NULL;
}

static double seconds(void)
{
    struct timespec now;
    return timespec_get(&now, TIME_UTC) ? (double)now.tv_sec + 1e-9 * (double)now.tv_nsec : 0;
}

static size_t count_blocks(const round_of_samples *round)
{
    return (size_t)round->blocks.columns * round->blocks.rows;
}

static bool is_transparent(const stage *self)
{
    float behind[4];
    self->film->background(self->ctx.frame, 0, (const float[]){0, 0, 1}, behind);
    return behind[3] == 0;
}

/* Where somebody waits for them, rounds start small and double. */
static void take_samples(const stage *self, round_of_samples *round, double start)
{
    const context *ctx = &self->ctx;
    double limit = context_param(ctx, "time_limit");
    for (uint32_t done = 0; done < round->info.samples && !self->film->is_cancelled(ctx->frame);) {
        bool is_small = (round->info.interactive || limit > 0) && done < MOST_ROUND_SAMPLES;
        uint32_t wanted = is_small ? done + !done : MOST_ROUND_SAMPLES;
        round->first_sample = done;
        round->samples = wanted < round->info.samples - done ? wanted : round->info.samples - done;
        ctx->tools->parallel_for(count_blocks(round), 4, blocks_trace, round);
        done += round->samples;
        if (limit > 0 && seconds() - start >= limit)
            return;
        if (done < round->info.samples)
            self->film->show(ctx->frame, done);
    }
}

static void view_draw(void *instance, gesso_frame *frame)
{
    stage *self = instance;
    context *ctx = &self->ctx;
    double start = seconds();
    if (context_begin(ctx, frame) && geometry_update(&self->geometry, ctx) && lights_update(&self->lights, ctx)) {
        round_of_samples round = {self,
                                  *ctx->drw->info(frame),
                                  coverage_find(ctx, self->film),
                                  .blurs = ctx->scene->info(frame)->steps > 1,
                                  .transparent = is_transparent(self),
                                  .clamp = (float)context_param(ctx, "clamp"),
                                  .noise_threshold = (float)context_param(ctx, "noise_threshold")};
        for (uint32_t i = 0; i < ctx->instance_count; i++)
            if (self->geometry.traits[i].transmits)
                bsdf_tables_add_glass(self->tables);
        self->time = (float)round.info.time;
        self->bounces = (uint32_t)context_param(ctx, "bounces");
        if (round.noise_threshold > 0)
            round.noise = context_allocate(ctx, count_blocks(&round), sizeof(block_noise));
        take_samples(self, &round, start);
        free(round.noise);
        free(round.blocks.counts);
    }
    context_end(ctx);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "tracer",
        .flags = GESSO_ENGINE_CUT_OUTS | GESSO_ENGINE_BLENDING | GESSO_ENGINE_MATERIALS | GESSO_ENGINE_SCENE,
        .params = params,
        .passes = passes,
        .instance_size = sizeof(stage),
        .create = create,
        .destroy = destroy,
        .view_draw = view_draw,
        .understands = GESSO_RAY_VISIBILITY,
    };
    (void)host, (void)manifest;
    return &engine;
}
