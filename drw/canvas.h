/*
 * The canvas: the buffers of the picture being drawn, and the state of its current frame.
 *
 * A frame is drawn in rounds (rounds.h). In each, the visibility pass (visibility.h) finds what every sample hits, and
 * gathers the samples of each pixel into fragments. The engine then shades those (objects.h).
 *
 * - A fragment is one surface that a pixel sees. A pixel has up to four opaque ones.
 * - Its share is the part of the pixel's filter that it covers.
 * - A transparent layer holds the nth blended surface in front of the opaque ones, as up to two fragments a pixel.
 * - A fragment's blend loss is the part of its share that blending gives to other layers. Its weight is the rest.
 * - Render space is the world, moved so that the camera is at the origin.
 */
#ifndef DRW_CANVAS_H
#define DRW_CANVAS_H

#include "drw/cull.h"
#include "drw/shader.h"

typedef struct {
    int width, height;
    int samples;
    int least_rounds; /* At most `samples`. */
    bool one_sample_per_round;
    double line_width, point_size;
    rect frame; /* The whole frame, in the canvas's pixels. */
    drw_shape shape;
    bool may_blend;            /* Its geometry may have blended materials. */
    bool visibility_on_device; /* Never use drw/cpu, even if the device is software. */
    bool shades_on_cpu;        /* Its fragments are wanted in memory, and perhaps not on the device. */
    unsigned matte_layers;     /* A bit for each Cryptomatte layer that is wanted. */
    int matte_ranks;
} drw_canvas_desc;

/* The camera and the time of one frame. */
typedef struct {
    drw_camera camera; /* In the world. */
    double time, aperture, focus_distance;
    double focal_length; /* In millimetres, for metadata. 0 if it is orthographic. */
} drw_shot;

typedef struct drw_partition drw_partition;
typedef struct cpu_visibility cpu_visibility;
typedef struct drw_mattes drw_mattes;

/* The last transparent layer stands for all further surfaces, of which it takes one by dithering. */
enum { DRW_TRANSPARENT_LAYERS = 4 };

/* One plane of two fragments for each pixel, in the words that fragments.glsl describes. */
typedef struct {
    uint32_t (*words)[4];
    uint16_t (*blend_losses)[4]; /* Halves. NULL if nothing is blended. */
} drw_fragment_plane;

/* A round's fragments in memory, for fragments.h. */
typedef struct {
    float (*prepass)[2];
    drw_fragment_plane opaque, layers[DRW_TRANSPARENT_LAYERS];
    uint32_t (*more_opaque)[4];
    bool has_blending;
    int layer_count;

    /* The CPU has found the opaque ones here, and the device has no copy yet. */
    bool is_only_in_memory;
} drw_fragments;

typedef struct {
    drw_device *device;
    drw_canvas_desc desc;
    drw_pattern *patterns; /* One for each round. */
    int round, rounds;
    drw_target target;   /* The host's framebuffer. */
    drw_texture *sum;    /* The sum of the rounds so far, if there are several. */
    GHashTable *shaders; /* The host's own drw_shaders, by their descriptions. */

    /* The current frame. */
    drw_geometry *geometry;
    drw_view view;
    drw_uniforms uniforms;
    vec3 origin;           /* Where render space's origin is in the world. */
    uint32_t ignored;      /* The material features that drw_look_past was given. */
    GArray *spans;         /* The drw_spans that survived culling. */
    rect *instance_pixels; /* For each instance, a rectangle around the pixels that it may touch. */

    /* The visibility pass. */
    drw_target hits;      /* One tile of opaque samples. */
    drw_target peeled[2]; /* One tile of blended samples: the layer being peeled, and the one before. */
    drw_target gathered;  /* The opaque fragments. Its depth is DRW_COVERED where a pixel has any. */
    drw_target transparent_layers[DRW_TRANSPARENT_LAYERS]; /* The blended fragments, nearest first. */
    int transparent_layer_count;                           /* How many of those this round uses. */
    rect on_device; /* The pixels whose visibility the device finds in this frame. The CPU finds the rest. */
    cpu_visibility *cpu;
    drw_fragments fragments;
    drw_mattes *mattes; /* NULL if none are wanted. */

    drw_texture *batch_mask; /* A depth texture that is DRW_COVERED where the batch being shaded has a fragment. */
} drw_canvas;

/* The colours of `gathered`. The prepass has the depth at each pixel's centre, and the background's share. */
enum { DRW_FRAGMENTS, DRW_PREPASS, DRW_MORE_FRAGMENTS, DRW_BLEND_LOSSES };

/*
 * A transparent layer has two colour attachments: DRW_FRAGMENTS, and its blend losses. Their formats are as in
 * `gathered`, so the same programs read both.
 */
enum { DRW_LAYER_BLEND_LOSSES = 1 };

#define DRW_COVERED 0.5F /* Any depth but zero would do. Shading tests for equality with it. */
#define DRW_FAR 1e10F    /* The distance of the background in the prepass. */

drw_canvas *drw_canvas_new(drw_device *device, const drw_canvas_desc *desc, GError **error);
void drw_canvas_free(drw_canvas *canvas);

/* Makes the canvas's buffers anew. After a failure it has no pixels, until a later call succeeds. */
bool drw_canvas_reshape(drw_canvas *canvas, const drw_canvas_desc *desc, GError **error);

/* Between scenes: frees the buffers that only some scenes need. */
void drw_canvas_trim(drw_canvas *canvas);

/* Makes the first `count` transparent layers ready. Those that this round has not used yet are emptied. */
void drw_use_transparent_layers(drw_canvas *canvas, int count);

drw_cull_rules drw_canvas_cull_rules(const drw_canvas *canvas);

#endif
