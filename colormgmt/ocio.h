/*
 * OpenColorIO configs, behind a C interface. A transform becomes one step of a colour chain, which runs on
 * OpenColorIO's CPU processor or is turned into GLSL. Errors start with the config's path.
 */
#ifndef COLORMGMT_OCIO_H
#define COLORMGMT_OCIO_H

#include "base/error.h"
#include "colormgmt/chain.h"

G_BEGIN_DECLS

typedef struct ocio_config ocio_config;

ocio_config *ocio_open(const char *path, GError **error);
void ocio_close(ocio_config *config);

/*
 * The primaries of the scene_linear role, measured against a well-known space in the config. Rec. 709's if it has none.
 */
color_primaries ocio_working_primaries(const ocio_config *config);

/* All that the file defines, with its default first, whatever the environment says. The caller frees them. */
GStrv ocio_displays(const ocio_config *config);
GStrv ocio_views(const ocio_config *config, const char *display);

/* Adds the paths of the look-up tables that its transforms have read so far. The array frees them. */
void ocio_list_files(const ocio_config *config, GPtrArray *paths);

/* From a colour space to scene_linear. */
bool ocio_add_decoding(color_chain *chain, const ocio_config *config, const char *space, GError **error);

/* From scene_linear to a display's numbers. `look` may be NULL. `is_data` tells that those are no colours. */
bool ocio_add_view(color_chain *chain, const ocio_config *config, const char *display, const char *view,
                   const char *look, bool *is_data, GError **error);

/* A step of COLOR_STEP_OCIO as GLSL, which defines `vec4 ocio(vec4)` and leaves its samplers to be declared. */
typedef struct {
    char *sampler;
    int width, height, depth; /* The last is 0 for a plain image. */
    bool nearest;
    float *rgba;
} ocio_texture;

typedef struct {
    char *text;
    ocio_texture *textures;
    size_t texture_count;
} ocio_shader;

bool ocio_write_shader(const color_step *step, ocio_shader *shader, GError **error);
void ocio_shader_clear(ocio_shader *shader);

G_END_DECLS

#endif
