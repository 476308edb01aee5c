#include "engines/tracer/glass.h"

/* Of (ratio - 1) / (ratio + 1) in the table. */
#define WIDEST_STEP 0.6F

/* Also the cosine of the refracted ray, which is 0 if there is none. */
static float fresnel(const glass *self, float cosine, float *refracted)
{
    *refracted = sqrtf(most(1 - (1 - cosine * cosine) / (self->ratio * self->ratio), 0));
    float s = (cosine - self->ratio * *refracted) / (cosine + self->ratio * *refracted),
          p = (self->ratio * cosine - *refracted) / (self->ratio * cosine + *refracted);
    return *refracted > 0 ? 0.5F * (s * s + p * p) * self->specular : 1;
}

bool glass_sample(const glass *self, float u, float v, float choice, vec *to_light)
{
    vec facet = ggx_facet(&self->facets, u, v);
    float cosine = dot(facet, self->facets.view), refracted;
    bool reflects = choice < fresnel(self, cosine, &refracted);
    *to_light = reflects ? ggx_reflect(&self->facets, facet)
                         : facet * (cosine / self->ratio - refracted) - self->facets.view / self->ratio;
    return reflects ? (*to_light)[2] > 0 : (*to_light)[2] < 0;
}

float glass_value(const glass *self, vec to_light, float *density)
{
    bool reflects = to_light[2] > 0;
    vec facet = unit(self->facets.view + to_light * (reflects ? 1 : self->ratio));
    facet = facet[2] < 0 ? -facet : facet;
    float cosine = dot(facet, self->facets.view), beyond = dot(facet, to_light), refracted;
    *density = 0;
    if (!(cosine > 0) || (beyond > 0) != reflects)
        return 0;
    float value = ggx_reflection(&self->facets, facet, fabsf(to_light[2]), density),
          share = fresnel(self, cosine, &refracted), apart = cosine / self->ratio + beyond;
    if (!reflects)
        share = (1 - share) * -4 * cosine * beyond / most(apart * apart, 1e-20F);
    *density *= share;
    return value * share;
}

static float find_kept(const glass *self)
{
    enum { SAMPLES = 233 };
    float sum = 0;
    for (int i = 0; i < 2 * SAMPLES; i++) {
        int point = i / 2;
        float turn = 0.618034F * (float)point, u = ((float)point + 0.5F) / SAMPLES, refracted, density;
        float reflected =
            fresnel(self, dot(ggx_facet(&self->facets, u, turn - floorf(turn)), self->facets.view), &refracted);
        vec to_light;
        if (!glass_sample(self, u, turn - floorf(turn), (float)(i % 2), &to_light))
            continue;
        float value = glass_value(self, to_light, &density);
        sum += density > 0 ? (i % 2 ? 1 - reflected : reflected) * value / density : 0;
    }
    return sum / SAMPLES;
}

void glass_table_init(glass_table *table)
{
    for (int i = 0; i < GLASS_SIDE * GLASS_SIDE * GLASS_SIDE; i++) {
        int x = i % GLASS_SIDE, y = i / GLASS_SIDE % GLASS_SIDE, z = i / GLASS_SIDE / GLASS_SIDE;
        float cosine = most((float)x / (GLASS_SIDE - 1), 0.01F), along = 2 * (float)z / (GLASS_SIDE - 1) - 1,
              step = WIDEST_STEP * along * fabsf(along) + 1e-3F;
        glass self = {ggx_make((vec){sqrtf(1 - cosine * cosine), 0, cosine}, (float)y / (GLASS_SIDE - 1), false),
                      (1 + step) / (1 - step), 1};
        table->kept[z][y][x] = y ? find_kept(&self) : 1;
    }
}

float glass_gain(const glass *self, const glass_table *table)
{
    float step = (self->ratio - 1) / (self->ratio + 1), kept = 0;
    vec place = clamped((vec){self->facets.view[2], sqrtf(self->facets.alpha),
                              0.5F + copysignf(0.5F * sqrtf(fabsf(step) / WIDEST_STEP), step)},
                        0.99999F) *
                (GLASS_SIDE - 1);
    for (int corner = 0; corner < 8; corner++) {
        int at[3];
        float weight = 1;
        for (int i = 0; i < 3; i++) {
            at[i] = (int)place[i] + (corner >> i & 1);
            weight *= 1 - fabsf(place[i] - (float)at[i]);
        }
        kept += weight * table->kept[at[2]][at[1]][at[0]];
    }
    return 1 / most(kept, 0.1F);
}
