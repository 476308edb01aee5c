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

/* glTF's textureInfo, or NULL for an empty slot. The offset is flipped, because glTF's v runs downwards. */
static json_t *texture_info(const builder *self, slot where)
{
    enum { OFFSET_U, OFFSET_V, SCALE_U, SCALE_V, ROTATION };
    float transform[5] = {0, 0, 1, 1};
    aiGetMaterialFloatArray(self->source, AI_MATKEY_UVTRANSFORM(where.type, 0), transform,
                            &(unsigned){G_N_ELEMENTS(transform)});
    if (!where.name)
        return NULL;
    float angle = isfinite(transform[ROTATION]) ? transform[ROTATION] : 0;
    const float offset[] = {transform[OFFSET_U] - sinf(angle) * transform[SCALE_V],
                            1 - transform[OFFSET_V] - cosf(angle) * transform[SCALE_V]};
    return json_pack("{si si s{s{so so sf}}}", "index", texture_add(self->importer, where.name, where.sampler),
                     "texCoord", (int)MIN(where.uv_set, AI_MAX_NUMBER_OF_TEXTURECOORDS - 1), "extensions",
                     "KHR_texture_transform", "offset", glb_numbers(offset, 2), "scale",
                     glb_numbers(transform + SCALE_U, 2), "rotation", (double)angle);
}

/* Walter et al. match Phong's exponent to a microfacet's slope in "Microfacet Models for Refraction", 2007. */
static double roughness_of(const builder *self)
{
    float exponent = number(self, AI_MATKEY_SHININESS, 0);
    float roughness =
        number(self, AI_MATKEY_ROUGHNESS_FACTOR, exponent > 0 ? powf(2 / (exponent + 2), 0.25F) : DEFAULT_ROUGHNESS);
    return CLAMP(roughness, 0, 1);
}

/* Collada's `constant` has its colour as an emission, and Lambert's model has no highlight. */
static json_t *make_extensions(const builder *self)
{
    int model = aiShadingMode_Phong;
    aiGetMaterialIntegerArray(self->source, AI_MATKEY_SHADING_MODEL, &model, NULL);
    bool is_matte = files_scene_matches(self->importer, "*.?ae") &&
                    (model == aiShadingMode_Gouraud || model == aiShadingMode_NoShading);
    return is_matte ? json_pack("{s{sf}}", "KHR_materials_specular", "specularFactor", 0.0) : NULL;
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
    slot bumps = normals.name ? (slot){0} : find_slot(self, aiTextureType_HEIGHT, aiTextureType_NONE);
    slot rough = find_slot(self, aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_NONE);
    slot metal = find_slot(self, aiTextureType_METALNESS, aiTextureType_NONE);
    struct aiColor4D base_color =
        base.name ? white : color(self, AI_MATKEY_BASE_COLOR, color(self, AI_MATKEY_COLOR_DIFFUSE, grey));
    struct aiColor4D emission = emissive.name ? white : color(self, AI_MATKEY_COLOR_EMISSIVE, (struct aiColor4D){0});
    bool is_3mf = files_scene_matches(self->importer, "*.3mf");
    float opacity = number(self, AI_MATKEY_OPACITY, 1);
    if (is_3mf)
        materials_decode_colors(&base_color, 1);
    base_color.a = opacity > 0 && opacity < 1 ? opacity : 1;
    struct aiString name = {0};
    aiGetMaterialString(self->source, AI_MATKEY_NAME, &name);

    json_t *surface =
        json_pack("{so so* sf sf}", "baseColorFactor", glb_numbers(&base_color.r, 4), "baseColorTexture",
                  texture_info(self, base), "roughnessFactor", rough.name ? 1 : roughness_of(self), "metallicFactor",
                  metal.name ? 1 : CLAMP(number(self, AI_MATKEY_METALLIC_FACTOR, 0), 0.0, 1.0));
    json_t *separate_maps =
        json_pack("{so* so* so* so*}", "opacity", texture_info(self, alpha), "bumps", texture_info(self, bumps),
                  "roughness", texture_info(self, rough), "metallic", texture_info(self, metal));
    json_t *material = json_pack(
        "{so* sb ss so so so* so* so* so so*}", "name", glb_text(name.data), "doubleSided", true, "alphaMode",
        base_color.a < 1 || alpha.name ? "BLEND" : "OPAQUE", "pbrMetallicRoughness", surface, "emissiveFactor",
        glb_numbers(&emission.r, 3), "emissiveTexture", texture_info(self, emissive), "occlusionTexture",
        texture_info(self, find_slot(self, aiTextureType_AMBIENT_OCCLUSION, aiTextureType_NONE)), "normalTexture",
        texture_info(self, normals), "extras", separate_maps, "extensions", make_extensions(self));
    glb_add(self->importer, "materials", material);
}

/* The curve is that of IEC 61966-2-1. */
void materials_decode_colors(struct aiColor4D *colors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float *channels[] = {&colors[i].r, &colors[i].g, &colors[i].b};
        for (int c = 0; c < 3; c++) {
            float code = *channels[c] > 0 ? MIN(*channels[c], 1) : 0;
            *channels[c] = code <= 0.04045F ? code / 12.92F : powf((code + 0.055F) / 1.055F, 2.4F);
        }
    }
}

static bool has_paint(const struct aiMesh *mesh)
{
    for (unsigned v = 0; mesh->mColors[0] && v < mesh->mNumVertices; v++)
        if (mesh->mColors[0][v].r < 1 || mesh->mColors[0][v].g < 1 || mesh->mColors[0][v].b < 1)
            return true;
    return false;
}

bool materials_take_colors(const importer *self, const struct aiMesh *mesh)
{
    const struct aiMaterial *material = self->scene->mMaterials[mesh->mMaterialIndex];
    return has_paint(mesh) && !aiGetMaterialTextureCount(material, aiTextureType_DIFFUSE) &&
           !aiGetMaterialTextureCount(material, aiTextureType_BASE_COLOR);
}

void materials_add(importer *self)
{
    for (unsigned i = 0; i < self->scene->mNumMaterials; i++)
        add_material(&(builder){self, self->scene->mMaterials[i]});
    self->white_materials = g_new0(int, self->scene->mNumMaterials);
    for (unsigned i = 0; i < self->scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = self->scene->mMeshes[i];
        const json_t *material = json_array_get(json_object_get(self->root, "materials"), mesh->mMaterialIndex);
        if (!materials_take_colors(self, mesh))
            continue;

        /* Other meshes may have the same material and no colours, so this one gets a white copy. */
        json_t *white = json_deep_copy(material);
        json_t *factor = json_object_get(json_object_get(white, "pbrMetallicRoughness"), "baseColorFactor");
        for (size_t c = 0; c < 3; c++)
            json_array_set_new(factor, c, json_real(1));
        json_object_set_new(json_object_get(white, "extras"), "sharesMatte", json_true());
        int *copy = &self->white_materials[mesh->mMaterialIndex];
        *copy = *copy ? *copy : glb_add(self, "materials", white);
    }
}
