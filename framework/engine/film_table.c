/* The functions of <gesso/film.h>. */
#include "framework/engine/instance.h"

#include "framework/plugin/abi.h"

#include <string.h>

static film *film_of(const gesso_frame *frame)
{
    return frame && frame->open ? frame->given->film : NULL;
}

/* NULL if it has no such pixel. */
static film *find_pixel(const gesso_frame *frame, uint32_t x, uint32_t y, size_t *index)
{
    film *self = film_of(frame);
    *index = self ? (size_t)y * (size_t)self->width + x : 0;
    return self && x < (uint32_t)self->width && y < (uint32_t)self->height ? self : NULL;
}

static uint32_t version(const gesso_frame *frame)
{
    return frame->engine->plugin->engine.abi_version;
}

static void ray(gesso_frame *frame, uint32_t x, uint32_t y, const gesso_ray_choice *given, gesso_ray *out)
{
    if (!film_of(frame) || !given || !out)
        return;
    if (abi_has_current_ray_structs(version(frame))) {
        lens_ray(&frame->lens, x, y, given, out);
        return;
    }
    gesso_ray_choice choice;
    gesso_ray found;
    abi_read(ABI_RAY_CHOICE, version(frame), given, 0, &choice);
    lens_ray(&frame->lens, x, y, &choice, &found);
    abi_write(ABI_RAY, version(frame), &found, out);
}

/* As background.frag has it. */
static void background(gesso_frame *frame, uint32_t y, const float direction[3], float color[4])
{
    memset(color, 0, sizeof(float[4]));
    if (!film_of(frame) || frame->engine->settings->keys.render.transparent.number)
        return;
    const drw_background *behind = &frame->background;
    rect whole = frame->given->canvas->frame;
    float down = CLAMP(((float)y + 0.5F - (float)whole.y0) / (float)rect_height(whole), 0, 1), light[3] = {1, 1, 1};
    if (frame->environment)
        imbuf_read_around(frame->environment,
                          (atan2f(direction[2], direction[0]) + behind->rotation) / (2 * (float)G_PI) + 0.5F,
                          atan2f(hypotf(direction[0], direction[2]), direction[1]) / (float)G_PI, light);
    for (int c = 0; c < 3; c++)
        color[c] = light[c] * (behind->top[c] + (behind->bottom[c] - behind->top[c]) * down);
    color[3] = 1;
}

static void add(gesso_frame *frame, uint32_t x, uint32_t y, const gesso_samples *given)
{
    size_t at;
    film *self = given ? find_pixel(frame, x, y, &at) : NULL;
    if (!self)
        return;
    gesso_samples samples;
    ABI_READ(ABI_SAMPLES, version(frame), given, &samples);
    self->weights[at] += samples.weight;
    for (size_t c = 0; c < 4; c++)
        self->colors[at][c] += samples.color[c];
    for (size_t i = 0; samples.passes && i < frame->engine->plugin->pass_count; i++)
        for (size_t c = 0; self->passes[i] && c < 4; c++)
            self->passes[i][at][c] += samples.passes[4 * i + c];
}

static void add_light_group(gesso_frame *frame, uint32_t x, uint32_t y, uint32_t group, const float color[3])
{
    size_t at;
    if (color && find_pixel(frame, x, y, &at) && light_groups_has_sums(frame->given->light_groups, group))
        light_groups_add(frame->given->light_groups, group, at, color, 1);
}

static void add_matte(gesso_frame *frame, uint32_t x, uint32_t y, uint32_t instance, float weight)
{
    size_t at;
    film *self = find_pixel(frame, x, y, &at);
    if (!self || weight == 0)
        return;
    if (!(weight > 0) || instance >= frame->engine->prepared->placements->len) {
        frame->misuse =
            weight > 0 ? "add_matte: there is no such instance" : "add_matte: the weight is negative or NaN";
        return;
    }
    const drw_instance *seen = &frame->engine->prepared->instances[instance];
    for (int layer = 0; layer < DRW_MATTE_LAYERS && !seen->holdout; layer++)
        if (self->mattes[layer])
            drw_tally(self->mattes[layer] + at * self->capacity, self->capacity,
                      &(drw_rank){seen->matte_ids[layer], weight}, 1);
}

static void set_surface(gesso_frame *frame, uint32_t x, uint32_t y, float depth, const gesso_hit *given)
{
    size_t at;
    film *self = find_pixel(frame, x, y, &at);
    if (!self)
        return;
    self->depths[at] = depth < DRW_FAR ? depth : DRW_FAR;
    if (self->hits && frame_read_hit(frame, given, &self->hits[at]) &&
        !frame->engine->prepared->instances[self->hits[at].instance].holdout)
        self->hits[at].instance++;
    else if (self->hits)
        self->hits[at].instance = 0;
}

static bool is_cancelled(gesso_frame *frame)
{
    return !film_of(frame) || frame->error || (frame->given->cancelled && *frame->given->cancelled);
}

static void show(gesso_frame *frame, uint32_t samples)
{
    if (!is_cancelled(frame) && frame->given->show)
        frame->given->show(frame->given->user, samples);
}

const gesso_film engine_film_table = {
    .ray = ray,
    .background = background,
    .add = add,
    .add_matte = add_matte,
    .set_surface = set_surface,
    .is_cancelled = is_cancelled,
    .show = show,
    .add_light_group = add_light_group,
};
