/*
 * Sorts the samples under each pixel's filter into fragments, on the CPU. It computes what gather.frag does, and that
 * file describes the result. Each lane of a vector is one pixel.
 *
 * First a pixel's taps are grouped by surface and depth. The first groups become its fragments, and all groups count in
 * the mattes. Transparent layers are gathered in the same way before the opaque surfaces, from front to back.
 */
#include "drw/cpu/tile.h"

#include "base/lanes.h"
#include "drw/fragments.h"
#include "drw/mattes.h"

#include <half.h>
#include <string.h>

#define SAME_DEPTH 12 /* Samples this many pixel widths apart in depth may join one fragment, as in gather.frag. */

enum { FRAGMENTS = 4, TRANSPARENT_FRAGMENTS = 2, WEIGHT_PER_SHARE = DRW_BLENDED_WEIGHT / DRW_FULL_WEIGHT };

/* Transmittance is a whole number out of FULL_TRANSMITTANCE. Times a share and shifted, it is a blended weight. */
enum { FULL_TRANSMITTANCE = 32768, WEIGHT_SHIFT = 11 };

/* A round's taps, as offsets into a tile's samples. */
typedef struct {
    int count;
    ptrdiff_t offsets[DRW_MAX_TAPS];
    int32_t weights[DRW_MAX_TAPS];
    float slope, base; /* Stored depths within slope * depth + base are at about one distance. */
} filter;

static filter make_filter(const cpu_tile *tile, const drw_pattern *pattern, const drw_uniforms *view)
{
    float relative = SAME_DEPTH / view->pixels_per_unit;
    filter self = {
        .count = pattern->tap_count, .slope = relative * view->perspective, .base = -relative * view->depth_terms[1]};
    for (int i = 0; i < self.count; i++) {
        self.offsets[i] = pattern->taps[i].texel[1] * (ptrdiff_t)tile->samples.stride + pattern->taps[i].texel[0];
        self.weights[i] = pattern->taps[i].weight;
    }
    return self;
}

/* Pixels that follow each other in the tile. Lanes past `count` repeat the last. */
typedef struct {
    size_t first;
    int count;
    ptrdiff_t own[LANES]; /* The index of each one's own texel. */

    /* What each tap sees of one layer, and its weight after blending. */
    ints keys[DRW_MAX_TAPS], weights[DRW_MAX_TAPS];
    floats depths[DRW_MAX_TAPS];

    /* Taps on one surface at one depth. Where a pixel has fewer groups than its neighbours, the rest have no share. */
    int group_count;
    struct group {
        ints key, tap, share, weight;
    } groups[DRW_MAX_TAPS];
} pixel_run;

/*
 * Each turn makes a group of the ungrouped tap nearest to the centre and all that match it. Most pixels need one turn.
 */
static inline void group_taps(const filter *taps, pixel_run *self, bool blended)
{
    ints ungrouped[DRW_MAX_TAPS]; /* Masks of the pixels in which each tap has no group yet. */
    ints more = ~(ints){0};
    ints key = self->keys[0], tap = {0};
    floats depth = self->depths[0];
    for (int i = 0; i < taps->count; i++)
        ungrouped[i] = more;
    for (self->group_count = 0; LANES_BITS(more);) {
        struct group found = {key, tap};
        floats own = depth;
        floats tolerance = taps->slope * own + taps->base;
        more = (ints){0};
        for (int i = taps->count - 1; i >= 0; i--) {
            floats apart = (floats)((ints)(self->depths[i] - own) & INT32_MAX);
            ints joins = ungrouped[i] & (((self->keys[i] == found.key) & ~(apart > tolerance)) | (found.tap == i));
            found.share += joins & taps->weights[i];
            if (blended)
                found.weight += joins & self->weights[i];
            ungrouped[i] ^= joins;
            more |= ungrouped[i];
            key = LANES_SELECT(ungrouped[i], self->keys[i], key);
            tap = LANES_SELECT(ungrouped[i], (ints){0} + i, tap);
            depth = (floats)LANES_SELECT(ungrouped[i], (ints)self->depths[i], (ints)depth);
        }
        if (!blended)
            found.weight = WEIGHT_PER_SHARE * found.share;
        self->groups[self->group_count++] = found;
    }
}

typedef struct {
    ints words[FRAGMENTS], taps[FRAGMENTS];   /* A word has the instance and the share. */
    ints blend_losses[FRAGMENTS], background; /* Out of DRW_BLENDED_WEIGHT. */
} fragments;

/* Makes at most `room` fragments. Further surfaces add to the last one. A mask is -1, so subtracting it counts up. */
static inline void make_fragments(const pixel_run *self, int room, fragments *found)
{
    ints last = ~(ints){0};
    *found = (fragments){0};
    for (const struct group *each = self->groups; each < self->groups + self->group_count; each++) {
        ints is_surface = ((uints)each->key < DRW_HOLDOUT_KEY) & (each->share > 0);
        ints is_new = is_surface & (last < room - 1);
        found->background += each->weight & ((uints)each->key == CPU_NO_KEY);
        last -= is_new;
        for (int i = 0; i < room && i <= each - self->groups; i++) {
            ints here = is_surface & (last == i);
            found->words[i] += here & ((is_new & each->key & ~DRW_SHARE_MASK) + each->share);
            found->taps[i] |= here & is_new & each->tap;
            found->blend_losses[i] += here & (WEIGHT_PER_SHARE * each->share - each->weight);
        }
    }
}

