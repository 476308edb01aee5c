/* What an engine that delivers pixels gives to the host: coverage, mattes and depth. */
#include "engines/common/vector.h"
#include "tests/support/engine.h"
#include "tests/support/lit.h"

#include <gesso/film.h>

#define MATTES "passes: [depth, normal, crypto_object]"

static double column_mean(image frame, int column)
{
    double sum = 0;
    for (int row = 0; row < frame.height; row++)
        sum += pixel(frame, column, row)[3];
    return sum / frame.height;
}

/* In frame 2 its right edge passes x = 0, at a unit for each frame. */
static model *sliding_card(void)
{
    model *scene = grey_wall();
    int card = QUAD(scene, "card", "paper", -4, -2, 0, 2, 1);
    model_animate(scene, card, "translation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 2 / 24.0F}),
                  model_floats(scene, "VEC3", 2, (float[]){-1, 0, 0, 1, 0, 0}));
    return scene;
}

TEST(a_moving_edge_covers_by_the_time_that_it_spends_there)
{
    const char *path = model_save(sliding_card(), "sliding.glb");
    image frame = draw(load(path, TRACER "render: {shutter: 1, " MATTES "}"), 2);
    for (int column = 8; column < SIDE; column += 6) {
        double covered = CLAMP(0.5 - (column - 31.5) / 32, 0, 1);
        CHECK_NEAR(column_mean(matte(frame, "crypto_object", "card"), column), covered, 0.02);
        CHECK_NEAR(column_mean(matte(frame, "crypto_object", "wall"), column), 1 - covered, 0.02);
    }
    CHECK_NEAR(at(pass(frame, "depth"), -0.05, 0)[0], 4, 1e-4);
    CHECK_NEAR(at(pass(frame, "depth"), 0.05, 0)[0], 5, 1e-4);
}

TEST(a_morph_and_a_turning_camera_blur_too)
{
    model *scene = model_new();
    int card = QUAD(scene, "card", "paper", -4, -2, -1, 2, 0);
    model_set(
        scene, "meshes/0/primitives/0/targets",
        text("[{'POSITION': %d}]", model_floats(scene, "VEC3", 4, (float[]){2, 0, 0, 2, 0, 0, 2, 0, 0, 2, 0, 0})));
    model_animate(scene, card, "weights", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 2 / 24.0F}),
                  model_floats(scene, "SCALAR", 2, (float[]){0, 1}));
    CHECK_NEAR(column_mean(draw(load(model_save(scene, "morph.glb"), TRACER "render: {shutter: 1}"), 2), 40),
               0.5 - 8.5 / 32, 0.02);

    /* An edge 3 in front of the pivot sweeps by the sine of the angle. */
    scene = model_new();
    QUAD(scene, "card", "paper", -4, -2, 0, 2, 3);
    image frame = render(scene, TRACER "render: {shutter: 1}\ncamera: {turntable: 18}");
    CHECK_NEAR(column_mean(frame, 40), 0.5 - asin(8.5 / 32 / 3) / (G_PI / 9), 0.02);
}

TEST(a_defocused_edge_covers_a_segment_of_the_lens)
{
    model *scene = model_new();
    QUAD(scene, "card", "paper", -9, -9, 0, 9, 4);
    image frame =
        render(scene, TRACER "render: {samples: 64, " MATTES "}\ncamera: {orthographic: false, height: null, fov: 90, "
                             "f_stop: 0.024, focus_distance: 2}");
    for (int column = 26; column < 38; column += 2) {
        double t = CLAMP((31.5 - column) / 32 / 0.125, -1, 1);
        CHECK_NEAR(column_mean(frame, column), 0.5 + (t * sqrt(1 - t * t) + asin(t)) / G_PI, 0.03);
    }
    CHECK_NEAR(fabs(mean(matte(frame, "crypto_object", "card"), 3) - mean(frame, 3)), 0, 1e-3);
}

TEST(traced_layers_weigh_by_their_opacity_and_depth_is_the_opaque_ones)
{
    model *scene = grey_wall();
    for (int i = 0; i < 3; i++)
        QUAD(scene, text("veil%d", i), "gauze", -2, -2, 2, 2, 3 - (float)i);
    model_set(scene, "materials/1/alphaMode", "'BLEND'");
    model_set(scene, "materials/1/pbrMetallicRoughness", "{'baseColorFactor': [1, 1, 1, 0.25]}");
    image frame = render(scene, TRACER "render: {samples: 1, " MATTES "}");
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(at(matte(frame, "crypto_object", text("veil%d", i)), 0, 0)[0], 0.25 * pow(0.75, i), 1e-5);
    CHECK_NEAR(at(matte(frame, "crypto_object", "wall"), 0, 0)[0], pow(0.75, 3), 1e-5);
    CHECK_NEAR(at(pass(frame, "depth"), 0, 0)[0], 5, 1e-4);
}

