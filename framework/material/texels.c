#include "framework/material/texels.h"

#include "base/lanes.h"
#include "colormgmt/srgb.h"

#include <half.h>
#include <string.h>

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

/* The two texels on either side of a coordinate, along one axis. */
typedef struct {
    size_t first, second;
    float along; /* The weight of the second. */
} texel_pair;

/* Brings a coordinate from outside [0, 1) into [0, 1]. */
static inline float wrap(float place, uint32_t repeats, uint32_t mirrors)
{
    if (!isfinite(place))
        return 0;
    if (mirrors)
        return fabsf(remainderf(place, 2));
    if (repeats)
        return place - floorf(place);
    return (float)(place > 0);
}

/* With nearest filtering, the second texel is the one that contains the coordinate, and has all the weight. */
static inline texel_pair neighbours(float place, int size, uint32_t repeats, uint32_t mirrors, uint32_t nearest)
{
    if (!(place >= 0 && place < 1))
        place = wrap(place, repeats, mirrors);
    float shifted = place * (float)size + (nearest ? 0 : 0.5F);
    int second = (int)shifted;
    int first = second - 1;
    float along = nearest ? 1 : shifted - (float)second;
    if (first < 0)
        first = repeats ? size - 1 : 0;
    if (second >= size)
        second = repeats ? 0 : size - 1;
    return (texel_pair){(size_t)first, (size_t)second, along};
}

/* One mipmap level of an image, with its sampler's flags. */
typedef struct {
    const void *pixels;
    int width, height;
    bool halves, srgb;
    uint32_t flags;
} level;

static inline level full_level(const drw_image *image, uint32_t flags)
{
    const drw_texture *desc = &image->desc;
    return (level){image->pixels, desc->width, desc->height, desc->format == GESSO_RGBA16F, desc->srgb, flags};
}

static inline size_t texel_size(const level *self)
{
    return self->halves ? 8 : 4;
}

/* Levels follow each other in memory. Nearest filtering is only for magnifying. */
static inline level next_level(level self)
{
    self.pixels = (const char *)self.pixels + (size_t)self.width * (size_t)self.height * texel_size(&self);
    self.width = MAX(self.width / 2, 1);
    self.height = MAX(self.height / 2, 1);
    self.flags &= ~(uint32_t)DRW_CRISP;
    return self;
}

/* Decodes one texel to linear RGBA. */
static inline quad texel(const level *self, size_t index)
{
    if (self->halves) {
        const uint16_t *h = (const uint16_t *)self->pixels + 4 * index;
        return (quad){imath_half_to_float(h[0]), imath_half_to_float(h[1]), imath_half_to_float(h[2]),
                      imath_half_to_float(h[3])};
    }
    const uint8_t *codes = (const uint8_t *)self->pixels + 4 * index;
    if (self->srgb)
        return (quad){light_of_code[codes[0]], light_of_code[codes[1]], light_of_code[codes[2]],
                      (float)codes[3] * (1.0F / 255)};
    typedef uint8_t four_codes __attribute__((vector_size(4), aligned(1), may_alias));
    return __builtin_convertvector(__builtin_convertvector(*(const four_codes *)codes, int_quad), quad) * (1.0F / 255);
}

/* A bilinear lookup whose texels are being prefetched. */
typedef struct {
    const level *from;
    texel_pair columns, rows; /* The second has the indices at which the rows start. */
} tap;

static inline tap start_tap(const level *from, quad place)
{
    uint32_t flags = from->flags;
    size_t width = (size_t)from->width;
    texel_pair x = neighbours(place[0], from->width, flags & DRW_REPEAT_X, flags & DRW_MIRROR_X, flags & DRW_CRISP);
    texel_pair y = neighbours(place[1], from->height, flags & DRW_REPEAT_Y, flags & DRW_MIRROR_Y, flags & DRW_CRISP);
    __builtin_prefetch((const char *)from->pixels + (y.first * width + x.first) * texel_size(from));
    __builtin_prefetch((const char *)from->pixels + (y.second * width + x.first) * texel_size(from));
    return (tap){from, x, {y.first * width, y.second * width, y.along}};
}

