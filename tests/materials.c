/* Node materials, through an engine that shows their emission and base colour unlit. */
#include "framework/material/compile.h"
#include "framework/material/from_yaml.h"
#include "tests/support/engine.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#include <string.h>

static const char *showing(const char *field)
{
    gesso_source source = {"test.glsl",
                           text("void surface(gesso_surface s) { color = vec4(gesso_evaluate(s).%s, 1.0); }", field)};
    gesso_shader_desc shaders[2] = {
        {"shown", GESSO_SHADER_SURFACE, .fragment = keep(g_memdup2(&source, sizeof source)), .uses_material = true}};
    return puppet((gesso_engine){.flags = GESSO_ENGINE_MATERIALS | GESSO_ENGINE_CUT_OUTS,
                                 .shaders = keep(g_memdup2(shaders, sizeof shaders))},
                  NULL);
}

static model *card(void)
{
    model *scene = model_new();
    QUAD(scene, "card", "paper", -1, -1, 1, 1, 0);
    return scene;
}

/* The node `it` is shown, and `at` is the geometry. */
static const char *graph_of(const char *nodes)
{
    return text("{at: {type: geometry}, out: {type: emission, color: it},\n  %s}", nodes);
}

static const char *profile_of(const char *nodes)
{
    return text("%smaterials: {paper: {graph: g}}\ngraphs: {g: %s}", showing("emission"), graph_of(nodes));
}

/* At pixel (40, 20), x is 17/64 and y 23/64. */
#define X (17 / 64.0)
#define Y (23 / 64.0)
#define SHOWN(nodes) pixel(render(card(), profile_of(nodes)), 40, 20)

TEST(nodes_compute_their_formulas)
{
    CHECK_RGB(SHOWN("it: {type: vector_math, mode: cross, a: at.position, b: [0, 0, 2]}"), 2 * Y, -2 * X, 0, 1e-3);
    CHECK_RGB(SHOWN("it: {type: uv_transform, offset: [1, 2], rotation: 90, scale: [2, 3]}"), 1 + 1.5 * (1 - Y),
              2 - (1 + X), 0, 2e-3);
    CHECK_RGB(SHOWN("p: {type: vector_math, a: at.local}, r: {type: math, mode: power, a: p.x, b: 0.5}, it: {type: "
                    "combine, x: r, z: p.y}"),
              sqrt(X), 0, Y, 1e-3);
    CHECK_RGB(SHOWN("p: {type: vector_math, a: at.local}, it: {type: ramp, factor: p.x, stops: [[-1, 9], [0, [1, 0, "
                    "0]], [0.5, '#0000ff'], [1, 9]]}"),
              1 - 2 * X, 0, 2 * X, 1e-3);
    CHECK_RGB(SHOWN("it: {type: mix, mode: screen, a: at.local, b: 0.5, factor: 0.5}"), 0.25 + 0.75 * X,
              0.25 + 0.75 * Y, 0.25, 1e-3);
    CHECK_RGB(SHOWN("n: {type: math, mode: subtract, b: at.local.y}, it: {type: vector_math, mode: power, a: n, b: [2, "
                    "3, 0.5]}"),
              Y * Y, -Y * Y * Y, 0, 1e-3);
    CHECK_NEAR(SHOWN("it: {type: fresnel, ior: 2}")[0], 1 / 9.0, 1e-3);
    CHECK_RGB(SHOWN("p: {type: vector_math, a: at.local}, it: {type: bump, height: p.x, distance: 0.75}"), -0.6, 0, 0.8,
              1e-3);
    CHECK_RGB(SHOWN("it: {type: normal_map, color: [0.5, 0.8, 0.9]}"), 0, 0.6, 0.8, 1e-3);
    CHECK_RGB(SHOWN("it: {type: glsl, inputs: {k: 3, p: at.local}, code: 'return vec4(k * p + s.normal, 1.0);'}"),
              3 * X, 3 * Y, 1, 1e-3);
}

