/* Materials, textures and images. No image is decoded here. */
#include "scene/gltf/gltf.h"

#include <string.h>

#define PBR "pbrMetallicRoughness"
#define UNLIT "KHR_materials_unlit"
#define LEGACY "KHR_materials_pbrSpecularGlossiness"

static const struct {
    const char *owner;  /* An extension, PBR, or NULL for the material itself. */
    const char *factor; /* A field of the owner or, if it starts with a dot, of the texture. */
    const char *texture;
    size_t width;
} inputs[MATERIAL_GLTF_INPUTS] = {
    [MATERIAL_BASE_COLOR] = {PBR, "baseColorFactor", "baseColorTexture", 4},
    [MATERIAL_METALLIC] = {PBR, "metallicFactor", "metallicRoughnessTexture", 1},
    [MATERIAL_ROUGHNESS] = {PBR, "roughnessFactor", "metallicRoughnessTexture", 1},
    [MATERIAL_NORMAL] = {NULL, ".scale", "normalTexture", 1},
    [MATERIAL_OCCLUSION] = {NULL, ".strength", "occlusionTexture", 1},
    [MATERIAL_EMISSION] = {NULL, "emissiveFactor", "emissiveTexture", 3},
    [MATERIAL_EMISSION_STRENGTH] = {"KHR_materials_emissive_strength", "emissiveStrength", NULL, 1},
    [MATERIAL_IOR] = {"KHR_materials_ior", "ior", NULL, 1},
    [MATERIAL_SPECULAR] = {"KHR_materials_specular", "specularFactor", "specularTexture", 1},
    [MATERIAL_SPECULAR_COLOR] = {"KHR_materials_specular", "specularColorFactor", "specularColorTexture", 3},
    [MATERIAL_CLEARCOAT] = {"KHR_materials_clearcoat", "clearcoatFactor", "clearcoatTexture", 1},
    [MATERIAL_CLEARCOAT_ROUGHNESS] = {"KHR_materials_clearcoat", "clearcoatRoughnessFactor",
                                      "clearcoatRoughnessTexture", 1},
    [MATERIAL_CLEARCOAT_NORMAL] = {"KHR_materials_clearcoat", ".scale", "clearcoatNormalTexture", 1},
    [MATERIAL_SHEEN_COLOR] = {"KHR_materials_sheen", "sheenColorFactor", "sheenColorTexture", 3},
    [MATERIAL_SHEEN_ROUGHNESS] = {"KHR_materials_sheen", "sheenRoughnessFactor", "sheenRoughnessTexture", 1},
    [MATERIAL_TRANSMISSION] = {"KHR_materials_transmission", "transmissionFactor", "transmissionTexture", 1},
    [MATERIAL_THICKNESS] = {"KHR_materials_volume", "thicknessFactor", "thicknessTexture", 1},
    [MATERIAL_ATTENUATION_DISTANCE] = {"KHR_materials_volume", "attenuationDistance", NULL, 1},
    [MATERIAL_ATTENUATION_COLOR] = {"KHR_materials_volume", "attenuationColor", NULL, 3},
    [MATERIAL_DISPERSION] = {"KHR_materials_dispersion", "dispersion", NULL, 1},
    [MATERIAL_IRIDESCENCE] = {"KHR_materials_iridescence", "iridescenceFactor", "iridescenceTexture", 1},
    [MATERIAL_IRIDESCENCE_IOR] = {"KHR_materials_iridescence", "iridescenceIor", NULL, 1},
    [MATERIAL_IRIDESCENCE_THINNEST] = {"KHR_materials_iridescence", "iridescenceThicknessMinimum", NULL, 1},
    [MATERIAL_IRIDESCENCE_THICKEST] = {"KHR_materials_iridescence", "iridescenceThicknessMaximum",
                                       "iridescenceThicknessTexture", 1},
    [MATERIAL_ANISOTROPY] = {"KHR_materials_anisotropy", "anisotropyStrength", "anisotropyTexture", 1},
    [MATERIAL_ANISOTROPY_ROTATION] = {"KHR_materials_anisotropy", "anisotropyRotation", NULL, 1},
    [MATERIAL_DIFFUSE_TRANSMISSION] = {"KHR_materials_diffuse_transmission", "diffuseTransmissionFactor",
                                       "diffuseTransmissionTexture", 1},
    [MATERIAL_DIFFUSE_TRANSMISSION_COLOR] = {"KHR_materials_diffuse_transmission", "diffuseTransmissionColorFactor",
                                             "diffuseTransmissionColorTexture", 3},
    [MATERIAL_LEGACY_DIFFUSE] = {LEGACY, "diffuseFactor", "diffuseTexture", 4},
    [MATERIAL_LEGACY_SPECULAR] = {LEGACY, "specularFactor", "specularGlossinessTexture", 3},
    [MATERIAL_LEGACY_GLOSSINESS] = {LEGACY, "glossinessFactor", "specularGlossinessTexture", 1},
};

