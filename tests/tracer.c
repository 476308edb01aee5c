/* The light that the tracer finds, against closed forms. */
#include "tests/support/lit.h"

#define SMALL(samples) TRACER "render: {size: [16, 16], samples: " #samples "}\n"
#define DARK "world: {color: [0, 0, 0]}\n"
#define INSIDE "camera: {position: [0, 0, 1.5]}\n"
#define SLANTED "type: directional, direction: [1, 0, -1], intensity: 4.442883"

/* It sees a speck around the origin. */
#define SPECK "camera: {position: [0, 0, 0.5], height: 0.01}\n"

static model *ball(void)
{
    model *scene = model_new();
    BALL(scene, "ball", "any", 0, 0, 0, 1);
    return scene;
}

TEST(every_white_surface_vanishes_in_a_traced_furnace)
{
    const char *const surfaces[] = {"metallic: 1, roughness: 0",
                                    "metallic: 1, roughness: 1",
                                    "roughness: 0.3",
                                    "clearcoat: 1",
                                    "sheen_color: 1, sheen_roughness: 0.5",
                                    "transmission: 1, roughness: 0",
                                    "transmission: 1, roughness: 0.5",
                                    "transmission: 1, thickness: 1, roughness: 0",
                                    "transmission: 1, thickness: 1, roughness: 0.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(surfaces); i++) {
        image frame = render(ball(), text(SMALL(256) "world: {color: [1, 1, 1]}\n%s",
                                          all_surfaces(text("base_color: 1, %s", surfaces[i]))));
        CHECK_THAT(fabs(mean(frame, 0) / mean(frame, 3) - 1) < 0.012, "%s: %g", surfaces[i],
                   mean(frame, 0) / mean(frame, 3));
    }
}

TEST(a_glowing_room_sums_its_whole_geometric_series_in_passes)
{
    model *scene = model_new();
    model_room(scene, 2, 0);
    const char *room = text(DARK INSIDE "%s", all_surfaces("base_color: [0.5, 0.9, 0], specular: 0, emission: 1"));
    image frame =
        render(scene, text(TRACER "render: {samples: 32, passes: [albedo, emission, direct, indirect]}\n%s", room));
    CHECK_NEAR(mean(frame, 0), 2, 0.005);
    CHECK_NEAR(mean(frame, 1), 10, 0.05);
    CHECK_NEAR(mean(pass(frame, "albedo"), 1), 0.9, 1e-3);
    CHECK_NEAR(mean(pass(frame, "emission"), 0), 1, 1e-3);
    CHECK_NEAR(mean(pass(frame, "direct"), 0), 0.5, 0.003);
    CHECK_NEAR(at(pass(frame, "indirect"), 0, 0)[0], at(frame, 0, 0)[0] - at(pass(frame, "direct"), 0, 0)[0] - 1,
               0.003);
    CHECK_NEAR(mean(render(scene, text(SMALL(256) "engines: {tracer: {bounces: 1}}\n%s", room)), 0), 1.75, 0.005);
    CHECK_NEAR(mean(render(scene, text(SMALL(256) "engines: {tracer: {clamp: 0.001}}\n%s", room)), 1), 1.9, 0.01);
}

TEST(lamps_of_any_size_fill_an_integrating_sphere_alike)
{
    model *scene = model_new();
    BALL(scene, "globe", "plaster", 0, 0, 0, 2);
    model_lambert(scene, "plaster", 0.5);
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(mean(render(scene, text(SMALL(256) INSIDE
                                           "lights: {add: {lamp: {type: point, intensity: 12.56637, size: %g}}}",
                                           i * i * 0.6)),
                        0),
                   1, 0.01);
}

TEST(an_emitting_square_lights_by_its_form_factor)
{
    model *scene = grey_wall();
    QUAD(scene, "panel", "glow", -1, -1, 1, 1, 1);
    model_lambert(scene, "glow", 0);
    model_set(scene, "materials/1/emissiveFactor", "[1, 1, 1]");
    CHECK_NEAR(mean(render(scene, SMALL(64) DARK SPECK), 0), 0.5 * 4 / G_PI * sqrt(0.5) * atan(sqrt(0.5)), 0.002);
}