TEST(a_checker_too_fine_to_see_is_its_mean)
{
    CHECK_NEAR(SHOWN("it: {type: checker, scale: 2, a: 1, b: 0}")[0], 0, 1e-3);
    CHECK_NEAR(SHOWN("it: {type: checker, scale: 1001, a: 1, b: 0}")[0], 0.5, 0.01);
}

TEST(an_image_is_colour_or_data_by_its_role)
{
    image codes = write_colours();
    int column = codes.width / 3;
    const char *node = text("it: {type: image, file: colours.png, filter: nearest, uv: [%g, 0.5], role:",
                            (column + 0.5) / codes.width);
    CHECK_NEAR(SHOWN(text("%s color}", node))[1], decoded(pixel(codes, column, 0)[1]), 2e-3);
    CHECK_NEAR(SHOWN(text("%s data}", node))[1], pixel(codes, column, 0)[1], 1e-3);
}

static material_graph *parsed(const char *nodes)
{
    g_autoptr(GError) error = NULL;
    tree *root = keep_with(tree_read_text(graph_of(nodes), "test", &error), (GDestroyNotify)tree_free);
    material_graph *graph = root ? graph_from_yaml(root, &(color_working){.linear = true}, &error) : NULL;
    REQUIRE(graph, "%s", error->message);
    return keep_with(graph, (GDestroyNotify)graph_free);
}

/* Each sample is a pixel's centre. Where a node has an edge, rounding may put a few pixels on its other side. */
static void check_engines_agree(const model *scene, const char *nodes)
{
    const char *profile = text("render: {samples: 1, size: [128, 128]}\nworld: {studio: false}\ngraphs: {g: %s}\n"
                               "materials: {'*': {graph: g}}",
                               graph_of(nodes));
    image drawn = render(scene, text(EEVEE "engines: {eevee: {bounces: 0}}\n%s", profile)),
          traced = render(scene, text(TRACER "%s", profile));
    int apart = 0;
    for (int i = 0; i < 3 * drawn.width * drawn.height; i++)
        apart += fabsf(drawn.pixels[i / 3][i % 3] - traced.pixels[i / 3][i % 3]) > 0.01;
    CHECK_THAT(apart < 150 && mean(traced, 0) + mean(traced, 1) + mean(traced, 2) > 0.01, "%d differ for %s", apart,
               nodes);
}

/* A tilted card with smooth normals, colours and two sets of coordinates. */
static model *varied_card(void)
{
    model *scene = card();
    model_set(scene, "nodes/0/rotation", "[0.1, 0.2, 0.05, 0.97339611]");
    model_set(scene, "nodes/0/scale", "[1.1, 0.9, 1]");
    model_set(scene, "nodes/0/translation", "[0.05, 0, 0.5]");
    const struct {
        const char *name, *type;
        float values[12];
    } attributes[] = {{"NORMAL", "VEC3", {0, 0, 1, 0.6F, 0, 0.8F, 0, 0.6F, 0.8F, 0.28F, 0, 0.96F}},
                      {"COLOR_0", "VEC3", {1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0}},
                      {"TEXCOORD_1", "VEC2", {0, 0.2F, 0.5F, 0, 1, 0.7F, 0.3F, 1}}};
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++)
        model_set(scene, text("meshes/0/primitives/0/attributes/%s", attributes[i].name),
                  text("%d", model_floats(scene, attributes[i].type, 4, attributes[i].values)));
    return scene;
}

/* Shows a vector whose parts may be below zero. */
#define SIGNED(source) "it: {type: vector_math, mode: multiply_add, a: " source ", b: 0.25, c: 0.5}"

