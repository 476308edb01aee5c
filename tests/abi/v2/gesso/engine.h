/*
 * How an engine describes itself to the host. A plugin links nothing of Gesso's: it exports gesso_engine_entry and
 * asks the host for tables of functions, such as the one in <gesso/drw.h>.
 *
 * Every array ends with an element whose first field is zero, and NULL is an empty array. Whatever a descriptor
 * points to stays the plugin's, and must stay valid and unchanged until its `release`. The host refuses unknown flags.
 */
#ifndef GESSO_ENGINE_H
#define GESSO_ENGINE_H

#include <gesso/base.h>
#include <gesso/embed.h>

/* The types of parameters and of shader variables. */
typedef enum gesso_type {
    GESSO_FLOAT = 1,
    GESSO_VEC2,
    GESSO_VEC3,
    GESSO_VEC4,
    GESSO_INT,
    GESSO_BOOL,   /* An int32_t in C. */
    GESSO_COLOR,  /* Three floats in the working space. A profile may write it as "#rrggbb", which is sRGB. */
    GESSO_CHOICE, /* The index of one of a parameter's `choices`; an int in GLSL. */
    GESSO_IMAGE,  /* A sampler2D. As a parameter: an image file, or one of its `choices`. */

    /* For shader variables only. */
    GESSO_MAT4, /* Sixteen floats, column by column. */
    GESSO_IMAGE_ARRAY,
    GESSO_IMAGE_CUBE,
    GESSO_IMAGE_VOLUME, /* A sampler3D. */
    GESSO_IMAGE_UINT,   /* A usampler2D. */
    GESSO_STORAGE,      /* An image2D that a compute shader writes. */
    GESSO_BUFFER,       /* An array of vec4. Only a compute shader may write it. */

    /* From version 2, for parameters. */
    GESSO_TEXT,
    GESSO_FILE, /* The path of a file that exists. The engine gets it as an absolute one. */
    GESSO_RAMP, /* Stops such as [[0, "#000000"], [1, [1, 0, 0]]]. A shader reads it with gesso_ramp(NAME, position). */
} gesso_type;

/* Parameters ------------------------------------------------------------------------------------------------------ */

/* Where a profile may set a parameter, besides for the whole scene. A later scope overrides an earlier one. */
enum {
    GESSO_SCOPE_LAYER = 1 << 0,
    GESSO_SCOPE_MATERIAL = 1 << 1,
    GESSO_SCOPE_OBJECT = 1 << 2,
    GESSO_SCOPE_ANY = GESSO_SCOPE_LAYER | GESSO_SCOPE_MATERIAL | GESSO_SCOPE_OBJECT,
};

typedef enum gesso_role {
    GESSO_ROLE_COLOR, /* The image is converted to premultiplied colour in the working space. */
    GESSO_ROLE_DATA,  /* Its numbers are used as they are. */
} gesso_role;

typedef struct gesso_param {
    const char *name; /* Letters, digits and underscores. */
    gesso_type type;
    const char *initial; /* The default, such as "0.5", "[1, 0, 0]" or "#ff8000". NULL is zero, or the first choice. */
    double min, max;     /* Of each number. Equal values mean no limit. */
    uint32_t scopes;
    const char *help;
    const char *const *choices;

    /* Optional. For each choice, or for false and true: the GESSO_ENGINE_... flags that the engine gains if the profile
     * has that value anywhere. So only those who use a feature pay for what it must have loaded. */
    const uint32_t *flags;

    /* For GESSO_IMAGE. The host calls `paint` on the drawing thread when it first needs one of `choices`, to fill
     * paint_size x paint_size premultiplied RGBA pixels, top row first, in memory that stays the host's. Their
     * colours are linear Rec. 709. */
    gesso_role role;
    uint32_t paint_size;
    void (*paint)(void *user, uint32_t choice, uint32_t size, float *rgba);

    float reach; /* From version 2. Unless its value for the scene is zero, the engine's `reach` is at least this. */
} gesso_param;

/* Shaders --------------------------------------------------------------------------------------------------------- */

