/* Anti-aliasing, depth, culling and regions, which the host gives every engine. */
#include "tests/support/engine.h"

static const char *const rasterisers[] = {"device: {visibility: auto}\n", "device: {visibility: device}\n"};

/* The part of the Blackman-Harris window, 3 pixels across, that lies left of x. */
static double filter_up_to(double x)
{
    double t = CLAMP(x / 3 + 0.5, 0, 1), turn = 2 * G_PI;
    return t + (-0.48829 * sin(turn * t) + 0.14128 * sin(2 * turn * t) / 2 - 0.01168 * sin(3 * turn * t) / 3) /
                   (turn * 0.35875);
}

TEST(an_edge_has_the_profile_of_the_blackman_harris_filter)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, -2, -2, 0.3F / 32, 2, 0);
    for (int i = 0; i < 2; i++) {
        image frame = render(scene, text("%srender: {samples: 256}", rasterisers[i]));
        for (int column = 29; column < 36; column++)
            CHECK_NEAR(pixel(frame, column, 20)[3], filter_up_to(32.3 - (column + 0.5)), 0.02);
    }
}

TEST(a_ball_has_its_area_and_place_at_any_number_of_samples)
{
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0.31F, -0.17F, 0, 0.6F);
    for (const int *samples = (const int[]){1, 2, 3, 5, 8, 13, 16, 17, 100, 0}; *samples; samples++) {
        for (int i = 0; i < 2; i++) {
            image frame = render(scene, text("%srender: {samples: %d}", rasterisers[i], *samples));
            CHECK_NEAR(area(frame), G_PI * 0.36, 0.01);
            CHECK_NEAR(center(frame, 0), 0.31, 0.003);
            CHECK_NEAR(center(frame, 1), -0.17, 0.003);
            CHECK_NEAR(at(frame, 0.3, -0.2)[3], 1, 0);
        }
    }
}

/* Some balls cut through one another, the frame's edges and the near plane. */
static model *heap(void)
{
    model *scene = model_new();
    GRand *random = keep_with(g_rand_new_with_seed(7), (GDestroyNotify)g_rand_free);
    BALL(scene, "ball", "a", 0, 0, 0, 1);
    QUAD(scene, "floor", "b", -50, -50, 50, 50, -1.5F);
    model_set(scene, "nodes/1/rotation", "[-0.7071068, 0, 0, 0.7071068]");
    for (int i = 0; i < 60; i++) {
        double r[4];
        for (int n = 0; n < 4; n++)
            r[n] = g_rand_double_range(random, -1, 1);
        model_add(scene, "nodes",
                  text("{'mesh': 0, 'translation': [%f, %f, %f], 'scale': [%f, 0.3, 0.2]}", 2 * r[0], r[1],
                       2 + 2 * r[2], 0.5 * r[3]));
    }
    return scene;
}

#define WIDE_LENS "camera: {orthographic: false, fov: 60, clip: [1, 100]}\n"

TEST(the_processor_and_the_device_see_the_same)
{
    model *scene = heap();
    const char *engine = puppet_showing("s.normal"), *size = "render: {size: [400, 300]}";
    image on_cpu = render(scene, text("%s%s" WIDE_LENS "%s", engine, rasterisers[0], size));
    image on_device = render(scene, text("%s%s" WIDE_LENS "%s", engine, rasterisers[1], size));
    CHECK(area(on_cpu) > 2 && area(on_cpu) < 3.9);
    CHECK_NEAR(mean_difference(on_cpu, on_device), 0, 3e-4);
    CHECK_NEAR(difference(on_cpu, on_device), 0, 0.35); /* A sample on an edge may go either way. */
}

TEST(depth_is_exact_at_pixel_centres_and_far_in_the_background)
{
    model *scene = model_new();
    QUAD(scene, "ramp", NULL, -1, -0.5F, 1, 0.5F, 0);
    model_set(scene, "nodes/0/rotation", "[0, 0.38268343, 0, 0.92387953]");
    for (int i = 0; i < 2; i++) {
        image depth = pass(render(scene, text("%srender: {samples: 40}", rasterisers[i])), "depth");
        for (int column = 12; column < 52; column++)
            CHECK_NEAR(pixel(depth, column, 30)[0], 5 + (column + 0.5) / 32 - 1, 2e-4);
        CHECK_NEAR(pixel(depth, 0, 0)[0], 1e10, 0);
    }
}

TEST(only_a_two_sided_material_shows_its_back_and_a_mirror_keeps_the_front)
{
    model *scene = model_new();
    QUAD(scene, "away", "one", -0.5F, 0.2F, -0.9F, 0.8F, 0);
    QUAD(scene, "away too", "two", 0.9F, 0.2F, 0.5F, 0.8F, 0);
    QUAD(scene, "mirrored", "one", 0.5F, -0.8F, 0.9F, -0.2F, 0);
    model_set(scene, "materials/1/doubleSided", "true");
    model_set(scene, "nodes/2/scale", "[-1, 1, 1]");
    for (int i = 0; i < 2; i++) {
        image frame = render(scene, text("%s%s", puppet_showing("vec3(s.front, s.normal.z, 0.0)"), rasterisers[i]));
        CHECK_NEAR(at(frame, -0.7, 0.5)[3], 0, 0);
        CHECK_RGB(at(frame, 0.7, 0.5), 0, 1, 0, 1e-3);
        CHECK_RGB(at(frame, -0.7, -0.5), 1, 1, 0, 1e-3);
    }
}