TEST(eevee_and_the_tracer_agree_on_each_node)
{
    write_row("row.exr", 3, (const float[][4]){{0.9F, 0.4F, 0.8F, 1}, {0.2F, 0.7F, 0.9F, 1}, {0.5F, 0.1F, 0.7F, 1}});
    const char *const nodes[] = {
        "it: {type: vertex_color}",
        "n: {type: uv_transform, rotation: 30, scale: [2, 3], offset: [0.1, 0.2]}, " SIGNED("n"),
        "it: {type: image, file: row.exr, uv: at.local}",
        "it: {type: image, file: row.exr, uv: at.local, wrap: mirror, filter: nearest}",
        "it: {type: image, file: row.exr, uv: at.local, wrap: clamp, role: data}",
        "n: {type: noise, octaves: 2.5}, it: {type: mix, factor: n.value, a: n.color}",
        "n: {type: voronoi, scale: 2, randomness: 0.8}, it: {type: mix, factor: n.distance, a: n.color}",
        "n: {type: uv_transform, offset: [0.02, 0.02]}, it: {type: checker, vector: n, scale: 0.9}",
        "it: {type: combine, x: at.uv.y, y: at.random, z: 0.3}",
        "it: {type: fresnel, ior: 3}",
        "m: {type: image, file: row.exr, role: data}, n: {type: normal_map, color: m, strength: 0.7}, " SIGNED("n"),
        "h: {type: noise, scale: 0.7, octaves: 1}, n: {type: bump, height: h.value, distance: 0.3}, " SIGNED("n")};
    model *scene = varied_card();
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        check_engines_agree(scene, nodes[i]);
    const char *const outputs[] = {"position", "local", "normal",    "face_normal", "tangent",
                                   "to_eye",   "uv",    "second_uv", "backfacing",  "time"};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        check_engines_agree(scene, text(SIGNED("at.%s"), outputs[i]));
}

/* Three modes at a time, one in each channel. */
static void check_modes_agree(const char *node, const char *output, const char *modes)
{
    char **names = keep_with(g_strsplit(modes, " ", 0), (GDestroyNotify)g_strfreev);
    for (guint i = 0, count = g_strv_length(names); i < count; i += 3) {
        const char *nodes = text("n: {type: combine, x: m0%s, y: m1%s, z: m2%s}, " SIGNED("n"), output, output, output);
        for (guint n = 0; n < 3; n++)
            nodes = text("%s, m%u: {%s, mode: %s}", nodes, n, node, names[(i + n) % count]);
        check_engines_agree(varied_card(), nodes);
    }
}

TEST(eevee_and_the_tracer_agree_on_each_mode)
{
#define ARITHMETIC                                                                                                     \
    "add subtract multiply divide multiply_add minimum maximum at_least less_than power modulo clamp absolute "        \
    "floor fraction square_root sine cosine"
    check_modes_agree("type: math, a: at.position.x, b: at.normal.z, c: 0.9", "", ARITHMETIC);
    check_modes_agree("type: vector_math, a: at.position, b: [0.7, 0.4, 2], c: at.normal", ".y",
                      ARITHMETIC " cross dot normalize reflect");
    check_modes_agree("type: mix, a: at.uv, b: at.second_uv, factor: at.uv.x", ".g",
                      "mix multiply add subtract screen darken lighten");
    check_modes_agree("type: ramp, factor: at.uv.x, stops: [[0.2, 1], [0.5, 0], [0.9, 0.6]]", ".r",
                      "linear smooth constant");
}

static const char *code_of(const char *nodes)
{
    compiled_graph compiled;
    GPtrArray *memory = keep_with(g_ptr_array_new_with_free_func(g_free), (GDestroyNotify)g_ptr_array_unref);
    CHECK(graph_compile(parsed(nodes), GESSO_ENGINE_MATERIALS, &compiled, memory, NULL));
    return compiled.material.code[DRW_SURFACE_CODE].source.text;
}

