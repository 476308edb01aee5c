/* The lobes of plain surfaces (plain.h). It computes what bsdf_make and lobes_of do, for one surface in each lane. */
#ifndef EEVEE_PLAIN_BSDF_H
#define EEVEE_PLAIN_BSDF_H

#include "engines/eevee/plain.h"

#define MATERIAL_FIELDS(surfaces, first) gather4((surfaces)->materials, offsetof(gesso_material, first))
#define RECEIVER_FIELDS(surfaces, first) gather4((surfaces)->receivers, offsetof(receiver, first))

typedef struct {
    floats3 normal;
    floats cos_view;
    floats roughness, alpha;
    floats3 f0, f90; /* As in microfacet_lobe. */
    floats3 albedo, axis;
    floats own_probes;
} glossy_lanes;

enum { SPECULAR_LAYER, COAT_LAYER, GLOSSY_LAYERS };

typedef struct {
    floats3 position, face_normal, to_eye;
    floats width, weight; /* Of the pixel's footprint, and in the pixel. */
    floats3 diffuse, emission;
    floats occlusion;
    glossy_lanes layers[GLOSSY_LAYERS];
    int layer_count; /* The coat counts if any lane has one. */
} plain_bsdf;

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

/* The alpha that roughen_by_curvature adds. */
WIDE floats curvature_alpha(const plain_bsdf *self, floats3 normal, floats object_size)
{
    floats3 tilt = sub3(normal, self->face_normal);
    return floats_where(dot3(tilt, tilt) > FLAT_TILT_SQUARED,
                        at_most(CURVATURE_DEVIATION * self->width / object_size, MAX_CURVATURE_ALPHA));
}

/* Gives a lobe its shape and no reflectance yet. Returns its entry of the albedo table. */
WIDE floats3 shape_glossy(glossy_lanes *layer, const lit_scene *scene, floats3 to_eye, floats3 normal, floats roughness,
                          floats added_alpha)
{
    roughness = saturate(roughness);
    floats own_alpha = roughness * roughness;
    layer->alpha = at_most(at_least(floats_sqrt(own_alpha * own_alpha + added_alpha * added_alpha), GGX_MIN_ALPHA), 1);
    layer->roughness = floats_sqrt(layer->alpha);
    layer->normal = unit3(step3(normal, to_eye, at_least(MIN_VIEW_COSINE - dot3(normal, to_eye), 0)));
    layer->cos_view = at_most(at_least(dot3(layer->normal, to_eye), 1e-4F), 1);
    layer->f0 = (floats3){0};
    layer->f90 = (floats3){0};
    layer->albedo = (floats3){0};

    floats3 mirrored = sub3(scale3(layer->normal, 2 * layer->cos_view), to_eye);
    floats smoothness = (1 - layer->alpha) * (floats_sqrt(1 - layer->alpha) + layer->alpha);
    layer->axis = unit3(lerp3(layer->normal, mirrored, smoothness));

    const float almost_last = ALBEDO_SIDE - 1.001F;
    return interpolate_grid(&scene->tables.albedo[0][0], (ints){0}, (ints){0} + ALBEDO_SIDE,
                            layer->cos_view * almost_last, layer->roughness * almost_last);
}

WIDE floats missing_energies(floats3 table)
{
    return 1 / (table.x + table.y) - 1;
}

WIDE void add_reflectances(glossy_lanes *layer, floats3 table, floats3 f0, floats f90, floats weight)
{
    floats3 gain = scale3(step3(grey3(floats_of(1)), f0, missing_energies(table)), weight);
    layer->f0 = add3(layer->f0, mul3(f0, gain));
    layer->f90 = step3(layer->f90, gain, f90);
    layer->albedo = step3(scale3(layer->f0, table.x), layer->f90, table.y);
}

WIDE void find_own_probes(glossy_lanes *layer, const quality *settings, floats size_in_pixels)
{
    floats visibility = saturate(2 * size_in_pixels * largest3(layer->albedo) * (1 / NOTICED_REFLECTION) - 1);
    floats smoothness = saturate((settings->reflection_roughness - layer->roughness) * (1 / OWN_PROBES_FADE));
    layer->own_probes = smoothness * visibility * (float)settings->reflections;
}

/* Returns what the coat leaves of the light. */
WIDE floats add_coats(plain_bsdf *self, const lit_scene *scene, const plain_surfaces *surfaces, floats added_alpha)
{
    floats3 inputs = MATERIAL_FIELDS(surfaces, clearcoat).xyz;
    ints has_coat = inputs.x > 0;
    self->layer_count = any_lane(has_coat) ? GLOSSY_LAYERS : 1;
    if (self->layer_count == 1)
        return floats_of(1);
    glossy_lanes *coat = &self->layers[COAT_LAYER];
    floats3 normal = select3(has_coat, MATERIAL_FIELDS(surfaces, clearcoat_normal).xyz, self->face_normal);
    floats3 table = shape_glossy(coat, scene, self->to_eye, normal, inputs.y, added_alpha);
    add_reflectances(coat, table, grey3(floats_of(COAT_F0)), floats_of(1), saturate(inputs.x));
    return 1 - coat->albedo.x;
}

