#include "framework/material/texels.h"

#include "base/lanes.h"
#include "colormgmt/srgb.h"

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

/* Decodes one texel to linear RGBA. */
static inline quad texel(const drw_image *image, size_t index)
{
    if (image->desc.format == GESSO_RGBA16F) {
        const uint16_t *h = (const uint16_t *)image->pixels + 4 * index;
        return (quad){imath_half_to_float(h[0]), imath_half_to_float(h[1]), imath_half_to_float(h[2]),
                      imath_half_to_float(h[3])};
    }
    const uint8_t *codes = (const uint8_t *)image->pixels + 4 * index;
    if (image->desc.srgb)
        return (quad){light_of_code[codes[0]], light_of_code[codes[1]], light_of_code[codes[2]],
                      (float)codes[3] * (1.0F / 255)};
    typedef uint8_t four_codes __attribute__((vector_size(4), aligned(1), may_alias));
    return __builtin_convertvector(__builtin_convertvector(*(const four_codes *)codes, int_quad), quad) * (1.0F / 255);
}

/* The first loop finds and prefetches the texels of every place, so that the second seldom waits for memory. */
VECTORIZED void texels_read(const drw_image *image, uint32_t flags, quad *places, size_t count)
{
    size_t width = (size_t)image->desc.width;
    size_t texel_bytes = image->desc.format == GESSO_RGBA16F ? 8 : 4;
    uint32_t nearest = flags & DRW_CRISP;
    texel_pair(*pairs)[2] = g_alloca(count * sizeof *pairs); /* For each place, its columns and its rows' starts. */
    for (size_t i = 0; i < count; i++) {
        texel_pair x = neighbours(places[i][0], image->desc.width, flags & DRW_REPEAT_X, flags & DRW_MIRROR_X, nearest);
        texel_pair y =
            neighbours(places[i][1], image->desc.height, flags & DRW_REPEAT_Y, flags & DRW_MIRROR_Y, nearest);
        pairs[i][0] = x;
        pairs[i][1] = (texel_pair){y.first * width, y.second * width, y.along};
        __builtin_prefetch((const char *)image->pixels + (y.first * width + x.first) * texel_bytes);
        __builtin_prefetch((const char *)image->pixels + (y.second * width + x.first) * texel_bytes);
    }
    for (size_t i = 0; i < count; i++) {
        const texel_pair *x = &pairs[i][0], *y = &pairs[i][1];
        quad upper = texel(image, y->first + x->first);
        quad lower = texel(image, y->second + x->first);
        upper += (texel(image, y->first + x->second) - upper) * x->along;
        lower += (texel(image, y->second + x->second) - lower) * x->along;
        places[i] = upper + (lower - upper) * y->along;
    }
}