bool gltf_is_material_extension(const char *name)
{
    for (int i = 0; i < MATERIAL_GLTF_INPUTS; i++)
        if (g_strcmp0(inputs[i].owner, name) == 0)
            return true;
    return strcmp(name, UNLIT) == 0;
}

static void read_texture_use(gltf *reader, json_t *json, material_input *input)
{
    json_t *transform = gltf_extension(reader, json, "KHR_texture_transform");
    size_t uv_set = gltf_size(reader, transform, "texCoord", gltf_size(reader, json, "texCoord", 0));
    input->texture = gltf_index(reader, gltf_require(reader, json, "index"), "index", reader->scene->texture_count);
    input->uv_set = (int)MIN(uv_set, MATERIAL_LAST_UV_SET);
    input->uv_rotation = gltf_number(reader, transform, "rotation", 0);
    gltf_numbers(reader, transform, "offset", input->uv_offset, 2);
    gltf_numbers(reader, transform, "scale", input->uv_scale, 2);
}

/* `input` has the defaults. */
static void read_input(gltf *reader, json_t *material, int kind, material_input *input)
{
    const char *name = inputs[kind].owner, *factor = inputs[kind].factor;
    json_t *owner = !name                    ? material
                    : strcmp(name, PBR) == 0 ? gltf_object(reader, material, name)
                                             : gltf_extension(reader, material, name);
    json_t *texture = inputs[kind].texture ? gltf_object(reader, owner, inputs[kind].texture) : NULL;
    bool is_of_texture = *factor == '.';
    if (texture)
        read_texture_use(reader, texture, input);
    if (inputs[kind].width > 1)
        gltf_numbers(reader, owner, factor, input->factor, inputs[kind].width);
    else
        input->factor[0] =
            gltf_number(reader, is_of_texture ? texture : owner, factor + is_of_texture, input->factor[0]);
}

/* The path within a material of one of an input's fields. The caller frees it. */
static char *path_of(int kind, const char *field, const char *more)
{
    const char *owner = inputs[kind].owner;
    return g_strconcat(owner && strcmp(owner, PBR) != 0 ? "extensions/" : "", owner ? owner : "", owner ? "/" : "",
                       field, more, NULL);
}

uint32_t gltf_find_material_property(const char *path, size_t *offset)
{
#define TRANSFORM "/extensions/KHR_texture_transform/"
    for (int kind = 0; kind < MATERIAL_GLTF_INPUTS; kind++) {
        const char *factor = inputs[kind].factor, *texture = inputs[kind].texture;
        g_autofree char *in_texture = g_strconcat("/", factor + 1, NULL);
        const struct {
            const char *field, *more;
            size_t offset, width;
        } properties[] = {{*factor == '.' ? texture : factor, *factor == '.' ? in_texture : "",
                           offsetof(material_input, factor), inputs[kind].width},
                          {texture, TRANSFORM "offset", offsetof(material_input, uv_offset), 2},
                          {texture, TRANSFORM "scale", offsetof(material_input, uv_scale), 2},
                          {texture, TRANSFORM "rotation", offsetof(material_input, uv_rotation), 1}};
        for (size_t i = 0; i < G_N_ELEMENTS(properties) && properties[i].field; i++) {
            g_autofree char *own = path_of(kind, properties[i].field, properties[i].more);
            *offset = offsetof(scene_material, inputs) + (size_t)kind * sizeof(material_input) + properties[i].offset;
            if (strcmp(own, path) == 0)
                return (uint32_t)MAX(properties[i].width, 1);
        }
    }
    return 0;
}

