#include "engines/common/matcaps.h"

#include <math.h>
#include <stddef.h>

typedef struct {
    float diffuse[3];
    float scatter[3];  /* How far light bleeds past the terminator, as in wax or skin. */
    float specular[3]; /* Reflectance when seen head-on. */
    float roughness;
    float sheen; /* A glow at grazing angles. */
} material;

const char *const matcap_names[] = {"clay",     "terracotta", "porcelain", "wax", "jade",
                                    "graphite", "bronze",     "steel",     NULL};

/* In the order of the names. */
static const material materials[] = {
    {{0.47F, 0.40F, 0.335F}, {0.10F, 0.05F, 0.02F}, {0.04F, 0.04F, 0.04F}, 0.46F, 0.04F},
    {{0.42F, 0.15F, 0.08F}, {0.16F, 0.08F, 0.05F}, {0.02F, 0.02F, 0.02F}, 0.62F, 0.10F},
    {{0.58F, 0.60F, 0.62F}, {0.18F, 0.20F, 0.24F}, {0.045F, 0.045F, 0.045F}, 0.20F, 0},
    {{0.29F, 0.04F, 0.028F}, {0.55F, 0.15F, 0.08F}, {0.04F, 0.04F, 0.04F}, 0.36F, 0.25F},
    {{0.055F, 0.20F, 0.125F}, {0.2F, 0.5F, 0.3F}, {0.05F, 0.05F, 0.05F}, 0.24F, 0.45F},
    {{0.045F, 0.048F, 0.055F}, {0, 0, 0}, {0.07F, 0.073F, 0.08F}, 0.45F, 0.10F},
    {{0.035F, 0.02F, 0.008F}, {0, 0, 0}, {0.50F, 0.27F, 0.10F}, 0.46F, 0},
    {{0.02F, 0.022F, 0.025F}, {0, 0, 0}, {0.44F, 0.46F, 0.50F}, 0.38F, 0},
};

/* In view space: a warm key from the upper left, a cool fill, and a rim from behind. */
static const struct {
    float direction[3], color[3];
    float size; /* Its angular radius. */
} lights[] = {
    {{-0.58F, 0.62F, 0.528F}, {1.12F, 1.06F, 0.98F}, 0.22F},
    {{0.82F, -0.06F, 0.569F}, {0.09F, 0.115F, 0.15F}, 0.40F},
    {{0.66F, 0.44F, -0.609F}, {0.62F, 0.70F, 0.85F}, 0.25F},
};

static const float sky[3] = {0.12F, 0.135F, 0.16F};
static const float ground[3] = {0.04F, 0.036F, 0.03F};

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Schlick's approximation of Fresnel's equations. */
static float fresnel(float f0, float f90, float cosine)
{
    float x = 1 - cosine;
    return f0 + (f90 - f0) * x * x * x * x * x;
}

/* The sky above and the ground below, with a horizon as soft as `blur`. */
static float surroundings(int channel, float up, float blur)
{
    float t = 0.5F + 0.5F * up / sqrtf(up * up + blur * blur);
    return ground[channel] + (sky[channel] - ground[channel]) * t;
}

/* GGX, widened by the light's size, with Hammon's fit of the Smith term; times pi and the cosine. The view is +z. */
static float highlight(const material *m, const float normal[3], const float to_light[3], float light_size)
{
    float alpha = hypotf(m->roughness * m->roughness, light_size / 2);
    float alpha_squared = alpha * alpha;
    float cos_view = normal[2];
    float cos_light = fmaxf(dot(normal, to_light), 0);
    float cos_half = (dot(normal, to_light) + cos_view) / sqrtf(2 + 2 * to_light[2]);
    float ndf_root = cos_half * cos_half * (alpha_squared - 1) + 1;
    float masking_divisor = (1 - alpha) * 2 * cos_light * cos_view + alpha * (cos_light + cos_view);
    return alpha_squared / (ndf_root * ndf_root) * cos_light * 0.5F / masking_divisor;
}

/* Wrap lighting: a cosine that reaches past the terminator, clamped at zero as softly as the light is large. */
static float wrapped_diffuse(float cosine, float wrap, float light_size)
{
    float wrapped = (cosine + wrap) / (1 + wrap);
    return (wrapped + hypotf(wrapped, light_size / 2)) / 2;
}

/* A tone curve with a shoulder that keeps the hue, so that highlights keep their shape on a display. */
static void compress_highlights(float *rgb)
{
    const float knee = 0.6F;
    const float headroom = 0.4F;
    const float max_whitening = 0.25F;
    float peak = fmaxf(rgb[0], fmaxf(rgb[1], rgb[2]));
    if (!(peak > knee))
        return;
    float compressed = knee + headroom * tanhf((peak - knee) / headroom);
    float white = max_whitening * (1 - compressed / peak);
    for (int c = 0; c < 3; c++)
        rgb[c] = compressed * (rgb[c] / peak * (1 - white) + white);
}

static void shade(const material *m, const float normal[3], float *rgb)
{
    float cos_view = normal[2];
    float rim = m->sheen * (1 - cos_view) * (1 - cos_view);
    float reflection_up = 2 * normal[1] * cos_view;
    for (int c = 0; c < 3; c++) {
        float reflectance = fresnel(m->specular[c], fmaxf(m->specular[c], 1 - m->roughness), cos_view);
        rgb[c] = m->diffuse[c] * (surroundings(c, normal[1], 1) + rim) +
                 2 * reflectance * surroundings(c, reflection_up, m->roughness);
    }
    for (size_t i = 0; i < sizeof lights / sizeof *lights; i++) {
        const float *to_light = lights[i].direction;
        float specular = highlight(m, normal, to_light, lights[i].size);
        float cos_view_half = sqrtf((1 + to_light[2]) / 2);
        for (int c = 0; c < 3; c++) {
            float diffuse = wrapped_diffuse(dot(normal, to_light), m->scatter[c], lights[i].size);
            rgb[c] +=
                lights[i].color[c] * (m->diffuse[c] * diffuse + specular * fresnel(m->specular[c], 1, cos_view_half));
        }
    }
    compress_highlights(rgb);
}

void matcap_paint(void *user, uint32_t choice, uint32_t size, float *rgba)
{
    (void)user;
    const float rim_radius = 0.998F; /* The picture's corners repeat the colours at this radius. */
    for (uint32_t row = 0; row < size; row++) {
        for (uint32_t column = 0; column < size; column++, rgba += 4) {
            float x = (2 * (float)column + 1) / (float)size - 1;
            float y = 1 - (2 * (float)row + 1) / (float)size;
            float inward = rim_radius / fmaxf(hypotf(x, y), rim_radius);
            x *= inward;
            y *= inward;
            shade(&materials[choice], (const float[]){x, y, sqrtf(1 - x * x - y * y)}, rgba);
            rgba[3] = 1;
        }
    }
}
