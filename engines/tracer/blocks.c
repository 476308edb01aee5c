#include "engines/tracer/blocks.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { MOST_LAYERS = 256, LEAST_SAMPLES_TO_SETTLE = 32 };

/* A layer with less of the pixel than this is shaded by chance, so that many layers cost no more than a few. */
#define FAINT_LAYER 0.125F

typedef struct {
    uint32_t x, y;
} pixel;

typedef struct {
    wave paths;
    const round_of_samples *round;
    bool sees_nothing; /* In this block. */
    struct RTCRayHit rays[WAVE_SIZE];
    surfaces seen; /* By some of the rays, in their order. */
    struct camera_sample {
        vec passes[PASSES];
        sequence sequence;
        pixel at;
        gesso_ray_choice choice;
        gesso_ray ray;
        float alpha;
    } samples[WAVE_SIZE];
} worker;

/* The choices are made. */
static void aim(worker *self, uint32_t count)
{
    const stage *shown = self->round->stage;
    for (struct camera_sample *each = self->samples; each < self->samples + count; each++)
        shown->film->ray(shown->ctx.frame, each->at.x, each->at.y, &each->choice, &each->ray);
    for (uint32_t i = 0; i < count; i++) {
        const gesso_ray *ray = &self->samples[i].ray;
        self->rays[i].ray = make_ray(vec_from(ray->origin) + shown->ctx.eye, vec_from(ray->direction), ray->end,
                                     self->samples[i].choice.shutter, MEETS_ALL);
        self->rays[i].ray.tnear = most(ray->start, 0);
        forget_hit(&self->rays[i]);
    }
}

static void trace_together(worker *self, uint32_t count)
{
    aim(self, count);
    if (self->sees_nothing)
        return;
    self->paths.options.coherent = true;
    geometry_intersect(&self->round->stage->geometry, &self->paths.options, self->rays, count);
    self->paths.options.coherent = false;
}

static void trace_again(worker *self, uint32_t slot, float start)
{
    struct RTCRayHit *ray = &self->rays[slot];
    ray->ray.tnear = start;
    ray->ray.tfar = self->samples[slot].ray.end;
    forget_hit(ray);
    self->paths.options.filter = filter_backs;
    geometry_intersect(&self->round->stage->geometry, &self->paths.options, ray, 1);
    self->paths.options.filter = NULL;
}

static gesso_hit hit_of(const worker *self, uint32_t slot)
{
    const gesso_ray *aimed = &self->samples[slot].ray;
    return stage_hit(self->round->stage, &self->rays[slot], aimed->width + aimed->spread * self->rays[slot].ray.tfar);
}

static bool has_hit(const worker *self, uint32_t slot)
{
    return self->rays[slot].hit.geomID != RTC_INVALID_GEOMETRY_ID;
}

/* Gives each ray to `use`, with the place in `seen` of what it has hit, if anything. */
static inline void read_hits(worker *self, uint32_t count, void (*use)(worker *self, uint32_t slot, uint32_t seen))
{
    for (uint32_t slot = 0, end = 0; slot < count;) {
        for (self->seen.count = 0; end < count && self->seen.count < BATCH_SIZE; end++)
            if (has_hit(self, end))
                self->seen.hits[self->seen.count++] = hit_of(self, end);
        stage_read(self->round->stage, &self->seen, 0, self->seen.count);
        for (uint32_t seen = 0; slot < end; slot++) {
            bool hit = has_hit(self, slot);
            use(self, slot, seen);
            seen += hit;
        }
    }
}

/* Puts the next surface that the camera sees in that place. Most rays meet no back, so the first try looked for none.
 */
static bool next_layer(worker *self, uint32_t slot, uint32_t seen, int layer)
{
    const stage *shown = self->round->stage;
    const struct RTCRay *ray = &self->rays[slot].ray;
    if (!has_hit(self, slot))
        return false;
    if (layer == 0 &&
        (self->seen.points[seen].front || shown->geometry.traits[self->seen.hits[seen].instance].two_sided))
        return true;
    trace_again(self, slot, layer ? ray->tfar * 1.000002F : ray->tnear);
    if (!has_hit(self, slot))
        return false;
    self->seen.hits[seen] = hit_of(self, slot);
    stage_read(shown, &self->seen, seen, 1);
    return true;
}

