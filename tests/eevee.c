/* Eevee's surfaces, ambient light and effects, against closed forms. */
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#define FURNACE EEVEE "world: {color: [0.5, 0.5, 0.5]}\n"
#define INSIDE EEVEE "camera: {position: [0, 0, 1.9]}\n"

static model *ball(void)
{
    model *scene = model_new();
    BALL(scene, "ball", "any", 0, 0, 0, 1);
    return scene;
}

TEST(every_white_surface_vanishes_in_a_furnace)
{
    const char *const surfaces[] = {"metallic: 1, roughness: 0.1",
                                    "metallic: 1, roughness: 1",
                                    "roughness: 0.3",
                                    "ior: 2.4, roughness: 0",
                                    "clearcoat: 1",
                                    "sheen_color: 1, sheen_roughness: 0.5",
                                    "transmission: 1, thickness: 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(surfaces); i++) {
        image frame = render(ball(), text(FURNACE "%s", all_surfaces(text("base_color: 1, %s", surfaces[i]))));
        CHECK_RGB(at(frame, 0, 0), 0.5, 0.5, 0.5, 0.005);
        CHECK_RGB(at(frame, 0.9, 0), 0.5, 0.5, 0.5, 0.005);
    }
}

TEST(a_dielectric_reflects_by_its_index_and_its_specular_colour)
{
    CHECK_RGB(at(render(ball(), text(FURNACE "%s",
                                     all_surfaces("base_color: 0, roughness: 0, ior: 2, specular_color: [1, 0.5, 0]"))),
                 0, 0),
              0.5 / 9, 0.25 / 9, 0, 0.001);
    CHECK_NEAR(
        at(render(ball(), text(FURNACE "%s", all_surfaces("base_color: 0, specular: 0, clearcoat: 0.5, emission: 1"))),
           0, 0)[0],
        0.5 * 0.02 + 0.98, 0.002);
}

TEST(a_highlight_has_the_height_of_ggx)
{
    /* Head on, D is 1 / (pi alpha^2), V is 1 / 4 and F is 0.04. */
    image frame = render(grey_wall(), text(EEVEE "lights: {add: {sun: {type: directional, direction: [0, 0, -1]}}}\n%s",
                                           all_surfaces("base_color: 0, roughness: 0.4")));
    CHECK_NEAR(at(frame, 0, 0)[0], 0.04 / (4 * 0.16 * 0.16), 0.003);
}

TEST(irradiance_from_an_image_is_the_cosine_weighted_integral_and_turns_with_it)
{
    const char *sky = text(EEVEE "%s", write_sky()), *matte = all_surfaces("base_color: 1, specular: 0");
    image frame = render(ball(), text("%s}\n%s", sky, matte)),
          turned = render(ball(), text("%s, rotation: 90, strength: 2}\n%s", sky, matte));
    for (int column = 8; column < SIDE; column += 12) {
        double x = (column - 31.5) / 32, y = 7.5 / 32, z = sqrt(1 - x * x - y * y);
        CHECK_RGB(pixel(frame, column, 24), 1 + x * 2 / 3, 1 + y * 2 / 3, z, 0.02);
        CHECK_RGB(pixel(turned, column, 24), 2 - z * 4 / 3, 2 + y * 4 / 3, MAX(2 * x, 0), 0.04);
    }
}

