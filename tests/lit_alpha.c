/* What lit pictures cover, against closed forms: shadow catchers, clear glass, lines and points. */
#include "tests/support/lit.h"

#define WHITE_SKY "world: {color: [1, 1, 1]}\n"
#define CATCHER "objects: {wall: {catcher: true}}\n"
#define SUN "sun: {type: directional, direction: [1, 0, -1], intensity: 4.442883"

/* It sees a speck around the origin, from under the roof. */
#define SPECK "camera: {position: [0, 0, 0.5], height: 0.001}\n"

/* The part of an even sky that the roof hides from the origin: the form factor of a square. */
#define ROOF_FORM_FACTOR (4 / G_PI * sqrt(0.5) * atan(sqrt(0.5)))

static model *wall_with_roof(void)
{
    model *scene = grey_wall();
    QUAD(scene, "roof", "black", -1, -1, 1, 1, 1);
    model_lambert(scene, "black", 0);
    return scene;
}

LIT_TEST(a_catcher_alone_is_exactly_clear)
{
    image frame = render(grey_wall(), text(CATCHER "%s}\nlights: {add: {" SUN ", size: 5}}}\n%s", write_sky(),
                                           all_surfaces("base_color: 0.5, roughness: 0.3")));
    for (int channel = 0; channel < 4; channel++)
        CHECK_NEAR(mean(frame, channel), 0, 0);
}

LIT_TEST(a_catchers_alpha_is_the_part_of_the_light_that_it_loses)
{
    image frame = render(wall_with_roof(), WHITE_SKY CATCHER SPECK "render: {size: [16, 16], samples: 64}");
    CHECK_NEAR(mean(frame, 3), ROOF_FORM_FACTOR, 0.01);
    CHECK_NEAR(mean(frame, 0), 0, 1e-5);

    /* The sun gives as much as the sky, and the roof hides all of it. */
    frame = render(wall_with_roof(), WHITE_SKY CATCHER SPECK "render: {size: [16, 16], samples: 64}\nlights: {add: "
                                                             "{sun: {type: directional, direction: [0, 0, -1]}}}");
    CHECK_NEAR(mean(frame, 3), (1 + ROOF_FORM_FACTOR) / 2, 0.01);
}

LIT_TEST(a_catcher_darkens_an_opaque_background)
{
    image frame =
        render(wall_with_roof(), WHITE_SKY CATCHER SPECK "render: {size: [16, 16], samples: 64, transparent: false}");
    CHECK_NEAR(mean(frame, 0), 1 - ROOF_FORM_FACTOR, 0.01);
    CHECK_NEAR(mean(frame, 3), 1, 1e-6);
}

LIT_TEST(a_catcher_adds_the_light_of_other_objects)
{
    model *scene = wall_with_roof();
    model_set(scene, "materials/1/emissiveFactor", "[1, 0, 0]");
    image frame = render(scene, CATCHER SPECK "world: {color: [0, 0, 0]}\nrender: {size: [16, 16], samples: 64}");
    CHECK_NEAR(mean(frame, 0), 0.5 * ROOF_FORM_FACTOR, 0.005);
    CHECK_NEAR(mean(frame, 3), 0, 0);
}

/* The plate is a picture of the wall alone, whose radiance is 0.5 from the sky and 0.5 from the sun. */
LIT_TEST(a_catcher_over_its_plate_is_the_picture_of_the_whole_scene)
{
    model *scene = grey_wall();
    BALL(scene, "ball", "red", 0, 0, 0.4F, 0.4F);
    model_lambert(scene, "red", 0);
    const char *lit = WHITE_SKY "render: {size: [16, 16], samples: 512, passes: [light_groups]}\n"
                                "materials: {red: {base_color: [0.9, 0.1, 0.1]}}\n"
                                "lights: {add: {" SUN ", group: sun}}}\n";
    image whole = render(scene, lit);
    image laid_over = render(scene, text("%s" CATCHER, lit));
    for (int i = 0; i < 16 * 16; i++) {
        float uncovered = 1 - laid_over.pixels[i][3];
        for (int channel = 0; channel < 4; channel++)
            laid_over.pixels[i][channel] += uncovered;
    }
    CHECK_NEAR(mean_difference(laid_over, whole), 0, 0.004);
    CHECK(at(pass(laid_over, "light_sun"), -0.6, 0)[0] > 0.01); /* The ball's sunny side throws red onto the wall. */
}

static image pane(const char *inputs, const char *render_keys)
{
    const char *glass = all_surfaces(text("transmission: 1, %s", inputs));
    return render(grey_wall(), text(WHITE_SKY "render: {size: [16, 16], samples: 64, %s}\n%s", render_keys, glass));
}

