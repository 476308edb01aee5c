#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#include <string.h>

/* A unit is 100 pixels. */
static image overlay(const model *scene, const char *profile)
{
    return pass(render(scene, text("render: {size: [200, 200]}\n%s", profile)), "overlay");
}

/* The sum of alpha in a rectangle, in pixels. */
static double ink(image frame, double left, double bottom, double right, double top)
{
    double sum = 0;
    for (int y = (int)lround(100 - 100 * top); y < lround(100 - 100 * bottom); y++)
        for (int x = (int)lround(100 + 100 * left); x < lround(100 + 100 * right); x++)
            sum += pixel(frame, x, y)[3];
    return sum;
}

static double ink_at(image frame, double x, double y)
{
    return ink(frame, x - 0.03, y - 0.03, x + 0.03, y + 0.03);
}

/* A card from -0.8 to 0.4, whose right edge lies behind a second one. */
static model *two_cards(void)
{
    model *scene = model_new();
    QUAD(scene, "back", NULL, -0.8F, -0.6F, 0.4F, 0.6F, 0);
    QUAD(scene, "front", NULL, 0.203F, -0.3F, 0.8F, 0.3F, 1);
    return scene;
}

TEST(a_wire_is_a_pixel_wide_at_any_angle_and_hidden_behind_surfaces)
{
    image wire = overlay(two_cards(), "overlays: [wire]");
    CHECK_NEAR(ink(wire, -0.9, -0.1, -0.7, 0.1), 0.9 * 20, 0.2);
    CHECK_NEAR(ink(wire, -0.4, -0.4, -0.2, 0.4), 0.9 * 20 * G_SQRT2, 1); /* The diagonal. */
    CHECK_NEAR(at(wire, 0.205, 0)[3], 0.9 * 0.8, 0.01);
    CHECK_NEAR(at(wire, 0.195, 0)[3], 0.9 * 0.2, 0.01);
    CHECK_NEAR(ink_at(wire, 0.4, -0.2), 0, 0);
    CHECK_NEAR(ink_at(wire, 0.4, -0.45), 0.9 * 6, 0.1);
    CHECK_NEAR(ink(overlay(two_cards(), "overlays: [wire]\noverlay: {scale: 3}"), -0.9, -0.1, -0.7, 0.1), 0.9 * 60,
               0.5);
}

TEST(a_wire_is_whole_on_a_steep_surface_that_reaches_behind_the_camera)
{
    model *scene = model_new();
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "road", NULL, 0, -50, 50, 50, -1)),
              "[-0.70710678, 0, 0, 0.70710678]");
    image wire = overlay(scene, "overlays: [wire]\ncamera: {orthographic: false, fov: 90}");
    CHECK_NEAR(ink(wire, -0.05, -1, 0.05, -0.1), 0.9 * 90, 0.5);
}

TEST(rules_mark_the_objects_that_get_a_wire)
{
    image marked = overlay(two_cards(), "overlays: [wire]\nobjects: {front: {wire: true}}"),
          spared = overlay(two_cards(), "overlays: [wire]\nobjects: {front: {wire: false}}");
    CHECK(ink_at(marked, -0.8, 0) == 0 && ink_at(marked, 0.8, 0) > 5);
    CHECK(ink_at(spared, -0.8, 0) > 5 && ink_at(spared, 0.8, 0) == 0);
}

TEST(the_outline_runs_around_what_is_seen_of_the_selection)
{
    image outline = overlay(two_cards(), "overlays: [outline]\nobjects: {back: {selected: true}}");
    CHECK_NEAR(ink(outline, -0.9, -0.1, -0.79, 0.1), 20 * 1.6, 4);
    CHECK_NEAR(ink(outline, -0.78, -0.5, 0.18, 0.5), 0, 0);
    CHECK(ink_at(outline, 0.21, 0) > 6 && ink_at(outline, 0.8, 0) == 0 && ink_at(outline, 0.4, 0) == 0);
}

