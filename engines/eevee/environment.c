#include "engines/eevee/environment.h"

#include "engines/common/angles.h"

#include <stdio.h>
#include <stdlib.h>

/* A smaller image is enlarged to this, so that every leaf of the tree gets some of it. */
enum { MIN_WIDTH = 768, MAX_SUPERSAMPLING = 6 };

typedef struct {
    const context *ctx;
    gesso_world world;
    sky_image image; /* A copy of the world's, from which the suns are removed. */
    prefiltered_sky *sky;
} prefiltering;

/* The pixel may be one outside the image. */
static inline vec pixel_at(const sky_image *image, int x, int y)
{
    int row = (int)clamp((float)y, 0, (float)(image->height - 1));
    int column = (x + image->width) % image->width;
    return vec_from(image->pixels[(size_t)row * (size_t)image->width + (size_t)column]);
}

/* `across` and `down` are from 0 to 1. */
static vec interpolate(const sky_image *image, float across, float down)
{
    float x = across * (float)image->width - 0.5F;
    float y = down * (float)image->height - 0.5F;
    int left = (int)(x + 1) - 1;
    int top = (int)(y + 1) - 1;
    x -= (float)left;
    y -= (float)top;
    vec upper = pixel_at(image, left, top) * (1 - x) + pixel_at(image, left + 1, top) * x;
    vec lower = pixel_at(image, left, top + 1) * (1 - x) + pixel_at(image, left + 1, top + 1) * x;
    return upper * (1 - y) + lower * y;
}

static void fill_sharp_rows(void *data, size_t first, size_t end)
{
    const prefiltering *self = data;
    map_level level = map_level_at(0);
    int steps = (int)least((float)self->image.width / (3 * MAP_SHARP_SIDE) + 1, MAX_SUPERSAMPLING);
    for (int y = (int)first; y < (int)end; y++) {
        for (int x = 0; x < level.side; x++) {
            vec sum = {0};
            for (int i = 0; i < steps * steps; i++) {
                div_t step = div(i, steps);
                vec d = map_direction(level, (float)x + ((float)step.rem + 0.5F) / (float)steps - 0.5F,
                                      (float)y + ((float)step.quot + 0.5F) / (float)steps - 0.5F);
                sum += interpolate(&self->image, atan2_turns(d[2], d[0]) + 0.5F, acosf(clamp(d[1], -1, 1)) / PI);
            }
            self->sky->map[y * level.side + x] = sum / (float)(steps * steps);
        }
    }
}

/* Every pixel goes in once, so that a small light keeps its energy. */
static void fill_tree(const sky_image *image, map_tree *tree)
{
    int width = image->width < MIN_WIDTH ? MIN_WIDTH : image->width;
    int height = image->height < MIN_WIDTH / 2 ? MIN_WIDTH / 2 : image->height;
    bool enlarged = width > image->width || height > image->height;
    for (int y = 0; y < height; y++) {
        float down = ((float)y + 0.5F) / (float)height;
        float radius = sinf(PI * down);
        vec rest = {0, cosf(PI * down), 0, radius * 2 * PI * PI / ((float)width * (float)height)};
        for (int x = 0; x < width; x++) {
            float across = ((float)x + 0.5F) / (float)width;
            vec around = cos_sin(across) * -radius;
            map_tree_add(tree, (vec){around[0], 0, around[1]} + rest,
                         enlarged ? interpolate(image, across, down) : pixel_at(image, x, y));
        }
    }
}

enum { CURVE_SIDE = 256 };

/* The direction of a step along a Hilbert curve through the octahedron's square. Its last number is the solid angle. */
static vec curve_direction(int step)
{
    int x = 0;
    int y = 0;
    for (int side = 1; side < CURVE_SIDE; side *= 2, step /= 4) {
        int right = step >> 1 & 1;
        int down = (step ^ right) & 1;
        int turned_x = down ? x : right ? side - 1 - y : y;
        int turned_y = down ? y : right ? side - 1 - x : x;
        x = turned_x + side * right;
        y = turned_y + side * down;
    }
    return map_direction((map_level){.side = CURVE_SIDE + 1}, (float)x + 0.5F, (float)y + 0.5F);
}

static float light_from(const prefiltered_sky *sky, vec direction)
{
    return brightness(map_look_up(sky->map, map_level_at(SKY_SAMPLING_LEVEL), map_unfold(direction))) * direction[3];
}

/* Walks along the curve, and leaves a sample after each equal share of the light. */
static void choose_samples(prefiltered_sky *sky)
{
    double total = 0;
    for (int step = 0; step < CURVE_SIDE * CURVE_SIDE; step++)
        total += light_from(sky, curve_direction(step));
    sky->total_brightness = (float)total;

    double passed = 0;
    int count = 0;
    for (int step = 0; step < CURVE_SIDE * CURVE_SIDE; step++) {
        vec direction = curve_direction(step);
        passed += light_from(sky, direction);
        while (count < SKY_SAMPLES && passed * SKY_SAMPLES >= (count + 0.5) * total)
            sky->samples[count++] = with_last(direction, 0);
    }
}

static bool prefilter(void *data)
{
    prefiltering *self = data;
    size_t count = (size_t)self->world.width * self->world.height;
    self->image = (sky_image){(int)self->world.width, (int)self->world.height,
                              context_allocate(self->ctx, count, sizeof *self->image.pixels)};
    map_tree *tree = self->image.pixels ? map_tree_new(self->ctx) : NULL;
    if (tree) {
        for (size_t i = 0; i < 3 * count; i++)
            self->image.pixels[i / 3][i % 3] = clamp(self->world.pixels[i], 0, MAX_RADIANCE);
        self->sky->sun_count = suns_extract(&self->image, self->sky->suns);
        self->ctx->tools->parallel_for(MAP_SHARP_SIDE, 16, fill_sharp_rows, self);
        fill_tree(&self->image, tree);
        map_tree_finish(tree, self->ctx, self->sky->map);
        choose_samples(self->sky);
    }
    free(self->image.pixels);
    return tree != NULL;
}

/* A world of one colour needs no map. */
static void make_uniform(prefiltered_sky *sky)
{
    sky->sun_count = 0;
    sky->total_brightness = 1;
    for (int i = 0; i < SKY_SAMPLES; i++)
        sky->samples[i] = sample_cap(2, ((float)i + 0.5F) / SKY_SAMPLES, fraction((float)i * GOLDEN_FRACTION));
}

bool environment_update(environment *self, const context *ctx)
{
    uint32_t serial = ctx->scene->info(ctx->frame)->world_serial;
    if (self->serial == serial)
        return true;
    self->serial = 0;
    if (!self->sky)
        self->sky = context_allocate(ctx, 1, sizeof *self->sky);
    prefiltering job = {ctx, .sky = self->sky};
    const gesso_world *world = &job.world;
    if (!self->sky || !ctx->scene->world(ctx->frame, &job.world))
        return false;

    self->is_uniform = world->width == 1 && world->height == 1;
    self->color = vec_from(world->color);
    self->cos_rotation = cosf(world->rotation);
    self->sin_rotation = sinf(world->rotation);
    if (self->is_uniform) {
        self->color *= clamped(vec_from(world->pixels), MAX_RADIANCE);
        make_uniform(self->sky);
    } else {
        char recipe[64];
        snprintf(recipe, sizeof recipe, "eevee sky 4, %u across", world->width);
        if (!ctx->tools->cached(recipe, world->pixels, sizeof(float[3]) * world->width * world->height, self->sky,
                                sizeof *self->sky, prefilter, &job))
            return false;
    }
    self->serial = serial;
    return true;
}
