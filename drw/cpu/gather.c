/* gather.frag, which explains the result, for the processor. */
#include "drw/cpu/tile.h"

#include "base/lanes.h"
#include "drw/mattes.h"

#include <half.h>
#include <string.h>

#define SAME_DEPTH 12

typedef struct {
    int count;
    ptrdiff_t offsets[DRW_MAX_TAPS];
    uint32_t tallies[DRW_MAX_TAPS]; /* A tap's weight and, above it, its own bit: a sum of them tells both. */
    float slope, base;              /* Stored depths within slope * depth + base are at about one distance. */
} filter;

static filter make_filter(const cpu_tile *tile, const drw_pattern *pattern, const drw_uniforms *view)
{
    float relative = SAME_DEPTH / view->pixels_per_unit;
    filter self = {
        .count = pattern->tap_count, .slope = relative * view->perspective, .base = -relative * view->depth_terms[1]};
    for (int i = 0; i < self.count; i++) {
        self.offsets[i] = pattern->taps[i].texel[1] * (ptrdiff_t)tile->samples.stride + pattern->taps[i].texel[0];
        self.tallies[i] = 256U << i | (uint32_t)pattern->taps[i].weight;
    }
    return self;
}

typedef struct {
    uint32_t keys[DRW_MAX_TAPS];
    float depths[DRW_MAX_TAPS];
    drw_share shares[DRW_MAX_TAPS]; /* Of all surfaces, also those that get no fragment. */
    size_t share_count;
    uint32_t weights[DRW_MAX_TAPS]; /* After blending, where there is any. */
} samples;

