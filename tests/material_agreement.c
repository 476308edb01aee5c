/*
 * Checks that the two implementations of material nodes agree: the GLSL that a device runs
 * (framework/material/compile.c and nodes.glsl) and the C that Eevee and the tracer run (framework/material/program.c).
 *
 * Each case shows one output of one node as emission, renders it both ways, and compares the pixels. The cases
 * come from the table `node_types`, so a new kind, mode or output is tested as soon as it is added. Agreement doesn't
 * prove that either side is right; tests/materials.c compares nodes with their formulas.
 */
#include "framework/material/nodes.h"
#include "tests/support/engine.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

/* Two pictures agree if at most the share `outliers` of the covered pixels differs by more than `error` in some
 * channel. For values above 1, the error is relative. */
typedef struct {
    double error, outliers;
} tolerance;

/* The error allows for the device's half floats, and for the 8 bits with which a device may weigh texels. The outliers
 * are pixels that rounding puts on the other side of a step, such as that of `floor` or of a Voronoi cell. */
static const tolerance EXACT = {.error = 0.003, .outliers = 0.003};

/* The GLSL averages a checker over the pixel, and the tracer takes a point, so they differ along the cells' borders. */
static const tolerance FILTERED = {.error = 0.003, .outliers = 0.12};

/* A bump is a finite difference, and the engines take steps of different lengths. */
static const tolerance DIFFERENCED = {.error = 0.01, .outliers = 0.003};

enum { FRAME_AT_HALF_A_SECOND = 13 };

/* Adds a card with smooth normals, vertex colours and two sets of texture coordinates, none of them uniform. */
static void add_card(model *scene, const char *translation, const char *rotation, const char *scale)
{
    static const struct {
        const char *name, *type;
        float values[16];
    } attributes[] = {{"NORMAL", "VEC3", {0, 0, 1, 0.6F, 0, 0.8F, 0, 0.6F, 0.8F, 0.28F, 0, 0.96F}},
                      {"COLOR_0", "VEC4", {1, 0, 0, 1, 0, 1, 0, 0.5F, 0, 0, 1, 0.2F, 1, 1, 0, 0.8F}},
                      {"TEXCOORD_1", "VEC2", {0, 0.2F, 0.5F, 0, 1, 0.7F, 0.3F, 1}}};
    int card = QUAD(scene, "card", "paper", -1, -1, 1, 1, 0);
    model_set(scene, text("nodes/%d/translation", card), translation);
    model_set(scene, text("nodes/%d/rotation", card), rotation);
    model_set(scene, text("nodes/%d/scale", card), scale);
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        int accessor = model_floats(scene, attributes[i].type, 4, attributes[i].values);
        model_set(scene, text("meshes/%d/primitives/0/attributes/%s", card, attributes[i].name), text("%d", accessor));
    }
}

/* Writes cards.glb, with four tilted cards: a plain one, one seen from behind, one mirrored, and one that is both.
 * Also writes the two images that the cases read. */
static void write_scene(void)
{
    const char *front = "[0.1, 0.2, 0.05, 0.97339611]";
    const char *back = "[0.05, 0.97339611, 0.1, 0.2]";
    model *scene = model_new();
    add_card(scene, "[-0.5, 0.5, 0.1]", front, "[0.45, 0.4, 1]");
    add_card(scene, "[0.5, 0.5, -0.1]", back, "[0.45, 0.4, 1]");
    add_card(scene, "[-0.5, -0.5, 0]", front, "[-0.45, 0.4, 0.7]");
    add_card(scene, "[0.5, -0.5, 0.2]", back, "[0.4, -0.45, 0.7]");
    model_set(scene, "materials/0/doubleSided", "true");
    model_save(scene, "cards.glb");

    write_row("row.exr", 3,
              (const float[][4]){{0.9F, 0.4F, 0.8F, 1}, {0.1F, 0.35F, 0.45F, 0.5F}, {0.4F, 0.1F, 0.6F, 0.8F}});
    RUN("gesso convert row.exr -o row.png");
}

