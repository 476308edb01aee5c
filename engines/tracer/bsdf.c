#include "engines/tracer/bsdf.h"

#include <string.h>

#define SMOOTH_SHEET 0.03F /* A roughness. */

void bsdf_tables_init(bsdf_tables *tables)
{
    albedo_table_write(&tables->albedo[0][0], ALBEDO_SIDE);
    tables->has_glass = false;
}

void bsdf_tables_add_glass(bsdf_tables *tables)
{
    if (!tables->has_glass)
        glass_table_init(&tables->glass);
    tables->has_glass = true;
}

static inline vec look_up(const bsdf_tables *tables, float cosine, float roughness)
{
    float x = cosine * (ALBEDO_SIDE - 1.001F), y = roughness * (ALBEDO_SIDE - 1.001F), along = x - (float)(int)x;
    const vec *above = &tables->albedo[(int)y][(int)x], *below = &tables->albedo[(int)y + 1][(int)x];
    vec upper = above[0] + (above[1] - above[0]) * along, lower = below[0] + (below[1] - below[0]) * along;
    return upper + (lower - upper) * (y - (float)(int)y);
}

/* A normal that faces away is bent until the eye just sees it. */
static inline basis axes_facing(const float normal[3], vec to_eye, vec *view)
{
    basis axes = basis_around(unit(vec_from(normal) + to_eye * most(0.01F - dot(vec_from(normal), to_eye), 0)));
    *view = into_basis(&axes, to_eye);
    (*view)[2] = clamp((*view)[2], 1e-4F, 1);
    return axes;
}

/* Adds a part to a lobe, and returns its albedo. Turquin, "Practical Multiple Scattering Compensation for Microfacet
 * Models", 2019. */
static inline vec add_reflectance(gloss *self, vec table, vec head_on, float edge_on, float weight)
{
    vec gain = (1 + head_on * (1 / (table[0] + table[1]) - 1)) * weight, edge = with_last(edge_on * gain, 0);
    self->head_on += head_on * gain;
    self->edge_on += edge;
    return head_on * gain * table[0] + edge * table[1];
}

static inline void add_lobe(bsdf *self, lobe_kind kind, vec albedo)
{
    self->albedo += albedo;
    self->chances[kind] += brightness(albedo);
}

static void add_coat(bsdf *self, const bsdf_tables *tables, const gesso_material *m, vec to_eye)
{
    vec view;
    float roughness = clamp(m->clearcoat_roughness, 0, 1);
    self->coat_axes = axes_facing(m->clearcoat_normal, to_eye, &view);
    self->coat = (gloss){ggx_make(view, roughness, true)};
    vec albedo = add_reflectance(&self->coat, look_up(tables, view[2], roughness), (vec){0.04F, 0.04F, 0.04F}, 1,
                                 least(m->clearcoat, 1));
    add_lobe(self, LOBE_COAT, albedo);
    self->uncoated -= albedo[0];
}

/* Returns the part of the light that it takes. */
static float add_sheen(bsdf *self, const bsdf_tables *tables, const gesso_material *m, vec view)
{
    float roughness = clamp(m->sheen_roughness, 0, 1);
    self->sheen = clamped(vec_from(m->sheen_color), 1) * self->uncoated;
    self->sheen_inverse = 1 / most(roughness * roughness, 0.01F);
    vec albedo = self->sheen * look_up(tables, view[2], roughness)[2];
    add_lobe(self, LOBE_DIFFUSE, albedo);
    return largest(albedo);
}

static void add_sheet(bsdf *self, const bsdf_tables *tables, const gesso_material *m, vec view)
{
    float roughness = clamp(m->roughness, 0, 1) * sqrtf(clamp(2 * m->ior - 2, 0, 1));
    vec table = look_up(tables, view[2], roughness), gained = self->passed / (table[0] + table[1]);
    self->frosted = (gloss){ggx_make(view, roughness, true), gained, gained};
    add_lobe(self, roughness < SMOOTH_SHEET ? LOBE_STRAIGHT : LOBE_FROSTED, self->passed);
}

/* Light is tinted once, as it goes in. */
static void add_volume(bsdf *self, const bsdf_tables *tables, const gesso_material *m, bool front, float weight)
{
    const vec white = {1, 1, 1};
    float ior = least(m->ior, 100);
    self->volume = (glass){ggx_make(self->base.facets.view, clamp(m->roughness, 0, 1), false), front ? ior : 1 / ior,
                           clamp(m->specular, 0, 1)};
    self->glass_weight = weight * glass_gain(&self->volume, &tables->glass);
    self->glass_tint = front ? clamped(vec_from(m->base_color), 1) : white;
    add_lobe(self, LOBE_GLASS, (0.1F * white + 0.9F * self->glass_tint) * weight);
}

