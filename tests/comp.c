/* `gesso comp`. */
#include "tests/support/pictures.h"

/* `nodes` has one called "last". There are two rows to read: "a", and "b", which is half transparent. */
static image composite(const char *nodes)
{
    write_row("a.exr", 1, (const float[][4]){{0.5F, 0.25F, 2, 1}});
    write_row("b.exr", 1, (const float[][4]){{0.1F, 0.2F, 0.4F, 0.5F}});
    write_text("graph.yaml", text("nodes: {a: {type: read, file: a.exr}, b: {type: read, file: b.exr},\n"
                                  "out: {type: write, input: last}, %s}",
                                  nodes));
    RUN("gesso comp graph.yaml -s output.exr_type=float -o out.exr");
    return stored("out.exr");
}

#define FIRST(nodes) pixel(composite(nodes), 0, 0)

TEST(over_and_mix_work_on_premultiplied_light)
{
    CHECK_RGB(FIRST("last: {type: over, back: a, front: b}"), 0.35, 0.325, 1.4, 1e-6);
    CHECK_RGB(FIRST("last: {type: mix, a: a, b: b, factor: 0.25}"), 0.4, 0.2375, 1.6, 1e-6);
    CHECK_RGB(FIRST("last: {type: mix, a: a, b: a, mode: multiply}"), 0.25, 0.0625, 4, 1e-6);
    CHECK_RGB(FIRST("last: {type: mix, a: a, b: a, mode: add, mask: b}"), 0.75, 0.375, 3, 1e-6);
}

TEST(grades_and_curves_change_straight_colour)
{
    CHECK_RGB(FIRST("last: {type: grade, input: a, exposure: 1, gain: [1, 2, 0.5]}"), 1, 1, 2, 1e-6);
    CHECK_RGB(FIRST("last: {type: grade, input: b, gamma: 0.5}"), 0.02, 0.08, 0.32, 1e-4);
    double grey = 0.2126 * 0.5 + 0.7152 * 0.25 + 0.0722 * 2;
    CHECK_RGB(FIRST("last: {type: grade, input: a, saturation: 0}"), grey, grey, grey, 2e-4);
    CHECK_RGB(FIRST("last: {type: curves, input: b, red: [[0, 1], [1, 0]]}"), 0.4, 0.2, 0.4, 1e-3);
}

TEST(eight_bit_inputs_are_linearised)
{
    image colours = write_colours(), light = composite("last: {type: read, file: colours.png}");
    for (int x = 0; x < colours.width; x++)
        CHECK_NEAR(pixel(light, x, 0)[1], decoded(pixel(colours, x, 0)[1]), 1e-4);
}

TEST(blur_is_gaussian_and_a_box_keeps_the_mean)
{
    write_row("dot.exr", 32, (const float[32][4]){[16] = {1, 1, 1, 1}});
    image blurred = composite("dot: {type: read, file: dot.exr}, last: {type: blur, input: dot, radius: 2}");
    for (int x = 0; x < 5; x++)
        CHECK_NEAR(pixel(blurred, 16 + x, 0)[0], exp(-x * x / 8.0) / sqrt(8 * G_PI), 0.003);
    image small =
        composite("dot: {type: read, file: dot.exr}, last: {type: scale, input: dot, size: [8, 1], filter: box}");
    CHECK(small.width == 8);
    CHECK_NEAR(area(small), 4.0 / 32, 0.002);
}

TEST(a_graph_runs_over_frames_and_may_write_more_files)
{
    write_row("shot/in.01.exr", 1, (const float[][4]){{1, 1, 1, 1}});
    write_row("shot/in.02.exr", 1, (const float[][4]){{2, 2, 2, 1}});
    write_text("shot/graph.yaml", "nodes:\n"
                                  "  plate: {type: read, file: 'in.##.exr'}\n"
                                  "  copy: {type: write, input: plate, file: 'copy.##.exr'}\n"
                                  "  bright: {type: grade, input: plate, exposure: 2}\n"
                                  "  out: {type: write, input: bright}\n");
    RUN("gesso comp shot/graph.yaml -f 1-2 -o 'out.#.exr'");
    CHECK_NEAR(pixel(stored("out.2.exr"), 0, 0)[0], 8, 0);
    CHECK_NEAR(pixel(stored("shot/copy.01.exr"), 0, 0)[0], 1, 0);
    CHECK_FAILS(1, "graph.yaml:2", "gesso comp shot/graph.yaml -f 3 -o out.exr");
}

TEST(mistakes_in_a_graph_have_their_line)
{
    const char *const cases[][3] = {
        {"  x: {type: blur, input: y, radius: 1}\n  y: {type: grade, input: x}", "graph.yaml:4", "cycle"},
        {"  x: {type: blurr}", "graph.yaml:3", "'blur'"},
        {"  x: {type: grade, input: otu}", "graph.yaml:3", "otu"},
        {"  x: {type: read, file: a.exr,\n    layre: b}", "graph.yaml:4", "layer"},
        {"  x: {type: read}", "graph.yaml:3", "file is missing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_text("graph.yaml", text("nodes:\n  out: {type: write, input: x}\n%s", cases[i][0]));
        CHECK_FAILS(1, cases[i][1], "gesso comp graph.yaml -o out.exr");
        CHECK_FAILS(1, cases[i][2], "gesso comp graph.yaml -o out.exr");
    }
}

TEST(the_example_regrades_one_material_and_nothing_else)
{
    RUN("cp '%s' . && gesso render '%s' -p '%s' -s 'render={size: [160, 90], passes: [crypto_material]}' "
        "-o still_life.exr && gesso comp regrade.yaml -o graded.exr && gesso matte still_life.exr skin -o matte.exr",
        source_path("examples/regrade.yaml"), source_path("examples/still_life.glb"),
        source_path("examples/still_life.yaml"));
    image before = stored("still_life.exr"), after = stored("graded.exr"), matte = oiio("matte.exr --ch R=A,G=A,B=A,A");
    int changed = 0, wrong = 0;
    for (int i = 0; i < before.width * before.height; i++) {
        bool same = before.pixels[i][0] == after.pixels[i][0];
        changed += !same;
        wrong += matte.pixels[i][3] == 0 ? !same : matte.pixels[i][3] == 1 && same;
    }
    CHECK(changed > 50 && wrong == 0);
}