/* `nodes` may link to `at`, the geometry. The output is mapped from [-2, 2] to [0, 1], as light can't be negative. */
static image render_output(const char *engine, const char *nodes, const char *output)
{
    const char *profile = text("%srender: {samples: 1, size: [128, 128]}\nworld: {studio: false}\n"
                               "camera: {orthographic: false, fov: 24}\n"
                               "materials: {'*': {graph: g}}\n"
                               "graphs: {g: {at: {type: geometry}, %s, out: {type: emission, color: shown},\n"
                               "  shown: {type: vector_math, mode: multiply_add, a: %s, b: 0.25, c: 0.5}}}",
                               engine, nodes, output);
    return draw(load("cards.glb", profile), FRAME_AT_HALF_A_SECOND);
}

static void check_agreement(const char *nodes, const char *output, tolerance allowed)
{
    image drawn = render_output(puppet_showing_material("max(m.emission, 0.0)"), nodes, output);
    image traced = render_output(TRACER, nodes, output);
    int pixels = drawn.width * drawn.height;
    int covered = 0, outliers = 0;
    for (int i = 0; i < pixels; i++) {
        if (drawn.pixels[i][3] < 1 || traced.pixels[i][3] < 1)
            continue;
        bool close = true;
        for (int channel = 0; channel < 3; channel++) {
            double expected = traced.pixels[i][channel];
            close &= fabs(drawn.pixels[i][channel] - expected) <= allowed.error * fmax(fabs(expected), 1);
        }
        covered++;
        outliers += !close;
    }
    CHECK_THAT(covered > pixels / 2 && mean(traced, 0) > 0.01, "too little shows for %s of %s", output, nodes);
    CHECK_THAT(outliers <= allowed.outliers * covered, "%d of %d pixels differ for %s of %s", outliers, covered, output,
               nodes);
}

/* Inputs for each kind of node. They vary over the surface, or else the node would be folded into a constant. */
static const char *const varying_inputs[NODE_KINDS] = {
    [NODE_GEOMETRY] = "",
    [NODE_IMAGE] = "file: row.exr, uv: at.local",
    [NODE_UV_TRANSFORM] = "uv: at.position, rotation: 30, scale: [0.7, 1.1, 2], offset: [0.1, 0.2, 0.3]",
    [NODE_VERTEX_COLOR] = "",
    [NODE_NOISE] = "scale: 1.5, octaves: 2.5, roughness: at.uv.x",
    [NODE_VORONOI] = "scale: 1.5, randomness: 0.8",
    [NODE_CHECKER] = "vector: at.local, scale: 0.9, a: at.uv, b: [0.9, 0.1, 0.4]",
    [NODE_RAMP] = "factor: at.uv.x, stops: [[0.2, at.normal], [0.5, 0], [0.5, 1], [0.9, [0.6, 0.2, 0.1]]]",
    [NODE_MIX] = "a: at.uv, b: at.second_uv, factor: at.local.x",
    [NODE_MATH] = "a: at.local.x, b: at.second_uv.y, c: 0.9",
    [NODE_VECTOR_MATH] = "a: at.position, b: [0.7, -0.6, 1], c: at.normal",
    [NODE_COMBINE] = "x: at.uv.y, y: at.random, z: 0.3",
    [NODE_FRESNEL] = "ior: 3",
    [NODE_NORMAL_MAP] = "color: [0.3, 0.8, 0.9], strength: at.uv.x",
    [NODE_BUMP] = "height: at.local.x, distance: 0.3",
};