/* The importer's formats have an image for each of these, where glTF packs several into one. */
static void read_separate_maps(gltf *reader, json_t *maps, scene_material *material)
{
    static const struct {
        const char *name;
        material_input_kind kind;
        gesso_channel channel;
        unsigned treatment;
    } kinds[] = {{"opacity", MATERIAL_OPACITY, .treatment = IMAGE_AS_MASK},
                 {"bumps", MATERIAL_NORMAL, .treatment = IMAGE_AS_BUMPS},
                 {"roughness", MATERIAL_ROUGHNESS, GESSO_RED_CHANNEL},
                 {"metallic", MATERIAL_METALLIC, GESSO_RED_CHANNEL}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        json_t *map = gltf_object(reader, maps, kinds[i].name);
        material_input *input = &material->inputs[kinds[i].kind];
        if (!map)
            continue;
        read_texture_use(reader, map, input);
        input->channel = kinds[i].channel;
        input->treatment = kinds[i].treatment;
    }
    material->shares_matte = gltf_bool(reader, maps, "sharesMatte");
    if (material->inputs[MATERIAL_OPACITY].texture >= 0)
        material->inputs[MATERIAL_BASE_COLOR].channel = GESSO_COLOR_CHANNELS;
}

void gltf_read_material(gltf *reader, json_t *json)
{
    scene_material material = scene_material_new(gltf_name(reader, json, "material"));
    material.alpha = gltf_choice(reader, json, "alphaMode", (const char *[]){"OPAQUE", "MASK", "BLEND", NULL});
    material.alpha_cutoff = gltf_number(reader, json, "alphaCutoff", material.alpha_cutoff);
    material.two_sided = gltf_bool(reader, json, "doubleSided");
    material.unlit = gltf_extension(reader, json, UNLIT) != NULL;
    material.specular_glossiness = gltf_extension(reader, json, LEGACY) != NULL;
    for (int kind = 0; kind < MATERIAL_GLTF_INPUTS; kind++)
        read_input(reader, json, kind, &material.inputs[kind]);
    if (reader->is_imported)
        read_separate_maps(reader, gltf_object(reader, json, "extras"), &material);
    scene_add_material(reader->scene, &material);
}

static int sampler_field(gltf *reader, json_t *sampler, const char *key, size_t otherwise)
{
    size_t number = gltf_size(reader, sampler, key, otherwise);
    return (int)MIN(number, UINT16_MAX);
}

void gltf_read_texture(gltf *reader, json_t *json)
{
    json_t *webp = gltf_extension(reader, json, "EXT_texture_webp");
    json_t *sampler =
        gltf_item(reader, "samplers", gltf_index(reader, json, "sampler", gltf_count(reader, "samplers")));
    scene_texture texture = {
        .image = gltf_index(reader, webp ? webp : json, "source", reader->scene->image_count),
        .mag_filter = sampler_field(reader, sampler, "magFilter", 0),
        .min_filter = sampler_field(reader, sampler, "minFilter", 0),
        .wrap_s = sampler_field(reader, sampler, "wrapS", SCENE_REPEAT),
        .wrap_t = sampler_field(reader, sampler, "wrapT", SCENE_REPEAT),
    };
    if (texture.image < 0 && gltf_extension(reader, json, "KHR_texture_basisu"))
        gltf_invalid(reader, SCENE_KTX_ADVICE);
    scene_add_texture(reader->scene, &texture);
}

void gltf_read_image(gltf *reader, json_t *json)
{
    scene_image *image = &(scene_image){0};
    const char *uri = gltf_string(reader, json, "uri"), *base64 = uri ? gltf_base64(reader, uri) : NULL;
    image->name = gltf_name(reader, json, "image");
    if (base64) {
        image->base64 = scene_keep(reader->scene, g_strdup(base64));
    } else if (uri) {
        image->path = *uri ? gltf_path(reader, uri, "texture", false) : NULL;
    } else {
        gltf_bytes bytes = gltf_view(reader, json);
        image->data = bytes.data;
        image->size = bytes.size;
    }
    scene_add_image(reader->scene, image);
}
