/*
 * The table of material nodes: each kind's inputs, outputs and modes, and the GLSL for each mode.
 *
 * Every node computes four numbers, and each of its outputs picks one or three of them. from_yaml.c reads the table
 * to parse a graph, compile.c to write GLSL, and graph.c and program.c to evaluate nodes on the CPU. To add a kind,
 * give it a row in nodes.c, a CPU version, and a line in tests/material_agreement.c and in docs/materials.md.
 */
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
    geometry_output implied; /* Unless this is GEOMETRY_NONE, the input defaults to it, and not to `initial`. */
} node_input;

typedef struct {
    const char *name;
    socket_type type;
    int first; /* Where the output starts among the node's four numbers. The geometry node uses modes instead. */
} node_output;

/*
 * One operation of a kind of node, such as the `add` of `math`. `glsl` is an expression of type vec4, in which
 * compile.c replaces these:
 *
 *   $0 to $9     one input
 *   $*           all inputs, each after a comma
 *   $s           the gesso_surface
 *   $c, $x, $y   the first input at this pixel, one pixel across, and one pixel down
 *   $f           the node's sampler or function
 */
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

/* The modes that C code refers to. They are in the order of the table in nodes.c. */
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

/* A kind of node. Each array ends with an element that has no name. The first mode and output are the defaults. */
typedef struct {
    const char *name;
    const node_input *inputs;
    const node_output *outputs;
    const node_mode *modes;

    /* Computes the node on the CPU. Optional. If it is set, a node with constant inputs is folded into a constant. */
    void (*compute)(int mode, const double (*inputs)[3], double result[4]);
} node_type;

extern const node_type node_types[NODE_KINDS];

/* The inputs of the principled surface, in the order of gesso_material's fields and then of graph_extras'. The GLSL
 * struct ends before the alpha. */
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

    SURFACE_FIRST_EXTRA,
    SURFACE_ANISOTROPY = SURFACE_FIRST_EXTRA,
    SURFACE_ANISOTROPY_DIRECTION,
    SURFACE_IRIDESCENCE,
    SURFACE_IRIDESCENCE_IOR,
    SURFACE_IRIDESCENCE_THICKNESS,
    SURFACE_DISPERSION,
    SURFACE_DIFFUSE_TRANSMISSION,
    SURFACE_DIFFUSE_TRANSMISSION_COLOR,
    SURFACE_ANISOTROPY_ROTATION,
    SURFACE_INPUTS
} surface_input;

extern const node_input surface_inputs[SURFACE_INPUTS + 1];

#endif
