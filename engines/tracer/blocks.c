#include "engines/tracer/blocks.h"

#include "engines/tracer/filters.h"
#include "engines/tracer/integrator.h"
#include "engines/tracer/ray.h"

#include <stdlib.h>

#ifdef __SSE__
#include <pmmintrin.h>
#endif

enum {
    MAX_LAYERS = 256,          /* Along one primary ray. The last counts as opaque. */
    MIN_ADAPTIVE_SAMPLES = 32, /* Fewer give no reliable variance. */
};

/* A layer with less of the pixel than this is shaded at random, so that many layers cost no more than a few. */
#define FAINT_LAYER 0.125F

/* A sample that sees a catcher has three sets of sums: its own, and those with and without the other objects. */
enum { SUMS_WITH_CATCHERS = 3 };

/* One thread's working memory. Below, `index` counts in `samples` and `rays`, and `slot` in `layers`. */
typedef struct {
    wavefront wave;
    const sample_round *round;
    bool block_is_empty; /* No primary ray of the current block can hit anything. */
    struct RTCRayHit rays[WAVEFRONT_SIZE];
    hit_batch layers; /* The current hits of a run of the rays. */
    camera_sample samples[WAVEFRONT_SIZE];

    /* What the samples point to. `groups` is `single_groups`, unless there are more light groups or catchers. */
    group_light *groups;
    group_light single_groups[WAVEFRONT_SIZE];
    catcher_sample *catchers; /* NULL in a scene without any. */
} worker;

/* Turns the first `count` samples' choices into rays. */
static void generate_primary_rays(worker *self, uint32_t count)
{
    const tracer_state *tracer = self->round->tracer;
    for (camera_sample *each = self->samples; each < self->samples + count; each++)
        tracer->film->ray(tracer->ctx.frame, each->pixel.x, each->pixel.y, &each->choice, &each->ray);
    for (uint32_t i = 0; i < count; i++) {
        const gesso_ray *ray = &self->samples[i].ray;
        self->rays[i].ray = ray_make(vec_from(ray->origin) + tracer->ctx.eye, vec_from(ray->direction), ray->end,
                                     self->samples[i].choice.shutter, PRIMARY_RAY);
        self->rays[i].ray.tnear = most(ray->start, 0);
        ray_clear_hit(&self->rays[i]);
    }
}

/* Back faces are not culled yet, since most rays hit none and the filter is slow. find_layer makes up for it. */
static void trace_primary_rays(worker *self, uint32_t count)
{
    generate_primary_rays(self, count);
    if (self->block_is_empty)
        return;
    self->wave.query.coherent = true;
    geometry_intersect(&self->round->tracer->geometry, &self->wave.query, self->rays, count);
    self->wave.query.coherent = false;
    for (uint32_t i = 0; self->round->tracer->geometry.has_lines && i < count; i++)
        integrator_intersect_lines(&self->wave, &self->rays[i]);
}

/* Traces one primary ray again from the distance `start`, and culls back faces. */
static void retrace(worker *self, uint32_t index, float start)
{
    struct RTCRayHit *ray = &self->rays[index];
    ray->ray.tnear = start;
    ray->ray.tfar = self->samples[index].ray.end;
    ray_clear_hit(ray);
    self->wave.query.filter = filter_back_faces;
    geometry_intersect(&self->round->tracer->geometry, &self->wave.query, ray, 1);
    self->wave.query.filter = NULL;
    integrator_intersect_lines(&self->wave, ray);
}

static gesso_hit primary_hit(const worker *self, uint32_t index)
{
    const gesso_ray *cone = &self->samples[index].ray;
    const struct RTCRayHit *ray = &self->rays[index];
    return ray_hit(ray, cone->width + cone->spread * ray->ray.tfar, self->round->tracer->time);
}

