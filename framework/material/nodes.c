#include "framework/material/nodes.h"

#include <math.h>

/* Shorthand for the table at the end of this file. */
#define INPUTS(...) ((const node_input[]){__VA_ARGS__, {0}})
#define OUTPUTS(...) ((const node_output[]){__VA_ARGS__, {0}})
#define MODES(...) ((const node_mode[]){__VA_ARGS__, {0}})
#define ONLY(glsl) MODES({"", glsl})
#define NO_INPUTS ((const node_input[]){{0}})

#define FLOAT(name, initial)                                                                                           \
    {                                                                                                                  \
        name, SOCKET_FLOAT, initial, GEOMETRY_NONE                                                                     \
    }
#define VECTOR(name, initial)                                                                                          \
    {                                                                                                                  \
        name, SOCKET_VECTOR, initial, GEOMETRY_NONE                                                                    \
    }
#define COLOR(name, initial)                                                                                           \
    {                                                                                                                  \
        name, SOCKET_COLOR, initial, GEOMETRY_NONE                                                                     \
    }
#define IMPLIED(name, output)                                                                                          \
    {                                                                                                                  \
        name, SOCKET_VECTOR, 0, GEOMETRY_##output                                                                      \
    }

/* Division and powers give 0 where they are undefined, as gesso_divide and gesso_power in nodes.glsl do. */
static double divide(double a, double b)
{
    return b != 0 ? a / b : 0;
}

static double power(double a, double b)
{
    if (a > 0 || (a < 0 && b == floor(b)))
        return pow(a, b);
    return b == 0 ? 1 : 0;
}

static double saturate(double a)
{
    return fmin(fmax(a, 0), 1);
}

/* The modes of `math`: each has a name, its GLSL, and the same in C. `vector_math` applies them to each component. */
#define ARITHMETIC(X)                                                                                                  \
    X("add", "$0 + $1", a + b)                                                                                         \
    X("subtract", "$0 - $1", a - b)                                                                                    \
    X("multiply", "$0 * $1", (a)*b)                                                                                    \
    X("divide", "gesso_divide($0, $1)", divide(a, b))                                                                  \
    X("multiply_add", "$0 * $1 + $2", (a)*b + c)                                                                       \
    X("minimum", "min($0, $1)", fmin(a, b))                                                                            \
    X("maximum", "max($0, $1)", fmax(a, b))                                                                            \
    X("at_least", "step($1, $0)", a >= b)                                                                              \
    X("less_than", "1.0 - step($1, $0)", a < b)                                                                        \
    X("power", "gesso_power($0, $1)", power(a, b))                                                                     \
    X("modulo", "$0 - $1 * floor(gesso_divide($0, $1))", a - b * floor(divide(a, b)))                                  \
    X("clamp", "min(max($0, $1), $2)", fmin(fmax(a, b), c))                                                            \
    X("absolute", "abs($0)", fabs(a))                                                                                  \
    X("floor", "floor($0)", floor(a))                                                                                  \
    X("fraction", "fract($0)", a - floor(a))                                                                           \
    X("square_root", "sqrt(max($0, 0.0))", sqrt(fmax(a, 0)))                                                           \
    X("sine", "sin($0)", sin(a))                                                                                       \
    X("cosine", "cos($0)", cos(a))

#define AS_FLOAT_MODE(name, glsl, value) {name, "vec4(" glsl ")"},
#define AS_VECTOR_MODE(name, glsl, value) {name, "gesso_with_length(" glsl ")"},
#define AS_CASE(name, glsl, value)                                                                                     \
    if (mode-- == 0)                                                                                                   \
        return value;
#define AS_BYTE(name, glsl, value) 0,

/* The number of arithmetic modes, and so the index of the first mode that only `vector_math` has. */
enum { VECTOR_CROSS = sizeof((char[]){ARITHMETIC(AS_BYTE)}) };

static double arithmetic(int mode, double a, double b, double c)
{
    ARITHMETIC(AS_CASE)
    return 0;
}

