#include "engines/common/albedo_table.h"

enum { SAMPLES = 192, LAST_ENTRY = ALBEDO_SIDE - 1 };

/* In radians. Azimuths that are this far apart cover the circle evenly: Vogel's spiral, 1979. */
#define GOLDEN_ANGLE 2.399963F

/* These keep the integrands finite. The shaders and the tracer limit the sheen's alpha alike. */
#define MIN_VIEW_COSINE 0.005F
#define MIN_GGX_ALPHA 1e-3F
#define MIN_SHEEN_ALPHA 0.01F

/* Smith's lambda for GGX, plus one half. */
static float lambda_plus_half(float cosine, float alpha)
{
    return 0.5F * sqrtf(1 + alpha * alpha * (1 / (cosine * cosine) - 1));
}

/*
 * One sample of GGX's albedo, split into the factors of f0 and f90 in Schlick's Fresnel term. `u` and the unit vector
 * `azimuth` pick a visible normal: Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
 */
static vec ggx_sample(vec view, float alpha, float u, vec azimuth)
{
    const vec stretch = {alpha, alpha, 1};
    vec stretched_view = unit(view * stretch);
    float z = (1 - u) * (1 + stretched_view[2]) - stretched_view[2];
    vec in_cap = azimuth * sqrtf(most(1 - z * z, 0)) + (vec){0, 0, z};
    vec half_vector = unit((in_cap + stretched_view) * stretch);
    float cos_half = dot(view, half_vector);
    float cos_light = 2 * cos_half * half_vector[2] - view[2];
    if (!(cos_light > 0))
        return (vec){0};

    /* The sample's weight is the height-correlated masking and shadowing, over the masking alone. */
    float of_view = lambda_plus_half(view[2], alpha);
    float weight = (of_view + 0.5F) / (of_view + lambda_plus_half(cos_light, alpha));
    float x = 1 - cos_half;
    float schlick = x * x * x * x * x;
    return (vec){1 - schlick, schlick} * weight;
}

/*
 * One sample of the sheen's albedo, for a uniform direction in the hemisphere. The lobe is that of Eevee's brdf.glsl:
 * the distribution of Estevez and Kulla, 2017, with the visibility term of Neubelt and Pettineo, 2013.
 */
static float sheen_sample(vec view, float alpha, float cos_light, vec azimuth)
{
    vec half_vector = unit(view + azimuth * sqrtf(1 - cos_light * cos_light) + (vec){0, 0, cos_light});
    float distribution = (2 + 1 / alpha) * powf(most(1 - half_vector[2] * half_vector[2], 1e-9F), 0.5F / alpha);
    return distribution * cos_light / (4 * (cos_light + view[2] - cos_light * view[2]));
}

void albedo_table_write(vec *table, int stride)
{
    vec azimuths[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        azimuths[i] = (vec){cosf(GOLDEN_ANGLE * (float)i), sinf(GOLDEN_ANGLE * (float)i)};
    for (int y = 0; y < ALBEDO_SIDE; y++) {
        float alpha = (float)(y * y) / (LAST_ENTRY * LAST_ENTRY);
        for (int x = 0; x < ALBEDO_SIDE; x++) {
            float cosine = most((float)x / LAST_ENTRY, MIN_VIEW_COSINE);
            vec view = {sqrtf(1 - cosine * cosine), 0, cosine};
            vec sum = {0};
            for (int i = 0; i < SAMPLES; i++) {
                float u = ((float)i + 0.5F) / SAMPLES;
                sum += ggx_sample(view, most(alpha, MIN_GGX_ALPHA), u, azimuths[i]);
                sum[2] += sheen_sample(view, most(alpha, MIN_SHEEN_ALPHA), u, azimuths[i]);
            }
            sum[2] = least(sum[2], SAMPLES); /* The sheen's model can exceed an albedo of 1. */
            table[y * stride + x] = sum / (float)SAMPLES;
        }
    }
}
