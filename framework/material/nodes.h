/* The kinds of node that a material is made of. Each computes four numbers, and its outputs pick from them. */
#ifndef MATERIAL_NODES_H
#define MATERIAL_NODES_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { SOCKET_FLOAT, SOCKET_VECTOR, SOCKET_COLOR } socket_type;

/* The outputs of the geometry node. */
typedef enum {
    GEOMETRY_NONE = -1,
    GEOMETRY_POSITION,
    GEOMETRY_LOCAL,
    GEOMETRY_NORMAL,
    GEOMETRY_FACE_NORMAL,
    GEOMETRY_TANGENT,
    GEOMETRY_TO_EYE,
    GEOMETRY_UV,
    GEOMETRY_SECOND_UV,
    GEOMETRY_BACKFACING,
    GEOMETRY_RANDOM,
    GEOMETRY_TIME
} geometry_output;

typedef struct {
    const char *name;
    socket_type type;
    double initial;
    geometry_output implied; /* What it is linked to unless it is set, in place of `initial`. */
} node_input;

typedef struct {
    const char *name;
    socket_type type;
    int first; /* Its first number among the node's four. The geometry node has a mode for each output instead. */
} node_output;

/* One of the things that a kind of node can do. In GLSL, $0 to $9 are the inputs and $s the surface. */
typedef struct {
    const char *name, *glsl;
} node_mode;

typedef enum {
    NODE_GEOMETRY,
    NODE_IMAGE,
    NODE_UV_TRANSFORM,
    NODE_VERTEX_COLOR,
    NODE_NOISE,
    NODE_VORONOI,
    NODE_CHECKER,
    NODE_RAMP,
    NODE_MIX,
    NODE_MATH,
    NODE_VECTOR_MATH,
    NODE_COMBINE,
    NODE_FRESNEL,
    NODE_NORMAL_MAP,
    NODE_BUMP,
    NODE_GLSL,
    NODE_KINDS
} node_kind;

enum { NODE_MAX_INPUTS = 8 };

/* The modes that code asks for by name. */
enum { MIX_PLAIN, MIX_MULTIPLY };
enum {
    MATH_ADD,
    MATH_SUBTRACT,
    MATH_MULTIPLY,
    MATH_DIVIDE,
    MATH_MULTIPLY_ADD,
    MATH_MINIMUM,
    MATH_MAXIMUM,
    MATH_AT_LEAST
};

/* Its arrays end with an element that has no name. The first mode and the first output are the defaults. */
typedef struct {
    const char *name;
    const node_input *inputs;
    const node_output *outputs;
    const node_mode *modes;

    /* Computes it on the processor, for a kind that depends on nothing but its inputs. Optional. */
    void (*compute)(int mode, const double (*inputs)[3], double result[4]);
} node_type;

extern const node_type node_types[NODE_KINDS];

/* The inputs of the principled surface. They are the fields of gesso_material, which in GLSL lacks the last. */
typedef enum {
    SURFACE_BASE_COLOR,
    SURFACE_METALLIC,
    SURFACE_ROUGHNESS,
    SURFACE_NORMAL,
    SURFACE_OCCLUSION,
    SURFACE_EMISSION,
    SURFACE_IOR,
    SURFACE_SPECULAR,
    SURFACE_SPECULAR_COLOR,
    SURFACE_CLEARCOAT,
    SURFACE_CLEARCOAT_ROUGHNESS,
    SURFACE_CLEARCOAT_NORMAL,
    SURFACE_SHEEN_COLOR,
    SURFACE_SHEEN_ROUGHNESS,
    SURFACE_TRANSMISSION,
    SURFACE_THICKNESS,
    SURFACE_ATTENUATION_COLOR,
    SURFACE_ATTENUATION_DISTANCE,
    SURFACE_ALPHA,
    SURFACE_INPUTS
} surface_input;

extern const node_input surface_inputs[SURFACE_INPUTS + 1];

#endif
