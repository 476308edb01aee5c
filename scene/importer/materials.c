/*
 * Translates Assimp's materials into glTF's metallic-roughness model. Physical parameters are taken where a format has
 * them, and otherwise derived from Phong's.
 */
#include "scene/importer/importer.h"

#include <math.h>

#define DEFAULT_ROUGHNESS 0.6F /* For a material that has no Phong exponent. */

typedef struct {
    importer *importer;
    const struct aiMaterial *source;
} builder;

typedef struct {
    const char *name; /* NULL if there is none. */
    enum aiTextureType type;
    unsigned uv_set;
    int sampler;
} slot;

static float number(const builder *self, const char *key, unsigned type, unsigned index, float otherwise)
{
    float value;
    return aiGetMaterialFloatArray(self->source, key, type, index, &value, NULL) == aiReturn_SUCCESS && isfinite(value)
               ? value
               : otherwise;
}

static struct aiColor4D color(const builder *self, const char *key, unsigned type, unsigned index,
                              struct aiColor4D otherwise)
{
    struct aiColor4D value;
    return aiGetMaterialColor(self->source, key, type, index, &value) == aiReturn_SUCCESS ? value : otherwise;
}

static int wrap_of(enum aiTextureMapMode mode)
{
    enum { REPEAT = 10497, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    return mode == aiTextureMapMode_Wrap ? REPEAT : mode == aiTextureMapMode_Mirror ? MIRRORED_REPEAT : CLAMP_TO_EDGE;
}

static slot find_slot(const builder *self, enum aiTextureType type, enum aiTextureType otherwise)
{
    struct aiString name;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    slot found = {.type = type};
    if (aiGetMaterialTexture(self->source, type, 0, &name, NULL, &found.uv_set, NULL, NULL, modes, NULL) !=
            aiReturn_SUCCESS ||
        !name.length)
        return otherwise ? find_slot(self, otherwise, aiTextureType_NONE) : found;
    found.name = g_strdup(name.data);
    found.sampler = glb_add(self->importer, "samplers",
                            json_pack("{si si}", "wrapS", wrap_of(modes[0]), "wrapT", wrap_of(modes[1])));
    return found;
}

/* glTF's textureInfo, or NULL for a texture of -1. The offset is flipped, because glTF's v runs downwards. */
static json_t *texture_info(const builder *self, slot where, int texture)
{
    float transform[5] = {0, 0, 1, 1};
    aiGetMaterialFloatArray(self->source, AI_MATKEY_UVTRANSFORM(where.type, 0), transform,
                            &(unsigned){G_N_ELEMENTS(transform)});
    return texture < 0 ? NULL
                       : json_pack("{si si s{s{so so}}}", "index", texture, "texCoord", where.uv_set == 1, "extensions",
                                   "KHR_texture_transform", "offset",
                                   glb_numbers((const float[]){transform[0], 1 - transform[3] - transform[1]}, 2),
                                   "scale", glb_numbers(transform + 2, 2));
}

static json_t *plain_texture_info(const builder *self, slot where)
{
    return texture_info(self, where, texture_plain(self->importer, where.name, where.sampler));
}

/* Walter et al. match Phong's exponent to a microfacet's slope in "Microfacet Models for Refraction", 2007. */
static json_t *make_reflection(const builder *self)
{
    slot rough = find_slot(self, aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_NONE);
    slot metal = find_slot(self, aiTextureType_METALNESS, aiTextureType_NONE);
    float exponent = number(self, AI_MATKEY_SHININESS, 0);
    float roughness =
        number(self, AI_MATKEY_ROUGHNESS_FACTOR, exponent > 0 ? powf(2 / (exponent + 2), 0.25F) : DEFAULT_ROUGHNESS);
    int texture = texture_of_metal(self->importer, rough.name, metal.name, (rough.name ? rough : metal).sampler);
    return json_pack("{sf sf so*}", "roughnessFactor", rough.name && texture >= 0 ? 1 : CLAMP(roughness, 0.0, 1.0),
                     "metallicFactor",
                     metal.name && texture >= 0 ? 1 : CLAMP(number(self, AI_MATKEY_METALLIC_FACTOR, 0), 0.0, 1.0),
                     "metallicRoughnessTexture", texture_info(self, rough.name ? rough : metal, texture));
}

/* A texture replaces the colour of its slot. An opacity of 0 is taken for an exporter's mistake, and ignored. */
static void add_material(const builder *self)
{
    const struct aiColor4D white = {1, 1, 1, 1};
    const struct aiColor4D grey = {0.6F, 0.6F, 0.6F, 1};
    slot base = find_slot(self, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE);
    slot alpha = find_slot(self, aiTextureType_OPACITY, aiTextureType_NONE);
    slot emissive = find_slot(self, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE);
    slot normals = find_slot(self, aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA);
    slot bumps = find_slot(self, aiTextureType_HEIGHT, aiTextureType_NONE);
    slot placed = base.name ? base : alpha;
    bool has_materials = !files_scene_matches(self->importer, "*.stl") && !files_scene_matches(self->importer, "*.ply");
    struct aiColor4D base_color = base.name ? white
                                  : has_materials
                                      ? color(self, AI_MATKEY_BASE_COLOR, color(self, AI_MATKEY_COLOR_DIFFUSE, grey))
                                      : grey;
    struct aiColor4D emission = emissive.name ? white : color(self, AI_MATKEY_COLOR_EMISSIVE, (struct aiColor4D){0});
    float opacity = number(self, AI_MATKEY_OPACITY, 1);
    base_color.a = opacity > 0 && opacity < 1 ? opacity : 1;
    struct aiString name = {0};
    aiGetMaterialString(self->source, AI_MATKEY_NAME, &name);

    json_t *surface = make_reflection(self);
    json_object_set_new(surface, "baseColorFactor", glb_numbers(&base_color.r, 4));
    json_object_set_new(
        surface, "baseColorTexture",
        texture_info(self, placed, texture_with_alpha(self->importer, base.name, alpha.name, placed.sampler)));
    json_t *material = json_pack(
        "{so* sb ss so so so* so* so*}", "name", glb_text(name.data), "doubleSided", true, "alphaMode",
        base_color.a < 1 || alpha.name ? "BLEND" : "OPAQUE", "pbrMetallicRoughness", surface, "emissiveFactor",
        glb_numbers(&emission.r, 3), "emissiveTexture", plain_texture_info(self, emissive), "occlusionTexture",
        plain_texture_info(self, find_slot(self, aiTextureType_AMBIENT_OCCLUSION, aiTextureType_NONE)), "normalTexture",
        normals.name ? plain_texture_info(self, normals)
                     : texture_info(self, bumps, texture_of_bumps(self->importer, bumps.name, bumps.sampler)));
    glb_add(self->importer, "materials", material);
}

bool materials_take_colors(const importer *self, const struct aiMesh *mesh)
{
    const struct aiMaterial *material = self->scene->mMaterials[mesh->mMaterialIndex];
    return mesh->mColors[0] && !aiGetMaterialTextureCount(material, aiTextureType_DIFFUSE) &&
           !aiGetMaterialTextureCount(material, aiTextureType_BASE_COLOR);
}

void materials_add(importer *self)
{
    for (unsigned i = 0; i < self->scene->mNumMaterials; i++)
        add_material(&(builder){self, self->scene->mMaterials[i]});
    for (unsigned i = 0; i < self->scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = self->scene->mMeshes[i];
        const json_t *material = json_array_get(json_object_get(self->root, "materials"), mesh->mMaterialIndex);
        json_t *factor = json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorFactor");
        for (size_t c = 0; c < 3 && materials_take_colors(self, mesh); c++)
            json_array_set_new(factor, c, json_real(1));
    }
}
