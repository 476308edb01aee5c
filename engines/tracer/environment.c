#include "engines/tracer/environment.h"

#include "engines/tracer/angles.h"

#include <stdlib.h>

enum { MOST_COLUMNS = 512, MOST_ROWS = 256, GUIDES = 128 };

/* `u` is from 0 to 1. */
static inline environment_place place_at(const environment *self, float u, float v)
{
    float x = u * (float)self->width + 0.5F, y = clamp(v * (float)self->height - 0.5F, 0, (float)self->height - 1);
    int right = (int)x, left = right ? right - 1 : self->width - 1, top = (int)y;
    const float *upper = self->pixels + 3 * ((size_t)top * (size_t)self->width + (size_t)left),
                *lower = upper + (top + 1 < self->height ? 3 * (size_t)self->width : 0);
    ptrdiff_t step = 3 * (ptrdiff_t)((right < self->width ? right : 0) - left);
    __builtin_prefetch(upper), __builtin_prefetch(upper + step + 3);
    __builtin_prefetch(lower), __builtin_prefetch(lower + step + 3);
    return (environment_place){upper, lower, step, x - (float)right, y - (float)top};
}

static inline vec direction_at(const environment *self, float u, float v)
{
    float turn = u - 0.5F - self->turn;
    vec around = around_circle(turn - floorf(turn)), down = around_circle(0.5F * v);
    return (vec){around[0] * down[1], down[0], around[1] * down[1]};
}

/* A row of the table has one more number than it has weights. */
static size_t stride_of(const environment *self)
{
    return (size_t)(self->columns > self->rows ? self->columns : self->rows) + 1;
}

static float *sums_of(const environment *self, int row)
{
    return self->sums + (size_t)row * stride_of(self);
}

/* Each cell gets its mean brightness. */
static void average_rows(void *data, size_t first, size_t end)
{
    const environment *self = data;
    int across = (2 * self->width + self->columns - 1) / self->columns,
        down = (2 * self->height + self->rows - 1) / self->rows;
    for (size_t row = first; row < end; row++) {
        float *cells = sums_of(self, (int)row) + 1;
        for (int y = 0; y < down; y++) {
            float v = ((float)row + ((float)y + 0.5F) / (float)down) / (float)self->rows;
            for (int x = 0; x < self->columns * across; x++)
                cells[x / across] += brightness(environment_light(
                                         place_at(self, ((float)x + 0.5F) / (float)(self->columns * across), v))) /
                                     (float)(across * down);
        }
    }
}

/* Turns a row's weights into sums, and returns their total. */
static float accumulate(const environment *self, int row, int count)
{
    float *sums = sums_of(self, row);
    double total = 0;
    for (int i = 1; i <= count; i++)
        sums[i] = (float)(total += sums[i]);
    for (int i = 1; i <= count; i++)
        sums[i] = total > 0 ? sums[i] / sums[count] : (float)i / (float)count;
    for (int guide = 0, i = 0; guide < GUIDES; guide++) {
        while (sums[i + 1] <= (float)guide / GUIDES)
            i++;
        self->guides[row * GUIDES + guide] = (uint16_t)i;
    }
    return (float)total;
}

static float solid_angle(const environment *self, int row)
{
    return 2 * PI * PI * sinf(PI * ((float)row + 0.5F) / (float)self->rows) / (float)(self->columns * self->rows);
}

static void weigh_cells(environment *self)
{
    double sum = 0;
    for (int row = 0; row < self->rows; row++) {
        float angle = solid_angle(self, row);
        for (int column = 1; column <= self->columns; column++)
            sum += sums_of(self, row)[column] * angle;
    }
    float mean = (float)(sum / (4 * PI)) * 1.001F;
    for (int row = 0; row < self->rows; row++) {
        float *cells = sums_of(self, row) + 1, angle = solid_angle(self, row);
        for (int column = 0; column < self->columns; column++) {
            cells[column] = most(cells[column] - mean, 0) * angle;
            if (cells[column] == 0)
                continue;
            vec way = direction_at(self, ((float)column + 0.5F) / (float)self->columns,
                                   ((float)row + 0.5F) / (float)self->rows);
            self->from_sides[0] += (clamped(way, 1) + 0.05F) * cells[column];
            self->from_sides[1] += (clamped(-way, 1) + 0.05F) * cells[column];
        }
        sums_of(self, self->rows)[row + 1] = accumulate(self, row, self->columns);
    }
    accumulate(self, self->rows, self->rows);
}