/* A sheen, however faint, takes a surface from plain.c to the general code. */
TEST(plain_surfaces_are_shaded_as_any_others)
{
    const char *const surfaces[] = {
        "base_color: [0.8, 0.3, 0.1], roughness: 0.3, occlusion: 0.7, emission: 0.1",
        "base_color: [0.9, 0.7, 0.3], roughness: 0.6, metallic: 0.7, specular_color: [1, 0.5, 0]",
        "base_color: 0.2, roughness: 0.4, clearcoat: 0.7, clearcoat_roughness: 0.25, ior: 2"};
    model *scene = grey_wall();
    BALL(scene, "ball", "any", 0, 0, 0.6F, 0.6F);
    for (int i = 0; i < 30; i++)
        model_light(scene, "lamp", text("{'type': 'point', 'intensity': %g}", 0.02 * i),
                    text("[%d, %d, 3]", i % 6 - 3, i / 6 - 2));
    const char *lit = text(
        EEVEE "%s, rotation: 40}\nlights: {scale: 1, add: {spot: {type: spot, position: [1, 1, 3], cone: [10, 40]}}}\n",
        write_sky());
    for (size_t i = 0; i < G_N_ELEMENTS(surfaces); i++) {
        image plain = render(scene, text("%s%s", lit, all_surfaces(surfaces[i])));
        image general = render(scene, text("%s%s", lit, all_surfaces(text("%s, sheen_color: 0.00001", surfaces[i]))));
        CHECK(mean(plain, 0) > 0.1);
        CHECK_NEAR(mean_difference(plain, general), 0, 5e-4);
    }
}

TEST(a_crop_is_that_part_of_the_whole_frame)
{
    const char *keys = EEVEE "camera: null\nrender: {size: [1000, 500], samples: 1, transparent: false";
    image whole = draw(load(source_path("examples/still_life.glb"), text("%s}", keys)), 1);
    image part = draw(load(source_path("examples/still_life.glb"), text("%s, crop: [451, 303, 70, 50]}", keys)), 1);
    double error = 0;
    for (int i = 0; i < 70 * 50; i++)
        error += fabsf(part.pixels[i][0] - pixel(whole, 451 + i % 70, 303 + i / 70)[0]);
    CHECK_NEAR(error / (70 * 50), 0, 2e-4);
}

TEST(a_cached_environment_gives_the_same_bits_and_a_damaged_one_is_made_again)
{
    const char *command =
        text("XDG_CACHE_HOME=$PWD/cache gesso render %s -s 'render.size=[32, 32]' -o", model_save(ball(), "ball.glb"));
    RUN("%s first.exr && %s second.exr && cmp first.exr second.exr", command, command);
    RUN("dd if=/dev/zero of=\"$(echo cache/gesso/*)\" bs=4096 seek=1 count=99 conv=notrunc && %s third.exr && cmp "
        "first.exr third.exr",
        command);
}

TEST(light_bounces_in_a_closed_room_as_a_geometric_series)
{
    model *scene = model_new();
    model_room(scene, 2, 0);
    const char *glowing = all_surfaces("base_color: [0.5, 0.25, 0], specular: 0, emission: 1");
    image frame = render(scene, text(INSIDE "world: {color: [9, 9, 9]}\n%s", glowing));
    CHECK_RGB(at(frame, 0, 0), 2 - pow(0.5, 6), 4.0 / 3, 1, 0.01);
    CHECK_NEAR(at(render(scene, text(INSIDE "world: {color: [0, 0, 0]}\nengines: {eevee: {bounces: 1}}\n%s", glowing)),
                  0, 0)[0],
               1.5, 0.01);
}

TEST(a_lamps_light_comes_back_from_a_sphere_around_it)
{
    /* In an integrating sphere each bounce adds the albedo's part of the last. */
    model *scene = model_new();
    BALL(scene, "globe", "plaster", 0, 0, 0, 2);
    model_lambert(scene, "plaster", 0.5);
    image frame = render(scene, EEVEE "camera: {position: [0, 0, 1]}\nengines: {eevee: {ao: false}}\n"
                                      "lights: {add: {lamp: {type: point, intensity: 12.56637}}}");
    CHECK_NEAR(mean(frame, 0), 1 - pow(0.5, 7), 0.02);
}

TEST(an_unlit_material_lights_nothing)
{
    model *scene = model_new();
    model_room(scene, 2, 0.8);
    model_set(scene, "materials/0/extensions", "{'KHR_materials_unlit': {}}");
    QUAD(scene, "card", "paper", -0.5F, -0.5F, 0.5F, 0.5F, 0);
    model_lambert(scene, "paper", 0.5);
    CHECK_NEAR(at(render(scene, INSIDE "world: {studio: false}"), 0, 0)[0], 0, 1e-3);
}

