/*
 * The picture being drawn, and the draws that need no geometry.
 *
 * A frame is drawn in rounds. Each starts with the visibility pass, which finds the surfaces that every pixel sees
 * and their shares of it; the engine then shades; and the rounds are averaged.
 */
#ifndef DRW_CANVAS_H
#define DRW_CANVAS_H

#include "drw/cull.h"
#include "drw/shader.h"

typedef struct {
    int width, height;
    int samples;
    bool one_sample_per_round;
    double line_width, point_size;
    rect frame; /* The whole frame, in the canvas's pixels. */
    drw_shape shape;
    bool may_blend;            /* Its worlds may have blended materials. */
    bool visibility_on_device; /* Even if that is software. */
    unsigned matte_layers;     /* A bit for each that is wanted. */
    int matte_ranks;
} drw_canvas_desc;

/* What changes from frame to frame. */
typedef struct {
    drw_camera camera; /* In the world. */
    double time, aperture, focus_distance;
} drw_shot;

/* Where draws go, and through which camera. */
typedef struct {
    drw_target target;
    bool has_camera; /* Else it is the shot's. */
    drw_camera camera;
} drw_pass;

typedef struct drw_partition drw_partition;
typedef struct cpu_visibility cpu_visibility;
typedef struct drw_mattes drw_mattes;

/* Layers of blended surfaces in front of the opaque ones. The last stands for all further ones, dithered. */
enum { DRW_VEILS = 4 };

typedef struct {
    drw_device *device;
    drw_canvas_desc desc;
    drw_pattern *patterns;
    int round, rounds;
    drw_target target;   /* The host's framebuffer. */
    drw_texture *sum;    /* Of the rounds, if there are several. */
    GHashTable *shaders; /* The host's own, by their descriptions. */

    /* Of this frame. */
    drw_world *world;
    drw_view view;
    drw_uniforms uniforms;
    vec3 origin;      /* Of render space, in the world. */
    uint32_t ignored; /* The features that drw_look_past was given. */
    GArray *spans;
    rect *instance_pixels;

    /* Of visibility.c: one tile of samples, and what gather.frag makes of them. Its depth marks covered pixels. */
    drw_target hits, gathered;
    drw_target peeled[2], veils[DRW_VEILS]; /* Likewise, if something is blended. */
    int veils_used;                         /* In this round. */
    rect on_device; /* The pixels that the device finds in this frame. The processor finds the rest. */
    cpu_visibility *cpu;
    drw_mattes *mattes; /* Or NULL. */

    drw_texture *marks; /* Of objects.c: a depth that marks one batch's pixels. */
} drw_canvas;

/* The colours of `gathered`. A veil has the first, and then its losses, in the same formats, so that it needs no other
 * programs. */
enum { DRW_FRAGMENTS, DRW_PREPASS, DRW_MORE_FRAGMENTS, DRW_LOSSES };

#define DRW_COVERED 0.5F /* Its depth, where a pixel has a fragment. */
#define DRW_FAR 1e10F    /* The distance of the background in the prepass. */

drw_canvas *drw_canvas_new(drw_device *device, const drw_canvas_desc *desc, GError **error);
void drw_canvas_free(drw_canvas *canvas);

/* Makes its buffers anew, and keeps its programs. After a failure it has no pixels, until a later call succeeds. */
bool drw_canvas_reshape(drw_canvas *canvas, const drw_canvas_desc *desc, GError **error);

/* Places and culls `world`, which the canvas borrows until the frame ends. */
void drw_begin_frame(drw_canvas *canvas, drw_world *world, const drw_shot *shot);

/* Finds visibility and clears the host's framebuffer. */
bool drw_begin_round(drw_canvas *canvas, int round, GError **error);

/* Finds it again without the materials that have one of these features, and leaves the mattes alone. */
bool drw_look_past(drw_canvas *canvas, uint32_t features, GError **error);

/* After the last one, the host's framebuffer holds the average. */
bool drw_end_round(drw_canvas *canvas, GError **error);

/* Does the same for a texture of the canvas's size, by way of `sum`, which it makes if need be. */
bool drw_average(drw_canvas *canvas, drw_texture *texture, drw_texture **sum, GError **error);

bool drw_fullscreen(drw_canvas *canvas, const drw_pass *pass, drw_shader *shader, uint32_t state,
                    const drw_input *inputs, GError **error);
bool drw_dispatch(drw_canvas *canvas, const drw_pass *pass, drw_shader *shader, const uint32_t groups[3],
                  const drw_input *inputs, GError **error);

/* Whether the pass's pixels are those of the visibility pass. */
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
bool drw_call_run(drw_call *call, drw_canvas *canvas, drw_shader *shader, drw_variant variant, const drw_input *inputs,
                  GError **error);

drw_shader *drw_host_shader(drw_canvas *canvas, const gesso_shader_desc *desc);
drw_cull_rules drw_canvas_cull_rules(const drw_canvas *canvas);

#endif