static void give_centre(worker *self, uint32_t slot, uint32_t seen)
{
    const stage *shown = self->round->stage;
    for (int layer = 0; layer < MOST_LAYERS && next_layer(self, slot, seen, layer); layer++) {
        if (self->seen.materials[seen].alpha < 1)
            continue;
        const gesso_hit *hit = &self->seen.hits[seen];
        float depth = -self->rays[slot].ray.tfar * dot(vec_from(hit->direction), vec_from(self->round->info.axes[2]));
        shown->film->set_surface(shown->ctx.frame, self->samples[slot].at.x, self->samples[slot].at.y, depth, hit);
        return;
    }
}

static void find_centres(worker *self, const pixel *pixels, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        self->samples[i] = (struct camera_sample){.at = pixels[i], .choice = {{0.5F, 0.5F}, {0.5F, 0.5F}, 0.5F}};
    trace_together(self, count);
    read_hits(self, count, give_centre);
}

/* Each surface gets its opacity's part of what is left, so alpha and mattes have no noise from transparency. */
static void start_paths(worker *self, uint32_t slot, uint32_t seen)
{
    const stage *shown = self->round->stage;
    struct camera_sample *sample = &self->samples[slot];
    const struct RTCRay *ray = &self->rays[slot].ray;
    pixel at = sample->at;
    float left = 1, luck = -1;
    for (int layer = 0; left > 0 && next_layer(self, slot, seen, layer); layer++) {
        const gesso_hit *hit = &self->seen.hits[seen];
        float share = layer + 1 < MOST_LAYERS ? left * clamp(self->seen.materials[seen].alpha, 0, 1) : left;
        left -= share;
        if (shown->geometry.traits[hit->instance].holdout)
            continue;
        sample->alpha += share;
        shown->film->add_matte(shown->ctx.frame, at.x, at.y, hit->instance, share);
        if (share < FAINT_LAYER) {
            luck = (luck < 0 ? sampler_get(shown->sampler, sample->sequence, DIMENSION_LAYERS)[0] : luck) +
                   share / FAINT_LAYER;
            if (luck < 1)
                continue;
            luck -= 1, share = FAINT_LAYER;
        }
        *wave_next(&self->paths) = (path){.throughput = {share, share, share},
                                          .sequence = {sample->sequence.key + (uint64_t)layer, sample->sequence.index},
                                          .passes = sample->passes,
                                          .width = hit->width,
                                          .spread = sample->ray.spread,
                                          .row = at.y};
        wave_start(&self->paths, &self->seen, seen);
    }
    if (left > 0) {
        float behind[4];
        shown->film->background(shown->ctx.frame, at.y, (const float[]){ray->dir_x, ray->dir_y, ray->dir_z}, behind);
        sample->passes[EMISSION] += vec_from(behind) * left;
        sample->alpha += behind[3] * left;
    }
}

static void deliver(const worker *self, const struct camera_sample *first, pixel at, block_noise *noise)
{
    const round_of_samples *round = self->round;
    vec passes[PASSES] = {0}, color = {0};
    for (const struct camera_sample *each = first; each < first + round->samples; each++) {
        vec sum = {0};
        for (int pass = 0; pass < PASSES; pass++) {
            vec light = clamped(each->passes[pass], 1e20F);
            if (pass == INDIRECT && round->clamp > 0 && largest(light) > round->clamp)
                light *= round->clamp / largest(light);
            passes[pass] += light;
            sum += pass == ALBEDO ? (vec){0} : light;
        }
        color += with_last(sum, each->alpha);
        if (noise) {
            float *sums = noise->sums[at.y % BLOCK_SIDE * BLOCK_SIDE + at.x % BLOCK_SIDE], value = brightness(sum) / 3;
            sums[0] += value, sums[1] += value * value;
        }
    }
    gesso_samples sums = {(float)round->samples, {color[0], color[1], color[2], color[3]}, (const float *)passes};
    round->stage->film->add(round->stage->ctx.frame, at.x, at.y, &sums);
}

