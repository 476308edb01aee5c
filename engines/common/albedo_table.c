#include "engines/common/albedo_table.h"

enum { SIDE = ALBEDO_SIDE, SAMPLES = 192 };

/* Height-correlated Smith's lambda, plus one half. */
static float masking(float cosine, float alpha)
{
    return 0.5F * sqrtf(1 + alpha * alpha * (1 / (cosine * cosine) - 1));
}

/* One of the visible normals: Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023. */
static vec ggx_sample(vec view, float alpha, float along, vec around)
{
    const vec stretch = {alpha, alpha, 1};
    vec stretched = unit(view * stretch);
    float z = (1 - along) * (1 + stretched[2]) - stretched[2];
    vec half = unit((around * sqrtf(most(1 - z * z, 0)) + (vec){0, 0, z} + stretched) * stretch);
    float cosine = dot(view, half), up = 2 * cosine * half[2] - view[2], rest = 1 - cosine;
    float weight = up > 0 ? (masking(view[2], alpha) + 0.5F) / (masking(view[2], alpha) + masking(up, alpha)) : 0;
    float fresnel = rest * rest * rest * rest * rest;
    return (vec){1 - fresnel, fresnel} * weight;
}

/* For a light from anywhere in the hemisphere. The lobe is that of Eevee's brdf.glsl. */
static float sheen_sample(vec view, float alpha, float up, vec around)
{
    vec half = unit(view + around * sqrtf(1 - up * up) + (vec){0, 0, up});
    float density = (2 + 1 / alpha) * powf(most(1 - half[2] * half[2], 1e-9F), 0.5F / alpha);
    return density * up / (4 * (up + view[2] - up * view[2]));
}

void albedo_table_write(vec *table, int stride)
{
    vec around[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        around[i] = (vec){cosf(2.399963F * (float)i), sinf(2.399963F * (float)i)};
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            float cosine = most((float)x / (SIDE - 1), 0.005F), alpha = (float)(y * y) / ((SIDE - 1) * (SIDE - 1));
            vec view = {sqrtf(1 - cosine * cosine), 0, cosine}, sum = {0};
            for (int i = 0; i < SAMPLES; i++) {
                float along = ((float)i + 0.5F) / SAMPLES;
                sum += ggx_sample(view, most(alpha, 1e-3F), along, around[i]);
                sum[2] += sheen_sample(view, most(alpha, 0.01F), along, around[i]);
            }
            sum[2] = least(sum[2], SAMPLES);
            table[y * stride + x] = sum / (float)SAMPLES;
        }
    }
}