TEST(values_share_a_program_constants_fold_and_unused_branches_go)
{
    const char *noise = code_of("it: {type: noise, scale: 3}");
    CHECK(strcmp(noise, code_of("it: {type: noise, scale: 7, octaves: 2}")) == 0);
    CHECK(strcmp(noise, code_of("k: {type: math, mode: sine, a: 2}, it: {type: noise, scale: k}")) == 0);
    CHECK(!strstr(code_of("v: {type: voronoi}, n: {type: noise}, it: {type: mix, a: v, b: n, factor: 1}"), "voronoi"));
}

TEST(a_wrong_link_is_an_error_with_its_line)
{
    const char *const cases[][2] = {{"it: {type: math, a: at.position}", "such as at.position.x"},
                                    {"it: {type: math, a: at.time.x}", "is no output"},
                                    {"it: {type: math, a: nowhere}", "nowhere"},
                                    {"it: {type: math, a: at.colour}", "is no output"},
                                    {"it: {type: math, a: it}", "cycle"},
                                    {"it: {type: nosie}", "noise"},
                                    {"it: {type: glsl, code: 'return missing;'}", "missing"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *message = failure(model_save(card(), "card.glb"), profile_of(cases[i][0]));
        CHECK_HAS(message, cases[i][1]);
        CHECK_HAS(message, "test.profile:5");
    }
}

TEST(materials_may_share_a_graph_that_reads_a_file)
{
    model *scene = card();
    for (int i = 0; i < 8; i++)
        QUAD(scene, "card", text("paper %d", i), -1, -1, 1, 1, -1);
    write_row("red.exr", 1, (const float[][4]){{0.5F, 0, 0, 1}});
    image frame = render(scene, text("%smaterials: {'*': {graph: g}}\ngraphs: {g: %s}", showing("emission"),
                                     graph_of("it: {type: image, file: red.exr}")));
    CHECK_RGB(at(frame, 0, 0), 0.5, 0, 0, 1e-3);
}

TEST(a_variant_swaps_materials)
{
    model *scene = card();
    model_add(scene, "materials", "{'pbrMetallicRoughness': {'baseColorFactor': [0, 0.5, 0, 1]}}");
    model_set(scene, "extensions", "{'KHR_materials_variants': {'variants': [{'name': 'green'}]}}");
    model_set(scene, "meshes/0/primitives/0/extensions",
              "{'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': [0]}]}}");
    CHECK_RGB(at(render(scene, showing("base_color")), 0, 0), 1, 1, 1, 0);
    CHECK_RGB(at(render(scene, text("%sscene: {variant: green}", showing("base_color"))), 0, 0), 0, 0.5, 0, 0);
}

TEST(a_webp_texture_cuts_the_same_holes_whoever_rasterises)
{
    write_row("leaf.exr", 2, (const float[][4]){{0, 0, 0, 0}, {1, 1, 1, 1}});
    RUN("gesso convert leaf.exr -s output.quality=100 -o leaf.webp");
    model *scene = card();
    model_add(scene, "images", "{'uri': 'leaf.webp'}");
    model_add(scene, "samplers", "{'wrapS': 33648}");
    model_add(scene, "textures", "{'sampler': 0, 'extensions': {'EXT_texture_webp': {'source': 0}}}");
    model_set(scene, "materials/0/alphaMode", "'MASK'");
    model_set(scene, "materials/0/alphaCutoff", "0.9");
    model_set(scene, "materials/0/pbrMetallicRoughness",
              "{'baseColorTexture': {'index': 0, 'extensions': {'KHR_texture_transform': {'scale': [2, 1]}}}}");
    image frame = render(scene, text("%srender: {samples: 64}", showing("base_color")));
    CHECK_NEAR(area(frame), 4 * 0.3, 0.02);
    CHECK_NEAR(center(frame, 0), 0, 0.005);
    CHECK_NEAR(mean_difference(frame, render(scene, text("%srender: {samples: 64}\ndevice: {visibility: device}",
                                                         showing("base_color")))),
               0, 1e-3);
}