/* Calls `visit` for each ray. If the ray has a hit, that is evaluated and lies in `slot`. */
static inline void visit_rays(worker *self, uint32_t count, void (*visit)(worker *self, uint32_t index, uint32_t slot))
{
    hit_batch *layers = &self->layers;
    for (uint32_t index = 0; index < count;) {
        uint32_t end = index;
        for (layers->count = 0; end < count && layers->count < BATCH_SIZE; end++)
            if (ray_has_hit(&self->rays[end]))
                layers->hits[layers->count++] = primary_hit(self, end);
        hit_batch_evaluate(layers, &self->round->tracer->ctx, 0, layers->count);
        for (uint32_t slot = 0; index < end; index++) {
            bool has_slot = ray_has_hit(&self->rays[index]); /* Read first, since `visit` may retrace the ray. */
            visit(self, index, slot);
            slot += has_slot;
        }
    }
}

/* Puts a ray's visible surface number `layer` into `slot`, or returns false if there is none. Ask for them in order. */
static bool find_layer(worker *self, uint32_t index, uint32_t slot, int layer)
{
    const tracer_state *tracer = self->round->tracer;
    const struct RTCRayHit *ray = &self->rays[index];
    hit_batch *layers = &self->layers;
    if (!ray_has_hit(ray))
        return false;
    if (layer == 0 && (layers->points[slot].front || tracer->geometry.traits[layers->hits[slot].instance].two_sided))
        return true;
    retrace(self, index, layer > 0 ? ray->ray.tfar * JUST_PAST_HIT : ray->ray.tnear);
    if (!ray_has_hit(ray))
        return false;
    layers->hits[slot] = primary_hit(self, index);
    hit_batch_evaluate(layers, &tracer->ctx, slot, 1);
    return true;
}

/* Tells the film of the first opaque surface along a ray. */
static void report_opaque_surface(worker *self, uint32_t index, uint32_t slot)
{
    const tracer_state *tracer = self->round->tracer;
    for (int layer = 0; layer < MAX_LAYERS && find_layer(self, index, slot, layer); layer++) {
        if (self->layers.materials[slot].alpha < 1)
            continue;
        const gesso_hit *hit = &self->layers.hits[slot];
        vec camera_back = vec_from(self->round->info.axes[2]);
        float depth = -self->rays[index].ray.tfar * dot(vec_from(hit->direction), camera_back);
        pixel at = self->samples[index].pixel;
        tracer->film->set_surface(tracer->ctx.frame, at.x, at.y, depth, hit);
        return;
    }
}

/* Depth, normals and the like come from one ray through each pixel's centre. */
static void trace_data_passes(worker *self, const pixel *pixels, uint32_t count)
{
    const gesso_ray_choice center = {.filter = {0.5F, 0.5F}, .lens = {0.5F, 0.5F}, .shutter = 0.5F};
    for (uint32_t i = 0; i < count; i++)
        self->samples[i] = (camera_sample){.pixel = pixels[i], .choice = center};
    trace_primary_rays(self, count);
    visit_rays(self, count, report_opaque_surface);
}

/*
 * Whether to shade a faint layer, which then counts as FAINT_LAYER. This is systematic sampling: `sum` starts at a
 * random number, gains each layer's probability, and picks a layer whenever it passes 1. It is negative before the
 * first call.
 */
static bool picks_faint_layer(const tracer_state *tracer, const camera_sample *sample, float weight, float *sum)
{
    if (*sum < 0)
        *sum = sampler_get(tracer->sampler, sample->id, DIMENSION_LAYERS)[0];
    *sum += weight / FAINT_LAYER;
    if (*sum < 1)
        return false;
    *sum -= 1;
    return true;
}

/* Notes a layer that is a shadow catcher, for catchers.c to trace. */
static void add_catcher_layer(catcher_sample *catcher, const gesso_hit *hit, float weight)
{
    if (catcher->weight == 0)
        catcher->hit = *hit;
    catcher->weight += weight;
}

