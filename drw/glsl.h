/* Writes the text of one shader stage, and reads the compiler's complaints about it. */
#ifndef DRW_GLSL_H
#define DRW_GLSL_H

#include "colormgmt/working.h"
#include "drw/backend.h"

/* What the shader variable types have in common. */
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

/* Where a numeric input goes in the uniform block, by std140. `end` is where the previous one ended, and advances. */
size_t glsl_place_uniform(const gesso_variable *variable, size_t *end, size_t *stride);

/* These append declarations to `text`. Constant inputs are left to glsl_declare_constant. */
void glsl_declare_inputs(GString *text, const gesso_variable *inputs, drw_stage stage);
void glsl_declare_constant(GString *text, const char *name, gesso_type type, const void *values);
void glsl_declare_space(GString *text, const color_working *space);
void glsl_declare_varyings(GString *text, const gesso_variable *varyings, drw_stage stage);
void glsl_declare_outputs(GString *text, const gesso_variable *outputs);

/* Outputs as globals; gesso_shade(surface, weight), which sums them; and gesso_write_outputs(). */
void glsl_declare_surface_outputs(GString *text, const gesso_variable *outputs);

/* Appends a file, and notes its name in `files` so that errors can be traced to it. NULL appends nothing. */
void glsl_include(GString *text, const gesso_source *source, GPtrArray *files);

/* The compiler's log with "file:line:" in place of its own locations. The caller frees it. */
char *glsl_explain(const char *log, const GPtrArray *files);

#endif
