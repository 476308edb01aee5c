/* The buffers of the picture being drawn. */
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

typedef struct drw_partition drw_partition;
typedef struct cpu_visibility cpu_visibility;
typedef struct drw_mattes drw_mattes;

/* Layers of blended surfaces in front of the opaque ones. The last stands for all further ones, dithered. */
enum { DRW_TRANSPARENT_LAYERS = 4 };

typedef struct {
    drw_device *device;
    drw_canvas_desc desc;
    drw_pattern *patterns;
    int round, rounds;
    drw_target target;   /* The host's framebuffer. */
    drw_texture *sum;    /* Of the rounds, if there are several. */
    GHashTable *shaders; /* The host's own, by their descriptions. */

    /* Of this frame. */
    drw_geometry *geometry;
    drw_view view;
    drw_uniforms uniforms;
    vec3 origin;      /* Of render space, in the world. */
    uint32_t ignored; /* The features that drw_look_past was given. */
    GArray *spans;
    rect *instance_pixels;

    /* Of visibility.c: one tile of samples, and what gather.frag makes of them. Its depth marks covered pixels. */
    drw_target hits, gathered;
    drw_target peeled[2], transparent_layers[DRW_TRANSPARENT_LAYERS]; /* Likewise, if something is blended. */
    int transparent_layer_count;                         /* In this round. */
    rect on_device; /* The pixels that the device finds in this frame. The processor finds the rest. */
    cpu_visibility *cpu;
    drw_mattes *mattes; /* Or NULL. */

    drw_texture *batch_mask; /* Of objects.c: a depth that marks one batch's pixels. */
} drw_canvas;

/* The colours of `gathered`. A transparent layer has the first, and then its blend_losses, in the same formats, so that it needs no other
 * programs. */
enum { DRW_FRAGMENTS, DRW_PREPASS, DRW_MORE_FRAGMENTS, DRW_BLEND_LOSSES };

#define DRW_COVERED 0.5F /* Its depth, where a pixel has a fragment. */
#define DRW_FAR 1e10F    /* The distance of the background in the prepass. */

drw_canvas *drw_canvas_new(drw_device *device, const drw_canvas_desc *desc, GError **error);
void drw_canvas_free(drw_canvas *canvas);

/* Makes its buffers anew, and keeps its programs. After a failure it has no pixels, until a later call succeeds. */
bool drw_canvas_reshape(drw_canvas *canvas, const drw_canvas_desc *desc, GError **error);

/* Makes so many of the transparent layers ready and empty, if they aren't yet in this round. */
void drw_use_transparent_layers(drw_canvas *canvas, int count);

drw_cull_rules drw_canvas_cull_rules(const drw_canvas *canvas);

#endif
