#include "engines/common/glass.h"

/*
 * The table's axis for eta follows the amplitude (eta - 1) / (eta + 1), up to this either way: eta from 1/4 to 4. It is
 * spaced by the square root of that, since the albedo changes fastest near eta = 1.
 */
#define MAX_AMPLITUDE 0.6F

enum { LAST_ENTRY = GLASS_TABLE_SIDE - 1 };

/* The Fresnel reflectance of unpolarised light. `cos_refracted` gets 0 in total internal reflection. */
static float fresnel(const glass *self, float cosine, float *cos_refracted)
{
    float eta = self->eta;
    float refracted = sqrtf(most(1 - (1 - cosine * cosine) / (eta * eta), 0));
    float perpendicular = (cosine - eta * refracted) / (cosine + eta * refracted);
    float parallel = (eta * cosine - refracted) / (eta * cosine + refracted);
    *cos_refracted = refracted;
    return refracted > 0 ? 0.5F * (perpendicular * perpendicular + parallel * parallel) * self->specular : 1;
}

float glass_reflectance(const glass *self)
{
    float cos_refracted;
    return fresnel(self, self->ggx.view[2], &cos_refracted);
}

bool glass_sample(const glass *self, float u, float v, float choice, vec *to_light)
{
    vec half_vector = ggx_sample_normal(&self->ggx, u, v);
    float cosine = dot(half_vector, self->ggx.view);
    float cos_refracted;
    if (choice < fresnel(self, cosine, &cos_refracted)) {
        *to_light = ggx_reflect(&self->ggx, half_vector);
        return (*to_light)[2] > 0;
    }
    *to_light = half_vector * (cosine / self->eta - cos_refracted) - self->ggx.view / self->eta;
    return (*to_light)[2] < 0;
}

float glass_value(const glass *self, vec to_light, float *pdf)
{
    bool reflects = to_light[2] > 0;
    vec half_vector = unit(self->ggx.view + to_light * (reflects ? 1 : self->eta));
    half_vector = half_vector[2] < 0 ? -half_vector : half_vector;
    float cos_view = dot(half_vector, self->ggx.view);
    float cos_light = dot(half_vector, to_light);
    *pdf = 0;
    if (!(cos_view > 0) || (cos_light > 0) != reflects)
        return 0;

    float value = ggx_reflection(&self->ggx, half_vector, fabsf(to_light[2]), pdf);
    float cos_refracted;
    float factor = fresnel(self, cos_view, &cos_refracted);
    if (!reflects) {
        /* Exchanges the Jacobian of reflection for that of refraction: Walter's equations 14 and 17. */
        float divisor = cos_view / self->eta + cos_light;
        factor = (1 - factor) * -4 * cos_view * cos_light / most(divisor * divisor, 1e-20F);
    }
    *pdf *= factor;
    return value * factor;
}

/* The weight of one sample: the BSDF times the cosine, over the pdf, times the probability of its kind. */
static float sample_weight(const glass *self, float u, float v, bool refracts, float probability)
{
    vec to_light;
    if (!glass_sample(self, u, v, refracts ? 1 : 0, &to_light))
        return 0;
    float pdf;
    float value = glass_value(self, to_light, &pdf);
    return pdf > 0 ? probability * value / pdf : 0;
}

/* Integrates over a Fibonacci lattice of microfacets, each of which both reflects and refracts. */
static float integrate_albedo(const glass *self)
{
    enum { SAMPLES = 233 }; /* A Fibonacci number. */
    const float inverse_golden_ratio = 0.618034F;
    float sum = 0;
    for (int i = 0; i < SAMPLES; i++) {
        float turns = inverse_golden_ratio * (float)i;
        float u = ((float)i + 0.5F) / SAMPLES;
        float v = turns - floorf(turns);
        float cos_refracted;
        float reflectance = fresnel(self, dot(ggx_sample_normal(&self->ggx, u, v), self->ggx.view), &cos_refracted);
        sum += sample_weight(self, u, v, false, reflectance);
        sum += sample_weight(self, u, v, true, 1 - reflectance);
    }
    return sum / SAMPLES;
}

void glass_table_init(glass_table *table)
{
    for (int z = 0; z <= LAST_ENTRY; z++) {
        float signed_root = 2 * (float)z / LAST_ENTRY - 1;
        float amplitude = MAX_AMPLITUDE * signed_root * fabsf(signed_root) + 1e-3F; /* Keeps eta off 1. */
        float eta = (1 + amplitude) / (1 - amplitude);
        for (int y = 0; y <= LAST_ENTRY; y++) {
            for (int x = 0; x <= LAST_ENTRY; x++) {
                float cosine = most((float)x / LAST_ENTRY, 0.01F);
                vec view = {sqrtf(1 - cosine * cosine), 0, cosine};
                glass entry = {ggx_make(view, (float)y / LAST_ENTRY, false), eta, .specular = 1};
                table->albedo[z][y][x] = y > 0 ? integrate_albedo(&entry) : 1;
            }
        }
    }
}

float glass_compensation(const glass *self, const glass_table *table)
{
    const float min_albedo = 0.1F;
    const float below_one = 0.99999F;
    float amplitude = (self->eta - 1) / (self->eta + 1);
    float eta_coordinate = 0.5F + copysignf(0.5F * sqrtf(fabsf(amplitude) / MAX_AMPLITUDE), amplitude);
    vec position = clamped((vec){self->ggx.view[2], sqrtf(self->ggx.alpha), eta_coordinate}, below_one) * LAST_ENTRY;

    /* Trilinear interpolation. The lanes are the four corners of one slice. */
    int_quad at = __builtin_convertvector(position, int_quad);
    vec part = position - __builtin_convertvector(at, vec);
    vec slices[2];
    for (int i = 0; i < 2; i++) {
        const float *above = &table->albedo[at[2] + i][at[1]][at[0]];
        const float *below = &table->albedo[at[2] + i][at[1] + 1][at[0]];
        slices[i] = (vec){above[0], above[1], below[0], below[1]};
    }
    vec corners = slices[0] + (slices[1] - slices[0]) * part[2];
    float upper = corners[0] + (corners[1] - corners[0]) * part[0];
    float lower = corners[2] + (corners[3] - corners[2]) * part[0];
    float albedo = upper + (lower - upper) * part[1];
    return 1 / most(albedo, min_albedo);
}