TEST(hundreds_of_lamps_are_picked_by_what_they_give)
{
    model *scene = grey_wall();
    double expected = 0;
    for (int i = 0; i < 600; i++) {
        int row = i / 30;
        double x = i % 30 - 14.2, y = row - 9.7, strength = 1 + i % 3;
        model_light(scene, "lamp", text("{'type': 'point', 'intensity': %g}", strength), text("[%g, %g, 0.5]", x, y));
        expected += 0.5 / G_PI * strength * 0.5 / pow(x * x + y * y + 0.25, 1.5);
    }
    image frame = render(scene, SMALL(64) DARK SPECK);
    CHECK_NEAR(mean(frame, 0), expected, 0.01 * expected);
    CHECK_NEAR(difference(frame, render(scene, SMALL(1024) DARK SPECK)), 0,
               0.25 * expected); /* Even picks err by 3 times it. */
}

TEST(a_traced_environment_gives_its_cosine_weighted_integral_and_turns)
{
    const char *sky = write_sky();
    const char *matte = all_surfaces("base_color: 1, specular: 0");
    image frame = render(grey_wall(), text(SMALL(64) "%s}\n%s", sky, matte)),
          turned = render(grey_wall(), text(SMALL(64) "%s, rotation: 60, strength: 2}\n%s", sky, matte));
    CHECK_RGB(((float[]){(float)mean(frame, 0), (float)mean(frame, 1), (float)mean(frame, 2)}), 1, 1, 1, 0.01);
    CHECK_NEAR(mean(turned, 0), 2 - 4 * sin(G_PI / 3) / 3, 0.02);
    CHECK_NEAR(mean(turned, 2), 1, 0.02);
}

TEST(traced_shadows_have_their_penumbra_and_their_opacity)
{
    model *scene = grey_wall();
    QUAD(scene, "blind", "black", -3, -2, -1, 2, 1);
    model_lambert(scene, "black", 0);
    image frame = render(scene, TRACER "render: {samples: 64}\nlights: {add: {key: {" SLANTED ", size: 12}}}");
    for (int column = 24; column < 40; column += 3) {
        double t = CLAMP((atan(1 + (column - 31.5) / 32) - G_PI / 4) / (6 * G_PI / 180), -1, 1), sum = 0;
        for (int row = 0; row < SIDE; row++)
            sum += pixel(frame, column, row)[0];
        CHECK_NEAR(sum / SIDE / 0.5, 0.5 + (t * sqrt(1 - t * t) + asin(t)) / G_PI, 0.035);
    }
    model_set(scene, "materials/1/alphaMode", "'BLEND'");
    model_set(scene, "materials/1/pbrMetallicRoughness/baseColorFactor", "[0, 0, 0, 0.4]");
    CHECK_NEAR(at(render(scene, TRACER "lights: {add: {key: {" SLANTED "}}}"), -0.5, 0)[0], 0.5 * 0.6, 0.002);
}

TEST(a_slab_of_glass_bends_by_snells_law_and_absorbs_by_beers)
{
    model *scene = model_new();
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "front", "glass", -9, -9, 9, 9, 0.5F)),
              "[0, 0.38268343, 0, 0.92387953]");
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "back", "glass", -9, -9, 9, 9, 0.5F)),
              "[0, 0.92387953, 0, -0.38268343]");
    QUAD(scene, "card", "paper", 0, -2, 2, 2, -3);
    model_set(scene, "materials/1/extensions", "{'KHR_materials_unlit': {}}");
    image frame =
        render(scene, TRACER DARK "materials: {glass: {graph: glass}}\ngraphs: {glass: {out: {type: principled, "
                                  "base_color: 1, specular: 0, transmission: 1, roughness: 0, thickness: 1, "
                                  "attenuation_color: [1, 0.5, 1], attenuation_distance: 1}}}");
    double inside = asin(sin(G_PI / 4) / 1.5);
    CHECK_NEAR(mean(frame, 0), (1 - sin(G_PI / 4 - inside) / cos(inside)) / 2, 0.005);
    CHECK_NEAR(mean(frame, 1) / mean(frame, 0), pow(0.5, 1 / cos(inside)), 0.005);
}