/* A fragment's second word has its tap, and the vertex which that saw. */
static inline void store_fragment(const fragments *found, int index, int lane, uint32_t vertex, uint32_t words[2])
{
    words[0] = (uint32_t)found->words[index][lane];
    words[1] = ((uint32_t)found->taps[index][lane] << DRW_TAP_SHIFT | vertex) & -(uint32_t)(words[0] != 0);
}

static void store_blend_losses(const fragments *found, int lane, uint16_t halves[FRAGMENTS])
{
    for (int i = 0; i < FRAGMENTS; i++)
        halves[i] = imath_float_to_half((float)found->blend_losses[i][lane] / DRW_BLENDED_WEIGHT);
}

/* All groups count in the mattes, also those that get no fragment. */
static void add_to_mattes(const cpu_tile *tile, const pixel_run *self)
{
    for (int lane = 0; lane < self->count; lane++) {
        drw_share shares[DRW_MAX_TAPS];
        size_t count = 0;
        for (const struct group *each = self->groups; each < self->groups + self->group_count; each++) {
            shares[count] = (drw_share){(uint32_t)each->key[lane] >> DRW_INSTANCE_SHIFT, (uint32_t)each->weight[lane]};
            count += (uint32_t)each->key[lane] < DRW_HOLDOUT_KEY && each->weight[lane] > 0;
        }
        int index = (int)self->first + lane, width = rect_width(tile->pixels);
        if (count)
            drw_mattes_add(tile->canvas->mattes, tile->pixels.x0 + index % width, tile->pixels.y0 + index / width,
                           shares, count);
    }
}

/* What a tap weighs, out of DRW_BLENDED_WEIGHT, behind layers of this transmittance. It rounds as samples.glsl does. */
static int32_t weight_behind(const filter *taps, int tap, int32_t transmittance)
{
    return (transmittance * taps->weights[tap] + (1 << (WEIGHT_SHIFT - 1))) >> WEIGHT_SHIFT;
}

static cpu_transparent_hit transparent_hit_at(const cpu_samples *samples, ptrdiff_t texel, int layer)
{
    return layer < samples->transparent_counts[texel] ? samples->transparent_hits[texel][layer]
                                                      : (cpu_transparent_hit){.key = CPU_NO_KEY};
}

/* Gathers one layer, and reduces each tap's transmittance by the layer's opacity there. */
static void gather_transparent_layer(cpu_tile *tile, const filter *taps, pixel_run *self, int layer,
                                     ints *transmittance)
{
    for (int i = 0; i < taps->count; i++) {
        for (int lane = 0; lane < LANES; lane++) {
            cpu_transparent_hit hit = transparent_hit_at(&tile->samples, self->own[lane] + taps->offsets[i], layer);
            int32_t before = weight_behind(taps, i, transmittance[i][lane]);
            transmittance[i][lane] = (int32_t)lrintf((float)transmittance[i][lane] * (1 - hit.opacity));
            self->keys[i][lane] = (int32_t)hit.key;
            self->depths[i][lane] = hit.depth;
            self->weights[i][lane] = before - weight_behind(taps, i, transmittance[i][lane]);
        }
    }
    fragments found;
    group_taps(taps, self, true);
    make_fragments(self, TRANSPARENT_FRAGMENTS, &found);
    struct cpu_layer_pixels *pixels = &tile->blending->layers[layer];
    for (int lane = 0; lane < LANES; lane++) {
        size_t out = self->first + (size_t)lane;
        for (int i = 0; i < TRANSPARENT_FRAGMENTS; i++) {
            ptrdiff_t texel = self->own[lane] + taps->offsets[found.taps[i][lane]];
            uint32_t vertex = transparent_hit_at(&tile->samples, texel, layer).vertex;
            store_fragment(&found, i, lane, vertex, pixels->fragments[out] + 2 * (size_t)i);
        }
        store_blend_losses(&found, lane, pixels->blend_losses[out]);
        pixels->covered[out] = found.words[0][lane] ? DRW_COVERED : 0;
    }
    if (tile->canvas->mattes)
        add_to_mattes(tile, self);
}

