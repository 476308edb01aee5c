#include "engines/splats/blending.h"

#include <math.h>
#include <stdlib.h>

/* As in training, no splat is quite opaque, and a pixel is finished once it lets through less than this. */
#define MAX_ALPHA 0.99F
#define MIN_TRANSMITTANCE 1e-4F

/* The pixels of a row are blended so many at a time, in vectors. */
enum { LANES = 8 };
typedef float floats __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4)));

#if defined(__x86_64__) && !defined(__clang__)
#define ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default"), flatten))
#else
#define ALSO_FOR_AVX2
#endif

#define WHERE(mask, value) ((floats)((mask) & (ints)(value)))
#define SELECT(mask, chosen, otherwise) ((floats)(((mask) & (ints)(chosen)) | (~(mask) & (ints)(otherwise))))

/* LANES pixels of one row. */
typedef struct {
    floats transmittance;
    floats color[4];
    floats depth; /* Where the pixel became half opaque, or 0. */
    floats occluder_depth, occluder_coverage;
    floats before_occluder; /* The transmittance there. */

    /* For the mattes: the instance of the latest splat, and the alpha that the host has not yet been told of. */
    ints instance;
    floats untold;
} strip;

/* A strip of each row of the band. */
typedef struct {
    strip strips[BAND_ROWS];
    uint32_t open_rows; /* A bit for each strip that has an unfinished pixel. */
} cell;

typedef struct {
    blending *whole;
    cell *cells;
    uint32_t cell_count, top, rows;
    bool is_behind; /* The occluders have had their turn. */
} band;

static bool any(const ints *mask)
{
    typedef int64_t pairs __attribute__((vector_size(4 * LANES)));
    pairs bits = (pairs)*mask;
    return (bits[0] | bits[1] | bits[2] | bits[3]) != 0;
}

/* Replaces each x from -100 to 0 by 2 to its power, within 3e-6, with Taylor's series around the nearest integer. */
static void raise_two(floats *x)
{
    ints whole = __builtin_convertvector(*x - 0.5F, ints);
    floats rest = (*x - __builtin_convertvector(whole, floats)) * 0.69314718F;
    floats series = 1 + rest * (1 + rest * (0.5F + rest * (1.0F / 6 + rest * (1.0F / 24 + rest * (1.0F / 120)))));
    *x = series * (floats)((whole + 127) << 23);
}

/* Where another instance than before reaches a pixel, the host is told of the one before. */
static void tally(const band *self, strip *pixels, const floats *weight, uint32_t instance, uint32_t x, uint32_t y)
{
    ints changes = (*weight > 0) & (pixels->instance != (int32_t)instance);
    for (uint32_t lane = 0; any(&changes) && lane < LANES; lane++) {
        if (!changes[lane])
            continue;
        const gesso_coverage earlier = {x + lane, y, (uint32_t)pixels->instance[lane], pixels->untold[lane]};
        if (earlier.weight > 0)
            self->whole->drw->add_coverage(self->whole->frame, &earlier, 1);
        pixels->instance[lane] = (int32_t)instance;
        pixels->untold[lane] = 0;
    }
    pixels->untold += *weight;
}

static void blend_in_cell(const band *self, const footprint *splat, uint32_t index, uint32_t rows)
{
    const gesso_frame_info *info = self->whole->info;
    cell *here = &self->cells[index];
    const floats centers = {0.5F, 1.5F, 2.5F, 3.5F, 4.5F, 5.5F, 6.5F, 7.5F};
    floats dx = centers + (float)(info->corner[0] + (int32_t)(index * LANES)) - splat->center[0];
    floats constant = splat->peak + splat->conic[0] * dx * dx;
    floats linear = splat->conic[1] * dx;
    floats depth = splat->depth + splat->slope[0] * dx;
    for (; rows; rows &= rows - 1) {
        uint32_t row = (uint32_t)__builtin_ctz(rows);
        float dy = (float)(info->corner[1] + (int32_t)(self->top + row)) + 0.5F - splat->center[1];
        floats exponent = constant + dy * (linear + splat->conic[2] * dy);
        strip *pixels = &here->strips[row];
        ints is_behind = pixels->occluder_depth < depth + splat->slope[1] * dy;
        ints is_hit = (exponent >= log2f(MIN_ALPHA)) & (pixels->transmittance >= MIN_TRANSMITTANCE) &
                      (self->is_behind ? is_behind : ~is_behind);
        if (!any(&is_hit))
            continue;

        floats alpha = WHERE(is_hit & (exponent < 0), exponent);
        raise_two(&alpha);
        floats weight =
            WHERE(is_hit, pixels->transmittance * SELECT(alpha < MAX_ALPHA, alpha, (floats){0} + MAX_ALPHA));
        for (int c = 0; c < 4; c++)
            pixels->color[c] += weight * splat->color[c];
        pixels->transmittance -= weight;
        pixels->depth += WHERE((weight > 0) & (pixels->transmittance <= 0.5F) & (pixels->depth == 0),
                               (floats){0} + splat->depth * splat->color[3]);
        if (info->wants_mattes)
            tally(self, pixels, &weight, splat->instance, index * LANES, self->top + row);
        ints is_open = pixels->transmittance >= MIN_TRANSMITTANCE;
        here->open_rows &= ~((uint32_t)!any(&is_open) << row);
    }
}

