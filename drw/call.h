/*
 * Single draws and dispatches on a canvas. Each takes the canvas's uniforms, sets those of its own view, binds a
 * shader's program and inputs, and calls the back end.
 */
#ifndef DRW_CALL_H
#define DRW_CALL_H

#include "drw/canvas.h"

/* Where draws go, and through which camera. */
typedef struct {
    drw_target target;
    bool has_camera; /* If not, the frame's camera is used. */
    drw_camera camera;
} drw_pass;

/* Runs a fragment shader on every pixel of the pass's target. */
bool drw_fullscreen(drw_canvas *canvas, const drw_pass *pass, drw_shader *shader, uint32_t state,
                    const drw_input *inputs, GError **error);
bool drw_dispatch(drw_canvas *canvas, const drw_pass *pass, drw_shader *shader, const uint32_t groups[3],
                  const drw_input *inputs, GError **error);

typedef struct {
    drw_shader *shader;
    const drw_input *inputs;
    uint32_t state, vertex_count, copy_count;
    uint32_t id; /* Unless this is 0, the target gets it and the distance's bits, as GESSO_RG32UI, and no colour. */
} drw_procedural_desc;

bool drw_procedural(drw_canvas *canvas, const drw_pass *pass, const drw_procedural_desc *desc, GError **error);

/* Whether the pass has the canvas's camera and size, so that it can use the fragments of the visibility pass. */
bool drw_pass_is_resolved(const drw_canvas *canvas, const drw_pass *pass);
drw_view drw_pass_view(const drw_canvas *canvas, const drw_pass *pass);

/* For the other files of drw/. ----------------------------------------------------------------------------------- */

/* A draw, with the uniforms that it points to. */
typedef struct {
    drw_draw draw;
    drw_uniforms uniforms;
} drw_call;

/* Prepares a triangle that covers the pass's target. */
void drw_call_init(drw_call *call, const drw_canvas *canvas, const drw_pass *pass);

/* The same, but through the frame's camera each pixel is sampled at the round's first tap, so
 * that rounds anti-alias. */
void drw_call_init_jittered(drw_call *call, const drw_canvas *canvas, const drw_pass *pass);

bool drw_call_run(drw_call *call, drw_canvas *canvas, drw_shader *shader, drw_variant variant, const drw_input *inputs,
                  GError **error);

/* One of the host's own shaders, made on first use. The canvas owns it, and `desc` must be static. */
drw_shader *drw_host_shader(drw_canvas *canvas, const gesso_shader_desc *desc);

#endif