bool environment_update(environment *self, const context *ctx)
{
    uint32_t serial = ctx->scene->info(ctx->frame)->world_serial;
    gesso_world world;
    if (serial == self->serial || !ctx->scene->world(ctx->frame, &world))
        return serial == self->serial;
    environment_clear(self);
    size_t count = 3 * (size_t)world.width * world.height;
    float turn = world.rotation / (2 * PI);
    *self = (environment){0,
                          (int)world.width,
                          (int)world.height,
                          context_allocate(ctx, count + 1, sizeof(float)),
                          turn - floorf(turn),
                          (int)least((float)world.width, MOST_COLUMNS),
                          (int)least((float)world.height, MOST_ROWS)};
    self->sums = context_allocate(ctx, stride_of(self) * (size_t)(self->rows + 1), sizeof(float));
    self->guides = context_allocate(ctx, GUIDES * (size_t)(self->rows + 1), sizeof *self->guides);
    if (!self->pixels || !self->sums || !self->guides)
        return false;
    for (size_t i = 0; i < count; i++)
        self->pixels[i] = clamp(world.pixels[i] * world.color[i % 3], 0, 1e20F);
    if (count > 3) {
        ctx->tools->parallel_for((size_t)self->rows, 16, average_rows, self);
        weigh_cells(self);
    }
    self->serial = serial;
    return true;
}

void environment_clear(environment *self)
{
    free(self->pixels);
    free(self->sums);
    free(self->guides);
}

/* `ring` is the direction's distance from the poles' axis. */
static inline float density_in(const environment *self, int column, int row, float ring)
{
    const float *down = sums_of(self, self->rows) + row, *across = sums_of(self, row) + column;
    return (down[1] - down[0]) * (across[1] - across[0]) * (float)(self->columns * self->rows) /
           (2 * PI * PI * most(ring, 1e-6F));
}

static inline float ring_of(vec direction)
{
    return sqrtf(direction[0] * direction[0] + direction[2] * direction[2]);
}

static inline void find_places(const environment *self, environment_draw *draws, const environment_draw *end)
{
    for (environment_draw *each = draws; each < end; each++) {
        __builtin_prefetch(sums_of(self, (int)each->v) + (int)each->u);
        each->place = place_at(self, each->u / (float)self->columns, each->v / (float)self->rows);
    }
}

static inline void find_densities(const environment *self, environment_draw *draws, const environment_draw *end)
{
    for (environment_draw *each = draws; each < end; each++)
        each->density = density_in(self, (int)each->u, (int)each->v, ring_of(each->direction)) * each->share;
}

HOT void environment_find(const environment *self, environment_draw *draws, uint32_t count)
{
    const environment_draw *end = draws + count;
    if (self->width == 1 && self->height == 1) {
        for (environment_draw *each = draws; each < end; each++)
            each->place = (environment_place){self->pixels, self->pixels}, each->density = 0;
        return;
    }
    for (environment_draw *each = draws; each < end; each++) {
        vec way = each->direction;
        float u = turn_of(way[2], way[0]) + 0.5F + self->turn;
        each->u = clamp(u - (float)(int)u, 0, 0.9999998F) * (float)self->columns;
        each->v = clamp(2 * turn_of(ring_of(way), way[1]), 0, 0.9999998F) * (float)self->rows;
    }
    find_places(self, draws, end);
    find_densities(self, draws, end);
}

static inline const uint16_t *guide_of(const environment *self, int row, float part)
{
    return &self->guides[row * GUIDES + (int)(part * GUIDES)];
}

/* The place in a row, in cells, below which this part of its weight lies. It keeps off the cells' borders. */
static inline float invert(const environment *self, int row, float part)
{
    const float *sums = sums_of(self, row);
    int i = *guide_of(self, row, part);
    for (int step = 0; step < 2; step++) /* Most searches end here, with no branch. */
        i += sums[i + 1] <= part;
    while (sums[i + 1] <= part)
        i++;
    return (float)i + clamp((part - sums[i]) / (sums[i + 1] - sums[i]), 0.002F, 0.998F);
}

HOT void environment_sample(const environment *self, environment_draw *draws, uint32_t count)
{
    const environment_draw *end = draws + count;
    for (environment_draw *each = draws; each < end; each++) {
        each->v = invert(self, self->rows, each->v);
        __builtin_prefetch(guide_of(self, (int)each->v, each->u));
    }
    for (const environment_draw *each = draws; each < end; each++)
        __builtin_prefetch(sums_of(self, (int)each->v) + *guide_of(self, (int)each->v, each->u) + 1);
    for (environment_draw *each = draws; each < end; each++)
        each->u = invert(self, (int)each->v, each->u);
    find_places(self, draws, end);
    for (environment_draw *each = draws; each < end; each++)
        each->direction = direction_at(self, each->u / (float)self->columns, each->v / (float)self->rows);
    find_densities(self, draws, end);
}
