#include "framework/material/texels.h"

#include "colormgmt/srgb.h"
#include "drw/sampler.h"

#include <half.h>

/* The linear value of each 8-bit sRGB code. */
static float light_of_code[256];

static void *fill_table(void *unused)
{
    for (int code = 0; code < 256; code++)
        light_of_code[code] = (float)srgb_decode(code / 255.0);
    return unused;
}

void texels_prepare(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, fill_table, NULL);
}

/* Decodes one texel of halves or of sRGB codes. */
WIDE quad texel(const drw_image *image, int32_t index)
{
    if (image->desc.format == GESSO_RGBA16F) {
        const uint16_t *h = (const uint16_t *)image->pixels + 4 * (size_t)index;
        return (quad){imath_half_to_float(h[0]), imath_half_to_float(h[1]), imath_half_to_float(h[2]),
                      imath_half_to_float(h[3])};
    }
    const uint8_t *codes = (const uint8_t *)image->pixels + 4 * (size_t)index;
    return (quad){light_of_code[codes[0]], light_of_code[codes[1]], light_of_code[codes[2]],
                  (float)codes[3] * (1.0F / 255)};
}

/* For an image of halves or of sRGB codes, whose texels are decoded one at a time. */
WIDE void add_decoded_taps(const drw_image *image, const drw_taps *taps, ints active, quad sums[LANES])
{
    for (unsigned left = LANES_BITS(active); left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        sums[lane] += (texel(image, taps->indices[0][lane]) * taps->weights[0][lane] +
                       texel(image, taps->indices[1][lane]) * taps->weights[1][lane]) +
                      (texel(image, taps->indices[2][lane]) * taps->weights[2][lane] +
                       texel(image, taps->indices[3][lane]) * taps->weights[3][lane]);
    }
}

/* For an image of linear codes, which are unpacked in all lanes at once. */
WIDE void add_linear_taps(const drw_image *image, const drw_taps *taps, floats4 *sum)
{
    const int32_t *words = image->pixels;
    for (int i = 0; i < 4; i++) {
        uints codes = (uints)(ints)LANES_AT(words, taps->indices[i]);
        floats weight = taps->weights[i] * (1.0F / 255);
        sum->xyz.x += floats_from((ints)(codes & 0xFF)) * weight;
        sum->xyz.y += floats_from((ints)(codes >> 8 & 0xFF)) * weight;
        sum->xyz.z += floats_from((ints)(codes >> 16 & 0xFF)) * weight;
        sum->w += floats_from((ints)(codes >> 24)) * weight;
    }
}

enum { MAX_LEVELS = 32, MAX_ANISOTROPY = 4 };

/* Texels of this part of a pixel's width blur about as much as the pixel filter does. */
#define TEXELS_PER_PIXEL 0.75F

/* Two levels are blended over this part of the way between them. Elsewhere one is enough. */
#define BLENDED_RANGE 0.5F

/* The lookups of one place in each lane: `steps` along the longer axis of its footprint, in each of two levels. */
typedef struct {
    floats3 longer_axis;
    floats steps;
    ints finer_level;
    floats coarseness; /* The weight of the other level. */
} footprint_lanes;

/* The base 2 logarithm, exact at powers of two and linear between them. */
WIDE floats rough_log2(floats value)
{
    return floats_from((ints)value) * 0x1p-23F - 127;
}

WIDE footprint_lanes measure_footprints(const drw_image *image, floats3 across, floats3 down)
{
    floats3 size = floats3_of((quad){(float)image->desc.width, (float)image->desc.height} * TEXELS_PER_PIXEL);
    floats lengths[2] = {length3(mul3(across, size)), length3(mul3(down, size))};
    floats major = floats_max(lengths[0], lengths[1]);
    floats minor = at_least(floats_min(lengths[0], lengths[1]), 1);
    ints is_minified = (major > 1) & (major < INFINITY);
    major = floats_select(is_minified, major, floats_of(1));

    footprint_lanes found = {0};
    found.longer_axis = select3(is_minified, select3(lengths[1] > lengths[0], down, across), (floats3){0});
    found.steps = floats_floor(at_most(at_least(major / minor + 0.5F, 1), MAX_ANISOTROPY));
    floats depth = at_most(at_least(rough_log2(major / found.steps), 0), (float)(image->desc.levels - 1));
    found.finer_level = ints_from(depth);
    found.coarseness = saturate((depth - floats_from(found.finer_level) - 0.5F) * (1 / BLENDED_RANGE) + 0.5F);
    return found;
}

/* The lookups that one vector of places needs. They are all listed first, so that their cache misses overlap. */
typedef struct {
    drw_taps taps[2 * MAX_ANISOTROPY];
    ints active[2 * MAX_ANISOTROPY];
    int count;
} lookups;