/* Starts a path on each layer of a ray. Layers are composited front to back, so alpha and mattes get no noise. */
static void start_paths(worker *self, uint32_t index, uint32_t slot)
{
    const tracer_state *tracer = self->round->tracer;
    const gesso_frame_info *info = &self->round->info;
    camera_sample *sample = &self->samples[index];
    pixel at = sample->pixel;
    float transmittance = 1;
    float faint_sum = -1;
    for (int layer = 0; transmittance > 0 && find_layer(self, index, slot, layer); layer++) {
        const gesso_hit *hit = &self->layers.hits[slot];
        float alpha = layer + 1 < MAX_LAYERS ? clamp(self->layers.materials[slot].alpha, 0, 1) : 1;
        float weight = transmittance * alpha;
        transmittance -= weight;
        if (tracer->geometry.traits[hit->instance].holdout)
            continue;
        if (tracer->geometry.traits[hit->instance].catcher) {
            add_catcher_layer(sample->catcher, hit, weight);
            continue;
        }
        sample->alpha += weight;
        tracer->film->add_matte(tracer->ctx.frame, at.x, at.y, hit->instance, weight);
        if (weight < FAINT_LAYER) {
            if (!picks_faint_layer(tracer, sample, weight, &faint_sum))
                continue;
            weight = FAINT_LAYER;
        }
        *integrator_next_path(&self->wave) = (path){.throughput = {weight, weight, weight},
                                                    .sample = {sample->id.key + (uint64_t)layer, sample->id.index},
                                                    .sums = &sample->sums,
                                                    .clarity = info->transparent && info->transparent_glass ? 1 : 0,
                                                    .width = hit->width,
                                                    .spread = sample->ray.spread,
                                                    .row = at.y};
        integrator_start_path(&self->wave, &self->layers, slot);
    }
    float background_weight = transmittance + (sample->catcher ? sample->catcher->weight : 0);
    if (background_weight > 0) {
        float background[4];
        tracer->film->background(tracer->ctx.frame, at.y, sample->ray.direction, background);
        sample->sums.groups[DEFAULT_GROUP].orders[ORDER_EMISSION] += vec_from(background) * background_weight;
        sample->alpha += background[3] * background_weight;
    }
}

/* Makes the light in a sample's sums finite, and applies the parameter `clamp`. Returns the light of all groups. */
static inline group_light limit_light(const sample_round *round, const path_sums *sums)
{
    group_light *end = sums->groups + round->tracer->group_count;
    group_light all = {0};
    for (group_light *group = sums->groups; group < end; group++) {
        for (int order = 0; order < ORDER_COUNT; order++) {
            group->orders[order] = clamped(group->orders[order], MAX_RADIANCE);
            all.orders[order] += group->orders[order];
        }
    }
    float indirect = largest(all.orders[ORDER_INDIRECT]);
    if (round->clamp > 0 && indirect > round->clamp) {
        all.orders[ORDER_INDIRECT] *= round->clamp / indirect;
        for (group_light *group = sums->groups; group < end; group++)
            group->orders[ORDER_INDIRECT] *= round->clamp / indirect;
    }
    return all;
}

/* Limits the light of both paths from a catcher. Returns how much the other objects change it. */
static vec limit_catcher_light(const sample_round *round, const catcher_sample *catcher)
{
    group_light with = limit_light(round, &catcher->with);
    group_light without = limit_light(round, &catcher->without);
    return absolute(group_light_total(&with) - group_light_total(&without)) * catcher->weight;
}

/* The film takes the default group to be what the others leave. */
static void add_to_light_groups(const sample_round *round, const camera_sample *first, pixel at)
{
    for (uint32_t group = DEFAULT_GROUP + 1; group < round->tracer->group_count; group++) {
        vec sum = {0};
        for (const camera_sample *each = first; each < first + round->samples; each++)
            sum += group_light_total(&each->sums.groups[group]);
        add_to_light_group(round->tracer, at.x, at.y, group, sum);
    }
}

/* Sums this round's samples of one pixel, which start at `first`, into the film and into `noise` unless
 * that is NULL. */