static inline quad finish_tap(const tap *self)
{
    const texel_pair *x = &self->columns;
    const texel_pair *y = &self->rows;
    quad upper = texel(self->from, y->first + x->first);
    quad lower = texel(self->from, y->second + x->first);
    upper += (texel(self->from, y->first + x->second) - upper) * x->along;
    lower += (texel(self->from, y->second + x->second) - lower) * x->along;
    return upper + (lower - upper) * y->along;
}

/* The first loop finds and prefetches the texels of every place, so that the second seldom waits for memory. */
VECTORIZED void texels_read(const drw_image *image, uint32_t flags, quad *places, size_t count)
{
    const level full = full_level(image, flags);
    tap *taps = g_newa(tap, count);
    for (size_t i = 0; i < count; i++)
        taps[i] = start_tap(&full, places[i]);
    for (size_t i = 0; i < count; i++)
        places[i] = finish_tap(&taps[i]);
}

enum { MAX_LEVELS = 32, MAX_ANISOTROPY = 4 };

/* Texels of this part of a pixel's width blur about as much as the pixel filter does. */
#define TEXELS_PER_PIXEL 0.75F

/* The base 2 logarithm, exact at powers of two and linear between them. */
static inline float rough_log2(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (float)bits * 0x1p-23F - 127;
}

/* A tap's part in the result of one place. */
typedef struct {
    tap tap;
    float weight;
    uint32_t place;
} weighted_tap;

/* Adds the taps for one footprint: up to MAX_ANISOTROPY along its longer axis, in each of two levels. */
static inline weighted_tap *start_footprint(const level *levels, int level_count, quad place, const quad axes[2],
                                            weighted_tap *taps)
{
    const quad size = {(float)levels[0].width, (float)levels[0].height};
    float squares[2] = {quad_dot(axes[0] * size, axes[0] * size), quad_dot(axes[1] * size, axes[1] * size)};
    int longer = squares[1] > squares[0];
    float major = sqrtf(squares[longer]) * TEXELS_PER_PIXEL;
    float minor = sqrtf(squares[!longer]) * TEXELS_PER_PIXEL;
    if (!(major > 1 && major < INFINITY)) {
        *taps = (weighted_tap){start_tap(levels, place), 1};
        return taps + 1;
    }
    int steps = (int)MIN(major / MAX(minor, 1) + 0.5F, MAX_ANISOTROPY);
    float weight = 1 / (float)steps;
    float depth = CLAMP(rough_log2(major * weight), 0, (float)(level_count - 1));
    int finer = (int)depth;
    float coarseness = depth - (float)finer;
    for (int i = 0; i < steps; i++) {
        quad at = place + axes[longer] * (((float)i + 0.5F) * weight - 0.5F);
        *taps++ = (weighted_tap){start_tap(&levels[finer], at), weight * (1 - coarseness)};
        if (coarseness > 0)
            *taps++ = (weighted_tap){start_tap(&levels[finer + 1], at), weight * coarseness};
    }
    return taps;
}

VECTORIZED void texels_filter(const drw_image *image, uint32_t flags, quad *places, const quad (*footprints)[2],
                              size_t count)
{
    level levels[MAX_LEVELS];
    levels[0] = full_level(image, flags);
    for (int i = 1; i < image->desc.levels; i++)
        levels[i] = next_level(levels[i - 1]);

    weighted_tap *taps = g_newa(weighted_tap, count * 2 * MAX_ANISOTROPY);
    weighted_tap *end = taps;
    for (uint32_t i = 0; i < count; i++) {
        weighted_tap *first = end;
        end = start_footprint(levels, image->desc.levels, places[i], footprints[i], first);
        for (; first < end; first++)
            first->place = i;
        places[i] = quad_of(0);
    }
    for (const weighted_tap *each = taps; each < end; each++)
        places[each->place] += finish_tap(&each->tap) * each->weight;
}
