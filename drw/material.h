/* A material, as GLSL with its numbers and images. material.glsl says what that code defines. */
#ifndef DRW_MATERIAL_H
#define DRW_MATERIAL_H

#include "drw/backend.h"

/* A material's samplers count down from the last one. */
enum { DRW_MAX_MATERIAL_IMAGES = 12 };

typedef struct {
    drw_texture desc;
    void *pixels;
    drw_texture *texture; /* After drw_image_upload, which frees the pixels, */
    bool keeps_pixels;    /* unless the CPU reads them too. */
    uint8_t *alphas;      /* Of all levels, if a plain opacity reads them. */
    uint64_t serial;      /* Its owner's number for it. */
} drw_image;

typedef enum { DRW_OPAQUE, DRW_CUT_OUT, DRW_BLENDED } drw_opacity;

/* An opacity that the processor can compute as it rasterises: a product of these, and then whether it
 * reaches a cutoff. */
typedef struct {
    bool known;           /* Else it is not of this form. */
    float factor, cutoff; /* Below zero there is none. */
    bool vertex_alpha;
    const drw_image *image; /* Or NULL. */
    uint32_t flags;
    int uv_set;
    float uv_rows[2][3];
} drw_plain_opacity;

/* The parts of its code. The last is an opacity too: that of glass to light, unless it passes all. */
typedef enum { DRW_SURFACE_CODE, DRW_OPACITY_CODE, DRW_GLASS_CODE, DRW_CODE_PARTS } drw_code_part;

typedef struct {
    drw_opacity opacity;
    drw_plain_opacity plain;
    uint32_t features; /* GESSO_MATERIAL_... */
    bool timed;        /* It may change from frame to frame. */

    const gesso_source *common; /* Up to one with no file. It goes before either part. */
    struct drw_code {
        gesso_source source;
        const char *key; /* A digest of it and the common code, or NULL if there is no such part. */
        uint32_t group;  /* From 1. Materials of one group can be drawn together. */
    } code[DRW_CODE_PARTS];

    const float (*values)[4];
    size_t value_count;
    struct {
        drw_image *image;
        uint32_t flags;
    } images[DRW_MAX_MATERIAL_IMAGES];
} drw_material;

/* Sets the groups. */
void drw_materials_group(drw_material *materials, size_t count);

void drw_material_bind(const drw_material *material, drw_bindings *bindings);

#endif
