/* A declared shader, and the programs that are made from it as draws need them. */
#ifndef DRW_SHADER_H
#define DRW_SHADER_H

#include "colormgmt/working.h"
#include "drw/material.h"

enum { DRW_MAX_INPUTS = 64, DRW_MAX_UNIFORM_BYTES = 16384 };

typedef struct drw_shader drw_shader;

/* The ways to run a shader. */
typedef enum {
    DRW_RUN_FULLSCREEN,
    DRW_RUN_ON_FRAGMENTS, /* Full screen, with fragments.glsl and outputs of its own, */
    DRW_RUN_ON_SURFACES,  /* and with the meshes too. */
    DRW_RUN_MESH,
    DRW_RUN_COMPUTE,

    /* Of a surface shader: on the fragments of the visibility pass, or on rasterised elements. */
    DRW_RUN_RESOLVED,
    DRW_RUN_RESOLVED_BATCH,
    DRW_RUN_RASTERISED,

    /* The visibility pass itself, which takes nothing from the shader. raster.frag explains these. */
    DRW_RUN_HITS,
    DRW_RUN_SOLID_HITS,
    DRW_RUN_PEEL,
    DRW_RUN_GLASS_HITS,
} drw_run;

static inline drw_code_part drw_opacity_code(drw_run run)
{
    return run == DRW_RUN_GLASS_HITS ? DRW_GLASS_CODE : DRW_OPACITY_CODE;
}

/* What all programs of a canvas must agree on. */
typedef struct {
    const color_working *space;
    const gesso_source *position, *coverage;
    const char *constants; /* Declarations for those two. */
    bool has_lines, has_transparency;
} drw_shape;

/* Which of a shader's programs a draw needs. */
typedef struct {
    drw_run run;
    const drw_material *material; /* Or NULL. */
    bool of_lines;                /* It rasterises those, and not triangles. */
} drw_variant;

/* The value of a declared input. Arrays of these follow the order of the declaration. */
typedef struct {
    const void *values;
    drw_texture *texture;
    drw_buffer *buffer;
} drw_input;

/* `desc` must be valid, and outlive the shader. */
drw_shader *drw_shader_new(drw_device *device, const gesso_shader_desc *desc);
void drw_shader_free(drw_shader *shader);

/* Returns whether a program is news to the shader. If so, `start` has it compiled while others draw. */
bool drw_shader_expect(drw_shader *shader, drw_variant variant, const drw_shape *shape, const drw_input *inputs,
                       bool start);

/* Sets the program and the shader's inputs in `bindings`, which then holds until the next call for this shader. */
bool drw_shader_bind(drw_shader *shader, drw_variant variant, const drw_shape *shape, const drw_input *inputs,
                     drw_bindings *bindings, GError **error);

#endif
