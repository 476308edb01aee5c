/* Materials and their images, as glTF and its extensions describe them. */
#ifndef SCENE_MATERIAL_H
#define SCENE_MATERIAL_H

#include <gesso/builder.h>

/* An image that is still encoded. One of `path`, `base64` and `data` is set, unless its file is missing. */
typedef struct {
    const char *name;
    uint64_t stamp; /* Only copies of one image have the same one. */
    const char *path;
    const char *base64;
    const uint8_t *data;
    size_t size;
} scene_image;

/* OpenGL's numbers, which glTF has too, all but the last. */
enum { SCENE_REPEAT = 10497, SCENE_CLAMP = 33071, SCENE_MIRROR = 33648, SCENE_BLACK_BORDER = 33069 };

#define SCENE_KTX_ADVICE "KTX2 textures are not read; convert them with: gltf-transform ktxdecompress IN.glb OUT.glb"

typedef struct {
    int image;                                  /* Or -1. */
    int mag_filter, min_filter, wrap_s, wrap_t; /* glTF's numbers. A filter may be 0. */
} scene_texture;

typedef enum {
    MATERIAL_BASE_COLOR,
    MATERIAL_METALLIC,
    MATERIAL_ROUGHNESS,
    MATERIAL_NORMAL,
    MATERIAL_OCCLUSION,
    MATERIAL_EMISSION,
    MATERIAL_EMISSION_STRENGTH,
    MATERIAL_IOR,
    MATERIAL_SPECULAR,
    MATERIAL_SPECULAR_COLOR,
    MATERIAL_CLEARCOAT,
    MATERIAL_CLEARCOAT_ROUGHNESS,
    MATERIAL_CLEARCOAT_NORMAL,
    MATERIAL_SHEEN_COLOR,
    MATERIAL_SHEEN_ROUGHNESS,
    MATERIAL_TRANSMISSION,
    MATERIAL_THICKNESS,
    MATERIAL_ATTENUATION_DISTANCE,
    MATERIAL_ATTENUATION_COLOR,
    MATERIAL_DISPERSION,
    MATERIAL_IRIDESCENCE,
    MATERIAL_IRIDESCENCE_IOR,
    MATERIAL_IRIDESCENCE_THINNEST,
    MATERIAL_IRIDESCENCE_THICKEST,
    MATERIAL_ANISOTROPY,
    MATERIAL_ANISOTROPY_ROTATION,
    MATERIAL_DIFFUSE_TRANSMISSION,
    MATERIAL_DIFFUSE_TRANSMISSION_COLOR,
    MATERIAL_LEGACY_DIFFUSE, /* These three are KHR_materials_pbrSpecularGlossiness. */
    MATERIAL_LEGACY_SPECULAR,
    MATERIAL_LEGACY_GLOSSINESS,
    MATERIAL_GLTF_INPUTS,
    MATERIAL_OPACITY = MATERIAL_GLTF_INPUTS, /* Only its image counts, which multiplies the alpha of the colour. */
    MATERIAL_INPUTS,
} material_input_kind;

enum { MATERIAL_LAST_UV_SET = 255 };

/* What is done to an image once it is decoded. */
enum {
    IMAGE_AS_MASK = 1 << 0,  /* If it has no alpha, its red becomes that. */
    IMAGE_AS_BUMPS = 1 << 1, /* If it has heights, it becomes a normal map. */
    IMAGE_WITHOUT_MIPMAPS = 1 << 2,
};

typedef struct {
    double factor[4]; /* For a normal or occlusion map, its scale or strength. */
    int texture;      /* Or -1. */
    int uv_set;
    double uv_offset[2], uv_scale[2], uv_rotation;
    unsigned treatment; /* IMAGE_AS_MASK or IMAGE_AS_BUMPS. */
    gesso_channel channel;
    gesso_encoding encoding;
    bool is_remapped; /* A texel counts as itself * gain + bias. */
    float gain[3], bias[3];
} material_input;

typedef enum { MATERIAL_OPAQUE, MATERIAL_MASK, MATERIAL_BLEND } material_alpha;

typedef struct {
    const char *name;
    material_alpha alpha;
    double alpha_cutoff;
    bool two_sided, unlit, specular_glossiness;
    bool shares_matte; /* It gets no numbered name. */
    material_input inputs[MATERIAL_INPUTS];
} scene_material;

/* The input that gives the surface its colour. */
static inline material_input_kind material_color_input(const scene_material *material)
{
    return material->specular_glossiness ? MATERIAL_LEGACY_DIFFUSE : MATERIAL_BASE_COLOR;
}

#endif