typedef enum gesso_format {
    GESSO_RGBA16F = 33, /* Past the types, so that neither passes for the other. */
    GESSO_RG16F,
    GESSO_R16F,
    GESSO_RGBA32F,
    GESSO_RG32F,
    GESSO_R32F,
    GESSO_RGBA8,
    GESSO_R8,
    GESSO_RGBA32UI,
    GESSO_RG32UI,
    GESSO_R32UI,
    GESSO_DEPTH, /* 1 at the near plane, 0 at the far one. */
} gesso_format;

enum {
    GESSO_CONSTANT = 1 << 0, /* An input that is compiled in: each value gets a program of its own. */
    GESSO_NEAREST = 1 << 1,  /* An image that is not interpolated. */
    GESSO_REPEAT = 1 << 2,   /* An image that tiles. */
    GESSO_FLAT = 1 << 3,     /* A varying that is not interpolated. */
};

typedef struct gesso_variable {
    const char *name;
    gesso_type type;
    uint32_t flags;
    uint32_t count;      /* Makes a numeric input an array of this length. */
    gesso_format format; /* Of a GESSO_STORAGE image: one of the RGBA float formats, GESSO_RGBA8 or GESSO_R32F. */
} gesso_variable;

typedef enum gesso_shader_kind {
    /* `fragment` defines `void surface(gesso_surface s)`, which the host runs about once for each surface that a
     * pixel sees, and weighs by how much of the pixel it covers. */
    GESSO_SHADER_SURFACE = 1,
    GESSO_SHADER_FULLSCREEN, /* `fragment` defines main. */
    GESSO_SHADER_MESH,       /* `vertex`, `fragment` and, if given, `geometry` define main; triangles go through. */
    GESSO_SHADER_COMPUTE,    /* `compute` defines main. */

    /* From version 2. Like a mesh shader, but for `draw_vertices`, which gives it no mesh. An engine that declares one
     * is drawn once for each sample. */
    GESSO_SHADER_PROCEDURAL,
} gesso_shader_kind;

typedef struct gesso_shader_desc {
    const char *name;
    gesso_shader_kind kind;
    const gesso_source *vertex, *geometry, *fragment, *compute;
    const gesso_source *const *common; /* These go before each stage: GESSO_SOURCES(&first, &second). */

    /* Uniforms, samplers and buffers. One that a draw call leaves out gets the parameter of the same name. */
    const gesso_variable *inputs;
    const gesso_variable *varyings; /* A stage writes `outgoing.NAME`; the next reads `incoming.NAME`. */
    const gesso_variable *outputs;  /* One for each colour attachment. NULL declares `vec4 color`. An int is a uint. */
    uint32_t workgroup[3];          /* Zero is 1. Their product is at most 128. */

    /* A surface shader that calls `gesso_material gesso_evaluate(gesso_surface s)`. It gets a program for each kind of
     * node graph. That function and the macro GESSO_HAS_MATERIAL exist if the engine's flags have materials loaded. */
    bool uses_material;

    /* From version 2. It calls gesso_light_at, for which the engine needs GESSO_ENGINE_LIGHTS. It takes two images. */
    bool uses_lights;
} gesso_shader_desc;

/* What a material has besides the basic surface. In its shaders, each is a macro of 1 or 0. */
enum {
    GESSO_MATERIAL_UNLIT = 1 << 0, /* It has only emission. */
    GESSO_MATERIAL_CLEARCOAT = 1 << 1,
    GESSO_MATERIAL_SHEEN = 1 << 2,
    GESSO_MATERIAL_TRANSMISSION = 1 << 3,

    /* From version 2, for an engine that understands GESSO_MATERIAL_EXTRAS. Shaders have no macros for these. */
    GESSO_MATERIAL_ANISOTROPY = 1 << 4,
    GESSO_MATERIAL_IRIDESCENCE = 1 << 5,
    GESSO_MATERIAL_DISPERSION = 1 << 6,
    GESSO_MATERIAL_DIFFUSE_TRANSMISSION = 1 << 7,
};