TEST(traced_data_passes_and_overlays_are_those_of_a_raster_engine)
{
    const char *const names[] = {"depth", "distance", "normal", "camera_normal", "position", "uv", "motion", "overlay"};
    model *scene = sliding_card();
    BALL(scene, "ball", "paper", 0.4F, 0.1F, 1, 0.5F);
    const char *path = model_save(scene, "sliding.glb"),
               *profile = "overlays: [bounds]\ncamera: {orthographic: false, height: null, fov: 25}\n"
                          "render: {passes: [depth, distance, normal, camera_normal, position, uv, motion]}";
    image traced = draw(load(path, text(TRACER "%s", profile)), 2),
          drawn = draw(load(path, text(EEVEE "%s", profile)), 2);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        CHECK_THAT(mean_difference(pass(traced, names[i]), pass(drawn, names[i])) < 0.003, "%s differs", names[i]);
}

TEST(a_traced_frame_has_the_same_bits_on_any_threads_after_any_frames_and_without_a_device)
{
    model *scene = sliding_card();
    BALL(scene, "ball", "paper", 0.4F, 0.1F, 1, 0.5F);
    const char *command =
        text("gesso render %s -e tracer -s 'render={size: [80, 60], shutter: 0.5, samples: 20, " MATTES "}'",
             model_save(scene, "sliding.glb"));
    RUN("%s -f 1-3 -o all.#.exr && __EGL_VENDOR_LIBRARY_FILENAMES=none taskset -c $(awk '/Cpus_allowed_list/ {print $2 "
        "+ 0}' "
        "/proc/self/status) %s -f 2 -o one.exr && cmp all.2.exr one.exr",
        command, command);
}

TEST(many_copies_of_a_mesh_are_traced_where_they_stand)
{
    model *scene = model_new();
    BALL(scene, "ball", "paper", 0, 0, 0, 0.04F);
    for (int i = 0; i < 400; i++) {
        int row = i / 20;
        model_add(scene, "nodes",
                  text("{'mesh': 0, 'translation': [%g, %g, 0], 'scale': [%d, 0.7, 1]}", (i % 20 - 9.5) / 10,
                       (row - 9.5) / 10, i % 2 ? 1 : -1));
    }
    CHECK_NEAR(area(render(scene, TRACER)), G_PI * 0.04 * 0.04 * (1 + 400 * 0.7), 0.02);
}

/* With any lens at all, the tracer skips no part of the frame. */
static void check_against_a_lens(const model *scene)
{
    const char *keys = TRACER "render: {size: [200, 150], samples: 64, overscan: [11, 5], crop: [-7, 3, 210, 140]}\n"
                              "camera: {orthographic: false, height: null, fov: 90, focus_distance: 6, f_stop: ";
    image pinhole = render(scene, text("%snull}", keys)), lens = render(scene, text("%s1000}", keys));
    CHECK(mean(lens, 3) > 0.002);
    for (int i = 0; i < lens.width * lens.height; i++)
        REQUIRE((pinhole.pixels[i][3] > 0) == (lens.pixels[i][3] > 0), "pixel %d differs", i);
}

TEST(skipping_what_no_triangle_covers_loses_no_sample)
{
    model *scene = model_new();
    uint32_t state = 1;
    for (int i = 0; i < 20; i++) {
        float x = 8 * random_next(&state) - 4, y = 6 * random_next(&state) - 3;
        QUAD(scene, text("card%d", i), "paper", x, y, x + 0.3F, y + 0.3F, -2 * random_next(&state));
    }
    check_against_a_lens(scene);
    BALL(scene, "beside the camera", "paper", 1.3F, 0, 5, 1);
    check_against_a_lens(scene);
}

static const gesso_film *film_table;
static const gesso_scene *scene_table;

static const char *find_film(void *instance G_GNUC_UNUSED, const gesso_host *host, void *user G_GNUC_UNUSED)
{
    film_table = host->table(host, GESSO_FILM, GESSO_FILM_VERSION);
    scene_table = host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION);
    return NULL;
}