WIDE void plain_bsdf_make(plain_bsdf *self, const lit_scene *scene, const plain_surfaces *surfaces)
{
    floats3 footprint = RECEIVER_FIELDS(surfaces, width).xyz;
    self->position = RECEIVER_FIELDS(surfaces, place.position).xyz;
    self->face_normal = RECEIVER_FIELDS(surfaces, place.face_normal).xyz;
    self->to_eye = RECEIVER_FIELDS(surfaces, to_eye).xyz;
    self->width = footprint.x;
    self->weight = footprint.y;

    floats4 color_and_metallic = MATERIAL_FIELDS(surfaces, base_color);
    floats4 normal_and_occlusion = MATERIAL_FIELDS(surfaces, normal);
    floats4 emission_and_ior = MATERIAL_FIELDS(surfaces, emission);
    floats4 specular_inputs = MATERIAL_FIELDS(surfaces, specular);
    floats roughness = MATERIAL_FIELDS(surfaces, roughness).xyz.x;
    floats3 color = clamped3(color_and_metallic.xyz, 1);
    floats metallic = saturate(color_and_metallic.w);
    floats specular = saturate(specular_inputs.xyz.x);
    floats3 specular_color = {specular_inputs.xyz.y, specular_inputs.xyz.z, specular_inputs.w};
    floats amplitude = (emission_and_ior.w - 1) / (floats_abs(emission_and_ior.w) + 1);
    floats3 dielectric_f0 = scale3(clamped3(scale3(specular_color, amplitude * amplitude), 1), specular);

    floats added_alpha = curvature_alpha(self, normal_and_occlusion.xyz, surfaces->object_size);
    floats weight = add_coats(self, scene, surfaces, added_alpha);
    glossy_lanes *base = &self->layers[SPECULAR_LAYER];
    floats3 table = shape_glossy(base, scene, self->to_eye, normal_and_occlusion.xyz, roughness, added_alpha);
    add_reflectances(base, table, dielectric_f0, specular, weight * (1 - metallic));
    add_reflectances(base, table, color, floats_of(1), weight * metallic);

    floats max_f0 = largest3(dielectric_f0);
    floats reflected = (max_f0 * table.x + specular * table.y) * (1 + max_f0 * missing_energies(table));
    floats entering = floats_min(1 - max_f0, at_least(1 - reflected, 0) / (largest3(color) + 1e-6F));
    self->diffuse = scale3(color, weight * (1 - metallic) * entering);
    self->emission = scale3(clamped3(emission_and_ior.xyz, MAX_RADIANCE), weight);
    self->occlusion = saturate(normal_and_occlusion.w);
    for (int i = 0; i < self->layer_count; i++)
        find_own_probes(&self->layers[i], &scene->quality, surfaces->object_size / self->width);
}

/* The lobe times the cosine, for a light of this angular radius. It computes what light_packet_reflect does. */
WIDE floats3 glossy_value(const glossy_lanes *layer, floats3 to_eye, floats3 to_light, floats sine)
{
    floats3 half_vector = add3(to_light, to_eye);
    floats squared = at_least(dot3(half_vector, half_vector), 1e-12F);
    floats height = dot3(half_vector, layer->normal);
    floats3 along_surface = step3(half_vector, layer->normal, -height);

    floats cos_light = at_least(dot3(to_light, layer->normal), 0);
    floats cos_view = layer->cos_view;
    floats alpha_squared = at_most(layer->alpha * layer->alpha + HIGHLIGHT_WIDENING * sine * sine, 1);
    floats ndf_root = dot3(along_surface, along_surface) + height * height * alpha_squared;
    floats masking = cos_light * floats_sqrt(alpha_squared + (1 - alpha_squared) * cos_view * cos_view) +
                     cos_view * floats_sqrt(alpha_squared + (1 - alpha_squared) * cos_light * cos_light);
    floats value =
        alpha_squared * squared * squared * cos_light / at_least(2 * PI * ndf_root * ndf_root * masking, 1e-30F);
    floats grazing = at_least(1 - 0.5F * floats_sqrt(squared), 0);
    floats schlick = grazing * grazing * (grazing * grazing) * grazing;
    return scale3(lerp3(layer->f0, layer->f90, schlick), value);
}

#endif