static void compute_math(int mode, const double (*in)[3], double out[4])
{
    out[0] = arithmetic(mode, in[0][0], in[1][0], in[2][0]);
}

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void compute_vector_math(int mode, const double (*in)[3], double out[4])
{
    const double *a = in[0], *b = in[1];
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        /* The modes cross, dot, normalize and reflect. */
        const double others[] = {a[j] * b[k] - a[k] * b[j], dot(a, b), divide(a[i], sqrt(dot(a, a))),
                                 a[i] - 2 * b[i] * divide(dot(a, b), dot(b, b))};
        out[i] = mode < VECTOR_CROSS ? arithmetic(mode, a[i], b[i], in[2][i]) : others[mode - VECTOR_CROSS];
    }
    out[3] = sqrt(dot(out, out));
}

static void compute_mix(int mode, const double (*in)[3], double out[4])
{
    for (int i = 0; i < 3; i++) {
        double a = in[0][i], b = in[1][i];
        /* The modes mix, multiply, add, subtract, screen, darken and lighten. */
        const double mixed[] = {b, a * b, a + b, a - b, a + b - a * b, fmin(a, b), fmax(a, b)};
        out[i] = a + (mixed[mode] - a) * saturate(in[2][0]);
    }
}

static void compute_ramp(int mode, const double (*in)[3], double out[4])
{
    enum { FACTOR, BELOW, COLOR, FROM, TO };
    const double least_width = 1e-9; /* Two stops at one place make a step. */
    double factor = in[FACTOR][0];
    double t = saturate((factor - in[FROM][0]) / fmax(in[TO][0] - in[FROM][0], least_width));
    /* The modes linear, smooth and constant. */
    const double weights[] = {t, t * t * (3 - 2 * t), factor >= in[TO][0]};
    for (int i = 0; i < 3; i++)
        out[i] = in[BELOW][i] + (in[COLOR][i] - in[BELOW][i]) * weights[mode];
}

static void compute_combine(int mode, const double (*in)[3], double out[4])
{
    (void)mode;
    for (int i = 0; i < 3; i++)
        out[i] = in[i][0];
}

#define CHANNELS                                                                                                       \
    {"r", SOCKET_FLOAT, 0}, {"g", SOCKET_FLOAT, 1},                                                                    \
    {                                                                                                                  \
        "b", SOCKET_FLOAT, 2                                                                                           \
    }
#define AXES                                                                                                           \
    {"x", SOCKET_FLOAT, 0}, {"y", SOCKET_FLOAT, 1},                                                                    \
    {                                                                                                                  \
        "z", SOCKET_FLOAT, 2                                                                                           \
    }
#define RGBA OUTPUTS({"color", SOCKET_COLOR, 0}, CHANNELS, {"alpha", SOCKET_FLOAT, 3})
#define RGB OUTPUTS({"color", SOCKET_COLOR, 0}, CHANNELS)
#define XYZ OUTPUTS({"vector", SOCKET_VECTOR, 0}, AXES)
#define VALUE OUTPUTS({"value", SOCKET_FLOAT, 0})
#define NORMAL OUTPUTS({"normal", SOCKET_VECTOR, 0}, AXES)
#define MIXED(name, glsl)                                                                                              \
    {                                                                                                                  \
        name, "vec4(mix($0, " glsl ", clamp($2, 0.0, 1.0)), 0.0)"                                                      \
    }
#define RAMPED(name, glsl)                                                                                             \
    {                                                                                                                  \
        name, "vec4(mix($1, $2, " glsl "), 0.0)"                                                                       \
    }

