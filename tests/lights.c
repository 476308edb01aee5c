/* Lights from the scene and the profile, and their shadows. */
#include "tests/support/engine.h"
#include "tests/support/lit.h"

#define DIRECT EEVEE "engines: {eevee: {bounces: 0, ao: false, reflections: false}}\nworld: {studio: false}\n"
#define SLANTED "type: directional, direction: [1, 0, -1], intensity: 4.442883"

TEST(a_lamp_falls_off_as_its_specification_says)
{
    model *scene = grey_wall();
    model_light(
        scene, "lamp",
        "{'type': 'spot', 'intensity': 6.283185, 'range': 2, 'spot': {'innerConeAngle': 0.3, 'outerConeAngle': 0.7}}",
        "[0, 0, 1]");
    image frame = render(scene, DIRECT "lights: {scale: 0.5}");
    for (int column = 32; column < SIDE; column += 4) {
        double distance = hypot(1, hypot((column - 31.5) / 32, 0.5 / 32));
        double cone = CLAMP((1 / distance - cos(0.7)) / (cos(0.3) - cos(0.7)), 0, 1);
        CHECK_NEAR(pixel(frame, column, 32)[0], 0.5 * cone * cone * (1 - pow(distance / 2, 4)) / pow(distance, 3),
                   0.002);
    }
}

TEST(a_profile_edits_and_adds_lights)
{
    model *scene = grey_wall();
    model_light(scene, "sun", "{'type': 'directional', 'intensity': 3.141593}", "[0, 0, 0]");
    image frame = render(scene, DIRECT "lights: {edit: {'s?n': {color: [1, 0, 0]}}, add: {blue: {" SLANTED
                                       ", color: [0, 0, 2]}}}");
    CHECK_RGB(at(frame, 0, 0), 0.5, 0, 1, 0.002);

    const char *path = model_save(scene, "lit.glb");
    CHECK_HAS(failure(path, DIRECT "lights: {add: {key: {color: 1}}}"), "test.profile:5");
    CHECK_HAS(failure(path, DIRECT "lights: {add: {key: {size: 1}}}"), "lights.add.key.type is missing");
    CHECK_HAS(failure(path, DIRECT "lights: {edit: {sun: {colour: 1}}}"), "color");
    CHECK_FAILS(1, "'moon' matches no light", "gesso render lit.glb --strict -s lights.edit.moon.size=1 -o out.png");
}

TEST(three_hundred_lamps_add_up_with_their_shadows)
{
    model *scene = grey_wall();
    double expected = 0;
    for (int i = 0; i < 300; i++) {
        int row = i / 20;
        double x = (i % 20 - 9.5) / 5, y = (row - 7) / 4.0,
               squared = pow(x - 1 / 64.0, 2) + pow(y + 1 / 64.0, 2) + 0.25;
        model_light(scene, "lamp", "{'type': 'point', 'intensity': 0.1, 'range': 1.5}", text("[%g, %g, 0.5]", x, y));
        expected += 0.5 / G_PI * 0.1 * 0.5 / pow(squared, 1.5) * MAX(1 - squared * squared / pow(1.5, 4), 0);
    }
    CHECK_NEAR(pixel(render(scene, DIRECT), 32, 32)[0], expected, 0.003);
}

/* Its shadow under the slanted sun runs from x = -2 to 0. */
static model *wall_and_blind(void)
{
    model *scene = grey_wall();
    QUAD(scene, "blind", "black", -3, -2, -1, 2, 1);
    model_lambert(scene, "black", 0);
    return scene;
}

TEST(shadows_fall_where_geometry_says_whoever_rasterises)
{
    const char *const lights[] = {SLANTED, "type: point, position: [-2, 0, 2]",
                                  "type: spot, position: [-2, 0, 2], cone: [60, 70]"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(lights); i++) {
        image frame = render(wall_and_blind(), text(DIRECT "lights: {add: {key: {%s}}}\ndevice: {visibility: %s}",
                                                    lights[i / 2], i % 2 ? "device" : "auto"));
        CHECK_NEAR(at(frame, -0.05, 0)[0], 0, 1e-4);
        CHECK_NEAR(pixel(frame, 33, 32)[0], i < 2 ? 0.5 : 1 / pow(hypot(2 + 1.5 / 32, 2), 3), 0.002);
    }
    CHECK_NEAR(at(render(wall_and_blind(), DIRECT "lights: {add: {key: {" SLANTED ", shadow: false}}}"), -0.5, 0)[0],
               0.5, 0.002);
}

