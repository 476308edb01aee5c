/* `gesso plugin`, --trace, and the examples. */
#include "tests/support/kit.h"

#include <string.h>

static model *card(void)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, -0.5F, -0.5F, 0.5F, 0.5F, 0);
    return scene;
}

TEST(a_new_engine_builds_passes_its_check_and_has_edges_and_mattes_for_nothing)
{
    start_engine("my-look");
    CHECK(!strstr(RUN("make check preview"), "FAILED") && exists("my-look.png"));
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 0.8F);
    image frame = render(
        scene,
        "engine: my-look\nengines: {my-look: {tint: [1, 0.5, 0]}}\nrender: {samples: 16, passes: [crypto_object]}");
    double light = 0.15 + 0.85 * 2 / sqrt(14);
    CHECK_RGB(at(frame, 0, 0), light, light / 2, 0, 0.03);
    CHECK_NEAR(area(matte(frame, "crypto_object", "ball")), G_PI * 0.64, 0.02);

    CHECK_FAILS(1, "pc is not empty", "gesso plugin new pc");
    CHECK_FAILS(2, "can't name an engine", "gesso plugin new 'a\"b'");
    CHECK_FAILS(1, "no engine's name, manifest or folder", "gesso plugin check pc");
}

static void check_new_engine(const char *language, const char *make_options)
{
    use_source_headers();
    RUN("gesso plugin new --%s mine && mv mine/* . && make %s check", language, make_options);
    double light = 0.15 + 0.85 * 2 / sqrt(14);
    CHECK_RGB(at(render(card(), "engine: mine\nengines: {mine: {tint: [1, 0.5, 0]}}"), 0, 0), light, light / 2, 0,
              1e-3);
}

/* Its GLSL is embedded in a namespace. */
TEST(a_new_engine_in_cpp_builds_with_link_time_optimisation)
{
    check_new_engine("cpp", "CXXFLAGS='-O2 -flto -flto-partition=max'");
    write_text("lists.cc", "#include <gesso/drw.h>\nstatic gesso_source a, b;\nauto both = GESSO_SOURCES(&a, &b);\n"
                           "void draw(const gesso_drw *drw, gesso_frame *frame, gesso_texture map)\n"
                           "{ drw->draw_fullscreen(frame, 0, 0, GESSO_INPUTS({.name = \"map\", .texture = map})); }");
    RUN("c++ -std=c++20 -fsyntax-only $(pkg-config --cflags gesso) lists.cc");
    CHECK_FAILS(2, "only one of", "gesso plugin new --cpp --rust both");
}

TEST(a_new_engine_in_rust_builds_and_passes_its_check)
{
    need_program("rustc");
    need_program("bindgen");
    check_new_engine("rust", "RUSTFLAGS='-D warnings'");
}

TEST(each_shipped_engine_passes_its_check_on_the_still_life)
{
    RUN("gesso plugin check '%s' '%s'", build_path(".libs/" GESSO_HOME_NAME "/plugins.d"),
        source_path("examples/still_life.glb"));
}

static void check_fault(const char *old, const char *with, const char *step, const char *cause)
{
    const char *good = read_file("faulty.c", NULL);
    replace_in("faulty.c", old, with);
    outcome result =
        shell("make -B >&2 && gesso plugin check --timeout %d faulty.yaml", strstr(cause, "hung") ? 2 : 60);
    CHECK(result.status == 1);
    CHECK_HAS(result.output, text("%-15sFAILED", step));
    CHECK_HAS(result.output, cause);
    write_text("faulty.c", good);
}

#define BEFORE_DRAWING(code) "    drw->draw_background", code ";\n    drw->draw_background"

TEST(a_check_names_each_fault_with_its_cause)
{
    start_engine("faulty");
    check_fault("    (void)user;", "*(volatile int *)user = 1;", "create", "in create at faulty.c:");
    check_fault("    (void)user;", "(void)user; for (volatile int i = 0; !i;) {}", "create",
                "it hung for 2 s while starting an instance");
    check_fault("    (void)user;", "(void)user; __builtin_exit(0);", "create", "it ended the process, with status 0");
    check_fault(BEFORE_DRAWING("drw->unbind_framebuffer(frame)"), "draw", "unbind_framebuffer: nothing is bound");
    check_fault(BEFORE_DRAWING("if (drw->info(frame)->width == 1) __builtin_abort()"), "resize",
                "crashed while drawing at a size of [1, 1]: Aborted");
    check_fault(BEFORE_DRAWING("drw->create_buffer(frame, 7, NULL)"), "handles", "create_buffer of 7 leaks: 5 more");
    check_fault(BEFORE_DRAWING("static int calls; if (++calls > 3) return"), "two instances",
                "keep all state in the instance");
    check_fault("sizeof(state)", "1", "create", "it wrote past its instance_size");
    check_fault(".create = create,", ".create = create, .destroy = (void (*)(void *))8,", "destroy",
                "crashed while ending an instance");
}

