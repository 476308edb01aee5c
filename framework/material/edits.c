#include "framework/material/edits.h"

#define INPUT(key, name)                                                                                               \
    {                                                                                                                  \
        offsetof(surface_keys, key), SURFACE_##name, MATERIAL_##name                                                   \
    }

/* All but the alpha, which is the fourth number of the colour, and the anisotropy's direction, which has no factor. */
static const struct {
    size_t offset;
    surface_input of_graph;
    material_input_kind of_material;
} inputs[] = {
    INPUT(base_color, BASE_COLOR),
    INPUT(metallic, METALLIC),
    INPUT(roughness, ROUGHNESS),
    INPUT(normal, NORMAL),
    INPUT(occlusion, OCCLUSION),
    INPUT(emission, EMISSION),
    INPUT(ior, IOR),
    INPUT(specular, SPECULAR),
    INPUT(specular_color, SPECULAR_COLOR),
    INPUT(clearcoat, CLEARCOAT),
    INPUT(clearcoat_roughness, CLEARCOAT_ROUGHNESS),
    INPUT(clearcoat_normal, CLEARCOAT_NORMAL),
    INPUT(sheen_color, SHEEN_COLOR),
    INPUT(sheen_roughness, SHEEN_ROUGHNESS),
    INPUT(transmission, TRANSMISSION),
    INPUT(thickness, THICKNESS),
    INPUT(attenuation_color, ATTENUATION_COLOR),
    INPUT(attenuation_distance, ATTENUATION_DISTANCE),
    INPUT(anisotropy, ANISOTROPY),
    INPUT(anisotropy_rotation, ANISOTROPY_ROTATION),
    INPUT(iridescence, IRIDESCENCE),
    INPUT(iridescence_ior, IRIDESCENCE_IOR),
    {offsetof(surface_keys, iridescence_thickness), SURFACE_IRIDESCENCE_THICKNESS, MATERIAL_IRIDESCENCE_THICKEST},
    INPUT(dispersion, DISPERSION),
    INPUT(diffuse_transmission, DIFFUSE_TRANSMISSION),
    INPUT(diffuse_transmission_color, DIFFUSE_TRANSMISSION_COLOR),
};

material_input_kind material_input_of(surface_input input)
{
    size_t i = 0;
    while (inputs[i].of_graph != input)
        i++;
    return inputs[i].of_material;
}

/* Specular and glossiness can't express a metal or an index of refraction, so such a material changes its model. */
static void convert_to_metallic_roughness(scene_material *material)
{
    material->specular_glossiness = false;
    material->inputs[MATERIAL_BASE_COLOR] = material->inputs[MATERIAL_LEGACY_DIFFUSE];
    material->inputs[MATERIAL_METALLIC] = (material_input){.texture = -1};
    material->inputs[MATERIAL_ROUGHNESS] =
        (material_input){{1 - material->inputs[MATERIAL_LEGACY_GLOSSINESS].factor[0]}, .texture = -1};
}

static material_input *input_for(scene_material *material, material_input_kind kind)
{
    if (kind == MATERIAL_BASE_COLOR)
        return &material->inputs[material_color_input(material)];
    bool is_legacy = material->specular_glossiness && kind == MATERIAL_SPECULAR_COLOR;
    return &material->inputs[is_legacy ? MATERIAL_LEGACY_SPECULAR : kind];
}

void material_edit(scene_material *material, const surface_keys *keys, color_matrix to_rec709)
{
    if (material->specular_glossiness && (keys->metallic.node || keys->ior.node))
        convert_to_metallic_roughness(material);
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const setting *value = &G_STRUCT_MEMBER(setting, keys, inputs[i].offset);
        double *factor = input_for(material, inputs[i].of_material)->factor;
        if (!value->node)
            continue;
        bool is_color = surface_inputs[inputs[i].of_graph].type == SOCKET_COLOR;
        for (int c = 0; c < (is_color ? 3 : 1); c++)
            factor[c] = value->numbers[c];
        if (is_color)
            color_apply(&to_rec709, factor);
    }
    if (keys->roughness.node)
        material->inputs[MATERIAL_LEGACY_GLOSSINESS].factor[0] = 1 - keys->roughness.number;
    if (keys->anisotropy_rotation.node)
        material->inputs[MATERIAL_ANISOTROPY_ROTATION].factor[0] = keys->anisotropy_rotation.number * G_PI / 180;
    if (keys->emission.node)
        material->inputs[MATERIAL_EMISSION_STRENGTH].factor[0] = 1;
    if (keys->alpha.node)
        material->inputs[material_color_input(material)].factor[3] = keys->alpha.number;
    if (keys->alpha.node && keys->alpha.number < 1 && material->alpha == MATERIAL_OPAQUE)
        material->alpha = MATERIAL_BLEND;
}

void material_edit_graph(material_graph *graph, const surface_keys *keys)
{
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const setting *value = &G_STRUCT_MEMBER(setting, keys, inputs[i].offset);
        socket_type type = surface_inputs[inputs[i].of_graph].type;
        if (value->node && type != SOCKET_VECTOR)
            graph->surface[inputs[i].of_graph] =
                type == SOCKET_COLOR ? graph_triple(type, value->numbers) : graph_float(value->number);
    }
    if (keys->alpha.node)
        graph_set_alpha(graph, graph_float(keys->alpha.number), -1);
}

surface_keys material_describe(const scene_material *source, color_matrix from_rec709)
{
    scene_material material = *source;
    if (material.specular_glossiness)
        convert_to_metallic_roughness(&material);
    surface_keys keys = {.alpha.number = material.inputs[MATERIAL_BASE_COLOR].factor[3]};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        for (int c = 0; c < 3; c++)
            G_STRUCT_MEMBER(setting, &keys, inputs[i].offset).numbers[c] =
                MIN(material.inputs[inputs[i].of_material].factor[c], G_MAXFLOAT);
    keys.anisotropy_rotation.number *= 180 / G_PI;
    color_apply(&from_rec709, keys.base_color.numbers);
    color_apply(&from_rec709, keys.emission.numbers);
    return keys;
}
