#include "tests/support/desktop.h"
#include "tests/support/kit.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#include <string.h>

#define SMALL "-s 'viewport.size=[320, 240]'"
#define RESIZE "search --name ^Gesso: windowsize "

/* A unit is 120 pixels in the small window. A red card lies left of the middle, and moves right in one second. */
static model *write_cards(void)
{
    model *scene = model_new();
    QUAD(scene, "card", "red", -1, -0.5F, -0.5F, 0.5F, 0);
    BALL(scene, "мяч", "oak", 0, -0.7F, 0, 0.2F);
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'baseColorFactor': [0.5, 0, 0, 1]}");
    model_animate(scene, 0, "translation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 1}),
                  model_floats(scene, "VEC3", 2, (float[]){0, 0, 0, 1.5F, 0, 0}));
    model_save(scene, "cards.glb");
    write_text("flat.yaml", "engine: workbench\nengines: {workbench: {lighting: flat, shadows: false, cavity: "
                            "false}}\nworld: {color: [0, 0, 0]}\n"
                            "camera: {position: [0, 0, 5], target: [0, 0, 0], orthographic: true, height: "
                            "2}\nviewport: {size: [320, 240]}\n");
    return scene;
}

static void open_cards(const char *more)
{
    write_cards();
    desktop_start();
    viewer_open(text("cards.glb -p flat.yaml %s", more));
}

#define CHECK_SHOWS(x, y, r, g, b) CHECK_RGB(pixel(viewer_capture(), x, y), r, g, b, CODE)

/* Waits until the note that a key left has gone. */
static image capture_like(image expected)
{
    for (int i = 0; i < 100 && difference(viewer_capture(), expected) > CODE; i++)
        g_usleep(G_USEC_PER_SEC / 10);
    return viewer_capture();
}

TEST(the_window_at_rest_matches_a_render_from_the_camera_that_it_prints)
{
    const char *scene = source_path("examples/still_life.glb");
    desktop_start();
    viewer_open(text("%s -e clay " SMALL " -o saved.png", scene));
    image first = viewer_capture();
    viewer_do("mousemove 100 100 mousedown 1 mousemove 120 110 mousemove 160 130 mouseup 1 click 4 mousedown 2 "
              "mousemove 150 125 mouseup 2");
    CHECK(mean_difference(first, viewer_capture()) > 0.02);
    viewer_do("key e");
    viewer_await_title("still_life.glb, eevee");
    viewer_do(RESIZE "400 260");
    viewer_do("key o c s");

    char *printed = viewer_await_text("view.out", "saved saved.png");
    *strstr(printed, "saved") = 0;
    RUN("gesso render %s -e eevee -p %s -o render.png", scene, write_text("printed.yaml", printed));
    image rendered = stored("render.png");
    REQUIRE(rendered.width == 400 && rendered.height == 260, "%s", printed);
    CHECK_NEAR(difference(stored("saved.png"), rendered), 0, CODE);
    CHECK_NEAR(difference(capture_like(rendered), rendered), 0, CODE);

    double before = viewer_seconds();
    g_usleep(G_USEC_PER_SEC);
    CHECK_NEAR(viewer_seconds() - before, 0, 0.02);
    viewer_quit();
}

TEST(a_click_selects_by_matte_and_says_what_is_there)
{
    open_cards("");
    viewer_do("key g i mousemove 160 204 click 1");
    const char *said = viewer_await_text("view.out", "depth");
    CHECK_HAS(said,
              text("CryptoObject   %08x мяч\nCryptoMaterial %08x oak\n", gesso_matte_id("мяч"), gesso_matte_id("oak")));
    CHECK_HAS(said, "linear RGBA    1 1 1 1\ndepth          4.8");
    viewer_do("mousemove 70 120 click 1 key Escape");
    CHECK_HAS(read_file("view.out", NULL), "linear RGBA    0.5 0 0 1");
    CHECK_RGB(pixel(viewer_capture(), 39, 170), 1, 0xA0 / 255.0, 0x28 / 255.0, 0.1);
    CHECK_SHOWS(185, 204, 0, 0, 0);

    viewer_do("key f"); /* It fills 88 % of the height, so it is 106 pixels wide. */
    CHECK_SHOWS(110, 30, encoded(0.5), 0, 0);
    CHECK_SHOWS(100, 30, 0, 0, 0);
    viewer_do("key Tab");
    CHECK_SHOWS(107, 14, 1, 0xA0 / 255.0, 0x28 / 255.0);
    viewer_quit();
}