/* Framebuffers ---------------------------------------------------------------------------------------------------- */

#define GESSO_MAX_ATTACHMENTS 8

/* Each draw callback finds it cleared to zero, unless it lasts. */
typedef struct gesso_framebuffer_desc {
    const char *name;
    gesso_format attachments[GESSO_MAX_ATTACHMENTS]; /* Up to four of colour, then GESSO_DEPTH if wanted. */
    uint32_t width, height;                          /* Zero follows the frame, */
    float scale;                                     /* times this, rounded up. Zero is 1. */
    uint32_t layers;                                 /* Makes each attachment an array. */
    bool cube;                                       /* Or a cube, whose layers are +x, -x, +y, -y, +z, -z. */
    bool mipmaps;                                    /* Its first attachment has them, as `reduce` last made them. */

    /* From version 2. It keeps its pixels from round to round and frame to frame, until `preroll` starts again. */
    bool lasts;
} gesso_framebuffer_desc;

/* A picture besides the colour, which `render.passes` may ask for. It is averaged over a frame's callbacks. */
typedef struct gesso_pass_desc {
    const char *name;
    uint32_t framebuffer, attachment; /* Of the frame's size, and of floats. `view_draw` needs none. */
    const char *channels;             /* A letter for each of the attachment's first channels, such as "RGB" or "XY". */
} gesso_pass_desc;

/* The engine ------------------------------------------------------------------------------------------------------ */

#define GESSO_MAX_ATTRIBUTES 4

/* One call of a draw callback. It is valid until that call returns. */
typedef struct gesso_frame gesso_frame;

typedef struct gesso_frame_info {
    uint32_t width, height; /* Of the host's framebuffer or film, which crop and overscan change. */
    uint32_t frame_size[2]; /* Of the whole frame, which they do not, */
    int32_t corner[2];      /* and where in it their first pixel is. */
    uint32_t round, rounds; /* Which of the draw callbacks of this frame this is. */
    uint32_t samples;       /* Per pixel, in this round. */
    double time;            /* In seconds. */
    double origin[3];       /* Of render space: the camera's place in the world. */
    float center[3];        /* Of a sphere around all objects, in render space. Its radius is 0 if there are none. */
    float radius;
    float aperture; /* The radius of the lens in metres; zero for a pinhole. */
    float focus_distance;
    uint32_t passes;         /* A bit for each of the declared ones that is asked for. */
    uint32_t features;       /* GESSO_MATERIAL_... that any of the objects has. */
    bool linear;             /* The working space is. Else colour management is off, and numbers are sRGB codes. */
    float from_rec709[3][3]; /* The rows of the matrix from linear Rec. 709 to the working space. */

    float axes[3][3]; /* The camera's right, up and back. */
    float window[4];  /* The whole frame's left, right, bottom and top: at a distance of 1 if it has perspective. */
    bool perspective;
    bool interactive; /* Somebody watches it: in a viewport, or through gesso_renderer_poll. */

    /* From version 2. */
    bool transparent;             /* The frame has no background. */
    bool transparent_glass;       /* Then the background that shows through clear glass is transparent too. */
    float line_width, point_size; /* Of lines and points, in pixels. */
    uint32_t kept[4]; /* The left, top, width and height of the pixels that the picture gets. The rest are a margin. */
    float clip_start, clip_end; /* The nearest and farthest depths that are drawn. The second may be infinite. */
    bool wants_mattes;          /* If not, `add_coverage` needs only depths. */

    /* How many of the frames of the `preroll` have been drawn before this one. With 0, nothing has lasted. */
    uint32_t history;

    /* From render space to the texture coordinates and depth of the previous of those frames, column by column. */
    float previous_image_from_render[16];
} gesso_frame_info;

/* It outlives every instance of the engine. Its functions may be called on any thread. */
typedef struct gesso_host gesso_host;
struct gesso_host {
    uint32_t abi_version;

    /* A table of functions, which stays the host's, or NULL if it has none of this name and version. */
    const void *(*table)(const gesso_host *host, const char *name, uint32_t version);
};