LIT_TEST(a_pane_covers_what_it_reflects_and_what_it_tints)
{
    image clear = pane("base_color: 1, roughness: 0", "");
    CHECK_NEAR(mean(clear, 3), 0.04, 0.003);
    CHECK_NEAR(mean(clear, 0), 0.04, 0.003);

    image tinted = pane("base_color: [1, 0.5, 0.25], roughness: 0, ior: 1", "");
    CHECK_NEAR(mean(tinted, 3), 0.75, 0.003);
    CHECK_RGB(at(tinted, 0, 0), 0.75, 0.25, 0, 0.003);

    CHECK_NEAR(mean(pane("base_color: 1, roughness: 0.5", ""), 3), 1, 1e-6);
    CHECK_NEAR(mean(pane("base_color: 1, roughness: 0", "transparent_glass: false"), 3), 1, 1e-6);
}

/* At the middle of a ball, light passes two surfaces, each of which lets 96% through. */
LIT_TEST(solid_glass_is_clear_in_alpha_with_or_without_dispersion)
{
    for (int dispersion = 0; dispersion < 2; dispersion++) {
        model *scene = model_new();
        BALL(scene, "ball", "glass", 0, 0, 0, 1);
        const char *glass = all_surfaces(
            text("base_color: 1, transmission: 1, thickness: 1, roughness: 0, dispersion: %g", 0.2 * dispersion));
        image frame =
            render(scene, text(WHITE_SKY "render: {size: [16, 16], samples: 64}\ncamera: {height: 0.2}\n%s", glass));
        CHECK_NEAR(mean(frame, 3), 1 - 0.96 * 0.96, 0.005);
        CHECK_NEAR(mean(frame, 1), mean(frame, 3), 0.005);
    }
}

/* Adds an unlit object named `wire`. `mode` is glTF's: 0 for points, and 1 for lines. */
static void add_wire(model *scene, int mode, size_t count, const float *vertices)
{
    int positions = model_floats(scene, "VEC3", count, vertices);
    model_object(scene, "wire", "ink", text("{'attributes': {'POSITION': %d}, 'mode': %d}", positions, mode));
    size_t material = json_array_size(json_object_get(scene->root, "materials")) - 1;
    model_set(scene, text("materials/%zu/extensions", material), "{'KHR_materials_unlit': {}}");
}

TEST(traced_lines_and_points_have_their_width_in_pixels)
{
    const double pixels[] = {2 * 6 * 6, (32 + 3) * 3}; /* Two points, and a line with square ends. */
    for (int mode = 0; mode < 2; mode++) {
        model *scene = model_new();
        add_wire(scene, mode, 2, (float[]){-0.3F, -0.4F, 0, 0.3F, 0.4F, 1});
        image frame = render(scene, TRACER "render: {line_width: 3, point_size: 6, samples: 64, "
                                           "passes: [crypto_object, position]}");
        CHECK_NEAR(area(frame) * 32 * 32, pixels[mode], 1);
        CHECK_NEAR(area(matte(frame, "crypto_object", "wire")), area(frame), 1e-5);
        if (mode == 1)
            CHECK_RGB(at(pass(frame, "position"), 0.15, 0.2), 0.15, 0.2, 0.75, 0.02);
    }
}

TEST(a_traced_line_that_passes_the_camera_is_where_eevee_draws_it)
{
    model *scene = model_new();
    add_wire(scene, 1, 4, (float[]){-1, 0.5F, -3, 0.3F, -0.2F, 9, -1, -1, 0, 1, -0.5F, 2});
    const char *keys = "render: {line_width: 4, samples: 64}\ncamera: {orthographic: false, height: null, fov: 60}";
    image traced = render(scene, text(TRACER "%s", keys));
    CHECK(area(traced) > 0.1);
    CHECK_NEAR(mean_difference(traced, render(scene, text(EEVEE "%s", keys))), 0, 0.004);
}

TEST(a_traced_line_shows_through_glass_and_casts_no_shadow)
{
    model *scene = grey_wall();
    QUAD(scene, "window", "glass", -2, -2, 2, 0, 1);
    add_wire(scene, 1, 2, (float[]){0, -2, 0.5F, 0, 2, 0.5F});
    image frame = render(scene, TRACER "render: {line_width: 8}\nworld: {color: [0, 0, 0]}\nlights: {add: {" SUN "}}}\n"
                                       "materials: {glass: {base_color: [1, 1, 1], metallic: 0, transmission: 1, "
                                       "roughness: 0, ior: 1, specular: 0}, ink: {base_color: [0, 1, 0]}}");
    CHECK_RGB(at(frame, 0, -0.5), 0, 1, 0, 0.002);
    CHECK_NEAR(at(frame, 0.5, 0.5)[0], 0.5, 0.002);
}