TEST(edit_mode_shows_the_elements_of_the_selection)
{
    const char *selected = "objects: {back: {selected: true}}\n";
    image vertices = overlay(two_cards(), text("%soverlays: [vertices]", selected)),
          dots = overlay(two_cards(), text("%soverlays: [face_dots]", selected));
    CHECK_NEAR(ink_at(vertices, -0.8, 0.6), G_PI * 4, 1);
    CHECK_NEAR(ink(vertices, -1, -1, 1, 1), 4 * G_PI * 4, 4);
    CHECK_NEAR(ink_at(dots, -0.4, -0.2) + ink_at(dots, 0, 0.2), ink(dots, -1, -1, 1, 1), 0);
    CHECK(ink_at(dots, -0.4, -0.2) > 5 &&
          ink_at(overlay(two_cards(), text("%soverlays: [edges]", selected)), -0.8, 0) > 5);

    model *ball = model_new();
    BALL(ball, "ball", NULL, 0, 0, 0, 0.5F);
    image normals = overlay(ball, "overlays: [normals]");
    CHECK(ink_at(normals, 0.6, 0) > 5 && ink_at(normals, 0.69, 0) == 0); /* They are 14 pixels long. */
}

TEST(overlays_follow_a_deforming_mesh)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, -0.8F, -0.5F, 0, 0.5F, 0);
    int moved = model_floats(scene, "VEC3", 4, (float[]){0, 0, 0, 0.5F, 0, 0, 0, 0, 0, 0.5F, 0, 0});
    model_set(scene, "meshes/0/primitives/0/targets", text("[{'POSITION': %d}]", moved));
    model_set(scene, "meshes/0/weights", "[1]");
    for (const char *const *name = (const char *[]){"wire", "bounds", NULL}; *name; name++) {
        image drawn = overlay(scene, text("overlays: [%s]", *name));
        CHECK(ink_at(drawn, 0.5, 0.2) > 4 && ink_at(drawn, 0, 0.3) == 0);
    }
}

TEST(origins_cameras_lights_and_bones_stand_where_their_nodes_are)
{
    model *scene = model_new();
    model_set(scene, text("nodes/%d/translation", QUAD(scene, "card", NULL, -0.1F, -0.1F, 0.1F, 0.1F, 0)),
              "[-0.5, -0.5, 0]");
    model_add(scene, "cameras", "{'type': 'perspective', 'perspective': {'yfov': 0.5, 'znear': 0.1}}");
    model_add(scene, "nodes", "{'camera': 0, 'translation': [0.5, 0.5, 0]}");
    model_light(scene, "lamp", "{'type': 'point'}", "[-0.5, 0.5, 0]");
    model_add(scene, "nodes", "{'translation': [0.2, -0.5, 0], 'children': [4]}");
    model_add(scene, "nodes", "{'translation': [0.6, 0, 0]}");
    model_add(scene, "skins", "{'joints': [3, 4]}");
    const struct {
        const char *name;
        double x, y;
    } places[] = {{"origins", -0.5, -0.5}, {"cameras", 0.5, 0.5}, {"lights", -0.5, 0.5}, {"bones", 0.5, -0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        image drawn = overlay(scene, text("overlays: [%s]", places[i].name));
        double x = places[i].x, y = places[i].y;
        CHECK_THAT(ink_at(drawn, x, y) > 5, "%s", places[i].name);
        CHECK_NEAR(ink(drawn, x - 0.4, y - 0.4, x + 0.4, y + 0.4), ink(drawn, -1, -1, 1, 1), 1e-3);
    }
}

TEST(the_grid_has_lines_at_round_numbers_and_the_axes_their_colours)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, 0.25F, 0.25F, 0.75F, 0.75F, 1);
    image grid = overlay(scene, "overlays: [grid]"), axes = overlay(scene, "overlays: [axes]");
    CHECK(at(grid, -0.305, 0.55)[3] > 0.01 && at(grid, -0.35, 0.55)[3] == 0);
    CHECK(at(grid, -0.005, 0.55)[3] > 3 * at(grid, -0.305, 0.55)[3]);
    CHECK_NEAR(ink(grid, 0.27, 0.27, 0.73, 0.73), 0, 0);
    CHECK(at(axes, 0.7, 0)[0] > 4 * at(axes, 0.7, 0)[1] && at(axes, 0, 0.7)[1] > 2 * at(axes, 0, 0.7)[0]);
}