/* Checks the outputs of one mode. Outputs such as `r` and `x` only pick from another, so one mode tests them. */
static void check_mode(node_kind kind, int mode)
{
    const node_type *type = &node_types[kind];
    bool has_modes = type->modes[1].name && kind != NODE_GEOMETRY;
    const char *mode_key = has_modes ? text("mode: %s, ", type->modes[mode].name) : "";
    const char *node = text("it: {type: %s, %s%s}", type->name, mode_key, varying_inputs[kind]);
    for (const node_output *output = type->outputs; output->name; output++) {
        bool is_channel = output->name[1] == '\0';
        bool is_length = kind == NODE_VECTOR_MATH && output->first == 3;
        /* The tracer multiplies by a shortcut, which has its own code for the length. */
        if (mode == 0 || !(is_channel || is_length) || (is_length && mode == MATH_MULTIPLY))
            check_agreement(node, text("it.%s", output->name), kind == NODE_CHECKER ? FILTERED : EXACT);
    }
}

TEST(glsl_and_c_agree_on_every_kind_mode_and_output)
{
    write_scene();
    for (node_kind kind = 0; kind < NODE_KINDS; kind++) {
        if (kind == NODE_GLSL) /* The tracer refuses it. */
            continue;
        REQUIRE(varying_inputs[kind], "varying_inputs lacks the node %s", node_types[kind].name);
        check_mode(kind, 0);
        /* The modes of the geometry node are its outputs, which the line above has checked. */
        for (int mode = 1; kind != NODE_GEOMETRY && node_types[kind].modes[mode].name; mode++)
            check_mode(kind, mode);
    }
}

TEST(glsl_and_c_agree_on_how_images_are_sampled)
{
    const char *const settings[] = {"file: row.png",
                                    "file: row.png, role: data",
                                    "file: row.exr, wrap: clamp",
                                    "file: row.exr, wrap: mirror",
                                    "file: row.exr, filter: nearest",
                                    "file: row.exr, filter: nearest, wrap: clamp",
                                    "file: row.exr, filter: nearest, wrap: mirror"};
    write_scene();
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        check_agreement(
            text("wide: {type: uv_transform, uv: at.local, scale: 1.7}, it: {type: image, uv: wide, %s}", settings[i]),
            "it", EXACT);
}

/* C and GLSL each leave some of these undefined, so both sides need a guard. `zero` is not folded into a constant. */
TEST(glsl_and_c_agree_at_the_edges_of_each_domain)
{
    const char *const nodes[] = {"type: math, mode: divide, a: at.local.x, b: zero",
                                 "type: vector_math, mode: divide, a: at.local, b: zero",
                                 "type: vector_math, mode: modulo, a: at.local, b: zero",
                                 "type: vector_math, mode: power, a: zero, b: [0, -1, 2]",
                                 "type: vector_math, mode: power, a: at.local.x, b: [0, 2, 3]",
                                 "type: vector_math, mode: normalize, a: zero",
                                 "type: vector_math, mode: reflect, a: at.local, b: zero",
                                 "type: fresnel, ior: 0.8",
                                 "type: fresnel, normal: zero",
                                 "type: noise, scale: 0.5, octaves: 40, roughness: 0.3",
                                 "type: noise, octaves: -1, roughness: 2",
                                 "type: voronoi, scale: -1.5, randomness: 3",
                                 "type: normal_map, color: 0.5",
                                 "type: bump, height: at.local.x, normal: zero"};
    write_scene();
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        check_agreement(text("zero: {type: math, mode: multiply, a: at.uv.x, b: 0}, it: {%s}", nodes[i]), "it", EXACT);
}

/* A bump evaluates its height again at two nearby points, so both sides must move the same attributes to get there. */
TEST(glsl_and_c_agree_on_bumps_of_any_height)
{
    const char *const heights[] = {"at.position.y", "at.uv.x",     "at.second_uv.y", "at.normal.x",
                                   "at.tangent.z",  "at.to_eye.x", "at.backfacing",  "at.time",
                                   "at.random",     "colors.g",    "clouds",         "rim"};
    write_scene();
    for (size_t i = 0; i < G_N_ELEMENTS(heights); i++)
        check_agreement(text("colors: {type: vertex_color}, clouds: {type: noise, scale: 0.5, octaves: 1}, "
                             "rim: {type: fresnel}, it: {type: bump, height: %s, distance: 0.3}",
                             heights[i]),
                        "it", DIFFERENCED);
}