TEST(keys_change_the_view_the_exposure_the_pass_and_the_side)
{
    open_cards("");
    viewer_do("key o plus plus");
    CHECK_SHOWS(70, 120, 1, 0, 0);
    viewer_do("key x v");
    CHECK_SHOWS(70, 120, 0.5, 0, 0);
    viewer_do("key p p p p p p"); /* The normal, which no view touches. */
    CHECK_SHOWS(70, 120, 0.5, 0.5, 1);
    viewer_do("key P P P P P P 7");
    CHECK_SHOWS(70, 100, 0, 0, 0);
    CHECK_SHOWS(160, 120, 1, 1, 1);
    viewer_do("key 0 question");
    CHECK(pixel(viewer_capture(), 70, 120)[0] != 0.5F);
    viewer_quit();
}

TEST(the_animation_steps_scrubs_and_plays)
{
    const double red[] = {encoded(0.5), 0, 0};
    open_cards("-s 'overlays=[info]'");
    viewer_do("key End");
    CHECK_SHOWS(250, 150, red[0], 0, 0);
    viewer_do("key Right");
    CHECK_SHOWS(70, 150, red[0], 0, 0);
    viewer_do("mousemove 10 230 mousedown 1 mousemove 160 230 mouseup 1"); /* Frame 13 of 25. */
    CHECK_SHOWS(132, 150, red[0], 0, 0);
    CHECK_SHOWS(127, 150, 0, 0, 0);
    viewer_send("key space");
    viewer_await_pixel(230, 150, red);
    viewer_await_pixel(90, 150, red);
    viewer_quit();
}

TEST(changed_files_are_read_again_and_broken_ones_leave_the_last_good_picture)
{
    open_cards("");
    viewer_do("key o");
    model *scene = write_cards();
    model_set(scene, "materials/0/pbrMetallicRoughness/baseColorFactor", "[0, 1, 0, 1]");
    model_save(scene, "cards.glb");
    viewer_await_pixel(70, 120, (double[]){0, 1, 0});

    const char *good = read_file("flat.yaml", NULL);
    write_text("flat.yaml", text("%scolr: {}", good));
    viewer_await_text("view.err", "flat.yaml:6: unknown key 'colr'");
    viewer_do("key x");
    CHECK_SHOWS(70, 100, 0, 1, 0);
    write_text("flat.yaml", text("%scolor: {exposure: -1}", good));
    viewer_await_pixel(70, 120, (double[]){0, encoded(0.5), 0});

    write_text("cards.glb", "half a file");
    viewer_await_text("view.err", "cards.glb");
    viewer_do("key plus plus");
    CHECK_SHOWS(70, 100, 0, 1, 0);
    viewer_quit();
}