TEST(a_penumbra_is_as_wide_as_the_lights_size_makes_it)
{
    /* The edge is the square root of 2 away, and the wall is at 45 degrees. What shows of a disc is a segment. */
    image frame =
        render(wall_and_blind(), DIRECT "render: {samples: 64}\nlights: {add: {key: {" SLANTED ", size: 6}}}");
    for (int column = 26; column < 38; column++) {
        double t = CLAMP((column - 31.5) / 32 / (2 * tan(3 * G_PI / 180)), -1, 1), sum = 0;
        for (int row = 0; row < SIDE; row++)
            sum += pixel(frame, column, row)[0];
        CHECK_NEAR(sum / SIDE / 0.5, 0.5 + (t * sqrt(1 - t * t) + asin(t)) / G_PI, 0.08);
    }
}

TEST(a_blended_surface_shades_by_its_opacity)
{
    model *scene = wall_and_blind();
    model_set(scene, "materials/1/alphaMode", "'BLEND'");
    model_set(scene, "materials/1/pbrMetallicRoughness/baseColorFactor", "[0, 0, 0, 0.4]");
    image frame = render(scene, DIRECT "render: {crop: [2, 0, 24, 64]}\nlights: {add: {key: {" SLANTED "}}}");
    CHECK_NEAR(mean(frame, 0), 0.5 * 0.6, 0.02);
}