/* node_mode in nodes.h explains the $ signs. The functions that start with gesso_ are mostly in nodes.glsl. */
const node_type node_types[NODE_KINDS] = {
    [NODE_GEOMETRY] = {"geometry", NO_INPUTS,
                       OUTPUTS({"position", SOCKET_VECTOR}, {"local", SOCKET_VECTOR}, {"normal", SOCKET_VECTOR},
                               {"face_normal", SOCKET_VECTOR}, {"tangent", SOCKET_VECTOR}, {"to_eye", SOCKET_VECTOR},
                               {"uv", SOCKET_VECTOR}, {"second_uv", SOCKET_VECTOR}, {"backfacing", SOCKET_FLOAT},
                               {"random", SOCKET_FLOAT}, {"time", SOCKET_FLOAT}),
                       MODES({"position", "vec4($s.position + gesso.origin, 0.0)"}, {"local", "vec4($s.local, 0.0)"},
                             {"normal", "vec4($s.normal, 0.0)"}, {"face_normal", "vec4($s.face_normal, 0.0)"},
                             {"tangent", "vec4($s.tangent, 0.0)"}, {"to_eye", "vec4($s.to_eye, 0.0)"},
                             {"uv", "vec4($s.uv, 0.0, 0.0)"}, {"second_uv", "vec4($s.second_uv, 0.0, 0.0)"},
                             {"backfacing", "vec4(!$s.front)"}, {"random", "gesso_random(ivec3($s.object)).xxxx"},
                             {"time", "vec4(gesso.time)"})},
    [NODE_IMAGE] = {"image", INPUTS(IMPLIED("uv", UV)), RGBA,
                    ONLY("gesso_image($f, $0.xy, $x.xy - $c.xy, $y.xy - $c.xy)")},
    [NODE_UV_TRANSFORM] = {"uv_transform",
                           INPUTS(IMPLIED("uv", UV), VECTOR("offset", 0), FLOAT("rotation", 0), VECTOR("scale", 1)),
                           XYZ, ONLY("gesso_uv_transform($0, $1, $2, $3)")},
    [NODE_VERTEX_COLOR] = {"vertex_color", NO_INPUTS, RGBA, ONLY("$s.vertex_color")},
    [NODE_NOISE] = {"noise",
                    INPUTS(IMPLIED("vector", LOCAL), FLOAT("scale", 5), FLOAT("octaves", 3), FLOAT("roughness", 0.5)),
                    OUTPUTS({"value", SOCKET_FLOAT, 0}, {"color", SOCKET_COLOR, 0}),
                    ONLY("gesso_noise($0 * $1, $2, $3)")},
    [NODE_VORONOI] = {"voronoi", INPUTS(IMPLIED("vector", LOCAL), FLOAT("scale", 5), FLOAT("randomness", 1)),
                      OUTPUTS({"distance", SOCKET_FLOAT, 3}, {"color", SOCKET_COLOR, 0}, CHANNELS),
                      ONLY("gesso_voronoi($0 * $1, $2)")},
    [NODE_CHECKER] = {"checker", INPUTS(IMPLIED("vector", UV), FLOAT("scale", 8), COLOR("a", 0.8), COLOR("b", 0.2)),
                      OUTPUTS({"color", SOCKET_COLOR, 0}, {"value", SOCKET_FLOAT, 3}),
                      ONLY("gesso_checker($0 * $1, (abs($x - $c) + abs($y - $c)) * $1, $2, $3)")},

    /* One segment of a ramp. A ramp with several is a chain, in which `below` is the result of the earlier ones. */
    [NODE_RAMP] = {"ramp",
                   INPUTS(FLOAT("factor", 0.5), COLOR("below", 0), COLOR("color", 1), FLOAT("from", 0), FLOAT("to", 1)),
                   RGB,
                   MODES(RAMPED("linear", "gesso_along($0, $3, $4)"),
                         RAMPED("smooth", "smoothstep(0.0, 1.0, gesso_along($0, $3, $4))"),
                         RAMPED("constant", "step($4, $0)")),
                   compute_ramp},
    [NODE_MIX] = {"mix", INPUTS(COLOR("a", 0), COLOR("b", 1), FLOAT("factor", 0.5)), RGB,
                  MODES(MIXED("mix", "$1"), MIXED("multiply", "$0 * $1"), MIXED("add", "$0 + $1"),
                        MIXED("subtract", "$0 - $1"), MIXED("screen", "$0 + $1 - $0 * $1"),
                        MIXED("darken", "min($0, $1)"), MIXED("lighten", "max($0, $1)")),
                  compute_mix},
    [NODE_MATH] = {"math", INPUTS(FLOAT("a", 0), FLOAT("b", 0), FLOAT("c", 0)), VALUE,
                   (const node_mode[]){ARITHMETIC(AS_FLOAT_MODE){0}}, compute_math},
    [NODE_VECTOR_MATH] = {"vector_math", INPUTS(VECTOR("a", 0), VECTOR("b", 0), VECTOR("c", 0)),
                          OUTPUTS({"vector", SOCKET_VECTOR, 0}, AXES, {"length", SOCKET_FLOAT, 3}),
                          MODES(ARITHMETIC(AS_VECTOR_MODE){"cross", "gesso_with_length(cross($0, $1))"},
                                {"dot", "gesso_with_length(vec3(dot($0, $1)))"},
                                {"normalize", "gesso_with_length(gesso_unit($0))"},
                                {"reflect", "gesso_with_length(reflect($0, gesso_unit($1)))"}),
                          compute_vector_math},
    [NODE_COMBINE] = {"combine", INPUTS(FLOAT("x", 0), FLOAT("y", 0), FLOAT("z", 0)), XYZ,
                      ONLY("vec4($0, $1, $2, 0.0)"), compute_combine},
    [NODE_FRESNEL] = {"fresnel", INPUTS(FLOAT("ior", 1.5), IMPLIED("normal", NORMAL)), VALUE,
                      ONLY("vec4(gesso_fresnel(abs(dot(gesso_unit($1), $s.to_eye)), $0))")},
    [NODE_NORMAL_MAP] = {"normal_map", INPUTS(COLOR("color", 0.5), FLOAT("strength", 1)), NORMAL,
                         ONLY("gesso_normal_map($s, $0, $1)")},
    [NODE_BUMP] = {"bump", INPUTS(FLOAT("height", 0), FLOAT("distance", 0.01), IMPLIED("normal", NORMAL)), NORMAL,
                   ONLY("gesso_bump($s, vec2($x - $c, $y - $c) * $1, $2)")},
    [NODE_GLSL] = {"glsl", NO_INPUTS,
                   OUTPUTS({"color", SOCKET_COLOR, 0}, CHANNELS, {"alpha", SOCKET_FLOAT, 3},
                           {"vector", SOCKET_VECTOR, 0}, {"value", SOCKET_FLOAT, 0}),
                   ONLY("$f($s$*)")},
};