/* Returns whether the pixels have any transparent layer. If so, it leaves the opaque surfaces' weights in `self`. */
static bool gather_transparent_layers(cpu_tile *tile, const filter *taps, pixel_run *self)
{
    int layers = 0;
    ints transmittance[DRW_MAX_TAPS];
    for (int i = 0; i < taps->count; i++) {
        transmittance[i] = (ints){0} + FULL_TRANSMITTANCE;
        for (int lane = 0; lane < LANES; lane++)
            layers = MAX(layers, tile->samples.transparent_counts[self->own[lane] + taps->offsets[i]]);
    }
    for (int layer = 0; layer < layers; layer++)
        gather_transparent_layer(tile, taps, self, layer, transmittance);
    for (int i = 0; layers && i < taps->count; i++)
        for (int lane = 0; lane < LANES; lane++)
            self->weights[i][lane] = weight_behind(taps, i, transmittance[i][lane]);
    tile->transparent_layer_count = MAX(tile->transparent_layer_count, layers);
    return layers > 0;
}

static inline void store_pixels(cpu_tile *tile, const filter *taps, const pixel_run *self, const fragments *found)
{
    memset(tile->fragments[self->first], 0, LANES * sizeof *tile->fragments);
    memset(tile->more_fragments[self->first], 0, LANES * sizeof *tile->more_fragments);
    for (int i = 0; i < FRAGMENTS && LANES_BITS(found->words[i] != 0); i++) {
        uint32_t(*pixels)[4] = (i < 2 ? tile->fragments : tile->more_fragments) + self->first;
        for (int lane = 0; lane < LANES; lane++)
            store_fragment(found, i, lane,
                           tile->samples.vertices[self->own[lane] + taps->offsets[found->taps[i][lane]]],
                           pixels[lane] + 2 * (size_t)(i % 2));
    }
    *(ints *)(tile->covered + self->first) = (found->words[0] != 0) & (ints)((floats){0} + DRW_COVERED);
}

static inline void store_prepass(cpu_tile *tile, const drw_uniforms *view, const pixel_run *self,
                                 const fragments *found)
{
    const float *terms = view->depth_terms;
    floats stored = self->depths[0];
    floats distance = view->perspective > 0 ? terms[0] / (stored - terms[1]) : (stored - terms[0]) / terms[1];
    floats background = __builtin_convertvector(found->background, floats) / DRW_BLENDED_WEIGHT;
    distance = (floats)LANES_SELECT((uints)self->keys[0] == CPU_NO_KEY, (ints)((floats){0} + DRW_FAR), (ints)distance);
    float(*pixels)[2] = tile->prepass + self->first;
    for (int lane = 0; lane < LANES; lane++) {
        pixels[lane][0] = distance[lane];
        pixels[lane][1] = background[lane];
    }
}

static inline void gather_run(cpu_tile *tile, const filter *taps, const drw_uniforms *view, pixel_run *self)
{
    bool blended = tile->may_blend && gather_transparent_layers(tile, taps, self);
    for (int i = 0; i < taps->count; i++) {
        const int32_t *keys = (const int32_t *)tile->samples.keys + taps->offsets[i];
        const float *depths = tile->samples.depths + taps->offsets[i];
        self->keys[i] = (ints)LANES_AT(keys, self->own);
        self->depths[i] = (floats)LANES_AT(depths, self->own);
    }
    fragments found;
    group_taps(taps, self, blended);
    make_fragments(self, FRAGMENTS, &found);
    store_pixels(tile, taps, self, &found);
    store_prepass(tile, view, self, &found);
    for (int lane = 0; blended && lane < LANES; lane++)
        store_blend_losses(&found, lane, tile->blending->blend_losses[self->first + (size_t)lane]);
    if (tile->canvas->mattes)
        add_to_mattes(tile, self);
}

VECTORIZED void cpu_gather(cpu_tile *tile)
{
    const drw_canvas *canvas = tile->canvas;
    const drw_pattern *pattern = &canvas->patterns[canvas->round];
    const int(*matrix)[2] = pattern->texels_per_pixel;
    drw_uniforms view;
    drw_view_set_uniforms(&canvas->view, &DRW_NO_WARP, tile->pixels, &view);
    filter taps = make_filter(tile, pattern, &view);
    ptrdiff_t stride = (ptrdiff_t)tile->samples.stride;
    ptrdiff_t across = matrix[1][0] * stride + matrix[0][0]; /* From a pixel's own texel to its right neighbour's. */
    ptrdiff_t down = matrix[1][1] * stride + matrix[0][1];
    ptrdiff_t own[CPU_TILE_PIXELS + LANES];
    size_t count = 0;
    for (int y = tile->pixels.y0; y < tile->pixels.y1; y++)
        for (int x = tile->pixels.x0; x < tile->pixels.x1; x++)
            own[count++] = x * across + y * down - tile->texels.y0 * stride - tile->texels.x0;
    for (size_t i = 0; i < LANES && count; i++)
        own[count + i] = own[count - 1];

    tile->transparent_layer_count = 0;
    if (tile->may_blend)
        memset(tile->blending, 0, sizeof *tile->blending);
    pixel_run pixels;
    for (pixels.first = 0; pixels.first < count; pixels.first += LANES) {
        pixels.count = (int)MIN(LANES, count - pixels.first);
        memcpy(pixels.own, own + pixels.first, sizeof pixels.own);
        gather_run(tile, &taps, &view, &pixels);
    }
}
