/*
 * DRW, the table through which a realtime engine draws: `host->table(host, GESSO_DRW, GESSO_DRW_VERSION)`.
 *
 * Call its functions only inside a draw callback, on that thread. They keep no pointer that they are given, unless
 * they say so. None returns a failure: the first mistake fails the frame with a message that names the engine, the
 * call and the cause, and later calls do nothing and return zero.
 *
 * Positions are in render space, which is world space moved to put the frame's camera at the origin. Pixels and
 * texture coordinates start at the top left.
 */
#ifndef GESSO_DRW_H
#define GESSO_DRW_H

#include <gesso/engine.h>

#define GESSO_DRW "gesso.drw"
#define GESSO_DRW_VERSION 2

/* Handles, checked on use. Zero is none. */
typedef struct gesso_texture {
    uint64_t id;
} gesso_texture;

typedef struct gesso_buffer {
    uint64_t id;
} gesso_buffer;

/* Objects that share a shader and its inputs. Batches and their lists last until the draw callback returns. */
typedef struct gesso_batch {
    uint64_t id;
} gesso_batch;

typedef struct gesso_batch_list {
    uint64_t id;
} gesso_batch_list;

/* The state of a draw call. Zero replaces what is there. Back faces are culled unless the material is two-sided. */
enum {
    GESSO_DEPTH_TEST = 1 << 0, /* Draw what is at least as near as the depth attachment. */
    GESSO_DEPTH_WRITE = 1 << 1,
    GESSO_BLEND_OVER = 1 << 2, /* Of premultiplied colours. */
    GESSO_BLEND_ADD = 1 << 3,
    GESSO_BLEND_MULTIPLY = 1 << 4,

    /* For draw_fullscreen at the frame's size, in place of depth: skip the pixels that have no opaque surface. */
    GESSO_ONLY_SURFACES = 1 << 5,

    /* From version 2, where triangles are rasterised. `draw_vertices` culls nothing unless it is told to. */
    GESSO_CULL_FRONT = 1 << 6,
    GESSO_CULL_NONE = 1 << 7,
};

/* The value of one of a shader's inputs: `{"gain", GESSO_FLOAT, &gain}` or `{"source", .texture = source}`. */
typedef struct gesso_input {
    const char *name;
    gesso_type type;    /* Of `values`. It must be the declared one. */
    const void *values; /* As many floats or int32_t as declared, packed. */
    gesso_texture texture;
    gesso_buffer buffer;
} gesso_input;

/* A list of them, as an argument of a draw call. */
#ifdef __cplusplus
#include <initializer_list>
#define GESSO_INPUTS(...) (std::initializer_list<gesso_input>{__VA_ARGS__, {}}.begin())
#else
#define GESSO_INPUTS(...) ((const gesso_input[]){__VA_ARGS__, {0}})
#endif

/* A camera of the engine's own, such as a light's. It takes its aspect from the bound framebuffer. */
typedef struct gesso_view {
    float position[3], forward[3], up[3];
    float fov;    /* Vertical, in radians. Zero is orthographic, */
    float height; /* and sees this much. */
    float clip_start, clip_end;
    uint32_t tile[3]; /* For draw_shadows: the left, top and side of its square. */
} gesso_view;

typedef struct gesso_texture_desc {
    gesso_format format;
    uint32_t width, height;
    const void *pixels; /* In that format, packed. NULL is zeros. */
    uint32_t depth;     /* Makes it a volume of this many images. */
    bool from_floats;   /* For a format of halves: `pixels` are floats. */
} gesso_texture_desc;

enum {
    GESSO_SHADOWS_THROUGH_GLASS = 1 << 0, /* A surface casts only for the light that it doesn't transmit. */
};

typedef struct gesso_shadows_desc {
    gesso_texture atlas; /* Of GESSO_DEPTH, from create_texture. */
    double origin[3];    /* The point in the world that the views' positions count from. It should not move. */
    const gesso_view *views;
    uint32_t view_count;
    uint32_t flags;
} gesso_shadows_desc;

enum {
    GESSO_BACKGROUND_WORLD = 0,         /* The profile's world or, if it sets none, a gradient. */
    GESSO_BACKGROUND_GRADIENT = 1 << 0, /* Even if there is a world. */
    GESSO_BACKGROUND_WHOLE = 1 << 1,    /* Behind the surfaces too, for an engine that weighs it itself. */
};