const node_input surface_inputs[SURFACE_INPUTS + 1] = {
    COLOR("base_color", 0.8),
    FLOAT("metallic", 0),
    FLOAT("roughness", 0.5),
    IMPLIED("normal", NORMAL),
    FLOAT("occlusion", 1),
    COLOR("emission", 0),
    FLOAT("ior", 1.5),
    FLOAT("specular", 1),
    COLOR("specular_color", 1),
    FLOAT("clearcoat", 0),
    FLOAT("clearcoat_roughness", 0),
    IMPLIED("clearcoat_normal", NORMAL),
    COLOR("sheen_color", 0),
    FLOAT("sheen_roughness", 0),
    FLOAT("transmission", 0),
    FLOAT("thickness", 0),
    COLOR("attenuation_color", 1),
    FLOAT("attenuation_distance", 1e30),
    FLOAT("alpha", 1),
    FLOAT("anisotropy", 0),
    IMPLIED("anisotropy_direction", TANGENT),
    FLOAT("iridescence", 0),
    FLOAT("iridescence_ior", 1.3),
    FLOAT("iridescence_thickness", 400),
    FLOAT("dispersion", 0),
    FLOAT("diffuse_transmission", 0),
    COLOR("diffuse_transmission_color", 1),
    FLOAT("anisotropy_rotation", 0),
};