TEST(what_moves_gets_bounced_light)
{
    model *scene = model_new();
    model_room(scene, 2, 0);
    model_set(scene, "materials/0/emissiveFactor", "[1, 0, 0]");
    int card = QUAD(scene, "card", "paper", -0.5F, -0.5F, 0.5F, 0.5F, 0);
    model_lambert(scene, "paper", 0.5);
    model_set(scene, "materials/1/emissiveFactor", "[0, 1, 0]");
    int times = model_floats(scene, "SCALAR", 2, (float[]){0, 1});
    model_animate(scene, card, "translation", "STEP", times,
                  model_floats(scene, "VEC3", 2, (float[]){0, 0, 0, 1, 0, 0}));
    /* Keys that change nothing are no movement. */
    model_animate(scene, 0, "scale", "LINEAR", times, model_floats(scene, "VEC3", 2, (float[]){1, 1, 1, 1, 1, 1}));
    CHECK_RGB(at(render(scene, INSIDE "world: {studio: false}"), 0, 0), 0.5, 1, 0, 0.01);
}

TEST(a_mirror_shows_the_wall_behind_the_camera)
{
    model *scene = model_new();
    model_room(scene, 2, 0);
    QUAD(scene, "poster", "ink", 0, -2, 2, 2, 1.95F);
    QUAD(scene, "mirror", "silver", -1, -1, 1, 1, -1);
    model_lambert(scene, "ink", 0);
    model_set(scene, "materials/1/emissiveFactor", "[0, 1, 0]");
    model_set(scene, "materials/2/pbrMetallicRoughness", "{'roughnessFactor': 0}");
    image frame = render(scene, INSIDE "world: {studio: false}");
    CHECK_RGB(at(frame, 0.7, 0), 0, 1, 0, 0.03);
    CHECK_RGB(at(frame, -0.7, 0), 0, 0, 0, 0.03);
}

TEST(a_ball_shows_what_is_off_the_screen)
{
    model *scene = ball();
    QUAD(scene, "poster", "ink", -9, -9, 9, 9, 6);
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'roughnessFactor': 0}");
    model_set(scene, "materials/1/emissiveFactor", "[0, 1, 0]");
    model_lambert(scene, "ink", 0);
    image frame = render(scene, EEVEE "world: {color: [1, 0, 0]}");
    CHECK_RGB(at(frame, 0, 0), 0, 1, 0, 0.02);
    CHECK_RGB(at(frame, 0.85, 0), 1, 0, 0, 0.02);
}

TEST(a_floor_mirrors_what_stands_on_it)
{
    /* From 45 degrees, a card of height 1 and its image each take the square root of a half. */
    model *scene = model_new();
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "floor", "silver", -3, -3, 3, 3, 0)),
              "[-0.70710678, 0, 0, 0.70710678]");
    QUAD(scene, "card", "ink", -0.5F, 0, 0.5F, 1, 0);
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'roughnessFactor': 0}");
    model_set(scene, "materials/1/extensions", "{'KHR_materials_unlit': {}}");
    const char *profile =
        EEVEE "camera: {position: [0, 4, 4]}\nworld: {studio: false}\nengines: {eevee: {bounces: 0, reflections: ";
    image frame = render(scene, text("%strue}}", profile));
    CHECK_NEAR(at(frame, 0, -0.55)[0], 1, 0.01);
    CHECK_NEAR(at(frame, 0, -0.8)[0] + at(frame, 0.6, -0.3)[0], 0, 0.01);
    CHECK_NEAR(at(render(scene, text("%sfalse}}", profile)), 0, -0.55)[0], 0, 0);
}

#define SLAB_THICKNESS 0.5

