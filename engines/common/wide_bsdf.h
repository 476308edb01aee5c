/*
 * The commonest BSDFs, one in each lane: a diffuse lobe and a GGX lobe, perhaps under a coat. bsdf.c defines the
 * results, for one surface of any kind, and tests/scattering.c holds these functions to it.
 */
#ifndef COMMON_WIDE_BSDF_H
#define COMMON_WIDE_BSDF_H

#include "base/wide.h"
#include "engines/common/bsdf.h"

/* Four numbers of each lane's gesso_material, from the field `first` on. */
#define MATERIAL_FIELDS(materials, first) gather4(materials, offsetof(gesso_material, first))

typedef struct {
    floats3 normal;
    floats cos_view;
    floats alpha;
    floats3 table;   /* Its entry of the albedo table. */
    floats3 f0, f90; /* As in microfacet_lobe. */
    floats3 albedo;
} glossy_lanes;

/* Bilinear interpolation in a grid of vecs, whose rows are `stride` long. `x` and `y` count from the vec `first`. */
WIDE floats3 interpolate_grid(const vec *grid, ints first, ints stride, floats x, floats y)
{
    ints column = ints_from(x);
    ints row = ints_from(y);
    ints above = first + row * stride + column;
    ints below = above + stride;
    floats across = x - floats_from(column);
    floats down = y - floats_from(row);
    const floats weights[4] = {(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down};
    quad results[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        results[lane] = grid[above[lane]] * weights[0][lane] + grid[above[lane] + 1] * weights[1][lane] +
                        grid[below[lane]] * weights[2][lane] + grid[below[lane] + 1] * weights[3][lane];
    return load4(results).xyz;
}

/* Gives a lobe its shape, and no reflectance yet. The roughness is from 0 to 1. */
WIDE void glossy_shape(glossy_lanes *self, const bsdf_tables *tables, floats3 to_eye, floats3 normal, floats roughness)
{
    const float almost_last = ALBEDO_SIDE - 1.001F;
    self->alpha = at_least(roughness * roughness, GGX_MIN_ALPHA);
    self->normal = unit3(step3(normal, to_eye, at_least(MIN_VIEW_COSINE - dot3(normal, to_eye), 0)));
    self->cos_view = at_most(at_least(dot3(self->normal, to_eye), 1e-4F), 1);
    self->table = interpolate_grid(&tables->albedo[0][0], (ints){0}, (ints){0} + ALBEDO_SIDE,
                                   self->cos_view * almost_last, roughness * almost_last);
    self->f0 = (floats3){0};
    self->f90 = (floats3){0};
}

WIDE floats glossy_missing_energy(const glossy_lanes *self)
{
    return 1 / (self->table.x + self->table.y) - 1;
}

WIDE void glossy_add_reflectance(glossy_lanes *self, floats3 f0, floats f90, floats weight)
{
    floats3 gain = scale3(step3(grey3(floats_of(1)), f0, glossy_missing_energy(self)), weight);
    self->f0 = add3(self->f0, mul3(f0, gain));
    self->f90 = step3(self->f90, gain, f90);
    self->albedo = step3(scale3(self->f0, self->table.x), self->f90, self->table.y);
}

/* Gives the specular lobe its reflectance, and returns the diffuse lobe's. `weight` is the light that a
 * coat has left. */
WIDE floats3 glossy_add_base(glossy_lanes *self, const void *const materials[LANES], floats weight)
{
    floats4 color_and_metallic = MATERIAL_FIELDS(materials, base_color);
    floats4 specular_inputs = MATERIAL_FIELDS(materials, specular);
    floats ior = MATERIAL_FIELDS(materials, emission).w;
    floats3 color = clamped3(color_and_metallic.xyz, 1);
    floats metallic = saturate(color_and_metallic.w);
    floats specular = saturate(specular_inputs.xyz.x);
    floats3 specular_color = {specular_inputs.xyz.y, specular_inputs.xyz.z, specular_inputs.w};
    floats amplitude = (ior - 1) / (floats_abs(ior) + 1);
    floats3 dielectric_f0 = scale3(clamped3(scale3(specular_color, amplitude * amplitude), 1), specular);
    glossy_add_reflectance(self, dielectric_f0, specular, weight * (1 - metallic));
    glossy_add_reflectance(self, color, floats_of(1), weight * metallic);

    floats max_f0 = largest3(dielectric_f0);
    floats scattered_once = max_f0 * self->table.x + specular * self->table.y;
    floats unreflected = at_least(1 - scattered_once * (1 + max_f0 * glossy_missing_energy(self)), 0);
    floats entering = floats_min(1 - max_f0, unreflected / (largest3(color) + 1e-6F));
    return scale3(color, weight * (1 - metallic) * entering);
}

WIDE floats smith_roots(floats alpha_squared, floats cosine)
{
    return floats_sqrt(alpha_squared + (1 - alpha_squared) * cosine * cosine);
}

WIDE floats3 schlick_fresnels(floats3 f0, floats3 f90, floats cosine)
{
    floats x = at_least(1 - cosine, 0);
    return lerp3(f0, f90, x * x * (x * x) * x);
}

/* Whether bsdf_make would give a material only the diffuse and the specular lobe. */
static inline bool has_two_lobes(const gesso_material *material)
{
    return !(material->clearcoat > 0 || material->transmission > 0 || largest(vec_from(material->sheen_color)) > 0);
}

/* What to do for one surface that has only those two lobes. */
typedef struct {
    bsdf *surface;
    const gesso_material *material; /* For bsdf_make_several. */
    vec direction;                  /* To the eye, or for bsdf_value_several to the light. */
    vec *value;                     /* For that function's results. */
    float *pdf;
} bsdf_task;

/* These do what bsdf_make and bsdf_value do. */
void bsdf_make_several(const bsdf_tables *tables, const bsdf_task *tasks, size_t count);
void bsdf_value_several(const bsdf_task *tasks, size_t count);

#endif
