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

/* As in glTF, an image is sRGB where it gives a colour and data elsewhere, whatever its file says. It repeats. */
typedef struct gesso_image_desc {
    const char *path; /* Either a file, */
    const void *data; /* or the bytes of one. */
    size_t size;
} gesso_image_desc;

GESSO_EXPORT uint32_t gesso_builder_image(gesso_builder *builder, const gesso_image_desc *image);

/* An input of the principled surface: its value times its image, whose channels are read as glTF has them. */
typedef struct gesso_surface_input {
    const char *name; /* As in a profile's `materials`, such as "base_color", "roughness" or "alpha". */
    double value[3];  /* A number is the first. The range is that of the profile's key. */
    uint32_t image;   /* Optional. The alpha has that of "base_color". */
    uint32_t uv_set;  /* The image lies on the attribute TEXCOORD_0, or on the one of this number. */
} gesso_surface_input;

/* Where it has no inputs, it is a grey of 0.8 that is no metal and has a roughness of 0.5. */
typedef struct gesso_material_desc {
    const char *name;
    const gesso_surface_input *inputs;
    double alpha_cutoff; /* Above 0, the alpha cuts holes. Otherwise it blends, if it is among the inputs. */
    bool one_sided;      /* Its back is not drawn. */
    bool unlit;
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
} gesso_light_desc;

/* It looks along its object's -z. */
typedef struct gesso_camera_desc {
    double fov;     /* The vertical field of view. With 0 it is orthographic, */
    double height;  /* and sees so many metres. */
    double clip[2]; /* The nearest and the farthest distance. Zeros clip nothing. */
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
    const double *instances; /* Makes it an instancer: a transform for each copy of its geometries. */
    uint32_t instance_count;

    const gesso_light_desc *light;
    const gesso_camera_desc *camera;
} gesso_object_desc;

GESSO_EXPORT uint32_t gesso_builder_object(gesso_builder *builder, const gesso_object_desc *object);

#endif