/* A slab, turned by 45 degrees about y, before a card that is white where x is above 0. */
static image through_glass(const char *inputs)
{
    model *scene = model_new();
    int front = QUAD(scene, "front", "glass", -2, -2, 2, 2, SLAB_THICKNESS / 2);
    int back = QUAD(scene, "back", "glass", -2, -2, 2, 2, SLAB_THICKNESS / 2);
    model_set(scene, text("nodes/%d/rotation", front), "[0, 0.38268343, 0, 0.92387953]");
    model_set(scene, text("nodes/%d/rotation", back), "[0, 0.92387953, 0, -0.38268343]");
    QUAD(scene, "card", "paper", 0, -2, 2, 2, -2);
    model_lambert(scene, "paper", 0);
    model_set(scene, "materials/1/emissiveFactor", "[1, 1, 1]");
    return render(
        scene, text(EEVEE "world: {studio: false}\nmaterials: {glass: {graph: glass}}\n"
                          "graphs: {glass: {out: {type: principled, base_color: 1, specular: 0, transmission: 1, %s}}}",
                    inputs));
}

TEST(glass_bends_by_snells_law_absorbs_by_beers_and_blurs_when_rough)
{
    double refracted = asin(sin(G_PI / 4) / 1.5);
    double path = SLAB_THICKNESS / cos(refracted);
    double shift = path * sin(G_PI / 4 - refracted);
    image thick =
        through_glass("roughness: 0, thickness: 1, attenuation_color: [1, 0.5, 0.1], attenuation_distance: 0.5");
    CHECK_NEAR(mean(thick, 0), (1 - shift) / 2, 0.01);
    CHECK_RGB(at(thick, 0.7, 0), 1, pow(0.5, path / 0.5), pow(0.1, path / 0.5), 0.003);
    CHECK_NEAR(at(through_glass("roughness: 0"), -0.08, 0)[0], 0, 1e-3);
    CHECK(at(through_glass("roughness: 0.5"), -0.08, 0)[0] > 0.15);
    CHECK_NEAR(at(through_glass("roughness: 1, ior: 1"), -0.08, 0)[0], 0, 1e-3);
}

TEST(blended_surfaces_that_cross_are_in_order_on_both_sides)
{
    model *scene = model_new();
    QUAD(scene, "red", "red", -2, -2, 2, 2, 0);
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "green", "green", -2, -2, 2, 2, 0)),
              "[0, 0.38268343, 0, 0.92387953]");
    for (int i = 0; i < 2; i++) {
        image frame =
            render(scene, text(EEVEE "device: {visibility: %s}\nmaterials: {red: {graph: red}, green: {graph: green}}\n"
                                     "graphs: {red: {out: {type: emission, color: [1, 0, 0], alpha: 0.5}}, green: "
                                     "{out: {type: emission, color: [0, 1, 0], alpha: 0.25}}}",
                               i ? "device" : "auto"));
        CHECK_RGB(at(frame, 0.5, 0), 0.5, 0.125, 0, 0.002);
        CHECK_RGB(at(frame, -0.5, 0), 0.375, 0.25, 0, 0.002);
        CHECK_NEAR(mean(frame, 3), 0.625, 0.002);
    }
}

TEST(bloom_spreads_its_part_of_the_light_above_the_threshold)
{
    model *scene = model_new();
    QUAD(scene, "lamp", "any", -0.125F, -0.125F, 0.125F, 0.125F, 0);
    const char *profile = text(EEVEE "render: {samples: 1}\nworld: {studio: false}\n%s",
                               all_surfaces("specular: 0, base_color: 0, emission: 5"));
    image glowing = render(scene, text("%sengines: {eevee: {bloom: 0.5, bloom_radius: 0.25}}", profile));
    CHECK_NEAR(mean(glowing, 0), (5 + 0.5 * 4) / 64, 0.002);
    CHECK(at(glowing, 0.2, 0)[0] > 0.01 && at(render(scene, profile), 0.2, 0)[0] == 0);
}