enum {
    GESSO_ENGINE_UV = 1 << 0,           /* Shaders read the first set of texture coordinates. */
    GESSO_ENGINE_VERTEX_COLOR = 1 << 1, /* Shaders read vertex colours. */

    /* Draw once for each sample. It is slow, and anti-aliases mesh shaders and full-screen effects too. */
    GESSO_ENGINE_DRAW_EVERY_SAMPLE = 1 << 2,

    /* What the host's visibility takes from materials, for the picture and the mattes alike. Else all is opaque. */
    GESSO_ENGINE_CUT_OUTS = 1 << 3, /* Masked ones have holes. */
    GESSO_ENGINE_BLENDING = 1 << 4, /* Blended ones get their opacity's part of a pixel, and pass on the rest. */

    GESSO_ENGINE_MATERIALS = 1 << 5,  /* Shaders use materials, so their images are loaded. */
    GESSO_ENGINE_SCENE = 1 << 6,      /* It calls <gesso/scene.h>, so meshes stay in memory. */
    GESSO_ENGINE_BASE_COLOR = 1 << 7, /* In place of GESSO_ENGINE_MATERIALS, where only `base_color` is read. */

    /* From version 2. It calls <gesso/fragments.h>, so fragments that the CPU has found stay in memory. */
    GESSO_ENGINE_FRAGMENTS = 1 << 8,

    GESSO_ENGINE_LIGHTS = 1 << 9,          /* A shader `uses_lights`. */
    GESSO_ENGINE_VERTEX_NUMBERS = 1 << 10, /* It asks for the file's numbers of vertices, in GLSL or in C. */
    GESSO_ENGINE_CLEAR_BASE = 1 << 11,     /* Its base is drawn transparent, so that it can put things behind that. */
};

/* What not every device has. */
enum {
    GESSO_NEEDS_FLOAT_FILTERING = 1 << 0, /* Of images of 32-bit floats, which are otherwise not interpolated. */
    GESSO_NEEDS_DEPTH_FILTERING = 1 << 1, /* Likewise, of depth attachments. */
    GESSO_NEEDS_FLOAT_BLENDING = 1 << 2,  /* Into attachments of 32-bit floats. */
    GESSO_NEEDS_VERTEX_BUFFERS = 1 << 3,  /* GESSO_BUFFER inputs in vertex shaders. */
    GESSO_NEEDS_DOUBLES = 1 << 4,         /* In GLSL. */
};

/* What later versions have added to scenes. For an engine that doesn't declare one, the host gives the nearest kind. */
enum {
    GESSO_RECT_LIGHTS = 1 << 0, /* Otherwise each is a point light that is as bright along its axis. */
    GESSO_DISK_LIGHTS = 1 << 1, /* Likewise. */

    /* Its rays respect `hidden_from_camera` and `casts_no_shadow`. Otherwise `view_draw` gets no instance that is
     * hidden from the camera. The host's own visibility and `draw_shadows` respect both for every engine. */
    GESSO_RAY_VISIBILITY = 1 << 2,

    GESSO_LIGHT_LINKS = 1 << 3,  /* Otherwise every light lights every object. */
    GESSO_LIGHT_GROUPS = 1 << 4, /* Otherwise the pass `light_groups` is refused. */
    GESSO_CATCHERS = 1 << 5,     /* Otherwise a shadow catcher is a holdout, and there is no `ground`. */

    /* It reads gesso_material_extras. Otherwise a material is drawn without them, with a warning. */
    GESSO_MATERIAL_EXTRAS = 1 << 6,

    /* A realtime engine may be called at another time of the shutter in each round. Otherwise it draws no blur. */
    GESSO_MOTION_BLUR = 1 << 7,

    GESSO_LINES_AND_POINTS = 1 << 8, /* Its `view_draw` draws them. Otherwise they are left out, with a warning. */
};