TEST(the_tracer_and_eevee_shade_a_sunlit_ball_alike)
{
    const char *const surfaces[] = {"roughness: 0.4", "metallic: 1, roughness: 0.6",
                                    "ior: 2, specular_color: [1, 0.5, 0]", "clearcoat: 1, clearcoat_roughness: 0.4",
                                    "sheen_color: [0, 1, 1], sheen_roughness: 0.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(surfaces); i++) {
        const char *lit = text("render: {samples: 1}\nlights: {add: {key: {" SLANTED "}}}\n%s",
                               all_surfaces(text("base_color: [0.7, 0.4, 0.1], %s", surfaces[i])));
        CHECK_NEAR(mean_difference(render(ball(), text(TRACER "%s", lit)),
                                   render(ball(), text(EEVEE "engines: {eevee: {bounces: 0}}\n%s", lit))),
                   0, 0.003);
    }
}

/*
 * A mirror at z = 1 throws a small sun onto the wall. The sun comes from behind the wall and passes beside it, so the
 * caustic is all the light that the wall gets. Its mean is that of direct sunlight at the same angle.
 */
TEST(a_regularised_caustic_keeps_its_energy_and_has_no_fireflies)
{
    model *scene = model_new();
    QUAD(scene, "wall", "grey", -0.02F, -0.02F, 0.02F, 0.02F, 0);
    model_lambert(scene, "grey", 0.5);
    QUAD(scene, "mirror", "silver", -50, -50, 50, 50, 1);
    const char *lit = SMALL(1024) DARK SPECK "materials: {silver: {base_color: [1, 1, 1], metallic: 1, roughness: 0}}\n"
                                             "lights: {add: {sun: {type: directional, direction: [0.3, 0, 1], "
                                             "intensity: 3.279921, size: 1}}}\n";
    image blurred = render(scene, lit);
    image exact = render(scene, text("%sengines: {tracer: {regularization: 0}}", lit));
    float brightest_blurred = 0;
    float brightest_exact = 0;
    for (int i = 0; i < 16 * 16; i++) {
        brightest_blurred = MAX(brightest_blurred, blurred.pixels[i][0]);
        brightest_exact = MAX(brightest_exact, exact.pixels[i][0]);
    }
    CHECK_NEAR(mean(blurred, 0), 0.5, 0.05);
    CHECK_NEAR(brightest_blurred, 0.5, 0.15);
    CHECK(brightest_exact > 1.5);
}

/* A pane reflects a small sun onto the wall. Few paths find that reflection, and each would be very bright. */
TEST(a_rare_reflection_of_the_sun_leaves_no_speck_at_any_exposure)
{
    model *scene = model_new();
    QUAD(scene, "wall", "grey", -0.002F, -0.002F, 0.002F, 0.002F, 0);
    model_lambert(scene, "grey", 0.5);
    QUAD(scene, "pane", "glass", -50, -50, 50, 50, 1);
    for (int exposure = 1; exposure <= 1000; exposure *= 1000) {
        const char *profile = text(
            TRACER DARK "render: {size: [128, 128], samples: 32}\ncamera: {position: [0, 0, 0.5], height: 0.001}\n"
                        "materials: {glass: {base_color: [1, 1, 1], metallic: 0, transmission: 1, roughness: 0}}\n"
                        "lights: {add: {sun: {type: directional, direction: [0.3, 0, 1], intensity: %d, size: 1}}}",
            exposure);
        image frame = render(scene, profile);
        float brightest = 0;
        for (int i = 0; i < 128 * 128; i++)
            brightest = MAX(brightest, frame.pixels[i][0]);
        double in_direct_sunlight = 0.5 * exposure / G_PI;
        CHECK(brightest > 0);
        CHECK(brightest < 0.25 * in_direct_sunlight);
    }
}

TEST(the_tracer_refuses_a_glsl_node_by_name)
{
    CHECK_HAS(failure(model_save(ball(), "ball.glb"),
                      TRACER "materials: {any: {graph: g}}\ngraphs: {g: {stripes: {type: glsl, "
                             "code: 'return vec4(1.0);'}, out: {type: emission, color: stripes}}}"),
              "'stripes'");
}

