/*
 * What a graphics API must provide. Every draw is described whole, so no caller depends on state that another left,
 * and a back end is free to cache it or to bake it into pipelines.
 *
 * Conventions that a back end must make true: row 0 of a target is at y = -1 in clip space and is the top of the
 * picture; front faces run anticlockwise in that picture; depth is 0 to 1; the last vertex of a triangle provokes.
 */
#ifndef DRW_BACKEND_H
#define DRW_BACKEND_H

#include "base/error.h"
#include "base/rect.h"

#include <gesso/drw.h>

enum { DRW_MAX_COLORS = 4, DRW_MAX_SAMPLERS = 32, DRW_MAX_BUFFERS = 8, DRW_MAX_STORAGE = 4 };

/* Sampler slots up to this one hold the host's tables: textures of integers that view.glsl declares or explains. */
enum { DRW_VIEW_SLOT = 7 };

/* The least that OpenGL ES 3.2 and Vulkan promise for a 3D texture. */
enum { DRW_MAX_VOLUME_SIDE = 256 };

/* The blocks of constants that a program reads: drw_uniforms, and the shader's own numeric inputs. */
enum { DRW_VIEW_BLOCK, DRW_INPUT_BLOCK, DRW_BLOCKS };

typedef struct drw_backend drw_backend;
typedef struct drw_program drw_program;

/* A back end's own structs for devices, textures and buffers start with the next three. */
typedef struct {
    const drw_backend *backend;
    char *name, *driver;
    bool software;
    bool is_lost;       /* By a reset or a removal. Every check then fails, and it can only be closed. */
    bool has_srgb;      /* It supports drw_texture.srgb. */
    uint32_t abilities; /* The bits of an engine's `needs`. */
    int max_texture_side, max_layers;
    int max_samplers;            /* The most that one fragment shader may read. The APIs promise only 16. */
    bool has_spare_images;       /* It can bind the host's tables as images, as drw_bindings says. */
    size_t max_texels;           /* The most in a buffer that shaders fetch from. */
    char *glsl_prelude;          /* The version line and the macros that view.glsl lists. */
    size_t draw_calls;           /* Draws and dispatches so far. The back end's callers count them. */
    GHashTable *programs;        /* All that it has compiled, or NULL. See program_cache.h. */
    unsigned program_generation; /* How often those have been freed. */
} drw_device;

typedef struct {
    gesso_format format;
    int width, height;
    int layers; /* Zero for a plain image. */
    bool cube;
    int levels;  /* Mipmap levels, each half the size of the last. Zero means 1. */
    bool volume; /* A 3D texture, whose layers are interpolated. */
    bool srgb;   /* For GESSO_RGBA8: shaders read and write linear values, and the bytes are sRGB. */
} drw_texture;

typedef struct {
    size_t size;
    gesso_format texel_format; /* Zero unless shaders fetch from it. */
} drw_buffer;

typedef enum { DRW_VERTEX, DRW_GEOMETRY, DRW_FRAGMENT, DRW_COMPUTE, DRW_STAGES } drw_stage;

/* Bits of a draw's state, beyond the public GESSO_ ones. Here a draw culls back faces only if it says so. */
enum {
    DRW_CULL_BACK = 1 << 16,
    DRW_MIRRORED = 1 << 17,    /* Front faces run clockwise. */
    DRW_DEPTH_EQUAL = 1 << 18, /* In place of GESSO_DEPTH_TEST. */
    DRW_NO_COLOR = 1 << 19,
    DRW_BOTH_SIDES = 1 << 20, /* For drw_raster, which otherwise culls the backs of one-sided meshes. */
    DRW_LINE_LIST = 1 << 21,  /* Pairs of vertices are lines, in place of threes that are triangles. */

    DRW_DEPTH_STATES = GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE | DRW_DEPTH_EQUAL,
    DRW_BLENDS = GESSO_BLEND_OVER | GESSO_BLEND_ADD | GESSO_BLEND_MULTIPLY,
};

/* A framebuffer: the textures that a draw writes, and which layer and mipmap level of them. */
typedef struct {
    drw_texture *colors[DRW_MAX_COLORS];
    drw_texture *depth;
    size_t layer;
    size_t level;
} drw_target;

/* Sampler flags beyond the public ones. An axis that has neither is clamped. */
enum { DRW_REPEAT_X = 1 << 4, DRW_REPEAT_Y = 1 << 5, DRW_MIRROR_X = 1 << 6, DRW_MIRROR_Y = 1 << 7, DRW_CRISP = 1 << 8 };

/* drw_sampler_kind sets DRW_MIPMAPS, a bit that no sampler flag uses, and returns less than DRW_SAMPLER_KINDS. */
enum { DRW_MIPMAPS = 1, DRW_SAMPLER_KINDS = 1 << 9, DRW_ANISOTROPY = 8 };

typedef struct {
    drw_texture *texture; /* NULL if `texels` is set. */
    drw_buffer *texels;   /* A buffer to fetch from, or NULL. */
    uint32_t flags;       /* With DRW_CRISP, it magnifies by the nearest texel, but minifies smoothly. */
} drw_sampler;

/* A program and all that it reads. */
typedef struct {
    drw_program *program;
    struct {
        const void *data;
        size_t size;
    } blocks[DRW_BLOCKS]; /* The view's, as RGBA32UI texels in DRW_VIEW_SLOT; the shader's, as uniform block 1. */
    drw_sampler samplers[DRW_MAX_SAMPLERS];
    drw_buffer *buffers[DRW_MAX_BUFFERS];
    drw_texture *storage[DRW_MAX_STORAGE];

    /* The fragment stage reads the host's tables, in the slots up to DRW_VIEW_SLOT, as images. It has no storage. */
    bool tables_are_images;
} drw_bindings;

