/*
 * A declared shader, and the programs that are made from it as draws need them.
 *
 * An engine writes only its own functions. A program's text is put together from those, from declarations that glsl.h
 * generates, and from the files in drw/shaders, by a recipe for each way to run a shader. The device compiles and keeps
 * the result (program_cache.h).
 */
#ifndef DRW_SHADER_H
#define DRW_SHADER_H

#include "colormgmt/working.h"
#include "drw/material.h"

enum { DRW_MAX_INPUTS = 64, DRW_MAX_UNIFORM_BYTES = 16384 };

typedef struct drw_shader drw_shader;

/* The ways to run a shader. */
typedef enum {
    DRW_RUN_FULLSCREEN,
    DRW_RUN_ON_FRAGMENTS, /* Full screen, reading the canvas's fragments. The shader declares its outputs itself. */
    DRW_RUN_ON_SURFACES,  /* The same, and it can rebuild each fragment's surface. */
    DRW_RUN_MESH,
    DRW_RUN_COMPUTE,
    DRW_RUN_PROCEDURAL,
    DRW_RUN_PROCEDURAL_HITS, /* Its fragment stage only discards, and the host stores what was hit. */

    /* A surface shader. */
    DRW_RUN_RESOLVED,       /* On all fragments of the visibility pass. */
    DRW_RUN_RESOLVED_BATCH, /* On the fragments of one batch among several. */
    DRW_RUN_RASTERISED,     /* On rasterised triangles and lines. */

    /* Rasterising with raster.frag, to store what is hit. These take nothing from the shader. */
    DRW_RUN_HITS,       /* Opacity is dithered. */
    DRW_RUN_SOLID_HITS, /* Only what is fully opaque. */
    DRW_RUN_PEEL,       /* The next transparent layer. */
    DRW_RUN_GLASS_HITS, /* As DRW_RUN_HITS, with the opacity of glass to light. */
} drw_run;

/* Which part of a material's code gives the opacity in this run. */
static inline drw_code_part drw_opacity_code(drw_run run)
{
    return run == DRW_RUN_GLASS_HITS ? DRW_GLASS_CODE : DRW_OPACITY_CODE;
}

/* What all programs of a canvas must agree on. */
typedef struct {
    const color_working *space;
    const gesso_source *position, *coverage; /* The engine's functions of these names, or NULL. */
    const char *constants;                   /* Declarations of the constants that those two use. */
    bool has_extras;                         /* Meshes have DRW_EXTRA_TEXEL, and the named attributes after it. */
    bool has_lines, has_transparency;
} drw_shape;

/* Which of a shader's programs a draw needs. */
typedef struct {
    drw_run run;
    const drw_material *material; /* Or NULL. */
    bool of_lines;                /* It rasterises lines and points, not triangles. */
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

/* What a mesh shader takes: 1 for points and 2 for lines if its geometry stage says so, and otherwise 3. */
int drw_shader_corners(const drw_shader *shader);

/*
 * Announces a later drw_shader_bind, and returns whether the shader has not met this program before. If it has not,
 * `start` lets the back end compile it on another thread meanwhile.
 */
bool drw_shader_expect(drw_shader *shader, drw_variant variant, const drw_shape *shape, const drw_input *inputs,
                       bool start);

/* Sets the program and the shader's inputs in `bindings`. They stay valid until the next call for this shader. */
bool drw_shader_bind(drw_shader *shader, drw_variant variant, const drw_shape *shape, const drw_input *inputs,
                     drw_bindings *bindings, GError **error);

#endif