TEST(an_edited_shader_and_a_rebuilt_library_are_loaded_and_broken_ones_leave_the_last_good_engine)
{
    start_engine("look");
    write_text("surface.glsl", "void surface(gesso_surface s) { color = vec4(tint, 1.0); }");
    RUN("make");
    open_cards("-e look");
    viewer_do("key o");
    CHECK_SHOWS(70, 100, 1, 1, 1);
    replace_in("surface.glsl", "(tint,", "(tint * vec3(1, 1, 0),");
    viewer_await_pixel(70, 100, (double[]){1, 1, 0});
    replace_in("look.c", "[1, 1, 1]", "[0, 1, 1]");
    RUN("make");
    viewer_await_pixel(70, 100, (double[]){0, 1, 0});

    replace_in("surface.glsl", "color", "colour");
    viewer_await_text("view.err", "surface.glsl:1");
    viewer_do("key x");
    CHECK_SHOWS(70, 100, 0, 1, 0);
    write_text("look.so", "half a library");
    viewer_await_text("view.err", "does not load");
    viewer_do("key x");
    CHECK_SHOWS(70, 100, 0, 1, 0);
    write_text("surface.glsl", "void surface(gesso_surface s) { color = vec4(tint, 1.0); }");
    RUN("make -B");
    viewer_await_pixel(70, 100, (double[]){0, 1, 1});
    viewer_quit();
}

TEST(a_dropped_file_opens_and_a_sequence_has_passes_and_picking)
{
    open_cards("");
    RUN("gesso render cards.glb -p flat.yaml -s 'render={size: [160, 120], passes: [depth, crypto_material]}' -f 1,25 "
        "-o 'a b/f.####.exr'");
    viewer_drop("a b/f.0025.exr");
    viewer_await_title("f.0025.exr");
    viewer_do("key o");
    CHECK_SHOWS(250, 120, encoded(0.5), 0, 0);
    viewer_drop(write_text("notes.txt", "no scene"));
    viewer_await_text("view.err", "notes.txt");
    viewer_quit();

    viewer_open("'a b/f.####.exr' -s 'color.curves.red=[[0, 0], [1, 0.5]]' " SMALL);
    viewer_do("key o mousemove 70 120 click 1");
    CHECK_SHOWS(70, 120, encoded(0.25), 0, 0);
    CHECK_HAS(viewer_await_text("view.out", "Z "),
              text("pixel          35 60\nCryptoMaterial %08x red\nlinear RGBA    0.5 0 0 1\nZ              5\n",
                   gesso_matte_id("red")));
    viewer_do("key Right p p");
    CHECK_SHOWS(70, 120, 0, 0, 0);
    CHECK_SHOWS(250, 120, 0.15, 0.15, 0.15); /* It is the farthest thing there is. */
    viewer_quit();
}

TEST(a_frame_that_is_being_written_is_not_saved_and_shows_once_it_is_whole)
{
    write_cards();
    RUN("gesso render cards.glb -p flat.yaml -s 'render.size=[320, 240]' -f 1,25 -o f.####.png && cp f.0025.png whole "
        "&& "
        "truncate -s 100 f.0025.png");
    desktop_start();
    viewer_open("f.####.png " SMALL);
    viewer_send("key o Right");
    viewer_await_title("(failed)");
    viewer_send("key s");
    RUN("cat whole >f.0025.png");
    viewer_await_pixel(250, 120, (double[]){encoded(0.5), 0, 0});
    CHECK(!strstr(read_file("view.out", NULL), "saved"));
    viewer_send("key s");
    viewer_quit();
    CHECK_NEAR(difference(stored("f.0025-001.png"), stored("f.0025.png")), 0, CODE);
}

TEST(the_tracer_shows_its_progress_and_starts_again_when_the_camera_moves)
{
    model *scene = write_cards();
    model_set(scene, "materials/0/extensions", "{'KHR_materials_unlit': {}}");
    model_save(scene, "cards.glb");
    desktop_start();
    viewer_open("cards.glb -p flat.yaml -e tracer -s render.samples=65536 -s 'overlays=[outline]' &");
    viewer_await_title("tracer (drawing)");
    viewer_await_pixel(70, 120, (double[]){encoded(0.5), 0, 0});
    viewer_send("key End");
    viewer_await_pixel(250, 120, (double[]){encoded(0.5), 0, 0});
    viewer_send("mousemove 250 120 click 1");
    CHECK_HAS(viewer_await_text("view.out", "depth"), " card\n");
    viewer_await_title("tracer (drawing)");
    viewer_quit();
}