TEST(overlays_come_after_the_view_and_leave_colour_and_passes_alone)
{
    model_save(two_cards(), "cards.glb");
    const char *line =
        "gesso render cards.glb -e clay -s 'render={size: [200, 200], passes: [normal]}' -s color.exposure=-10 "
        "-s 'camera={position: [0, 0, 5], target: [0, 0, 0], orthographic: true, height: 2}'";
    RUN("%s -s 'overlays=[vertices, outline]' -o over.png -o over.exr -o over.tif -s 'outputs={\"*.tif\": {output: "
        "{depth: 16}}}'",
        line);
    CHECK_RGB(at(stored("over.png"), -0.8, 0.6), 1, 0xA0 / 255.0, 0x28 / 255.0, CODE / 2);
    CHECK_NEAR(difference(stored("over.png"), stored("over.tif")), 0, 1.5 * CODE);
    RUN("%s -o plain.exr", line);
    CHECK_NEAR(difference(stored("over.exr"), stored("plain.exr")), 0, 0);
    need_program("oiiotool");
    const char *header = RUN("oiiotool --info -v over.exr");
    CHECK_HAS(header, "R, G, B, A, normal.X, normal.Y, normal.Z, overlay.R, overlay.G, overlay.B, overlay.A\n");
    CHECK(!strstr(header, "cryptomatte"));
}

TEST(a_crop_has_the_overlays_of_the_whole_frame)
{
    const char *all = "overlays: [wire, grid, axes, info]\ncamera: {position: [1, 2, 4], orthographic: false}\n";
    image whole = overlay(two_cards(), all);
    image part =
        pass(render(two_cards(), text("%srender: {size: [200, 200], crop: [20, 110, 100, 90]}", all)), "overlay");
    for (int y = 1; y < 90; y++)
        for (int x = 1; x < 99; x++)
            CHECK_NEAR(part.pixels[100 * y + x][3], pixel(whole, 20 + x, 110 + y)[3], 0.01);
}

static const char *burn_in(const char *words)
{
    return text("overlays: [info]\nrender: {size: [640, 60], samples: 4}\noverlay: {text: '%s'}", words);
}

TEST(the_burn_in_fills_in_its_fields_once)
{
    model *scene = two_cards();
    image filled = pass(draw(load(model_save(scene, "{frame} ü.glb"),
                                  burn_in("{scene}: {engine} {samples} {objects} {triangles} {timecode} {x")),
                             25),
                        "overlay");
    image spelt = pass(
        draw(load(model_save(scene, "{frame}.glb"), burn_in("{scene} ü: clay 4 2 4 00:00:01:01 {x")), 25), "overlay");
    CHECK_NEAR(difference(filled, spelt), 0, 0);
    CHECK(difference(filled, pass(draw(load("{frame}.glb", burn_in("other")), 25), "overlay")) > 0.5);
    CHECK(pixel(filled, 0, 59)[3] > 0.8 && pixel(filled, 0, 0)[3] == 0);
    CHECK_HAS(failure("{frame}.glb", text("overlays: [info]\noverlay: {font: %s}", write_text("no.ttf", "text"))),
              "no.ttf is not a font");
    CHECK_HAS(failure("{frame}.glb", "overlays: [wires]"), "'wire'");
}
