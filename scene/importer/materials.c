/* Phong's materials, and the physical ones that some formats add, as glTF's. */
#include "scene/importer/importer.h"

#include <math.h>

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

/* NULL for a texture of -1. glTF's v runs the other way. */
static json_t *use(const builder *self, slot where, int texture)
{
    float moved[5] = {0, 0, 1, 1};
    aiGetMaterialFloatArray(self->source, AI_MATKEY_UVTRANSFORM(where.type, 0), moved,
                            &(unsigned){G_N_ELEMENTS(moved)});
    return texture < 0 ? NULL
                       : json_pack("{si si s{s{so so}}}", "index", texture, "texCoord", where.uv_set == 1, "extensions",
                                   "KHR_texture_transform", "offset",
                                   glb_numbers((const float[]){moved[0], 1 - moved[3] - moved[1]}, 2), "scale",
                                   glb_numbers(moved + 2, 2));
}

static json_t *use_plain(const builder *self, slot where)
{
    return use(self, where, texture_plain(self->importer, where.name, where.sampler));
}

/* Walter et al. match Phong's exponent to a microfacet's slope in "Microfacet Models for Refraction", 2007. */
static json_t *make_reflection(const builder *self)
{
    slot rough = find_slot(self, aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_NONE),
         metal = find_slot(self, aiTextureType_METALNESS, aiTextureType_NONE);
    float exponent = number(self, AI_MATKEY_SHININESS, 0);
    float roughness = number(self, AI_MATKEY_ROUGHNESS_FACTOR, exponent > 0 ? powf(2 / (exponent + 2), 0.25F) : 0.6F);
    int texture = texture_of_metal(self->importer, rough.name, metal.name, (rough.name ? rough : metal).sampler);
    return json_pack("{sf sf so*}", "roughnessFactor", rough.name && texture >= 0 ? 1 : CLAMP(roughness, 0.0, 1.0),
                     "metallicFactor",
                     metal.name && texture >= 0 ? 1 : CLAMP(number(self, AI_MATKEY_METALLIC_FACTOR, 0), 0.0, 1.0),
                     "metallicRoughnessTexture", use(self, rough.name ? rough : metal, texture));
}

/* A texture replaces the colour beside it. Nobody means an opacity of 0. */
static void add_material(const builder *self)
{
    const struct aiColor4D white = {1, 1, 1, 1}, grey = {0.6F, 0.6F, 0.6F, 1};
    slot base = find_slot(self, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE),
         alpha = find_slot(self, aiTextureType_OPACITY, aiTextureType_NONE),
         glow = find_slot(self, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE),
         normals = find_slot(self, aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA),
         bumps = find_slot(self, aiTextureType_HEIGHT, aiTextureType_NONE), placed = base.name ? base : alpha;
    bool has_own = !source_is(self->importer, "*.stl") && !source_is(self->importer, "*.ply");
    struct aiColor4D paint = base.name ? white
                             : has_own ? color(self, AI_MATKEY_BASE_COLOR, color(self, AI_MATKEY_COLOR_DIFFUSE, grey))
                                       : grey,
                     emission = glow.name ? white : color(self, AI_MATKEY_COLOR_EMISSIVE, (struct aiColor4D){0});
    float opacity = number(self, AI_MATKEY_OPACITY, 1);
    paint.a = opacity > 0 && opacity < 1 ? opacity : 1;
    struct aiString name = {0};
    aiGetMaterialString(self->source, AI_MATKEY_NAME, &name);

    json_t *surface = make_reflection(self);
    json_object_set_new(surface, "baseColorFactor", glb_numbers(&paint.r, 4));
    json_object_set_new(surface, "baseColorTexture",
                        use(self, placed, texture_with_alpha(self->importer, base.name, alpha.name, placed.sampler)));
    json_t *material = json_pack(
        "{so* sb ss so so so* so* so*}", "name", glb_text(name.data), "doubleSided", true, "alphaMode",
        paint.a < 1 || alpha.name ? "BLEND" : "OPAQUE", "pbrMetallicRoughness", surface, "emissiveFactor",
        glb_numbers(&emission.r, 3), "emissiveTexture", use_plain(self, glow), "occlusionTexture",
        use_plain(self, find_slot(self, aiTextureType_AMBIENT_OCCLUSION, aiTextureType_NONE)), "normalTexture",
        normals.name ? use_plain(self, normals)
                     : use(self, bumps, texture_of_bumps(self->importer, bumps.name, bumps.sampler)));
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
