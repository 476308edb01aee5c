#include "engines/tracer/environment.h"

#include "engines/common/angles.h"

#include <stdlib.h>

enum { MAX_COLUMNS = 512, MAX_ROWS = 256, GUIDE_SIZE = 128, ROWS_PER_TASK = 16 };

/* The mean is raised by this factor before it is subtracted, so that rounding leaves nothing of a uniform map. */
#define MEAN_MARGIN 1.001F

/* Every face of the ambient cube gets this much of each cell, so that no normal has an importance of zero. */
#define AMBIENT_FLOOR 0.05F

#define BELOW_ONE 0.9999998F

/* `u` and `v` are from 0 to 1. The map wraps around horizontally. */
static inline environment_texels texels_at(const environment *self, float u, float v)
{
    float x = u * (float)self->width + 0.5F;
    float y = clamp(v * (float)self->height - 0.5F, 0, (float)self->height - 1);
    int right = (int)x;
    int left = right > 0 ? right - 1 : self->width - 1;
    int top = (int)y;
    const float *upper = self->pixels + 3 * ((size_t)top * (size_t)self->width + (size_t)left);
    const float *lower = upper + (top + 1 < self->height ? 3 * (size_t)self->width : 0);
    ptrdiff_t to_right = 3 * (ptrdiff_t)((right < self->width ? right : 0) - left);
    __builtin_prefetch(upper);
    __builtin_prefetch(upper + to_right + 3);
    __builtin_prefetch(lower);
    __builtin_prefetch(lower + to_right + 3);
    return (environment_texels){upper, lower, to_right, x - (float)right, y - (float)top};
}

static inline vec direction_at(const environment *self, float u, float v)
{
    float turns = u - 0.5F - self->rotation;
    vec azimuth = cos_sin(turns - floorf(turns));
    vec polar = cos_sin(0.5F * v);
    return (vec){azimuth[0] * polar[1], polar[0], azimuth[1] * polar[1]};
}

/* A distribution over n cells has n + 1 numbers, from 0 to 1. */
static size_t cdf_stride(const environment *self)
{
    return (size_t)(self->columns > self->rows ? self->columns : self->rows) + 1;
}

/* The distribution within a row, or the marginal one if `row` is the number of rows. */
static float *cdf_of(const environment *self, int row)
{
    return self->cdfs + (size_t)row * cdf_stride(self);
}

/* Until integrate_weights has run, a distribution holds the weights of its cells, from its second number on. */
static float *weights_of(const environment *self, int row)
{
    return cdf_of(self, row) + 1;
}

/* Sets each cell's weight to its mean brightness, from two by two lookups per pixel. A task for `parallel_for`. */
static void average_rows(void *data, size_t first, size_t end)
{
    const environment *self = data;
    int across = (2 * self->width + self->columns - 1) / self->columns;
    int down = (2 * self->height + self->rows - 1) / self->rows;
    for (size_t row = first; row < end; row++) {
        float *weights = weights_of(self, (int)row);
        for (int y = 0; y < down; y++) {
            float v = ((float)row + ((float)y + 0.5F) / (float)down) / (float)self->rows;
            for (int x = 0; x < self->columns * across; x++) {
                float u = ((float)x + 0.5F) / (float)(self->columns * across);
                weights[x / across] += brightness(environment_radiance(texels_at(self, u, v))) / (float)(across * down);
            }
        }
    }
}

/* Turns a row's `count` weights into its distribution and its guide table. Returns their total. */
static float integrate_weights(const environment *self, int row, int count)
{
    float *cdf = cdf_of(self, row);
    double total = 0;
    for (int i = 1; i <= count; i++) {
        total += cdf[i];
        cdf[i] = (float)total;
    }
    for (int i = 1; i <= count; i++)
        cdf[i] = total > 0 ? cdf[i] / cdf[count] : (float)i / (float)count;
    int cell = 0;
    for (int guide = 0; guide < GUIDE_SIZE; guide++) {
        while (cdf[cell + 1] <= (float)guide / GUIDE_SIZE)
            cell++;
        self->guides[row * GUIDE_SIZE + guide] = (uint16_t)cell;
    }
    return (float)total;
}

static float cell_solid_angle(const environment *self, int row)
{
    return 2 * PI * PI * sinf(PI * ((float)row + 0.5F) / (float)self->rows) / (float)(self->columns * self->rows);
}

static float mean_brightness(const environment *self)
{
    double sum = 0;
    for (int row = 0; row < self->rows; row++) {
        float solid_angle = cell_solid_angle(self, row);
        for (int column = 0; column < self->columns; column++)
            sum += weights_of(self, row)[column] * solid_angle;
    }
    return (float)(sum / (4 * PI));
}

/* Builds the distributions and the ambient cube from the cells' brightness above the mean. */
static void build_distributions(environment *self)
{
    float threshold = mean_brightness(self) * MEAN_MARGIN;
    for (int row = 0; row < self->rows; row++) {
        float *weights = weights_of(self, row);
        float solid_angle = cell_solid_angle(self, row);
        for (int column = 0; column < self->columns; column++) {
            weights[column] = most(weights[column] - threshold, 0) * solid_angle;
            if (weights[column] == 0)
                continue;
            vec direction = direction_at(self, ((float)column + 0.5F) / (float)self->columns,
                                         ((float)row + 0.5F) / (float)self->rows);
            self->ambient_cube[0] += (clamped(direction, 1) + AMBIENT_FLOOR) * weights[column];
            self->ambient_cube[1] += (clamped(-direction, 1) + AMBIENT_FLOOR) * weights[column];
        }
        weights_of(self, self->rows)[row] = integrate_weights(self, row, self->columns);
    }
    integrate_weights(self, self->rows, self->rows);
}