TEST(a_threshold_or_a_time_limit_ends_the_sampling_early)
{
    const char *lit = text("world: {color: [1, 1, 1]}\n%s", all_surfaces("base_color: 1, metallic: 1, roughness: 1"));
    image few = render(ball(), text(SMALL(32) "%s", lit)), many = render(ball(), text(SMALL(512) "%s", lit));
    CHECK_NEAR(difference(render(ball(), text(SMALL(512) "engines: {tracer: {noise_threshold: 1}}\n%s", lit)), few), 0,
               0);
    CHECK_NEAR(difference(render(ball(), text(SMALL(512) "engines: {tracer: {noise_threshold: 1e-5}}\n%s", lit)), many),
               0, 0);
    image hurried = render(ball(), text(SMALL(65536) "engines: {tracer: {time_limit: 1e-9}}\n%s", lit));
    CHECK(at(hurried, 0, 0)[3] == 1 && mean_difference(hurried, many) > 2 * mean_difference(few, many));
}

/* The blind covers the wall for x below -0.5, from a height of 1. */
static model *wall_with_blind(void)
{
    model *scene = grey_wall();
    QUAD(scene, "blind", "black", -3, -2, -0.5F, 2, 1);
    model_lambert(scene, "black", 0);
    return scene;
}

TEST(an_object_hidden_from_the_camera_still_casts_a_traced_shadow)
{
    image frame = render(wall_with_blind(), TRACER "objects: {blind: {camera: false}}\n"
                                                   "lights: {add: {key: {" SLANTED "}}}");
    CHECK_NEAR(at(frame, 0, 0)[0], 0, 0.002);
    CHECK_NEAR(at(frame, 0.75, 0)[0], 0.5, 0.002);

    frame = render(wall_with_blind(), TRACER "objects: {blind: {camera: false}}\nlights: {add: {key: {type: "
                                             "directional, direction: [-2, 0, -1], intensity: 7.024815}}}");
    CHECK_NEAR(at(frame, -0.75, 0)[0], 0.5, 0.002);
}

TEST(an_object_that_casts_no_shadow_takes_no_light_from_a_sun_a_lamp_or_the_world)
{
    const struct {
        const char *light;
        double expected;
    } cases[] = {
        {DARK "lights: {add: {key: {" SLANTED "}}}", 0.5},
        {DARK "lights: {add: {lamp: {type: point, position: [0, 0, 3], intensity: 28.27433, size: 3}}}", 0.5},
        {"world: {color: [1, 1, 1]}", 0.5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        model *scene = grey_wall();
        QUAD(scene, "blind", "black", -3, -3, 3, 3, 1);
        model_lambert(scene, "black", 0);
        image frame = render(scene, text(SMALL(64) SPECK "objects: {blind: {shadow: false}}\n%s", cases[i].light));
        CHECK_NEAR(mean(frame, 0), cases[i].expected, 0.005);
    }
}

/* Animated copies of a mesh share one hierarchy, so the flags of the first must not decide for the second. */
TEST(traced_copies_of_one_mesh_may_differ_in_their_visibility)
{
    model *scene = grey_wall();
    int left = QUAD(scene, "left", "black", -1, -2, -0.5F, 2, 0.25F);
    int right = model_add(scene, "nodes", "{'name': 'right', 'mesh': 1}");
    model_lambert(scene, "black", 0);
    int times = model_floats(scene, "SCALAR", 2, (float[]){0, 1});
    model_animate(scene, left, "translation", "STEP", times,
                  model_floats(scene, "VEC3", 2, (float[]){0, 0, 0, 0, 1, 0}));
    model_animate(scene, right, "translation", "STEP", times,
                  model_floats(scene, "VEC3", 2, (float[]){1, 0, 0, 1, 1, 0}));
    image frame = render(scene, TRACER "objects: {right: {camera: false, shadow: false}}\n"
                                       "lights: {add: {key: {" SLANTED "}}}");
    CHECK_NEAR(at(frame, -0.875, 0)[0], 0, 0.002);
    CHECK_NEAR(at(frame, -0.375, 0)[0], 0, 0.002);
    CHECK_NEAR(at(frame, 0.125, 0)[0], 0.5, 0.002);
    CHECK_NEAR(at(frame, 0.625, 0)[0], 0.5, 0.002);
}