TEST(the_desktops_scale_and_monitor_profile_apply_and_a_proof_can_be_switched_off)
{
    size_t size;
    const char *path = data_path("icc/profiles/DisplayP3-v4.icc"), *profile = read_file(path, &size);
    write_cards();
    desktop_start();
    desktop_set("_ICC_PROFILE", "CARDINAL", profile, size);
    desktop_set("RESOURCE_MANAGER", "STRING", "Xft.dpi: 192\n", strlen("Xft.dpi: 192\n"));
    viewer_open(text("cards.glb -p flat.yaml -s color.proof=%s", data_path("icc/profiles/sGrey-v4.icc")));
    const float *proofed = pixel(viewer_capture(), 140, 320);
    CHECK_RGB(proofed, proofed[1], proofed[1], proofed[1], CODE);
    viewer_do("key k");
    CHECK(viewer_capture().width == 640);
    CHECK_SHOWS(140, 320, encoded(0.5 * 0.8225), encoded(0.5 * 0.0332), encoded(0.5 * 0.0171));
    viewer_quit();
}

TEST(with_no_display_view_points_to_render)
{
    write_cards();
    CHECK_FAILS(1, "'gesso render' needs none", "env -u DISPLAY gesso view cards.glb");
    CHECK_FAILS(2, "must end in", "gesso view cards.glb -o picture.bmp");
}

/* The panel starts at x = 360. A row's middle is at y = 18, and 23 further down for each row before it. */
static void use_row(int row, const char *more)
{
    viewer_do(text("mousemove 450 %d %s", 18 + 23 * row, more));
}

static void type_into_row(int row, const char *value, int clicks)
{
    use_row(row, text("sleep 0.4 click --repeat %d --delay 40 1", clicks));
    viewer_send(text("type '%s'", value));
    viewer_do("key Return");
}

TEST(what_the_panel_changes_needs_no_reload_and_a_render_of_its_profile_matches)
{
    enum { ENGINE = 1, HDRI = 5, ROTATION = 6, LIGHT = 12, INTENSITY = 13, METALLIC = 17 };
    model *scene = model_new();
    BALL(scene, "ball", "paint", 0, 0, 0, 1);
    model_save(scene, "ball.glb");
    write_row("skies/a.exr", 2, (const float[][4]){{1, 0, 0, 1}, {0, 0, 1, 1}});
    desktop_start();
    viewer_open(text("ball.glb -p '%s' -s 'viewport.size=[700, 600]' -s render.samples=2",
                     source_path("examples/studio/lookdev.yaml")));
    viewer_do("key o");
    RUN("cp -p ball.glb kept.glb && printf xxxx | dd of=ball.glb conv=notrunc && touch -r kept.glb ball.glb");
    image before = viewer_capture();
    type_into_row(HDRI, "skies/a.exr", 1);
    use_row(ROTATION, "mousemove_relative 40 0 click 1");
    viewer_do("mousemove 180 300 click 1");
    use_row(METALLIC, "click 1");
    use_row(LIGHT, "click 1");
    type_into_row(INTENSITY, "2.5", 2);
    use_row(ENGINE, "click 1");
    viewer_do("mousemove 450 115 click 1"); /* The fourth engine in the list */
    viewer_await_title("ball.glb, tracer");
    CHECK(mean_difference(before, viewer_capture()) > 0.02);
    viewer_do("key s");
    use_row(0, "click 1");
    viewer_await_text("view.out", "saved ball-001.yaml");
    viewer_quit();

    const char *profile = read_file("ball-001.yaml", NULL);
    for (const char *const *part =
             (const char *[]){"skies/a.exr", "rotation: ", "metallic: 0.4", "intensity: 2.5", NULL};
         *part; part++)
        CHECK_HAS(profile, *part);
    RUN("gesso render kept.glb -p ball-001.yaml -o render.png");
    CHECK_NEAR(difference(stored("ball-001.png"), stored("render.png")), 0, CODE);
}