/* The sum of the tallies of those taps among `left` that go with tap `first`. */
static inline uint32_t tally_group(const filter *taps, const samples *seen, int first, uint32_t left)
{
    float depth = seen->depths[first], tolerance = taps->slope * depth + taps->base;
    uints sums = {0};
    for (int i = 0; i < taps->count; i += LANES) {
        uints tallies = *(const uints *)(taps->tallies + i);
        floats apart = (floats)((ints)(*(const floats *)(seen->depths + i) - depth) & INT32_MAX);
        sums += tallies & (uints)((*(const uints *)(seen->keys + i) == seen->keys[first]) & ~(apart > tolerance) &
                                  ((tallies & left << 8) != 0));
    }
    uint32_t sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

typedef struct {
    uint32_t words[8];
    uint32_t losses[4], background; /* Out of DRW_BLENDED_WEIGHT. */
} fragments;

/* Into `room` words. A tap's vertex is at its offset from `vertices`. `seen` gets the shares. */
static inline fragments sort_taps(const filter *taps, samples *seen, const uint32_t *vertices, const ptrdiff_t *offsets,
                                  size_t room, bool blended)
{
    enum { FINER = DRW_BLENDED_WEIGHT / DRW_FULL_WEIGHT };
    fragments found = {0};

    /* Each turn takes the nearest tap that is left and all that go with it. Most pixels need one. */
    uint32_t left = (1U << taps->count) - 1;
    size_t used = seen->share_count = 0;
    do {
        int first = __builtin_ctz(left);
        uint32_t key = seen->keys[first], tally = tally_group(taps, seen, first, left), share = tally & 255,
                 weight = blended ? 0 : FINER * share;
        for (uint32_t group = tally >> 8; blended && group; group &= group - 1)
            weight += seen->weights[__builtin_ctz(group)];
        left -= tally >> 8;
        seen->shares[seen->share_count] = (drw_share){key >> 8, weight};
        seen->share_count += key < DRW_HOLDOUT_KEY && weight > 0;
        if (key >= DRW_HOLDOUT_KEY) {
            found.background += key == CPU_NO_KEY ? weight : 0;
            continue;
        }
        if (used < room) {
            found.words[used++] = key & ~0xFFU;
            found.words[used++] = (uint32_t)first << 27 | vertices[offsets[first]];
        }
        found.words[used - 2] += share;
        found.losses[used / 2 - 1] += FINER * share - weight;
    } while (left);
    return found;
}

static void store_losses(const fragments *found, uint16_t halves[4])
{
    for (int i = 0; i < 4; i++)
        halves[i] = imath_float_to_half((float)found->losses[i] / DRW_BLENDED_WEIGHT);
}

/* As in samples.glsl: what a tap weighs when this much of 32768 is left of its light. */
static uint32_t weight_left(const filter *taps, int tap, uint32_t left)
{
    return (left * (taps->tallies[tap] & 255) + 1024) >> 11;
}

/* Returns whether the pixel has any, and leaves the weights of the opaque surfaces in `seen`. */
static bool gather_veils(cpu_tile *tile, const filter *taps, ptrdiff_t own, int x, int y, size_t out, samples *seen)
{
    int layers = 0;
    uint32_t left[DRW_MAX_TAPS], vertices[DRW_MAX_TAPS];
    ptrdiff_t offsets[DRW_MAX_TAPS];
    for (int i = 0; i < taps->count; i++) {
        layers = MAX(layers, tile->samples.veil_counts[own + taps->offsets[i]]);
        left[i] = 32768, offsets[i] = i;
    }
    for (int layer = 0; layer < layers; layer++) {
        for (int i = 0; i < taps->count; i++) {
            ptrdiff_t at = own + taps->offsets[i];
            cpu_veil veil =
                layer < tile->samples.veil_counts[at] ? tile->samples.veils[at][layer] : (cpu_veil){.key = CPU_NO_KEY};
            uint32_t before = weight_left(taps, i, left[i]);
            left[i] = (uint32_t)lrintf((float)left[i] * (1 - veil.opacity));
            seen->keys[i] = veil.key, seen->depths[i] = veil.depth, vertices[i] = veil.vertex;
            seen->weights[i] = before - weight_left(taps, i, left[i]);
        }
        fragments found = sort_taps(taps, seen, vertices, offsets, 4, true);
        struct cpu_veil_pixels *pixels = &tile->blending->layers[layer];
        memcpy(pixels->fragments[out], found.words, sizeof pixels->fragments[out]);
        store_losses(&found, pixels->losses[out]);
        pixels->covered[out] = DRW_COVERED;
        if (tile->canvas->mattes)
            drw_mattes_add(tile->canvas->mattes, x, y, seen->shares, seen->share_count);
    }
    for (int i = 0; layers && i < taps->count; i++)
        seen->weights[i] = weight_left(taps, i, left[i]);
    tile->veils_used = MAX(tile->veils_used, layers);
    return layers > 0;
}

static inline void gather_pixel(cpu_tile *tile, const filter *taps, ptrdiff_t own, int x, int y, size_t out,
                                samples *seen)
{
    bool blended = tile->may_blend && gather_veils(tile, taps, own, x, y, out, seen);
    const uint32_t *keys = tile->samples.keys + own, *vertices = tile->samples.vertices + own;
    const float *depths = tile->samples.depths + own;
    for (int i = 0; i < taps->count; i++) {
        seen->keys[i] = keys[taps->offsets[i]];
        seen->depths[i] = depths[taps->offsets[i]];
    }
    fragments found = sort_taps(taps, seen, vertices, taps->offsets, 8, blended);
    tile->prepass[out][1] = (float)found.background / DRW_BLENDED_WEIGHT;
    memcpy(tile->fragments[out], found.words, sizeof tile->fragments[out]);
    memcpy(tile->more_fragments[out], found.words + 4, sizeof tile->more_fragments[out]);
    tile->covered[out] = found.words[0] ? DRW_COVERED : 0;
    if (blended)
        store_losses(&found, tile->blending->losses[out]);
    if (tile->canvas->mattes && found.words[0])
        drw_mattes_add(tile->canvas->mattes, x, y, seen->shares, seen->share_count);
}

VECTORIZED void cpu_gather(cpu_tile *tile)
{
    const drw_canvas *canvas = tile->canvas;
    const drw_pattern *pattern = &canvas->patterns[canvas->round];
    const int(*matrix)[2] = pattern->texels_per_pixel;
    drw_uniforms view;
    drw_view_set_uniforms(&canvas->view, &DRW_NO_WARP, tile->pixels, &view);
    filter taps = make_filter(tile, pattern, &view);
    const float *terms = view.depth_terms;
    ptrdiff_t stride = (ptrdiff_t)tile->samples.stride, across = matrix[1][0] * stride + matrix[0][0],
              down = matrix[1][1] * stride + matrix[0][1];

    tile->veils_used = 0;
    if (tile->may_blend)
        memset(tile->blending, 0, sizeof *tile->blending);
    samples seen = {0};
    size_t out = 0;
    for (int y = tile->pixels.y0; y < tile->pixels.y1; y++) {
        for (int x = tile->pixels.x0; x < tile->pixels.x1; x++, out++) {
            ptrdiff_t own = x * across + y * down - tile->texels.y0 * stride - tile->texels.x0,
                      central = own + taps.offsets[0];
            gather_pixel(tile, &taps, own, x, y, out, &seen);
            float stored = tile->samples.depths[central];
            tile->prepass[out][0] = tile->samples.keys[central] == CPU_NO_KEY ? DRW_FAR
                                    : view.perspective > 0                    ? terms[0] / (stored - terms[1])
                                                                              : (stored - terms[0]) / terms[1];
        }
    }
}