/* Adds those in one level. `starts` has the index of each level's first texel. */
WIDE void list_lookups(const drw_image *image, uint32_t flags, const int32_t *starts, floats3 place,
                       const footprint_lanes *footprint, ints level, floats weight, lookups *list)
{
    ints sizes[2] = {((ints){0} + image->desc.width) >> level, ((ints){0} + image->desc.height) >> level};
    for (int axis = 0; axis < 2; axis++)
        sizes[axis] -= sizes[axis] == 0;
    ints first = (ints)LANES_AT(starts, level);
    ints is_crisp = (level == 0) & (flags & DRW_CRISP ? -1 : 0);
    floats share = 1 / footprint->steps;
    for (int step = 0; step < MAX_ANISOTROPY; step++) {
        ints active = (weight > 0) & (footprint->steps > (float)step);
        if (!any_lane(active))
            return;
        floats3 at = step3(place, footprint->longer_axis, ((float)step + 0.5F) * share - 0.5F);
        drw_taps *taps = &list->taps[list->count];
        *taps = drw_find_taps(at.x, at.y, sizes, first, is_crisp, flags);
        for (int i = 0; i < 4; i++)
            taps->weights[i] *= floats_where(active, weight * share);
        list->active[list->count++] = active;
    }
}

WIDE void look_up(const drw_image *image, const lookups *list, quad results[LANES])
{
    if (image->desc.format == GESSO_RGBA8 && !image->desc.srgb) {
        floats4 sum = {0};
        for (int i = 0; i < list->count; i++)
            add_linear_taps(image, &list->taps[i], &sum);
        store4(results, sum);
        return;
    }
    memset(results, 0, LANES * sizeof *results);
    for (int i = 0; i < list->count; i++)
        add_decoded_taps(image, &list->taps[i], list->active[i], results);
}

WIDE void prefetch(const drw_image *image, const drw_taps *taps)
{
    size_t texel_size = image->desc.format == GESSO_RGBA8 ? 4 : 8;
    FOR_EACH_LANE (lane) {
        __builtin_prefetch((const char *)image->pixels + (size_t)taps->indices[0][lane] * texel_size);
        __builtin_prefetch((const char *)image->pixels + (size_t)taps->indices[2][lane] * texel_size);
    }
}

/* Levels follow each other in memory. */
static void find_level_starts(const drw_image *image, int32_t starts[MAX_LEVELS])
{
    starts[0] = 0;
    for (int i = 0; i + 1 < image->desc.levels; i++)
        starts[i + 1] = starts[i] + MAX(image->desc.width >> i, 1) * MAX(image->desc.height >> i, 1);
}

VECTORIZED_WITH_FMA void texels_read(const drw_image *image, uint32_t flags, quad *places,
                                     const quad *const footprints[2], size_t count)
{
    int32_t starts[MAX_LEVELS];
    find_level_starts(image, starts);
    lookups lists[TEXELS_MOST_PLACES / LANES];
    for (size_t i = 0; i < count; i += LANES) {
        ints is_wanted = LANE_NUMBERS < (int32_t)(count - i);
        floats3 place = load4(places + i).xyz;
        footprint_lanes footprint = {.steps = floats_of(1)};
        if (footprints)
            footprint = measure_footprints(image, load4(footprints[0] + i).xyz, load4(footprints[1] + i).xyz);
        lookups *list = &lists[i / LANES];
        list->count = 0;
        list_lookups(image, flags, starts, place, &footprint, footprint.finer_level,
                     floats_where(is_wanted, 1 - footprint.coarseness), list);
        ints is_blended = is_wanted & (footprint.coarseness > 0);
        if (any_lane(is_blended))
            list_lookups(image, flags, starts, place, &footprint, footprint.finer_level - is_blended,
                         floats_where(is_blended, footprint.coarseness), list);
        if (list->count > 0)
            prefetch(image, &list->taps[0]);
    }
    for (size_t i = 0; i < count; i += LANES)
        look_up(image, &lists[i / LANES], places + i);
}

VECTORIZED_WITH_FMA float texels_alpha(const drw_image *image, uint32_t flags, float u, float v)
{
    const ints sizes[2] = {(ints){0} + image->desc.width, (ints){0} + image->desc.height};
    ints is_crisp = (ints){0} - (flags & DRW_CRISP ? 1 : 0);
    drw_taps taps = drw_find_taps(floats_of(u), floats_of(v), sizes, (ints){0}, is_crisp, flags);
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (float)image->alphas[taps.indices[i][0]] * taps.weights[i][0];
    return sum / 255;
}