ALSO_FOR_AVX2 static void blend_splats(const band *self)
{
    const blending *whole = self->whole;
    uint32_t bottom = self->top + self->rows;
    for (const splat_key *key = whole->keys; key < whole->keys + whole->key_count; key++) {
        if (key->rows[0] >= bottom || key->rows[1] <= self->top)
            continue;
        uint32_t first = key->rows[0] > self->top ? key->rows[0] - self->top : 0;
        uint32_t end = key->rows[1] < bottom ? key->rows[1] - self->top : self->rows;
        uint32_t rows = (1U << end) - (1U << first);
        const footprint splat = whole->footprints[key->splat];
        for (uint32_t index = splat.columns[0] / LANES; index * LANES < splat.columns[1]; index++)
            if (rows & self->cells[index].open_rows)
                blend_in_cell(self, &splat, index, rows & self->cells[index].open_rows);
    }
}

static void begin_band(band *self)
{
    self->is_behind = false;
    uint32_t width = self->whole->info->width;
    for (uint32_t i = 0; i < self->cell_count; i++)
        self->cells[i] = (cell){.open_rows = (1U << BAND_ROWS) - 1};
    for (uint32_t row = 0; row < self->rows; row++)
        for (uint32_t x = 0; x < width; x++) {
            strip *pixels = &self->cells[x / LANES].strips[row];
            const occluder *layer = &self->whole->occluders[(size_t)(self->top + row) * width + x];
            pixels->transmittance[x % LANES] = 1;
            pixels->occluder_depth[x % LANES] = layer->coverage > 0 ? layer->depth : INFINITY;
            pixels->occluder_coverage[x % LANES] = layer->coverage;
        }
}

/* Returns whether any pixel shows something behind its occluder. */
static bool pass_occluders(band *self)
{
    self->is_behind = true;
    uint32_t open_rows = 0;
    for (cell *here = self->cells; here < self->cells + self->cell_count; here++) {
        here->open_rows = 0;
        for (uint32_t row = 0; row < self->rows; row++) {
            strip *pixels = &here->strips[row];
            pixels->before_occluder = pixels->transmittance;
            pixels->transmittance *= 1 - pixels->occluder_coverage;
            ints is_open = (pixels->occluder_coverage > 0) & (pixels->transmittance >= MIN_TRANSMITTANCE);
            here->open_rows |= (uint32_t)any(&is_open) << row;
        }
        open_rows |= here->open_rows;
    }
    return open_rows != 0;
}

static void end_strip(const band *self, const strip *pixels, uint32_t x, uint32_t y)
{
    const blending *whole = self->whole;
    for (uint32_t lane = 0; lane < LANES && x + lane < whole->info->width; lane++) {
        size_t at = (size_t)y * whole->info->width + x + lane;
        for (int c = 0; c < 4; c++)
            whole->colors[at][c] = pixels->color[c][lane];
        whole->factors[at][0] = pixels->before_occluder[lane];
        whole->factors[at][1] = pixels->transmittance[lane];
        const gesso_coverage rest = {.x = x + lane,
                                     .y = y,
                                     .instance = (uint32_t)pixels->instance[lane],
                                     .weight = pixels->untold[lane],
                                     .hides = 1 - pixels->before_occluder[lane],
                                     .depth = pixels->depth[lane]};
        if (rest.weight > 0 || rest.hides > 0 || rest.depth > 0)
            whole->drw->add_coverage(whole->frame, &rest, 1);
    }
}

void blend_bands(void *data, size_t first, size_t end)
{
    band self = {.whole = data};
    const gesso_frame_info *info = self.whole->info;
    self.cell_count = (info->width + LANES - 1) / LANES;
    self.cells = malloc(self.cell_count * sizeof(cell));
    if (!self.cells)
        self.whole->is_out_of_memory = true;
    for (size_t i = first; self.cells && i < end; i++) {
        self.top = (uint32_t)i * BAND_ROWS;
        self.rows = info->height - self.top < BAND_ROWS ? info->height - self.top : BAND_ROWS;
        begin_band(&self);
        blend_splats(&self);
        if (pass_occluders(&self))
            blend_splats(&self);
        for (uint32_t index = 0; index < self.cell_count; index++)
            for (uint32_t row = 0; row < self.rows; row++)
                end_strip(&self, &self.cells[index].strips[row], index * LANES, self.top + row);
    }
    free(self.cells);
}
