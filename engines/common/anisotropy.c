#include "engines/common/anisotropy.h"

/* The table's axes, from the fastest. The first is the square root of the view's cosine, because the albedo changes
 * fastest at grazing angles. The second is the cosine of the view's azimuth. */
enum { ELEVATION, AZIMUTH, ROUGHNESS, STRENGTH, AXES };
enum { SIDE = ANISOTROPY_TABLE_SIDE, LAST_ENTRY = SIDE - 1 };

#define MIN_VIEW_COSINE 0.005F /* Keeps the integrand finite. */

/* Eto and Tokuyoshi's bound depends only on the lesser alpha, so it is that of the unstretched distribution. */
anisotropic_ggx anisotropic_ggx_make(vec view, float roughness, float strength)
{
    ggx across = ggx_make(view, roughness, true);
    float alpha_along = across.alpha + (1 - across.alpha) * strength * strength;
    vec stretch = {alpha_along, across.alpha, 1};
    return (anisotropic_ggx){view, stretch, length(view * stretch), across.cap_bound};
}

float anisotropic_ggx_mean_roughness(const anisotropic_ggx *self)
{
    vec squares = self->stretch * self->stretch;
    return sqrtf(sqrtf(0.5F * (squares[0] + squares[1])));
}

vec anisotropic_ggx_sample(const anisotropic_ggx *self, float u, float v)
{
    vec stretched_view = self->view * self->stretch * (1 / self->view_root);
    vec in_cap = sample_cap(1 + self->cap_bound * stretched_view[2], u, v);
    vec half_vector = unit((in_cap + stretched_view) * self->stretch);
    return half_vector * (2 * dot(self->view, half_vector)) - self->view;
}

float anisotropic_ggx_reflection(const anisotropic_ggx *self, vec half_vector, vec light, float *pdf)
{
    vec unstretched = half_vector / with_last(self->stretch, 1);
    float ndf_root = dot(unstretched, unstretched);
    float ndf = 1 / (PI * self->stretch[0] * self->stretch[1] * ndf_root * ndf_root);
    *pdf = ndf / (2 * (self->cap_bound * self->view[2] + self->view_root));
    return ndf * light[2] / (2 * (light[2] * self->view_root + self->view[2] * length(light * self->stretch)));
}

/* Integrates the factors of f0 and f90 over a Fibonacci lattice of samples. */
static vec integrate_albedo(const anisotropic_ggx *self)
{
    enum { SAMPLES = 377 }; /* A Fibonacci number. */
    const float inverse_golden_ratio = 0.618034F;
    vec sum = {0};
    for (int i = 0; i < SAMPLES; i++) {
        float turns = inverse_golden_ratio * (float)i;
        vec light = anisotropic_ggx_sample(self, ((float)i + 0.5F) / SAMPLES, turns - floorf(turns));
        if (!(light[2] > 0))
            continue;
        vec half_vector = unit(self->view + light);
        float pdf;
        float value = anisotropic_ggx_reflection(self, half_vector, light, &pdf);
        float x = most(1 - dot(light, half_vector), 0);
        float schlick = x * x * x * x * x;
        sum += (vec){1 - schlick, schlick} * (value / pdf);
    }
    return sum / (float)SAMPLES;
}

void anisotropy_table_init(anisotropy_table *table)
{
    for (int index = 0; index < SIDE * SIDE * SIDE * SIDE; index++) {
        vec place = {0};
        int rest = index;
        for (int axis = 0; axis < AXES; axis++) {
            place[axis] = (float)(rest % SIDE) / LAST_ENTRY;
            rest /= SIDE;
        }
        float cosine = most(place[ELEVATION] * place[ELEVATION], MIN_VIEW_COSINE);
        vec azimuth = {place[AZIMUTH], sqrtf(1 - place[AZIMUTH] * place[AZIMUTH])};
        vec view = azimuth * sqrtf(1 - cosine * cosine) + (vec){0, 0, cosine};
        anisotropic_ggx entry = anisotropic_ggx_make(view, place[ROUGHNESS], place[STRENGTH]);
        vec albedo = integrate_albedo(&entry);
        table->entries[index][0] = albedo[0];
        table->entries[index][1] = albedo[1];
    }
}

/* It interpolates linearly along each axis. */
vec anisotropy_table_look_up(const anisotropy_table *table, vec view, float roughness, float strength)
{
    const float below_one = 0.99999F;
    vec azimuth = unit(view * (vec){1, 1, 0});
    vec position = clamped((vec){sqrtf(view[2]), fabsf(azimuth[0]), roughness, strength}, below_one) * LAST_ENTRY;
    vec albedo = {0};
    for (int corner = 0; corner < 1 << AXES; corner++) {
        int index = 0;
        float weight = 1;
        for (int axis = AXES - 1; axis >= 0; axis--) {
            int at = (int)position[axis] + (corner >> axis & 1);
            weight *= 1 - fabsf(position[axis] - (float)at);
            index = index * SIDE + at;
        }
        albedo += (vec){table->entries[index][0], table->entries[index][1]} * weight;
    }
    return albedo;
}