typedef struct gesso_engine {
    uint32_t abi_version; /* GESSO_ABI_VERSION. */
    const char *name;     /* As in the manifest. */
    uint32_t flags;
    uint32_t needs; /* On a device that lacks one of these, the engine is refused. */

    const gesso_param *params;
    const gesso_shader_desc *shaders;           /* Draw calls name one by its index here, */
    const gesso_framebuffer_desc *framebuffers; /* and one of these likewise. */
    const gesso_pass_desc *passes;

    /* Visibility is the host's, so an engine that moves or removes surface says so here, for all passes at once. */
    const gesso_source *position;    /* Defines `vec3 position(gesso_vertex v)`. */
    const gesso_source *coverage;    /* Defines `float coverage(gesso_surface s)`, from 0 to 1. */
    const char *const *shape_params; /* The parameters that those two read, as constants. */

    /* How far full-screen passes read from a pixel, as a fraction of the frame's height. The host draws that and 8
     * pixels around a crop region, so that the region equals the same part of the whole frame. 1 is any distance. */
    float reach;

    /* An instance is `instance_size` zeroed bytes that the host owns, or NULL. Calls for one instance come one at a
     * time, though not always on the same thread; other instances may be running meanwhile. */
    size_t instance_size;

    /* Returns NULL, or a sentence that says why it failed, which the host copies. Optional. */
    const char *(*create)(void *instance, const gesso_host *host, void *user);

    /* Follows a `create` that succeeded. The host frees what was made through its tables. Optional. */
    void (*destroy)(void *instance);

    /* Draw the picture. With many samples the host calls them several times for one frame, and averages. */
    void (*view_realtime)(void *instance, gesso_frame *frame);
    void (*render_realtime)(void *instance, gesso_frame *frame); /* For final frames. NULL is view_realtime. */

    /* In place of those two: delivers the pixels through <gesso/film.h>, in one call for each frame. */
    void (*view_draw)(void *instance, gesso_frame *frame);

    /* Optional, for a descriptor that is made for its manifest. `user` goes to `create`, `paint` and `release`, which
     * follows the last instance's end. The library itself is never unloaded. */
    void *user;
    void (*release)(void *user);

    /* From version 2. */
    uint32_t understands;  /* GESSO_RECT_LIGHTS and those beside it. */
    uint32_t reach_pixels; /* It adds to `reach`, in a frame of any size. At most 4,096. */

    /*
     * Up to four attributes of vertices, which GLSL reads by their index here, with gesso_attribute. An entry that is
     * the name of a GESSO_TEXT parameter stands for that parameter's value for the whole scene.
     */
    const char *const *attributes;

    /* The engine draws the point sets that have this attribute itself. Neither the host nor its base draws them. */
    const char *claims;

    /*
     * Makes a realtime engine an effect, which goes on from another engine's finished picture. This names the engine
     * that it lies over when a profile chooses it as its `engine`. Under `effects` it lies over any. It gets the
     * catchers and the ground if the lowest engine does.
     */
    const char *base;
    const char *const *base_passes; /* What it reads of that picture besides "color". */

    /* Before each frame, so many earlier ones are drawn and dropped, for what `lasts`. At most 256. */
    uint32_t preroll;
    const char *preroll_param; /* A GESSO_INT parameter, with limits from 0 to 256, whose value takes its place. */
} gesso_engine;

/* A plugin's YAML file. It stays the host's, and lasts until the descriptor's `release`: a static one must not point to
 * it. */
typedef struct gesso_manifest gesso_manifest;
struct gesso_manifest {
    const char *name;
    const char *path;
    const char *const *options; /* The manifest's `options` mapping: a key, its value, and so on up to NULL. */

    /* Only while gesso_engine_entry runs: says why that will return NULL, and names a file that the engine is made
     * from, so that a viewport loads it again when that changes. The host copies the texts. */
    void (*refuse)(const gesso_manifest *manifest, const char *reason);
    void (*depend)(const gesso_manifest *manifest, const char *path);
};

/*
 * The one function that a plugin exports. The host calls it when an engine is first used: for each manifest that names
 * the library, each context and each reload of a viewport, so perhaps on several threads at once. It returns NULL if it
 * doesn't serve this manifest.
 */
GESSO_EXPORT const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest);

#endif
