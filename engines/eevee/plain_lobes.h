/* The lobes of plain surfaces (plain.h). It computes what make_surface and lobes_of do, for one surface
 * in each lane. */
#ifndef EEVEE_PLAIN_LOBES_H
#define EEVEE_PLAIN_LOBES_H

#include "engines/common/wide_bsdf.h"
#include "engines/eevee/plain.h"

#define RECEIVER_FIELDS(surfaces, first) gather4((surfaces)->receivers, offsetof(receiver, first))

/* A glossy lobe, with the fields of `lobe`. */
typedef struct {
    glossy_lanes ggx;
    floats3 axis;
    floats roughness, own_probes;
} glossy_layer;

enum { SPECULAR_LAYER, COAT_LAYER, GLOSSY_LAYERS };

typedef struct {
    floats3 position, face_normal, to_eye;
    floats width, weight; /* Of the pixel's footprint, and in the pixel. */
    floats3 diffuse, emission;
    floats occlusion;
    glossy_layer layers[GLOSSY_LAYERS];
    int layer_count; /* The coat counts if any lane has one. */
} plain_lobes;

/* The alpha that roughen_by_curvature adds. */
WIDE floats curvature_alpha(const plain_lobes *self, floats3 normal, floats object_size)
{
    floats3 tilt = sub3(normal, self->face_normal);
    return floats_where(dot3(tilt, tilt) > FLAT_TILT_SQUARED,
                        at_most(CURVATURE_DEVIATION * self->width / object_size, MAX_CURVATURE_ALPHA));
}

WIDE void shape_layer(glossy_layer *layer, const lit_scene *scene, floats3 to_eye, floats3 normal, floats roughness,
                      floats added_alpha)
{
    floats own_alpha = saturate(roughness) * saturate(roughness);
    floats alpha = floats_sqrt(own_alpha * own_alpha + added_alpha * added_alpha);
    alpha = at_most(at_least(alpha, GGX_MIN_ALPHA), 1);
    layer->roughness = floats_sqrt(alpha);
    glossy_shape(&layer->ggx, &scene->tables, to_eye, normal, layer->roughness);

    floats3 mirrored = sub3(scale3(layer->ggx.normal, 2 * layer->ggx.cos_view), to_eye);
    floats smoothness = (1 - alpha) * (floats_sqrt(1 - alpha) + alpha);
    layer->axis = unit3(lerp3(layer->ggx.normal, mirrored, smoothness));
}

WIDE void find_own_probes(glossy_layer *layer, const quality *settings, floats size_in_pixels)
{
    floats visibility = saturate(2 * size_in_pixels * largest3(layer->ggx.albedo) * (1 / NOTICED_REFLECTION) - 1);
    floats smoothness = saturate((settings->reflection_roughness - layer->roughness) * (1 / OWN_PROBES_FADE));
    layer->own_probes = smoothness * visibility * (float)settings->reflections;
}

/* Returns what the coat leaves of the light. */
WIDE floats add_coats(plain_lobes *self, const lit_scene *scene, const plain_surfaces *surfaces, floats added_alpha)
{
    floats3 inputs = MATERIAL_FIELDS(surfaces->materials, clearcoat).xyz;
    ints has_coat = inputs.x > 0;
    self->layer_count = any_lane(has_coat) ? GLOSSY_LAYERS : 1;
    if (self->layer_count == 1)
        return floats_of(1);
    glossy_layer *coat = &self->layers[COAT_LAYER];
    floats3 normal = select3(has_coat, MATERIAL_FIELDS(surfaces->materials, clearcoat_normal).xyz, self->face_normal);
    shape_layer(coat, scene, self->to_eye, normal, inputs.y, added_alpha);
    glossy_add_reflectance(&coat->ggx, grey3(floats_of(COAT_F0)), floats_of(1), saturate(inputs.x));
    return 1 - coat->ggx.albedo.x;
}

WIDE void plain_lobes_make(plain_lobes *self, const lit_scene *scene, const plain_surfaces *surfaces)
{
    floats3 footprint = RECEIVER_FIELDS(surfaces, width).xyz;
    self->position = RECEIVER_FIELDS(surfaces, place.position).xyz;
    self->face_normal = RECEIVER_FIELDS(surfaces, place.face_normal).xyz;
    self->to_eye = RECEIVER_FIELDS(surfaces, to_eye).xyz;
    self->width = footprint.x;
    self->weight = footprint.y;

    floats4 normal_and_occlusion = MATERIAL_FIELDS(surfaces->materials, normal);
    floats roughness = MATERIAL_FIELDS(surfaces->materials, roughness).xyz.x;
    floats added_alpha = curvature_alpha(self, normal_and_occlusion.xyz, surfaces->object_size);
    floats weight = add_coats(self, scene, surfaces, added_alpha);
    glossy_layer *base = &self->layers[SPECULAR_LAYER];
    shape_layer(base, scene, self->to_eye, normal_and_occlusion.xyz, roughness, added_alpha);
    self->diffuse = glossy_add_base(&base->ggx, surfaces->materials, weight);
    self->emission = scale3(clamped3(MATERIAL_FIELDS(surfaces->materials, emission).xyz, MAX_RADIANCE), weight);
    self->occlusion = saturate(normal_and_occlusion.w);
    for (int i = 0; i < self->layer_count; i++)
        find_own_probes(&self->layers[i], &scene->quality, surfaces->object_size / self->width);
}

/* The lobe times the cosine, for a light of this angular radius. It computes what light_packet_reflect does. */
WIDE floats3 glossy_value(const glossy_lanes *self, floats3 to_eye, floats3 to_light, floats sine)
{
    floats3 half_vector = add3(to_light, to_eye);
    floats squared = at_least(dot3(half_vector, half_vector), 1e-12F);
    floats height = dot3(half_vector, self->normal);
    floats3 along_surface = step3(half_vector, self->normal, -height);

    floats cos_light = at_least(dot3(to_light, self->normal), 0);
    floats alpha_squared = at_most(self->alpha * self->alpha + HIGHLIGHT_WIDENING * sine * sine, 1);
    floats ndf_root = dot3(along_surface, along_surface) + height * height * alpha_squared;
    floats masking =
        cos_light * smith_roots(alpha_squared, self->cos_view) + self->cos_view * smith_roots(alpha_squared, cos_light);
    floats value =
        alpha_squared * squared * squared * cos_light / at_least(2 * PI * ndf_root * ndf_root * masking, 1e-30F);
    return scale3(schlick_fresnels(self->f0, self->f90, 0.5F * floats_sqrt(squared)), value);
}

#endif
