/* gather.frag, which explains the result, for the processor. */
#include "drw/cpu/tile.h"

#include "base/lanes.h"
#include "drw/mattes.h"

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

/* Fills `words` with the fragments, and returns the background's weight. `seen` gets the shares. */
static inline uint32_t gather_pixel(const cpu_tile *tile, const filter *taps, ptrdiff_t own, samples *seen,
                                    uint32_t words[8])
{
    const uint32_t *keys = tile->samples.keys + own;
    const float *depths = tile->samples.depths + own;
    for (int i = 0; i < taps->count; i++) {
        seen->keys[i] = keys[taps->offsets[i]];
        seen->depths[i] = depths[taps->offsets[i]];
    }

    /* Each turn takes the nearest tap that is left and all that go with it. Most pixels need one. */
    uint32_t left = (1U << taps->count) - 1, background = 0;
    size_t used = seen->share_count = 0;
    do {
        int first = __builtin_ctz(left);
        uint32_t key = seen->keys[first], tally = tally_group(taps, seen, first, left), weight = tally & 255;
        left -= tally >> 8;
        seen->shares[seen->share_count] = (drw_share){key >> 8, weight};
        seen->share_count += key < DRW_HOLDOUT_KEY;
        if (key >= DRW_HOLDOUT_KEY) {
            background += key == CPU_NO_KEY ? weight : 0;
        } else if (used == 8) {
            words[6] += weight;
        } else {
            words[used++] = (key & ~0xFFU) | weight;
            words[used++] = (uint32_t)first << 27 | tile->samples.vertices[own + taps->offsets[first]];
        }
    } while (left);
    return background;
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

    samples seen = {0};
    size_t out = 0;
    for (int y = tile->pixels.y0; y < tile->pixels.y1; y++) {
        for (int x = tile->pixels.x0; x < tile->pixels.x1; x++, out++) {
            ptrdiff_t own = x * across + y * down - tile->texels.y0 * stride - tile->texels.x0,
                      central = own + taps.offsets[0];
            uint32_t words[8] = {0};
            tile->prepass[out][1] = (float)gather_pixel(tile, &taps, own, &seen, words) / DRW_FULL_WEIGHT;
            memcpy(tile->fragments[out], words, sizeof tile->fragments[out]);
            memcpy(tile->more_fragments[out], words + 4, sizeof tile->more_fragments[out]);
            if (canvas->mattes && words[0])
                drw_mattes_add(canvas->mattes, x, y, seen.shares, seen.share_count);
            tile->covered[out] = words[0] ? DRW_COVERED : 0;

            float stored = tile->samples.depths[central];
            tile->prepass[out][0] = tile->samples.keys[central] == CPU_NO_KEY ? DRW_FAR
                                    : view.perspective > 0                    ? terms[0] / (stored - terms[1])
                                                                              : (stored - terms[0]) / terms[1];
        }
    }
}