static void deliver_rays(void *instance G_GNUC_UNUSED, gesso_frame *frame)
{
    for (uint32_t x = 0; x < SIDE + 5; x++) {
        gesso_ray ray;
        film_table->ray(frame, x, 0, &(gesso_ray_choice){{0.5F, 0.5F}, {0.5F, 0.5F}, 0.5F}, &ray);
        film_table->add(frame, x, 0,
                        &(gesso_samples){3, {4 * ray.origin[0], 4 * ray.origin[1], 4 * ray.direction[2], 3}});
        film_table->add(frame, x, 0, &(gesso_samples){1});
        film_table->add_matte(frame, x, 0, 0, x % 2 ? 0 : 3);
        film_table->set_surface(frame, x, 0, 7, &(gesso_hit){.triangle = 1000});
    }
}

TEST(a_film_averages_by_weight_and_ignores_what_does_not_exist)
{
    image frame =
        render(grey_wall(), text("%srender: {" MATTES "}",
                                 puppet((gesso_engine){.create = find_film, .view_draw = deliver_rays}, NULL)));
    CHECK_RGB(pixel(frame, 40, 0), 8.5 / 32, 31.5 / 32, -1, 1e-3);
    CHECK_NEAR(pixel(frame, 40, 0)[3], 0.75, 0);
    CHECK_NEAR(pixel(frame, 2, 1)[3], 0, 0);
    CHECK_NEAR(pixel(matte(frame, "crypto_object", "wall"), 40, 0)[0], 0.75, 0);
    CHECK_NEAR(pixel(matte(frame, "crypto_object", NULL), 41, 0)[0], 0, 0);
    CHECK_NEAR(pixel(pass(frame, "depth"), 40, 0)[0], 7, 0);
}

static void name_nothing(void *instance G_GNUC_UNUSED, gesso_frame *frame)
{
    film_table->add_matte(frame, 0, 0, 1000, 1);
}

TEST(a_matte_of_an_instance_that_does_not_exist_fails_the_frame)
{
    const char *engine = puppet((gesso_engine){.create = find_film, .view_draw = name_nothing}, NULL);
    CHECK_HAS(failure(model_save(grey_wall(), "wall.glb"), text("%srender: {" MATTES "}", engine)),
              "add_matte: there is no such instance");
}

enum { HITS = 75 };

/* Instance n is a card at a z of n, whose albedo is n + 1 quarters. */
static void ask_for_points(void *instance G_GNUC_UNUSED, gesso_frame *frame)
{
    gesso_hit hits[HITS];
    gesso_point points[HITS];
    gesso_material materials[HITS];
    for (uint32_t i = 0; i < HITS; i++)
        hits[i] = (gesso_hit){i * i % 7 % 3, i % 2, {0.25F, 0.25F}, {0, 0, i % 5 ? -1 : 1}};
    CHECK(scene_table->points(frame, hits, HITS, GESSO_WHOLE_MATERIAL, points, NULL));
    CHECK(scene_table->points(frame, hits, HITS, GESSO_WHOLE_MATERIAL, NULL, materials));
    for (uint32_t i = 0; i < HITS; i++) {
        CHECK_NEAR(points[i].position[2], hits[i].instance, 1e-6);
        CHECK_NEAR(materials[i].base_color[0], 0.25 * (hits[i].instance + 1), 1e-6);
        CHECK_NEAR(materials[i].normal[2], -hits[i].direction[2], 1e-4);
    }
    hits[HITS - 1].triangle = 2;
    points[0].area = -1;
    CHECK(!scene_table->points(frame, hits, HITS, GESSO_WHOLE_MATERIAL, points, NULL) && points[0].area == -1);
    CHECK(scene_table->points(frame, NULL, 0, GESSO_WHOLE_MATERIAL, NULL, NULL));
}

TEST(many_hits_of_mixed_materials_keep_their_order_and_one_that_is_not_there_refuses_all)
{
    model *scene = model_new();
    for (int i = 0; i < 3; i++) {
        QUAD(scene, text("card%d", i), text("paper%d", i), -1, -1, 1, 1, (float)i);
        model_lambert(scene, text("paper%d", i), 0.25 * (i + 1));
    }
    render(scene, puppet((gesso_engine){.flags = GESSO_ENGINE_SCENE | GESSO_ENGINE_MATERIALS,
                                        .create = find_film,
                                        .view_draw = ask_for_points},
                         NULL));
}