/* Vertex attribute 0. */
typedef struct {
    float position[3];
    uint32_t normal; /* Octahedral, as two signed shorts. */
} drw_vertex;

/* An instance as a draw sees it: vertex attributes 2 to 5. */
typedef struct {
    float rows[3][4]; /* The transform from stored positions to render space. */
    uint32_t key;     /* From drw_instance_key. */
} drw_placement;

/* One instanced draw of a range of triangles. */
typedef struct {
    uint32_t first, count; /* Indices, or vertices if the draw has no index buffer. */
    uint32_t first_placement, placement_count;
} drw_command;

/* Draws of triangles that share a program and all state. */
typedef struct {
    drw_bindings bindings;
    drw_target target;
    rect viewport, scissor;
    uint32_t state;
    drw_buffer *vertices, *patches, *indices; /* Attribute 0, attribute 1 (a byte), and uint32_t. All optional. */
    const drw_placement *placements;
    size_t placement_count;
    const drw_command *commands;
    size_t command_count;
} drw_draw;

struct drw_backend {
    const char *name;

    /* The index counts usable devices, hardware first. Past the last one the error is GESSO_ERROR_USAGE. */
    drw_device *(*open)(int index, GError **error);
    void (*close)(drw_device *device);

    /* Must precede other calls whenever the thread, or the device that it used last, has changed. */
    void (*enter)(drw_device *device);
    void (*leave)(drw_device *device);

    /* Waits until all that was asked is done. */
    void (*finish)(drw_device *device);

    /* Whether all calls since the last check worked. Running out of memory is reported only here. */
    bool (*check)(drw_device *device, GError **error);

    /* `pixels` may be NULL. Else it has all layers, or all levels, one after another. */
    drw_texture *(*texture_new)(drw_device *device, const drw_texture *desc, const void *pixels);
    void (*texture_free)(drw_device *device, drw_texture *texture);
    void (*texture_write)(drw_device *device, drw_texture *texture, rect region, const void *pixels);

    /* Waits for the drawing. `format` may have fewer channels than the texture. */
    void (*texture_read)(drw_device *device, drw_texture *texture, size_t layer, rect region, gesso_format format,
                         void *pixels);

    /* Generates all mipmap levels from the first. */
    void (*texture_reduce)(drw_device *device, drw_texture *texture);

    drw_buffer *(*buffer_new)(drw_device *device, const drw_buffer *desc, const void *data);
    void (*buffer_write)(drw_device *device, drw_buffer *buffer, size_t offset, size_t size, const void *data);
    void (*buffer_free)(drw_device *device, drw_buffer *buffer);

    /* Says that program_new will be asked for this, so that it may start on another thread. Optional. */
    void (*program_expect)(drw_device *device, const char *const sources[DRW_STAGES]);

    /* Stages that the program lacks are NULL. On failure `log` gets the compiler's messages, which the caller frees. */
    drw_program *(*program_new)(drw_device *device, const char *const sources[DRW_STAGES], char **log);

    /* Called only while the device closes, which it may do without having been entered. */
    void (*program_free)(drw_device *device, drw_program *program);

    /* Sets depth to zero, and the colours to `color`, or to zero if that is NULL. A NULL `region` is all. */
    void (*clear)(drw_device *device, const drw_target *target, const rect *region, const float *color);
    void (*draw)(drw_device *device, const drw_draw *draw);
    void (*dispatch)(drw_device *device, const drw_bindings *bindings, const uint32_t groups[3]);
};

/* The name of each bit of drw_device.abilities, ending with NULL. */
extern const char *const drw_ability_names[];

/* Bytes in a pixel, or 0 if this is no format. */
size_t drw_format_size(gesso_format format);
bool drw_format_is_integer(gesso_format format);
bool drw_format_is_single(gesso_format format); /* Colours of 32-bit floats. */

/* Any one of a target's attachments, which all have the same size. */
const drw_texture *drw_target_texture(const drw_target *target);

bool drw_target_has(const drw_target *target, const drw_texture *texture);

/* The ability without which a format is not interpolated, or 0. */
uint32_t drw_filtering_needs(gesso_format format);

/* A sampler's flags, reduced to what its texture and the device allow. Back ends cache sampler objects by this. */
uint32_t drw_sampler_kind(const drw_device *device, const drw_sampler *sampler);

/* How many layers there are to draw into: 1 for a plain image, 6 for a cube. */
size_t drw_texture_layers(const drw_texture *texture);

/* How many levels take an image down to one pixel, and a side at one of them. */
int drw_all_levels(int width, int height);
int drw_level_side(int side, size_t level);

/* For a back end's `close`: frees the device's programs and strings. */
void drw_device_clear(drw_device *device);

/* Empties the cache of programs. */
void drw_device_free_programs(drw_device *device);

/* Marks a device as lost, sets the error that says so, and returns false. */
bool drw_fail_as_lost(drw_device *device, GError **error);

/* Sets all layers of a target's attachments to zero. */
void drw_clear(drw_device *device, drw_target target);

/* A plain image whose pixels are undefined. */
drw_texture *drw_texture_new(drw_device *device, gesso_format format, int width, int height);

/* These two accept NULL. */
void drw_texture_free(drw_device *device, drw_texture *texture);
void drw_buffer_free(drw_device *device, drw_buffer *buffer);

/* Frees a target's attachments. */
void drw_target_free(drw_device *device, const drw_target *target);

#endif