static void add_to_film(const worker *self, const camera_sample *first, pixel at, block_noise *noise)
{
    const sample_round *round = self->round;
    vec passes[PASS_COUNT] = {0};
    vec color = {0};
    for (const camera_sample *each = first; each < first + round->samples; each++) {
        group_light light = limit_light(round, &each->sums);
        passes[PASS_ALBEDO] += clamped(each->sums.albedo, MAX_RADIANCE);
        for (int order = 0; order < ORDER_COUNT; order++)
            passes[PASS_EMISSION + order] += light.orders[order];
        vec radiance = group_light_total(&light);
        color += with_last(radiance, each->alpha - each->sums.transparency);
        if (sees_catcher(each))
            radiance += limit_catcher_light(round, each->catcher);
        if (noise) {
            pixel_moments *moments = &noise->pixels[at.y % BLOCK_SIDE * BLOCK_SIDE + at.x % BLOCK_SIDE];
            float grey = brightness(radiance) / 3;
            moments->brightness += grey;
            moments->squares += grey * grey;
        }
    }
    float alpha = most(color[3], 0); /* A path through glass may weigh a little more than 1. */
    gesso_samples sums = {(float)round->samples, {color[0], color[1], color[2], alpha}, (const float *)passes};
    round->tracer->film->add(round->tracer->ctx.frame, at.x, at.y, &sums);
    add_to_light_groups(round, first, at);
    if (self->catchers)
        catcher_film_add(&round->catchers, round->tracer, first, round->samples);
}

/* A frame of one sample goes through the centres of the pixel and the lens. */
static inline void begin_sample(const sample_round *round, camera_sample *sample, pixel at, sample_id id)
{
    const sampler *points = round->tracer->sampler;
    vec random = round->info.samples > 1 ? sampler_get(points, id, DIMENSION_PIXEL) : (vec){0.5F, 0.5F, 0.5F, 0.5F};
    sample->id = id;
    sample->pixel = at;
    sample->alpha = 0;
    sample->choice =
        (gesso_ray_choice){.filter = {random[0], random[1]},
                           .lens = {random[2], random[3]},
                           .shutter = round->has_motion_blur ? sampler_get(points, id, DIMENSION_SHUTTER)[0] : 0.5F};
}

/* Gives the first `count` samples their sums, as zeros. */
static void clear_sums(worker *self, uint32_t count)
{
    size_t group_count = self->round->tracer->group_count;
    size_t groups_per_sample = self->catchers ? SUMS_WITH_CATCHERS * group_count : group_count;
    memset(self->groups, 0, count * groups_per_sample * sizeof *self->groups);
    for (uint32_t i = 0; i < count; i++) {
        camera_sample *sample = &self->samples[i];
        group_light *groups = self->groups + i * groups_per_sample;
        sample->sums = (path_sums){.groups = groups};
        sample->catcher = self->catchers ? &self->catchers[i] : NULL;
        if (sample->catcher)
            *sample->catcher =
                (catcher_sample){.with.groups = groups + group_count, .without.groups = groups + 2 * group_count};
    }
}

/* Takes this round's samples of `count` pixels. Together they must fit into one wavefront. */
HOT static void trace_pixels(worker *self, const pixel *pixels, uint32_t count, block_noise *noise)
{
    const sample_round *round = self->round;
    camera_sample *sample = self->samples;
    for (uint32_t i = 0; i < count; i++) {
        /* Random numbers follow the place in the whole frame, so that a crop equals that part of it. */
        sample_id id = sample_id_of((int32_t)pixels[i].x + round->info.corner[0],
                                    (int32_t)pixels[i].y + round->info.corner[1], round->first_sample);
        for (uint32_t n = 0; n < round->samples; n++) {
            begin_sample(round, sample++, pixels[i], id);
            id.index++;
        }
    }
    clear_sums(self, count * round->samples);
    trace_primary_rays(self, count * round->samples);
    visit_rays(self, count * round->samples, start_paths);
    integrator_finish(&self->wave);
    if (self->catchers)
        catchers_trace(&self->wave, self->samples, count * round->samples);
    for (size_t i = 0; i < count; i++)
        add_to_film(self, self->samples + i * round->samples, pixels[i], noise);
}

/*
 * Whether every pixel's standard error is below the threshold on a display. The display's curve is taken as a square
 * root, which divides a variance by 4 times the mean. Above white, the error counts relative to the mean.
 */