/* From version 2. In place of one of the scene's instances: something that has the engine's name in the mattes. */
enum { GESSO_OWN_INSTANCE = 0x7FFFFFFF };

typedef struct gesso_vertices_desc {
    uint32_t vertex_count; /* Three for each triangle. */
    uint32_t copy_count;   /* It is drawn so often, so with 0 not at all. */

    /* What it draws is an opaque part of `instance`, in the depth pass and the mattes. It needs the frame's camera. */
    bool is_surface;
    uint32_t instance;
} gesso_vertices_desc;

/* What an engine has drawn in one pixel that the host's visibility knows nothing of. */
typedef struct gesso_coverage {
    uint32_t x, y;
    uint32_t instance;
    float weight; /* Its share of the pixel, in this round. */
    float hides; /* The part of the pixel in which it covers the host's or the base's surfaces. Their mattes lose it. */
    float depth; /* Along the view axis. It becomes the pixel's depth if it is nearer. Zero is none. */
} gesso_coverage;

typedef struct gesso_drw {
    /* What is being drawn. The result stays the host's, until the draw callback returns. */
    const gesso_frame_info *(*info)(gesso_frame *frame);

    /* The first number of a parameter: for the objects of `batch`, or for the scene if that is zero. */
    double (*param)(gesso_frame *frame, gesso_batch batch, const char *name);

    /* The same for a vector or a colour. It writes all four `values`. */
    void (*param_vector)(gesso_frame *frame, gesso_batch batch, const char *name, float values[4]);

    /* Fails the frame, with a sentence that says why. */
    void (*fail)(gesso_frame *frame, const char *reason);

    /* Resources. They last until they are freed, or as long as the instance. ------------------------------------- */

    /* Adds a shader to the declared ones and returns its index. What `desc` points to must outlive the instance. */
    uint32_t (*create_shader)(gesso_frame *frame, const gesso_shader_desc *desc);

    gesso_texture (*create_texture)(gesso_frame *frame, const gesso_texture_desc *desc);
    void (*free_texture)(gesso_frame *frame, gesso_texture texture);

    /* A buffer of `count` vec4. NULL `values` are zeros. */
    gesso_buffer (*create_buffer)(gesso_frame *frame, size_t count, const float *values);
    void (*free_buffer)(gesso_frame *frame, gesso_buffer buffer);

    /* Targets. A callback starts with the host's framebuffer bound: premultiplied colour, and depth. -------------- */

    /* Draws go to one layer of a declared framebuffer until the matching unbind. Binds nest. */
    void (*bind_framebuffer)(gesso_frame *frame, uint32_t framebuffer, uint32_t layer);
    void (*unbind_framebuffer)(gesso_frame *frame);

    /* Sets the bound layer's colours and depth to zero. */
    void (*clear)(gesso_frame *frame);

    /* Makes the mipmaps of a framebuffer that declares them. */
    void (*reduce)(gesso_frame *frame, uint32_t framebuffer);

    /* An attachment, to read while it isn't bound. It is the host's, and lasts until the callback returns. */
    gesso_texture (*attachment)(gesso_frame *frame, uint32_t framebuffer, uint32_t index);

    /* The host's depth prepass, likewise. Red is the distance along the view axis, 1e10 where there is nothing, and
     * green the background's share of the pixel. */
    gesso_texture (*prepass_depth)(gesso_frame *frame);

    /* Looks through `view` until the next bind or unbind. Unless it is NULL, `image_from_render` gets the matrix to
     * the framebuffer's texture coordinates and depth. */
    void (*set_view)(gesso_frame *frame, const gesso_view *view, float image_from_render[16]);

    /* Finds visibility and the prepass again, without the materials that have one of these GESSO_MATERIAL_..., to show
     * what is behind them. Zero brings them back, and so does the callback's end. Passes and mattes don't change. */
    void (*look_past)(gesso_frame *frame, uint32_t features);

    /* Batches. Each list has all objects, and is also split by every parameter that `shader` reads. -------------- */

    gesso_batch_list (*create_material_batches)(gesso_frame *frame, uint32_t shader);

    /* One batch for each value of `param`, which may be NULL. */
    gesso_batch_list (*create_param_batches)(gesso_frame *frame, uint32_t shader, const char *param);

    /* A list's batch, or zero past its end. */
    gesso_batch (*batch)(gesso_frame *frame, gesso_batch_list list, uint32_t index);

    /* Drawing. `inputs` may be NULL. ----------------------------------------------------------------------------- */

    /*
     * Through the frame's camera and at the frame's size, a surface shader draws no geometry: it adds each surface's
     * share to the pixels where the host saw it, anti-aliased, and of `state` only GESSO_DEPTH_WRITE counts, which
     * acts as draw_depth. In any other view, and with a mesh shader, the objects are culled and rasterised.
     */
    void (*draw_batch)(gesso_frame *frame, gesso_batch batch, uint32_t state, const gesso_input *inputs);

    /* All batches of a list, in the order that changes programs and textures least. */
    void (*draw_batch_list)(gesso_frame *frame, gesso_batch_list list, uint32_t state, const gesso_input *inputs);

    /* A hint, before other work, that a surface or full-screen shader will be drawn with these GESSO_CONSTANT inputs.
     * Its programs may then compile meanwhile. */
    void (*expect)(gesso_frame *frame, uint32_t shader, const gesso_input *constants);

    /* Writes the depth of all objects, and no colour. Through the frame's camera, an effect gets that of its base. */
    void (*draw_depth)(gesso_frame *frame);

    /*
     * Brings the depth that each view sees, of both sides of all objects, up to date in its tile. It draws only the
     * views that differ from those of the last call for this atlas, or in which something has moved, and returns how
     * many that were. The result doesn't depend on the frame's camera or on earlier frames.
     */
    uint32_t (*draw_shadows)(gesso_frame *frame, const gesso_shadows_desc *desc);

    /* Adds the background's share of each pixel: none in a transparent frame. Where surfaces are rasterised, that
     * share is the whole pixel, so draw the background first. Through the frame's camera, the profile may hide, blur or
     * replace the world. */
    void (*draw_background)(gesso_frame *frame, uint32_t flags);

    void (*draw_fullscreen)(gesso_frame *frame, uint32_t shader, uint32_t state, const gesso_input *inputs);

    /* Runs workgroups of a compute shader. Later calls see what it wrote. */
    void (*dispatch)(gesso_frame *frame, uint32_t shader, const uint32_t groups[3], const gesso_input *inputs);

    /*
     * From version 2. Gives this round's picture of a light group but the first, at most once: RGBA floats for each
     * pixel of the host's framebuffer, whose alpha is ignored. The host averages the rounds, and the first group is
     * what is left of the colour.
     */
    void (*set_light_group)(gesso_frame *frame, uint32_t group, const float *pixels);

    /* A GESSO_TEXT or GESSO_FILE parameter, or "" if it is unset. It lasts until the callback returns. */
    const char *(*param_text)(gesso_frame *frame, gesso_batch batch, const char *name);

    /* A GESSO_RAMP parameter's colour at a position. */
    void (*param_ramp)(gesso_frame *frame, gesso_batch batch, const char *name, float position, float color[3]);

    /* Replace the left, top, width and height of a plain texture by pixels in its format, or some of a buffer. */
    void (*update_texture)(gesso_frame *frame, gesso_texture texture, const uint32_t region[4], const void *pixels);
    void (*update_buffer)(gesso_frame *frame, gesso_buffer buffer, size_t first, size_t count, const float *values);

    /* A texture of GESSO_R8 with the coverage of lines of UTF-8, in the overlays' font of so many pixels. `size` gets
     * its width and height. Free it like any other. */
    gesso_texture (*create_text)(gesso_frame *frame, const char *text, float font_size, uint32_t size[2]);

    /* Runs a procedural shader. Its vertex stage has gesso_vertex_number() and gesso_copy_number(). */
    void (*draw_vertices)(gesso_frame *frame, uint32_t shader, const gesso_vertices_desc *desc, uint32_t state,
                          const gesso_input *inputs);

    /* Any thread may call this one, but two must not give to one pixel at once. Pixels outside are ignored. */
    void (*add_coverage)(gesso_frame *frame, const gesso_coverage *coverage, uint32_t count);

    /*
     * For an effect: "color" or one of its `base_passes`, at the size of the host's framebuffer. A pixel has four
     * floats, of which those that the pass lacks are zero. Both stay the host's, until the callback returns.
     */
    gesso_texture (*base_texture)(gesso_frame *frame, const char *pass);
    const float *(*base_pixels)(gesso_frame *frame, const char *pass);
} gesso_drw;

#endif
