/* Node materials, through an engine that shows their emission and base colour unlit. */
#include "framework/material/compile.h"
#include "framework/material/from_yaml.h"
#include "framework/profile/tree.h"
#include "tests/support/engine.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#include <string.h>

static const char *showing(const char *field)
{
    return puppet_showing_material(text("m.%s", field));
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

static const char *code_of(const char *nodes)
{
    compiled_graph compiled;
    GPtrArray *memory = keep_with(g_ptr_array_new_with_free_func(g_free), (GDestroyNotify)g_ptr_array_unref);
    graph_compile(parsed(nodes), GESSO_ENGINE_MATERIALS, &compiled, memory);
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