/* As many pixels as fit into a wave with all their samples. */
HOT static void trace_pixels(worker *self, const pixel *pixels, uint32_t count, block_noise *noise)
{
    const round_of_samples *round = self->round;
    const sampler *numbers = round->stage->sampler;
    for (uint32_t i = 0, slot = 0; i < count; i++) {
        sequence own = sequence_of((int32_t)pixels[i].x + round->info.corner[0],
                                   (int32_t)pixels[i].y + round->info.corner[1], round->first_sample);
        for (uint32_t n = 0; n < round->samples; n++, slot++, own.index++) {
            vec random = round->info.samples > 1 ? sampler_get(numbers, own, DIMENSION_PIXEL) : (vec){0} + 0.5F;
            struct camera_sample *sample = &self->samples[slot];
            for (int pass = 0; pass < PASSES; pass++)
                sample->passes[pass] = (vec){0};
            sample->sequence = own, sample->at = pixels[i], sample->alpha = 0;
            sample->choice = (gesso_ray_choice){{random[0], random[1]},
                                                {random[2], random[3]},
                                                round->blurs ? sampler_get(numbers, own, DIMENSION_SHUTTER)[0] : 0.5F};
        }
    }
    trace_together(self, count * round->samples);
    read_hits(self, count * round->samples, start_paths);
    wave_finish(&self->paths);
    for (size_t i = 0; i < count; i++)
        deliver(self, self->samples + i * round->samples, pixels[i], noise);
}

/* The standard error of the noisiest pixel, after a square root such as a display's curve. */
static bool has_settled(const block_noise *noise, float samples, float threshold)
{
    bool settled = samples >= LEAST_SAMPLES_TO_SETTLE;
    for (int i = 0; settled && i < BLOCK_SIDE * BLOCK_SIDE; i++) {
        float mean = noise->sums[i][0] / samples, variance = (noise->sums[i][1] / samples - mean * mean) / samples;
        settled = variance <= 4 * threshold * threshold * (mean + 1e-3F) * most(mean, 1);
    }
    return settled;
}

static void trace_block(worker *self, size_t index)
{
    const round_of_samples *round = self->round;
    block_noise *noise = round->noise ? &round->noise[index] : NULL;
    if (noise && noise->settled)
        return;
    uint32_t column = (uint32_t)(index % round->blocks.columns), row = (uint32_t)(index / round->blocks.columns),
             count = 0, at_once = WAVE_SIZE / round->samples;
    self->sees_nothing = coverage_is_empty(&round->blocks, column, row);
    if (self->sees_nothing && round->transparent)
        return;
    pixel pixels[BLOCK_SIDE * BLOCK_SIDE];
    for (uint32_t i = 0; i < BLOCK_SIDE * BLOCK_SIDE; i++) { /* In quarters, so that a wave's rays lie close. */
        pixels[count] =
            (pixel){column * BLOCK_SIDE + i % 4 + i / 16 % 2 * 4, row * BLOCK_SIDE + i / 4 % 4 + i / 32 * 4};
        count += pixels[count].x < round->info.width && pixels[count].y < round->info.height;
    }
    if (round->first_sample == 0)
        find_centres(self, pixels, count);
    for (uint32_t done = 0; done < count; done += at_once)
        trace_pixels(self, pixels + done, count - done < at_once ? count - done : at_once, noise);
    if (noise)
        noise->settled = has_settled(noise, (float)(round->first_sample + round->samples), round->noise_threshold);
}

void blocks_trace(void *round, size_t first, size_t end)
{
#ifdef __SSE__
    unsigned modes = _mm_getcsr();
    _mm_setcsr(modes | 0x8040); /* Embree asks for numbers too small to be normal to count as zero. */
#endif
    worker self;
    self.round = round;
    const stage *shown = self.round->stage;
    wave_init(&self.paths, shown);
    for (size_t i = first; i < end && !shown->film->is_cancelled(shown->ctx.frame); i++)
        trace_block(&self, i);
#ifdef __SSE__
    _mm_setcsr(modes);
#endif
}