HOT void bsdf_make(bsdf *self, const bsdf_tables *tables, const gesso_material *m, vec to_eye, bool front)
{
    vec view, color = clamped(vec_from(m->base_color), 1),
              numbers = clamped((vec){m->metallic, m->roughness, m->specular, m->transmission}, 1);
    float metallic = numbers[0], specular = numbers[2], transmission = numbers[3],
          step = (m->ior - 1) / (fabsf(m->ior) + 1);
    memset(self->chances, 0, sizeof self->chances);
    self->albedo = self->passed = (vec){0};
    self->sheen_inverse = 0;
    self->uncoated = 1;
    self->axes = axes_facing(m->normal, to_eye, &view);
    if (m->clearcoat > 0)
        add_coat(self, tables, m, to_eye);
    float left = self->uncoated - (largest(vec_from(m->sheen_color)) > 0 ? add_sheen(self, tables, m, view) : 0);

    vec dielectric = clamped(step * step * vec_from(m->specular_color), 1) * specular,
        table = look_up(tables, view[2], numbers[1]);
    float strongest = largest(dielectric),
          unreflected = most(
              1 - (strongest * table[0] + specular * table[1]) * (1 + strongest * (1 / (table[0] + table[1]) - 1)), 0);
    bool is_volume = transmission > 0 && m->thickness > 0 && m->ior > 1.001F;
    float glazed = (1 - metallic) * (is_volume ? 1 - transmission : 1); /* A volume does its own reflecting. */
    self->base = (gloss){ggx_make(view, numbers[1], true)};
    add_lobe(self, LOBE_GLOSS,
             add_reflectance(&self->base, table, dielectric, specular, left * glazed) +
                 add_reflectance(&self->base, table, color, 1, left * metallic));

    left *= 1 - metallic;
    self->diffuse = color * (left * (1 - transmission) * least(1 - strongest, unreflected / (largest(color) + 1e-6F)));
    add_lobe(self, LOBE_DIFFUSE, self->diffuse);
    if (transmission > 0)
        self->passed = (is_volume && !front ? (vec){1, 1, 1} : color) * (left * transmission * unreflected);
    if (is_volume)
        add_volume(self, tables, m, front, left * transmission);
    else if (transmission > 0)
        add_sheet(self, tables, m, view);

    float scale = 1 / most(brightness(self->albedo), 1e-30F);
    for (int kind = 0; kind < LOBES; kind++)
        self->chances[kind] *= scale;
}

static inline vec gloss_value(const gloss *self, vec light, float chance, float *density)
{
    if (!(chance > 0 && light[2] > 0))
        return (vec){0};
    vec facet = unit(self->facets.view + light);
    float own, value = ggx_reflection(&self->facets, facet, light[2], &own), rest = most(1 - dot(light, facet), 0),
               fresnel = rest * rest * (rest * rest) * rest;
    *density += chance * own;
    return (self->head_on + (self->edge_on - self->head_on) * fresnel) * value;
}

static float sheen_value(const bsdf *self, vec light)
{
    vec view = self->base.facets.view;
    float aligned = unit(view + light)[2],
          fibres = (2 + self->sheen_inverse) * powf(most(1 - aligned * aligned, 1e-9F), 0.5F * self->sheen_inverse);
    return fibres * light[2] / (8 * PI * (light[2] + view[2] - light[2] * view[2]));
}

HOT vec bsdf_value(const bsdf *self, vec to_light, float *density)
{
    const float *chances = self->chances;
    vec light = into_basis(&self->axes, to_light);
    float cosine = most(light[2], 0) * (1 / PI);
    *density = chances[LOBE_DIFFUSE] * cosine;
    vec sum = self->diffuse * cosine + gloss_value(&self->base, light, chances[LOBE_GLOSS], density);
    if (self->sheen_inverse > 0 && cosine > 0)
        sum += self->sheen * sheen_value(self, light);
    if (chances[LOBE_COAT] > 0)
        sum += gloss_value(&self->coat, into_basis(&self->coat_axes, to_light), chances[LOBE_COAT], density);
    if (chances[LOBE_FROSTED] > 0)
        sum += gloss_value(&self->frosted, light * (vec){1, 1, -1}, chances[LOBE_FROSTED], density);
    if (chances[LOBE_GLASS] > 0) {
        float own, value = glass_value(&self->volume, light, &own) * self->glass_weight;
        sum += (light[2] > 0 ? (vec){1, 1, 1} : self->glass_tint) * value;
        *density += chances[LOBE_GLASS] * own;
    }
    return sum;
}

HOT lobe_kind bsdf_sample(const bsdf *self, vec random, vec *to_light)
{
    lobe_kind kind = 0;
    float choice = random[2];
    while (kind < LOBES && choice >= self->chances[kind])
        choice -= self->chances[kind++];
    vec light;
    if (kind == LOBE_DIFFUSE) {
        light = around_circle(random[1]) * sqrtf(random[0]) + (vec){0, 0, sqrtf(1 - random[0])};
    } else if (kind < LOBE_GLASS) {
        const ggx *facets = &(kind == LOBE_GLOSS  ? &self->base
                              : kind == LOBE_COAT ? &self->coat
                                                  : &self->frosted)
                                 ->facets;
        light = ggx_reflect(facets, ggx_facet(facets, random[0], random[1]));
        if (!(light[2] > 0))
            return LOBES;
        light[2] *= kind == LOBE_FROSTED ? -1 : 1;
    } else if (kind > LOBE_GLASS) {
        return kind;
    } else if (!glass_sample(&self->volume, random[0], random[1], choice / self->chances[kind], &light)) {
        return LOBES;
    }
    *to_light = out_of_basis(kind == LOBE_COAT ? &self->coat_axes : &self->axes, light);
    return kind;
}
