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

static const float sky[3] = {0.12F, 0.135F, 0.16F}, ground[3] = {0.04F, 0.036F, 0.03F};

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Schlick's approximation of Fresnel's equations. */
static float fresnel(float head_on, float grazing, float cosine)
{
    float rest = 1 - cosine;
    return head_on + (grazing - head_on) * rest * rest * rest * rest * rest;
}

/* The sky above and the ground below, with a horizon as soft as `blur`. */
static float surroundings(int channel, float up, float blur)
{
    float t = 0.5F + 0.5F * up / sqrtf(up * up + blur * blur);
    return ground[channel] + (sky[channel] - ground[channel]) * t;
}

/* GGX, widened by the light's size, with Hammon's fit of the Smith term; times pi and the cosine. */
static float highlight(const material *m, const float n[3], const float l[3], float size)
{
    float alpha = hypotf(m->roughness * m->roughness, size / 2), squared = alpha * alpha;
    float lit = fmaxf(dot(n, l), 0), half = (dot(n, l) + n[2]) / sqrtf(2 + 2 * l[2]);
    float spread = half * half * (squared - 1) + 1;
    return squared / (spread * spread) * lit * 0.5F / ((1 - alpha) * 2 * lit * n[2] + alpha * (lit + n[2]));
}

static void shade(const material *m, const float n[3], float *rgb)
{
    float rim = m->sheen * (1 - n[2]) * (1 - n[2]);
    for (int c = 0; c < 3; c++) {
        float mirrored = fresnel(m->specular[c], fmaxf(m->specular[c], 1 - m->roughness), n[2]);
        rgb[c] = m->diffuse[c] * (surroundings(c, n[1], 1) + rim) +
                 2 * mirrored * surroundings(c, 2 * n[1] * n[2], m->roughness);
    }
    for (size_t i = 0; i < sizeof lights / sizeof *lights; i++) {
        const float *l = lights[i].direction;
        float gloss = highlight(m, n, l, lights[i].size);
        for (int c = 0; c < 3; c++) {
            float wrapped = (dot(n, l) + m->scatter[c]) / (1 + m->scatter[c]), soft = lights[i].size / 2;
            float diffuse = (wrapped + hypotf(wrapped, soft)) / 2;
            rgb[c] += lights[i].color[c] *
                      (m->diffuse[c] * diffuse + gloss * fresnel(m->specular[c], 1, sqrtf((1 + l[2]) / 2)));
        }
    }

    /* A shoulder that keeps the hue, so that highlights keep their shape on a display. */
    float peak = fmaxf(rgb[0], fmaxf(rgb[1], rgb[2]));
    for (int c = 0; c < 3 && peak > 0.6F; c++) {
        float kept = 0.6F + 0.4F * tanhf((peak - 0.6F) / 0.4F), white = 0.25F * (1 - kept / peak);
        rgb[c] = kept * (rgb[c] / peak * (1 - white) + white);
    }
}

void matcap_paint(void *user, uint32_t choice, uint32_t size, float *rgba)
{
    (void)user;
    for (uint32_t row = 0; row < size; row++) {
        for (uint32_t column = 0; column < size; column++, rgba += 4) {
            float x = (2 * (float)column + 1) / (float)size - 1, y = 1 - (2 * (float)row + 1) / (float)size;
            float inward = 0.998F / fmaxf(hypotf(x, y), 0.998F); /* The corners repeat the rim. */
            x *= inward, y *= inward;
            shade(&materials[choice], (const float[]){x, y, sqrtf(1 - x * x - y * y)}, rgba);
            rgba[3] = 1;
        }
    }
}