bool environment_update(environment *self, const context *ctx)
{
    uint32_t serial = ctx->scene->info(ctx->frame)->world_serial;
    if (serial == self->serial)
        return true;
    gesso_world world;
    if (!ctx->scene->world(ctx->frame, &world))
        return false;

    environment_clear(self);
    size_t float_count = 3 * (size_t)world.width * world.height;
    float turns = world.rotation / (2 * PI);
    *self = (environment){.width = (int)world.width,
                          .height = (int)world.height,
                          .pixels = context_allocate(ctx, float_count + 1, sizeof(float)),
                          .rotation = turns - floorf(turns),
                          .columns = (int)least((float)world.width, MAX_COLUMNS),
                          .rows = (int)least((float)world.height, MAX_ROWS)};
    self->cdfs = context_allocate(ctx, cdf_stride(self) * (size_t)(self->rows + 1), sizeof(float));
    self->guides = context_allocate(ctx, GUIDE_SIZE * (size_t)(self->rows + 1), sizeof *self->guides);
    if (!self->pixels || !self->cdfs || !self->guides)
        return false;
    for (size_t i = 0; i < float_count; i++)
        self->pixels[i] = clamp(world.pixels[i] * world.color[i % 3], 0, MAX_RADIANCE);
    if (self->width > 1 || self->height > 1) {
        ctx->tools->parallel_for((size_t)self->rows, ROWS_PER_TASK, average_rows, self);
        build_distributions(self);
    }
    self->serial = serial;
    return true;
}

void environment_clear(environment *self)
{
    free(self->pixels);
    free(self->cdfs);
    free(self->guides);
}

/* The sine of a direction's angle from +y. */
static inline float polar_sine(vec direction)
{
    return sqrtf(direction[0] * direction[0] + direction[2] * direction[2]);
}

/* The pdf per solid angle of a direction in this cell. */
static inline float pdf_in_cell(const environment *self, int column, int row, vec direction)
{
    const float *marginal = cdf_of(self, self->rows) + row;
    const float *conditional = cdf_of(self, row) + column;
    float probability = (marginal[1] - marginal[0]) * (conditional[1] - conditional[0]);
    return probability * (float)(self->columns * self->rows) / (2 * PI * PI * most(polar_sine(direction), 1e-6F));
}

static inline void find_texels(const environment *self, environment_query *queries, const environment_query *end)
{
    for (environment_query *each = queries; each < end; each++) {
        __builtin_prefetch(cdf_of(self, (int)each->v) + (int)each->u);
        each->texels = texels_at(self, each->u / (float)self->columns, each->v / (float)self->rows);
    }
}

static inline void find_pdfs(const environment *self, environment_query *queries, const environment_query *end)
{
    for (environment_query *each = queries; each < end; each++)
        each->pdf = pdf_in_cell(self, (int)each->u, (int)each->v, each->direction) * each->pdf_scale;
}

HOT void environment_look_up(const environment *self, environment_query *queries, uint32_t count)
{
    const environment_query *end = queries + count;
    if (self->width == 1 && self->height == 1) {
        for (environment_query *each = queries; each < end; each++) {
            each->texels = (environment_texels){.upper = self->pixels, .lower = self->pixels};
            each->pdf = 0;
        }
        return;
    }
    for (environment_query *each = queries; each < end; each++) {
        vec direction = each->direction;
        float u = atan2_turns(direction[2], direction[0]) + 0.5F + self->rotation;
        float v = 2 * atan2_turns(polar_sine(direction), direction[1]);
        each->u = clamp(u - (float)(int)u, 0, BELOW_ONE) * (float)self->columns;
        each->v = clamp(v, 0, BELOW_ONE) * (float)self->rows;
    }
    find_texels(self, queries, end);
    find_pdfs(self, queries, end);
}

static inline const uint16_t *guide_of(const environment *self, int row, float random)
{
    return &self->guides[row * GUIDE_SIZE + (int)(random * GUIDE_SIZE)];
}

/* The position, in cells, at which a row's distribution reaches `random`. */
static inline float invert_cdf(const environment *self, int row, float random)
{
    const float *cdf = cdf_of(self, row);
    int cell = *guide_of(self, row, random);
    for (int step = 0; step < 2; step++) /* Most searches end here, with no branch. */
        cell += cdf[cell + 1] <= random;
    while (cdf[cell + 1] <= random)
        cell++;

    /* It keeps off the cell's borders, so that a lookup of the direction finds the same cell and pdf. */
    float within = (random - cdf[cell]) / (cdf[cell + 1] - cdf[cell]);
    return (float)cell + clamp(within, 0.002F, 0.998F);
}

HOT void environment_sample(const environment *self, environment_query *queries, uint32_t count)
{
    const environment_query *end = queries + count;
    for (environment_query *each = queries; each < end; each++) {
        each->v = invert_cdf(self, self->rows, each->v);
        __builtin_prefetch(guide_of(self, (int)each->v, each->u));
    }
    for (const environment_query *each = queries; each < end; each++)
        __builtin_prefetch(cdf_of(self, (int)each->v) + *guide_of(self, (int)each->v, each->u) + 1);
    for (environment_query *each = queries; each < end; each++)
        each->u = invert_cdf(self, (int)each->v, each->u);
    find_texels(self, queries, end);
    for (environment_query *each = queries; each < end; each++)
        each->direction = direction_at(self, each->u / (float)self->columns, each->v / (float)self->rows);
    find_pdfs(self, queries, end);
}