static double difference_in_place(image part, image whole)
{
    image same = part;
    same.pixels = keep(g_malloc_n((size_t)part.width * (size_t)part.height, sizeof *same.pixels));
    for (int i = 0; i < part.width * part.height * 4; i++)
        same.pixels[i / 4][i % 4] =
            pixel(whole, part.x - whole.x + i / 4 % part.width, part.y - whole.y + i / 4 / part.width)[i % 4];
    return mean_difference(part, same);
}

TEST(a_crop_shows_what_the_whole_frame_shows_there)
{
    model *scene = heap();
    image whole = render(scene, WIDE_LENS "render: {size: [400, 300], transparent: false}");
    image part = render(scene, WIDE_LENS "render: {size: [400, 300], transparent: false, crop: [211, 157, 60, 40]}");
    REQUIRE(part.x == 211 && part.y == 157 && part.width == 60 && part.height == 40, "the region is wrong");
    CHECK_NEAR(difference_in_place(part, whole), 0, 3e-4);
}

TEST(overscan_adds_pixels_and_leaves_the_camera_alone)
{
    model *scene = heap();
    const char *engine = puppet_showing("s.normal");
    image frame = render(scene, text("%s" WIDE_LENS, engine));
    image wider = render(scene, text("%s" WIDE_LENS "render: {overscan: [9, 4]}", engine));
    REQUIRE(wider.x == -9 && wider.y == -4 && wider.width == 82 && wider.height == 72, "the region is wrong");
    CHECK_NEAR(difference_in_place(frame, wider), 0, 1e-3);
}

TEST(a_hidden_object_is_gone_and_a_holdout_cuts_a_hole)
{
    model *scene = model_new();
    QUAD(scene, "wall", NULL, -2, -2, 2, 0, 0);
    QUAD(scene, "child", NULL, -0.8F, -0.5F, -0.2F, 0.5F, 1);
    QUAD(scene, "matte", NULL, 0.2F, -0.5F, 0.8F, 0.5F, 1);
    model_add(scene, "nodes", "{'name': 'proxy_1', 'children': [1]}");
    for (int i = 0; i < 2; i++) {
        image frame = render(scene, text("%srender: {transparent: false}\n"
                                         "objects: {'proxy_*': {hide: true}, matte: {holdout: true}}",
                                         rasterisers[i]));
        CHECK_NEAR(at(pass(frame, "depth"), -0.5, -0.25)[0], 5, 1e-4);
        CHECK_NEAR(at(pass(frame, "depth"), 0.5, -0.25)[0], 4, 1e-4);
        CHECK_RGB(at(frame, 0.5, 0.25), 0, 0, 0, 0);
        CHECK_NEAR(area(frame), 4 - 0.6, 0.01);
    }
}

TEST(survey_coordinates_render_as_the_origin_does)
{
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 0.8F);
    image home = render(scene, "");
    model_set(scene, "nodes/0/translation", "[0.125, 0, 0]");
    model_add(scene, "nodes", "{'children': [0], 'translation': [654320.875, 310, -5412345]}");
    image away = render(scene, "camera: {position: [654321, 310, -5412340], target: [654321, 310, -5412345]}");
    CHECK_NEAR(difference(home, away), 0, 1e-3);
}

TEST(a_frame_has_the_same_bits_whatever_came_before)
{
    model *scene = heap();
    const char *path = model_save(scene, "heap.glb"), *profile = "camera: {turntable: 7}\nrender: {samples: 24}";
    gesso_renderer *renderer = load(path, profile);
    image first = draw(renderer, 1), third = draw(renderer, 3);
    CHECK(difference(first, third) > 0.1);
    CHECK_NEAR(difference(third, draw(load(path, profile), 3)), 0, 0);
    CHECK_NEAR(difference(first, draw(renderer, 1)), 0, 0);
}

TEST(a_batch_shades_nothing_that_an_earlier_frame_left_between_its_objects)
{
    model *scene = model_new();
    for (int i = 0; i < 3; i++)
        QUAD(scene, "card", i ? "paper" : "tin", -0.3F, -0.3F, 0.3F, 0.3F, 0);
    model_set(scene, "materials/0/extensions", "{'KHR_materials_unlit': {}}");
    int times = model_floats(scene, "SCALAR", 2, (float[]){0, 0.01F});
    for (int i = 0; i < 3; i++) {
        float side = (float)i - 1;
        model_animate(
            scene, i, "translation", "STEP", times,
            model_floats(scene, "VEC3", 2, (float[]){0.6F * side, 0, 0, i ? 2.6F * side - 1.3F : 0, i ? 0 : 5, 0}));
    }
    const char *path = model_save(scene, "parting.glb"), *profile = "engine: eevee\ndevice: {visibility: device}";
    gesso_renderer *renderer = load(path, profile);
    image first = draw(renderer, 1), second = draw(renderer, 2);
    CHECK(difference(first, second) > 0.1);
    CHECK_NEAR(difference(second, draw(load(path, profile), 2)), 0, 0);
}