/* Of a small lamp at x, the glow beside it. */
static double glow_beside(double x, int size, const char *more_keys)
{
    model *scene = model_new();
    QUAD(scene, "lamp", "any", (float)x - 0.02F, -0.02F, (float)x + 0.02F, 0.02F, 0);
    image glowing =
        render(scene, text(EEVEE "render: {size: [%d, %d], samples: 1, %s}\nworld: {studio: false}\n"
                                 "engines: {eevee: {bloom: 1, bloom_threshold: 0, bloom_radius: 0.15}}\n%s",
                           size, size, more_keys, all_surfaces("specular: 0, base_color: 0, emission: 1000")));
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += pixel(glowing, (int)lround((x + 1.25) * size / 2) - i % 2, glowing.height / 2 - i / 2)[0];
    return sum;
}

TEST(a_glow_keeps_its_shape_in_any_place_and_in_a_frame_of_any_size)
{
    double usual = glow_beside(0, 200, "");
    for (int step = 1; step < 8; step++)
        CHECK_NEAR(glow_beside(-0.04 * step, 200, "") / usual, 1, 0.07); /* The binomial filter aliases this much. */
    CHECK_NEAR(glow_beside(0, 400, "") / usual, 1, 0.03);
    CHECK_NEAR(glow_beside(0, 600, "") / usual, 1, 0.06);
    CHECK_NEAR(glow_beside(0, 200, "overscan: [0, 100]") / usual, 1, 0.03);
}

TEST(the_frames_edges_neither_multiply_a_glow_nor_dim_an_even_one)
{
    const char *profile = text(EEVEE "render: {size: [129, 129], samples: 1}\nworld: {studio: false}\n"
                                     "engines: {eevee: {bloom: 1, bloom_threshold: 0, bloom_radius: 0.5}}\n%s",
                               all_surfaces("specular: 0, base_color: 0, emission: 1"));
    for (int side = -1; side <= 1; side += 2) {
        model *scene = model_new();
        QUAD(scene, "strip", "any", -2, (float)side - 2.0F / 129, 2, (float)side + 2.0F / 129, 0);
        double glow = 129 * mean(render(scene, profile), 0) - 1;
        CHECK_THAT(glow > 0.5 && glow < 1.02, "a row's glow is %g of its light", glow);
    }
    image even = render(grey_wall(), profile);
    CHECK_NEAR(pixel(even, 0, 0)[0], 2, 0.01);
    CHECK_NEAR(pixel(even, 128, 128)[0], 2, 0.01);
}

TEST(depth_of_field_blurs_an_edge_and_keeps_its_light)
{
    model *scene = model_new();
    QUAD(scene, "card", "any", 0, -9, 9, 9, 0);
    const char *profile = EEVEE "render: {size: [200, 200]}\ncamera: {orthographic: false, height: null, fov: 20, "
                                "f_stop: 0.2, focus_distance: ";
    image blurred = render(scene, text("%s2}", profile));
    CHECK(pixel(blurred, 97, 100)[3] > 0.1 && pixel(render(scene, text("%s5}", profile)), 97, 100)[3] == 0);
    CHECK_NEAR(mean(blurred, 3), 0.5, 0.003);
}

TEST(every_device_path_lights_the_sample_models_alike)
{
    const char *const models[] = {"AlphaBlendModeTest", "TextureTransformMultiTest", "GlassVaseFlowers"};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        const char *path = data_path(text("models/%s.glb", models[i]));
        const char *profile = EEVEE "camera: {position: null, target: null, orthographic: null, height: "
                                    "null}\nengines: {eevee: {reflections: false, ao: false}}\n";
        image plain = draw(load(path, profile), 1);
        CHECK(mean(plain, 1) > 0.005);
        CHECK_NEAR(
            mean_difference(
                plain,
                draw(load(path, text("%sdevice: {backend: gles, srgb: shader, visibility: device}", profile)), 1)),
            0, 0.002);
    }
}

TEST(an_error_in_a_program_that_was_linked_ahead_has_its_line)
{
    const char *message = failure(model_save(grey_wall(), "wall.glb"),
                                  EEVEE "materials: {'*': {graph: g}}\ngraphs: {g: {out: {type: emission, color: it},\n"
                                        "it: {type: glsl, code: 'return missing;'}}}");
    CHECK_HAS(message, "missing");
    CHECK_HAS(message, "test.profile:5");
}
