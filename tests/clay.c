#include "tests/support/view.h"

#include <string.h>

/* Side by side, from x = -1, -1/3 and 1/3. */
static model *three_balls(void)
{
    model *scene = model_new();
    BALL(scene, "left", "oak", -0.667F, 0, 0, 0.25F);
    BALL(scene, "middle", "oak", 0, 0, 0, 0.25F);
    BALL(scene, "right", "tin", 0.667F, 0, 0, 0.25F);
    return scene;
}

/* Claims that each ball has exactly the pixels that it has when the whole scene takes its matcap. */
static void check_matcaps(const char *rules, const char *left, const char *middle, const char *right)
{
    model *scene = three_balls();
    image ruled = render(scene, rules), plain = render(scene, "");
    const char *names[] = {left, middle, right};
    for (int i = 0; i < 3; i++) {
        double from = -1 + i * 2 / 3.0, to = from + 2 / 3.0;
        image whole = render(scene, text("engines: {clay: {matcap: %s}}", names[i]));
        CHECK_THAT(difference_between(ruled, whole, from, to) < 1e-3, "ball %d is not %s", i, names[i]);
        CHECK((difference_between(ruled, plain, from, to) > 0.05) == (strcmp(names[i], "clay") != 0));
    }
}

#define MATCAP(name) "engines: {clay: {matcap: " name "}}"

TEST(a_material_override_changes_only_its_objects)
{
    check_matcaps("materials: {oak: {" MATCAP("jade") "}}", "jade", "jade", "clay");
}

TEST(a_layer_override_changes_only_its_objects)
{
    check_matcaps("layers: {ends: {objects: [left, 'r*'], " MATCAP("wax") "}}", "wax", "clay", "wax");
}

TEST(an_object_override_changes_only_that_object)
{
    check_matcaps("objects: {'m?ddle': {" MATCAP("steel") "}}", "clay", "steel", "clay");
}

TEST(the_narrowest_override_wins_in_any_order)
{
    check_matcaps("objects: {left: {" MATCAP("bronze") "}}\n"
                                                       "materials: {oak: {" MATCAP(
                                                           "jade") "}}\n"
                                                                   "layers: {all: {objects: '*', " MATCAP("wax") "}}",
                  "bronze", "jade", "wax");
}

TEST(a_users_matcap_is_decoded_and_the_right_way_up)
{
    model *card = model_new(), *ball = model_new();
    QUAD(card, "corner", NULL, -2, 0, 0, 2, 0);
    model_save(card, "card.glb");
    RUN("gesso render card.glb -e clay -s 'camera={position: [0, 0, 5], target: [0, 0, 0]}' -s 'render.size=[32, 32]' "
        "-s 'engines.clay.tint=[0, 0, 0]' -s 'world.color=\"#bc8000\"' -o 'my cap.PNG'");
    BALL(ball, "ball", NULL, 0, 0, 0, 1);
    image frame = render(ball, "engines: {clay: {matcap: my cap.PNG, ao: false}}");
    CHECK_RGB(at(frame, -0.5, 0.5), 0, 0, 0, 0.002);
    CHECK_RGB(at(frame, 0.5, 0.5), 0.5029, 0.2159, 0, 0.002);
    CHECK_RGB(at(frame, -0.5, -0.5), 0.5029, 0.2159, 0, 0.002);
}

TEST(occlusion_darkens_a_contact_and_nothing_else)
{
    model *scene = model_new();
    QUAD(scene, "wall", NULL, -2, -0.9F, 2, 2, 0);
    BALL(scene, "sunk", NULL, -0.5F, 0, 0, 0.25F);
    BALL(scene, "far in front", NULL, 0.5F, 0, 3, 0.25F);
    image with = render(scene, "render: {size: [128, 128]}"),
          without = render(scene, "render: {size: [128, 128]}\nengines: {clay: {ao: false}}");
    CHECK(at(with, -0.22, 0)[0] < 0.8 * at(without, -0.22, 0)[0]);
    CHECK_NEAR(at(with, -0.5, 0)[0], at(without, -0.5, 0)[0], 1e-3);
    CHECK_NEAR(difference_between(with, without, 0, 1), 0, 2e-3);
    CHECK_NEAR(area(with), area(without), 0);
    CHECK_NEAR(difference(pass(with, "depth"), pass(without, "depth")), 0, 0);
}

static int soft_pixels(image frame, int from, int to)
{
    int count = 0;
    for (int column = from; column < to; column++)
        count += fabs(pixel(frame, column, frame.height / 2)[3] - 0.5) < 0.49;
    return count;
}

TEST(depth_of_field_blurs_by_the_thin_lens_formula_and_spares_the_focus)
{
    model *scene = model_new();
    QUAD(scene, "in focus", NULL, -9, -9, -0.25F, 9, 4);
    QUAD(scene, "behind", NULL, 1, -9, 9, 9, 1);
    const char *lens = "render: {size: [256, 256]}\n"
                       "camera: {orthographic: false, fov: 53.130102, f_stop: 0.4, focus_distance: 1}\n";
    image blurred = render(scene, text("%sengines: {clay: {dof_samples: 256}}", lens));
    image sharp = render(scene, text("%sengines: {clay: {dof: false}}", lens));

    /* A 24 mm lens at f/0.4 is 60 mm across, and a unit at distance 1 is 256 pixels. */
    CHECK_NEAR(soft_pixels(blurred, 128, 256), 0.06 * 256 * (1 - 1 / 4.0), 2);
    CHECK(soft_pixels(sharp, 128, 256) <= 2);
    CHECK_NEAR(difference_between(blurred, sharp, -1, 0.35), 0, 1e-3);
    CHECK_NEAR(difference_between(blurred, sharp, 0.65, 1), 0, 2e-3);
    CHECK_NEAR(area(blurred), area(sharp), 0.02);
    CHECK_NEAR(difference(pass(blurred, "depth"), pass(sharp, "depth")), 0, 0);
}

TEST(the_background_is_a_gradient_in_linear_light)
{
    image frame =
        render(three_balls(), "render: {transparent: false}\nbackground: {top: [1, 0, 0], bottom: [0, 0, 1]}");
    CHECK_RGB(pixel(frame, 0, 0), 1 - 0.5 / SIDE, 0, 0.5 / SIDE, 1e-3);
    CHECK_RGB(pixel(frame, 0, 47), 1 - 47.5 / SIDE, 0, 47.5 / SIDE, 1e-3);
    CHECK_NEAR(area(frame), 4, 0);
}

TEST(clay_does_not_decode_textures)
{
    model *scene = three_balls();
    image plain = render(scene, "");
    model_add(scene, "images", text("{'uri': '%s'}", write_text("broken.png", "no image")));
    model_add(scene, "textures", "{'source': 0}");
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'baseColorTexture': {'index': 0}}");
    CHECK_NEAR(difference(render(scene, ""), plain), 0, 0);
}