TEST(a_check_finds_what_is_undeclared_and_what_one_back_end_refuses)
{
    start_engine("faulty");
    replace_in("surface.glsl", "* light", "* light * (1.0 + s.uv.x) * 1 * fract(s.pixel.x / 7.0) + fwidth(light)");
    outcome result = shell("make check");
    CHECK_HAS(result.output, "surface.glsl reads uv, which is loaded only with GESSO_ENGINE_UV");
    CHECK_HAS(result.output, "surface.glsl takes a derivative");
    CHECK_HAS(result.output, "a crop region differs from the whole frame");
    CHECK_HAS(result.output, "gl             ok\n  gles           FAILED");
    CHECK_HAS(result.output, "surface.glsl:5");
}

TEST(a_trace_counts_the_draws_of_each_pass)
{
    build_example("toon");
    model_save(card(), "card.glb");
    outcome result =
        shell("gesso render card.glb -e toon -s 'render={size: [64, 64], samples: 3}' --trace -o card.png");
    CHECK(result.status == 0);
    CHECK_HAS(result.errors, " 3  draw_fullscreen outline\n");
    CHECK_HAS(result.errors, " 3  draw_batch_list surface\n");
}

TEST(the_toon_example_draws_bands_and_ink_in_few_lines)
{
    build_example("toon");
    image frame =
        render(card(), "engine: toon\nrender: {samples: 1}\nengines: {toon: {paint: [0.9, 0, 0], ink: [0, 0, 1]}}");
    CHECK_RGB(at(frame, 0, 0), 0.6, 0, 0, 1e-3);
    CHECK_RGB(at(frame, 0.49, 0), 0, 0, 1, 1e-3);
    RUN("test $(wc -l <toon.c) -le 150 && gesso plugin check toon.yaml");
}

TEST(the_wire_example_inks_the_edges_of_each_triangle)
{
    build_example("wire");
    image frame = render(card(), "engine: wire\nengines: {wire: {ink: [0, 0, 1], width: 8}}");
    CHECK_RGB(at(frame, 0, 0), 0, 0, 1, 1e-3);
    CHECK_RGB(at(frame, 0.44, 0), 0, 0, 1, 1e-3);
    CHECK_RGB(at(frame, 0.3, 0), 0.55, 0.55, 0.55, 1e-3);
    RUN("gesso plugin check wire.yaml");
}

TEST(the_balls_example_delivers_colour_depth_and_mattes)
{
    build_example("balls");
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 0.5F);
    image frame = render(scene, "engine: balls\nrender: {samples: 16, passes: [depth, crypto_object]}");
    CHECK_NEAR(area(frame), G_PI / 4, 0.01);
    CHECK_NEAR(area(matte(frame, "crypto_object", "ball")), G_PI / 4, 0.01);
    CHECK_NEAR(at(pass(frame, "depth"), 0, 0)[0], 4.5, 0.01);
    RUN("gesso plugin check balls.yaml");
}

TEST(the_embedding_example_measures_an_object)
{
    model *scene = card();
    model_add(scene, "cameras",
              "{'type': 'orthographic', 'orthographic': {'xmag': 1.6, 'ymag': 1, 'znear': 1, 'zfar': 9}}");
    model_add(scene, "nodes", "{'camera': 0, 'translation': [0, 0, 3]}");
    model_save(scene, "card.glb");
    RUN(BUILD_CC " -Werror -I'%s' '%s' -L'%s' -lgesso -o embed", source_path("include"),
        source_path("examples/embed.c"), build_path(".libs"));
    CHECK_HAS(RUN("LD_LIBRARY_PATH='%s' ./embed card.glb card", build_path(".libs")),
              "card covers 15.6 %, from 3.00 m");
}