static bool has_converged(const block_noise *noise, float samples, float threshold)
{
    const float darkest = 1e-3F; /* Keeps black pixels from needing no variance at all. */
    bool converged = samples >= MIN_ADAPTIVE_SAMPLES;
    for (int i = 0; converged && i < BLOCK_PIXELS; i++) {
        float mean = noise->pixels[i].brightness / samples;
        float variance_of_mean = (noise->pixels[i].squares / samples - mean * mean) / samples;
        converged = variance_of_mean <= 4 * threshold * threshold * (mean + darkest) * most(mean, 1);
    }
    return converged;
}

/* Lists a block's pixels inside the picture, and returns their number. They go by quadrants, for coherent rays. */
static uint32_t list_pixels(const sample_round *round, uint32_t column, uint32_t row, pixel pixels[BLOCK_PIXELS])
{
    enum { QUADRANT_SIDE = BLOCK_SIDE / 2, QUADRANT_PIXELS = QUADRANT_SIDE * QUADRANT_SIDE };
    uint32_t count = 0;
    for (uint32_t i = 0; i < BLOCK_PIXELS; i++) {
        uint32_t quadrant = i / QUADRANT_PIXELS;
        uint32_t within = i % QUADRANT_PIXELS;
        pixels[count] = (pixel){column * BLOCK_SIDE + quadrant % 2 * QUADRANT_SIDE + within % QUADRANT_SIDE,
                                row * BLOCK_SIDE + quadrant / 2 * QUADRANT_SIDE + within / QUADRANT_SIDE};
        count += pixels[count].x < round->info.width && pixels[count].y < round->info.height;
    }
    return count;
}

static void trace_block(worker *self, size_t block)
{
    const sample_round *round = self->round;
    block_noise *noise = round->noise ? &round->noise[block] : NULL;
    if (noise && noise->has_converged)
        return;
    uint32_t column = (uint32_t)(block % round->coverage.columns);
    uint32_t row = (uint32_t)(block / round->coverage.columns);
    self->block_is_empty = coverage_is_empty(&round->coverage, column, row);
    if (self->block_is_empty && round->info.transparent)
        return;

    pixel pixels[BLOCK_PIXELS];
    uint32_t count = list_pixels(round, column, row, pixels);
    if (round->first_sample == 0)
        trace_data_passes(self, pixels, count);
    uint32_t at_once = WAVEFRONT_SIZE / round->samples;
    for (uint32_t done = 0; done < count; done += at_once)
        trace_pixels(self, pixels + done, count - done < at_once ? count - done : at_once, noise);
    if (noise)
        noise->has_converged =
            has_converged(noise, (float)(round->first_sample + round->samples), round->noise_threshold);
}

/* False if memory runs out. Call worker_clear either way. */
static bool worker_init(worker *self, const sample_round *round)
{
    const tracer_state *tracer = round->tracer;
    bool has_catchers = tracer->geometry.has_catchers;
    size_t groups_per_sample = (size_t)tracer->group_count * (has_catchers ? SUMS_WITH_CATCHERS : 1);
    self->round = round;
    integrator_init(&self->wave, tracer);
    self->groups = self->single_groups;
    if (groups_per_sample > 1)
        self->groups = malloc(WAVEFRONT_SIZE * groups_per_sample * sizeof *self->groups);
    self->catchers = has_catchers ? malloc(WAVEFRONT_SIZE * sizeof *self->catchers) : NULL;
    return self->groups && (self->catchers || !has_catchers);
}

static void worker_clear(worker *self)
{
    if (self->groups != self->single_groups)
        free(self->groups);
    free(self->catchers);
}

void blocks_trace(void *data, size_t first, size_t end)
{
#ifdef __SSE__
    /* Embree's manual asks for denormal numbers to count as zero, for speed. */
    unsigned saved_modes = _mm_getcsr();
    _mm_setcsr(saved_modes | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    sample_round *round = data;
    const tracer_state *tracer = round->tracer;
    worker self;
    bool is_ready = worker_init(&self, round);
    if (!is_ready)
        round->lacks_memory = true;
    for (size_t i = first; is_ready && i < end && !tracer->film->is_cancelled(tracer->ctx.frame); i++)
        trace_block(&self, i);
    worker_clear(&self);
#ifdef __SSE__
    _mm_setcsr(saved_modes);
#endif
}
