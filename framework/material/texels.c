#include "framework/material/texels.h"

#include "base/lanes.h"
#include "colormgmt/srgb.h"

#include <half.h>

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

typedef struct {
    size_t first, second;
    float along;
} texel_pair;

static inline texel_pair neighbours(float place, int size, uint32_t repeats, uint32_t mirrors, uint32_t crisp)
{
    if (!(place >= 0 && place < 1))
        place = !isfinite(place) ? 0
                : mirrors        ? fabsf(remainderf(place, 2))
                : repeats        ? place - floorf(place)
                                 : (float)(place > 0);
    float after = place * (float)size + (crisp ? 0 : 0.5F);
    int second = (int)after, first = second - 1;
    return (texel_pair){(size_t)(first >= 0 ? first
                                 : repeats  ? size - 1
                                            : 0),
                        (size_t)(second < size ? second
                                 : repeats     ? 0
                                               : size - 1),
                        crisp ? 1 : after - (float)second};
}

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

/* Memory fetches them all at once, between the two loops. */
VECTORIZED void texels_read(const drw_image *image, uint32_t flags, quad *places, size_t count)
{
    size_t width = (size_t)image->desc.width, size = image->desc.format == GESSO_RGBA16F ? 8 : 4;
    texel_pair(*pairs)[2] = g_alloca(count * sizeof *pairs);
    for (size_t i = 0; i < count; i++) {
        texel_pair x = neighbours(places[i][0], image->desc.width, flags & DRW_REPEAT_X, flags & DRW_MIRROR_X,
                                  flags & DRW_CRISP),
                   y = neighbours(places[i][1], image->desc.height, flags & DRW_REPEAT_Y, flags & DRW_MIRROR_Y,
                                  flags & DRW_CRISP);
        pairs[i][0] = x, pairs[i][1] = (texel_pair){y.first * width, y.second * width, y.along};
        __builtin_prefetch((const char *)image->pixels + (y.first * width + x.first) * size);
        __builtin_prefetch((const char *)image->pixels + (y.second * width + x.first) * size);
    }
    for (size_t i = 0; i < count; i++) {
        const texel_pair *x = &pairs[i][0], *y = &pairs[i][1];
        quad upper = texel(image, y->first + x->first), lower = texel(image, y->second + x->first);
        upper += (texel(image, y->first + x->second) - upper) * x->along;
        lower += (texel(image, y->second + x->second) - lower) * x->along;
        places[i] = upper + (lower - upper) * y->along;
    }
}