TEST(glass_casts_a_shadow_of_the_light_that_it_transmits)
{
    const double cases[][2] = {{0.001, 0}, {0.6, 0}, {1, 0.4}, {1, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        model *scene = wall_and_blind();
        model_set(scene, "materials/1/extensions/KHR_materials_transmission",
                  text("{'transmissionFactor': %g}", cases[i][0]));
        model_set(scene, "materials/1/pbrMetallicRoughness",
                  text("{'baseColorFactor': [1, 0.5, 0, 1], 'roughnessFactor': 0, 'metallicFactor': %g}", cases[i][1]));
        image frame = render(scene, DIRECT "render: {crop: [2, 0, 24, 64]}\nlights: {add: {key: {" SLANTED "}}}");
        double red = 0.5 * cases[i][0] * (1 - cases[i][1]);
        CHECK_RGB(at(frame, 0, 0), red, red / 2, 0, 0.005);
    }
}

TEST(a_thousand_faint_soft_lamps_light_as_one_strong_one)
{
    model *scene = grey_wall();
    for (int i = 0; i < 1000; i++)
        model_light(scene, "lamp", "{'type': 'point', 'intensity': 0.003141593}", "[0, 0, 2]");
    QUAD(scene, "speck", NULL, -0.03F, -0.03F, 0.03F, 0.03F, 1);
    image frame =
        render(scene, EEVEE "engines: {eevee: {bounces: 0, reflections: false, shadow_samples: 256}}\n"
                            "lights: {edit: {lamp: {size: 0.5}}}\nrender: {size: [16, 16]}\nworld: {studio: false}");
    CHECK_NEAR(pixel(frame, 14, 8)[0], 1 / pow(hypot(2, 6.5 / 8), 3), 0.003);
}

TEST(four_thousand_lamps_on_one_pixel_all_count)
{
    model *scene = grey_wall();
    for (int i = 0; i < 4000; i++)
        model_light(scene, "lamp", "{'type': 'point', 'intensity': 0.003141593}", "[0, 0, 2]");
    image frame = render(scene, DIRECT "render: {size: [9, 9]}");
    CHECK_NEAR(pixel(frame, 4, 4)[0], 0.5 * 4000 * 0.001 / 4, 0.003);
}

TEST(no_light_leaks_into_a_closed_room)
{
    model *scene = model_new();
    model_room(scene, 2, 0.7);
    image frame = render(
        scene, EEVEE "camera: {position: [0.5, -0.3, 1.5], orthographic: false, height: null, fov: 110}\n"
                     "world: {color: [1, 1, 1]}\nlights: {add: {sun: {type: directional, direction: [1, -2, -1.3]}}}");
    CHECK_NEAR(mean(frame, 0), 0, 1e-3);
}

static model *wall_in_sun(double intensity)
{
    model *scene = grey_wall();
    model_light(scene, "sun", text("{'type': 'directional', 'intensity': %g}", intensity), "[0, 0, 0]");
    return scene;
}

static double scale_of(const model *scene, const char *options)
{
    return json_number_value(
        json_at(parse_json(RUN("gesso info --json %s %s", model_save(scene, "lit.glb"), options)), "light_scale"));
}

TEST(lights_in_lux_are_divided_by_683_or_by_more_if_that_is_not_enough)
{
    const double cases[][2] = {{G_PI, 0.5}, {10 * G_PI, 5}, {683, 0.5 / G_PI}, {683 * G_PI, 0.5}, {100000, 0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_NEAR(at(render(wall_in_sun(cases[i][0]), DIRECT), 0, 0)[0] / cases[i][1], 1, 0.004);
    CHECK_NEAR(at(render(wall_in_sun(683), DIRECT "lights: {scale: 0.01}"), 0, 0)[0], 0.5 * 6.83 / G_PI, 0.004);
    CHECK_NEAR(scale_of(wall_in_sun(683), "-s engine=clay -s 'camera.position=[0, 9, 0]'"), 1 / 683.0, 1e-9);
    CHECK_NEAR(scale_of(wall_in_sun(683), "-s color.exposure=-8"), 1, 0);
}

/* Blender's default lamp of 1000 W is 54,351 candelas. It lights little of so wide a floor, but most of the view. */
TEST(the_scale_is_judged_by_what_the_scenes_camera_sees_and_not_by_a_hot_spot)
{
    model *scene = model_new();
    QUAD(scene, "floor", NULL, -500, -500, 500, 500, 0);
    model_add(scene, "cameras", "{'type': 'perspective', 'perspective': {'yfov': 0.5, 'znear': 0.1}}");
    model_add(scene, "nodes", "{'camera': 0, 'translation': [0, 0, 10]}");
    model_light(scene, "lamp", "{'type': 'point', 'intensity': 54351}", "[4, 1, 6]");
    CHECK_NEAR(scale_of(scene, ""), 1 / 683.0, 1e-9);
    model_set(scene, "extensions/KHR_lights_punctual/lights/0/intensity", "5");
    model_set(scene, "nodes/2/translation", "[0, 0, 0.05]");
    CHECK_NEAR(scale_of(scene, ""), 1, 0);
}

TEST(a_strong_sun_outside_a_closed_room_is_not_scaled_and_hiding_the_room_changes_nothing)
{
    model *scene = model_new();
    model_room(scene, 2, 0.7);
    model_add(scene, "cameras", "{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}");
    model_add(scene, "nodes", "{'camera': 0}");
    QUAD(scene, "card", NULL, -1, -1, 1, 1, -1);
    model_light(scene, "sun", "{'type': 'directional', 'intensity': 300}", "[0, 0, 0]");
    CHECK_NEAR(scale_of(scene, ""), 1, 0);
    CHECK_NEAR(scale_of(scene, "-s 'objects={\"*\": {hide: true}, card: {hide: false}, sun: {hide: false}}'"), 1, 0);
}

TEST(a_scale_that_gesso_chooses_is_reported_and_one_that_burns_out_a_frame_is_warned_of)
{
    const char *command =
        text("gesso render %s -s 'render.size=[32, 32]' -o out.exr", model_save(wall_in_sun(2049), "lit.glb"));
    CHECK_FAILS(0, "lights.scale is 0.00146 (1/683)", "%s", command);
    RUN("grep -q light_scale out.exr && %s --strict -e workbench", command);
    CHECK_FAILS(1, "Lower lights.scale", "%s --strict -s lights.scale=1", command);
    RUN("%s --strict -s lights.scale=0.00146 && %s --strict -s color.exposure=-10", command, command);
}

TEST(a_prop_with_a_lamp_keeps_the_studio_and_a_shot_with_a_camera_does_not)
{
    model *scene = model_new();
    BALL(scene, "ball", "white", 0, 0, 0, 1);
    model_lambert(scene, "white", 1);
    double in_studio = at(render(scene, EEVEE), 0, 0)[0];
    model_light(scene, "lamp", "{'type': 'point', 'intensity': 0.01}", "[0, 0, -2]");
    CHECK_NEAR(at(render(scene, EEVEE), 0, 0)[0], in_studio, 0.01);
    model_add(scene, "cameras", "{'type': 'perspective', 'perspective': {'yfov': 0.5, 'znear': 0.1}}");
    model_add(scene, "nodes", "{'camera': 0, 'translation': [0, 0, 10]}");
    CHECK_NEAR(at(render(scene, EEVEE), 0, 0)[0], 0, 0.01);
}

TEST(the_studio_lights_a_scene_that_has_neither_lights_nor_a_world)
{
    model *scene = model_new();
    BALL(scene, "ball", "white", 0, 0, 0, 1);
    model_lambert(scene, "white", 1);
    image frame = render(scene, EEVEE);
    CHECK(at(frame, 0, 0)[0] > 0.5 && at(frame, -0.3, 0.5)[0] < 1.1 && at(frame, 0.5, -0.7)[0] > 0.1);
    CHECK_NEAR(mean(render(scene, EEVEE "world: {studio: false}"), 0), 0, 0);
    CHECK_NEAR(at(render(scene, EEVEE "world: {color: [0.25, 0.25, 0.25]}"), 0, 0)[0], 0.25, 0.002);
}

/* The card moves in frames 2 and 3, at x = -1. */
static model *wall_and_moving_card(void)
{
    model *scene = grey_wall();
    int card = QUAD(scene, "card", "grey", -0.2F, -0.2F, 0.2F, 0.2F, 0.5F);
    model_animate(scene, card, "translation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 2 / 24.0F}),
                  model_floats(scene, "VEC3", 2, (float[]){-1, 0, 0, -1, 0.5F, 0}));
    return scene;
}

TEST(a_lit_frame_has_the_same_bits_whatever_came_before)
{
    const char *path = model_save(wall_and_moving_card(), "moving.glb");
    const char *profile =
        EEVEE "world: {color: [0.2, 0.2, 0.2]}\ncamera: {turntable: 70}\n"
              "lights: {add: {sun: {" SLANTED "}, lamp: {type: point, position: [0, 0, 1.5], size: 0.1}}}";
    gesso_renderer *renderer = load(path, profile);
    draw(renderer, 1);
    draw(renderer, 4);
    CHECK_NEAR(difference(draw(renderer, 5), draw(load(path, profile), 5)), 0, 0);
    CHECK_NEAR(difference(draw(renderer, 2), draw(load(path, profile), 2)), 0, 0);
}

static uint32_t views_drawn;

static void update_two_views(gesso_frame *frame)
{
    static gesso_texture atlas;
    if (drw->info(frame)->time == 0)
        atlas = drw->create_texture(frame, &(gesso_texture_desc){GESSO_DEPTH, 64, 32});
    const gesso_view views[] = {{{-1, 0, 2}, {0, 0, -1}, {0, 1, 0}, 0, 1.5F, 0, 4, {0, 0, 32}},
                                {{1, 0, 2}, {0, 0, -1}, {0, 1, 0}, 0, 1.5F, 0, 4, {32, 0, 32}}};
    views_drawn = drw->draw_shadows(frame, &(gesso_shadows_desc){atlas, .views = views, .view_count = 2});
}

TEST(a_shadow_is_drawn_again_only_when_what_it_sees_has_changed)
{
    gesso_renderer *renderer = load(model_save(wall_and_moving_card(), "moving.glb"),
                                    text("%scamera: {turntable: 70}", puppet((gesso_engine){0}, update_two_views)));
    const uint32_t expected[] = {2, 1, 1, 0};
    for (int i = 0; i < 4; i++) {
        draw(renderer, (int[]){1, 2, 4, 5}[i]);
        CHECK(views_drawn == expected[i]);
    }
}
