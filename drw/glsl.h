/*
 * Generates the GLSL declarations of a shader's inputs, varyings and outputs, joins source files into one text, and
 * maps the compiler's messages back to those files.
 */
#ifndef DRW_GLSL_H
#define DRW_GLSL_H

#include "colormgmt/working.h"
#include "drw/backend.h"

/* The std140 layout aligns vec3, vec4, arrays and whole blocks to this many bytes. */
enum { GLSL_VEC4_SIZE = 16 };

/* The properties of a gesso_type. */
typedef struct {
    const char *glsl;
    int components; /* Four-byte numbers in a value. Zero for images and buffers. */
    bool integer;
} drw_type;

/* NULL if this is no type. */
const drw_type *drw_type_of(gesso_type type);

/* Whether the type is sampled, as opposed to a number, a storage image or a buffer. */
bool drw_type_is_sampler(gesso_type type);

/* The GLSL name of a format that storage images may have, else NULL. */
const char *drw_storage_format(gesso_format format);

/*
 * The offset of a numeric input in the uniform block, by std140. `end` is where the previous input ended, and is
 * advanced. `stride` gets the distance between an array's elements.
 */
size_t glsl_place_uniform(const gesso_variable *variable, size_t *end, size_t *stride);

/* These append declarations to `text`. Constant inputs are left to glsl_declare_constant. */
void glsl_declare_inputs(GString *text, const gesso_variable *inputs, drw_stage stage);
void glsl_declare_constant(GString *text, const char *name, gesso_type type, const void *values);
void glsl_declare_space(GString *text, const color_working *space);
void glsl_declare_varyings(GString *text, const gesso_variable *varyings, drw_stage stage);
void glsl_declare_outputs(GString *text, const gesso_variable *outputs);

/*
 * Declares a surface shader's outputs as globals, and defines two functions: gesso_shade(surface, weight) runs the
 * engine's surface() and adds its outputs to weighted sums, and gesso_write_outputs() writes the sums.
 */
void glsl_declare_surface_outputs(GString *text, const gesso_variable *outputs);

/* Appends a file, and notes its name in `files` so that errors can be traced to it. NULL appends nothing. */
void glsl_include(GString *text, const gesso_source *source, GPtrArray *files);

/* The compiler's log with "file:line:" in place of its own locations. The caller frees it. */
char *glsl_explain(const char *log, const GPtrArray *files);

/* As plain variables, for a run that stores something else. */
void glsl_declare_dropped_outputs(GString *text, const gesso_variable *outputs);

#endif
