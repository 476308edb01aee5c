/*
 * Builds a scene in memory, for gesso_renderer_add. Gesso's own readers fill their scenes through the same code.
 * All of this is from version 2.
 *
 * Each call checks and copies what it is given, and returns a handle, which counts from 1 for each kind in each
 * builder. A call that fails returns 0, and gesso_last_error says why. Lengths are in metres, times in seconds, angles
 * in degrees, and colours in linear Rec. 709. An array of structs ends with an element that has no name.
 */
#ifndef GESSO_BUILDER_H
#define GESSO_BUILDER_H

#include <gesso/gesso.h>
#include <gesso/scene.h>

GESSO_EXPORT gesso_builder *gesso_builder_new(gesso_context *context);

/* The renderers that it was added to keep what they need. */
GESSO_EXPORT void gesso_builder_free(gesso_builder *builder);

/*
 * Empties it of objects, so that it can describe the next state of its scene. The images, materials and geometries that
 * those objects used keep their handles, and a renderer does no work for them again. All other handles end.
 */
GESSO_EXPORT void gesso_builder_restart(gesso_builder *builder);

typedef struct gesso_image_desc {
    const char *path; /* Either a file, */
    const void *data; /* or the bytes of one. */
    size_t size;
    const char *name; /* Optional. Messages call those bytes so. */
} gesso_image_desc;

GESSO_EXPORT uint32_t gesso_builder_image(gesso_builder *builder, const gesso_image_desc *image);

typedef enum gesso_channel {
    GESSO_USUAL_CHANNEL, /* The one that glTF has for the input. The image of "base_color" then gives the alpha too. */
    GESSO_RED_CHANNEL,
    GESSO_GREEN_CHANNEL,
    GESSO_BLUE_CHANNEL,
    GESSO_ALPHA_CHANNEL,
    GESSO_COLOR_CHANNELS,
} gesso_channel;

/* Usually an image is sRGB where it gives a colour, and data elsewhere. What its file says doesn't count. */
typedef enum gesso_encoding { GESSO_USUAL_ENCODING, GESSO_SRGB_ENCODING, GESSO_RAW_ENCODING } gesso_encoding;

typedef enum gesso_wrap { GESSO_WRAP_REPEAT, GESSO_WRAP_CLAMP, GESSO_WRAP_MIRROR, GESSO_WRAP_BLACK } gesso_wrap;

/* An input of the principled surface: its value times its image. */
typedef struct gesso_surface_input {
    const char *name; /* As in a profile's `materials`, such as "base_color", "roughness" or "alpha". */
    double value[3];  /* A number is the first. The range is that of the profile's key. */

    /* The rest is optional. */
    uint32_t image;
    uint32_t uv_set; /* The image lies on the attribute TEXCOORD_0, or on the one of this number. */
    gesso_channel channel;
    gesso_encoding encoding;
    gesso_wrap wrap[2];
    double uv_offset[2], uv_rotation, uv_scale[2]; /* As in KHR_texture_transform. Two zeros scale by 1. */
    double gain[3], bias[3];                       /* Unless all are zero, a texel counts as itself * gain + bias. */
} gesso_surface_input;

/* Where it has no inputs, it is a grey of 0.8 that is no metal and has a roughness of 0.5. */
typedef struct gesso_material_desc {
    const char *name;
    const gesso_surface_input *inputs;
    double alpha_cutoff; /* Above 0, the alpha cuts holes. Otherwise it blends, if it is among the inputs. */
    bool one_sided;      /* Its back is not drawn. */
    bool unlit;
    bool shares_matte; /* With the other materials of its name, in place of a numbered name of its own. */
} gesso_material_desc;

GESSO_EXPORT uint32_t gesso_builder_material(gesso_builder *builder, const gesso_material_desc *material);

/* Numbers for each vertex. "NORMAL", "TANGENT", "COLOR_0" and "TEXCOORD_N" mean what they do in glTF. */
typedef struct gesso_attribute {
    const char *name;
    uint32_t width; /* From 1 to 16. */
    const float *values;
} gesso_attribute;

typedef enum gesso_geometry_kind { GESSO_TRIANGLES, GESSO_CURVES, GESSO_POINTS } gesso_geometry_kind;

typedef struct gesso_geometry_desc {
    gesso_geometry_kind kind;
    uint32_t material; /* With 0 it is one that has no inputs. */
    uint32_t vertex_count;
    const float *positions; /* Three floats for each vertex, and all vertices again for each further time. */

    /* For triangles: three indices each, anticlockwise. For curves: how many vertices each one takes, in turn. */
    const uint32_t *elements;
    uint32_t element_count;

    /* The rest is optional. */
    const gesso_attribute *attributes;
    bool smooth;         /* Triangles that have no normals get smooth ones. Otherwise they are flat. */
    const float *widths; /* A diameter for each vertex of curves or points. Without, they are a few pixels wide. */

    /* When the vertices are at those positions, in rising order. In between they move in straight lines. */
    const double *times;
    uint32_t time_count;
    const float *normals; /* Of triangles, laid out like the positions. Without, moving ones are smooth. */

    /* It exists only from `begin` until just before `end`, unless both are 0. So the topology can change. */
    double begin, end;
} gesso_geometry_desc;

GESSO_EXPORT uint32_t gesso_builder_geometry(gesso_builder *builder, const gesso_geometry_desc *geometry);

/* It shines along its object's -z. The fields mean what the keys of a profile's `lights.add` do. */
typedef struct gesso_light_desc {
    gesso_light_kind kind;
    double color[3], intensity;
    double range, size;
    double cone[2]; /* Zeros are 0 and 90. */
    double dimensions[2];
    bool casts_no_shadow;
} gesso_light_desc;

/* The world, unless the profile gives one. It turns with its object. Only a scene's first counts. */
typedef struct gesso_dome_desc {
    double color[3];
    uint32_t image; /* Optional. It is laid out like `world.hdri`, and the colour multiplies it. */
} gesso_dome_desc;

/* It looks along its object's -z. */
typedef struct gesso_camera_desc {
    double fov;     /* The vertical field of view. With 0 it is orthographic, */
    double height;  /* and sees so many metres. */
    double clip[2]; /* The nearest and the farthest distance. Zeros clip nothing. */

    /* The rest is optional. */
    double shift[2];                    /* Of the view's centre to the right and up, in the frame's heights. */
    double lens_radius, focus_distance; /* For depth of field. */
} gesso_camera_desc;

typedef struct gesso_object_desc {
    /* The first object may have no name, and then no transform. It is then the part itself, and has the part's name. */
    const char *name;

    /* The rest is optional. */
    uint32_t parent;
    const double *transforms; /* To its parent: three rows of four numbers, and as many again for each further time. */
    const double *times;      /* In rising order. In between it moves and turns evenly. */
    uint32_t time_count;

    const uint32_t *geometries; /* Objects may share them. */
    uint32_t geometry_count;
    const uint32_t *materials; /* One for each geometry, in place of its own. */
    const double *instances;   /* Makes it an instancer: a transform for each copy of its geometries. */
    uint32_t instance_count;

    const gesso_light_desc *light;
    const gesso_camera_desc *camera;
    const gesso_dome_desc *dome;
    const char *asset; /* Its name among the mattes of assets, and its children's. Unset, its topmost ancestor's. */
} gesso_object_desc;

GESSO_EXPORT uint32_t gesso_builder_object(gesso_builder *builder, const gesso_object_desc *object);

#endif
