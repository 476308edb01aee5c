/* Eevee's traced shadows and bounces: the world's, and where maps and grids are known to fail. */
#include "tests/support/lit.h"

#define DIRECT "engines: {eevee: {bounces: 0, ao: false}}\nworld: {studio: false}\n"
#define SLANTED_SUN "lights: {add: {sun: {type: directional, direction: [1, 0, -1], intensity: 4.442883}}}\n"

/* The largest difference of a channel from a value, over the whole picture. */
static double largest_error(image frame, int channel, double expected)
{
    double error = 0;
    for (int i = 0; i < frame.width * frame.height; i++)
        error = fmax(error, fabs(frame.pixels[i][channel] - expected));
    return error;
}

/* The blind covers x < 0, so a point at x sees (1 + x / sqrt(x² + h²)) / 2 of an even sky, by its cosine. */
TEST(an_even_sky_casts_a_soft_shadow)
{
    model *scene = grey_wall();
    QUAD(scene, "blind", "black", -99, -99, 0, 99, 0.5F);
    model_lambert(scene, "black", 0);
    image frame = render(scene, EEVEE "world: {color: [1, 1, 1]}\nrender: {size: [128, 128]}\n"
                                      "objects: {blind: {camera: false}}");
    for (int column = 16; column < 128; column += 24) {
        double x = (column - 63.5) / 64;
        CHECK_NEAR(pixel(frame, column, 64)[0], 0.5 * (1 + x / hypot(x, 0.5)) / 2, 0.015);
    }
}

TEST(the_sun_in_an_hdri_casts_a_sharp_shadow)
{
    model *scene = grey_wall();
    QUAD(scene, "blind", "black", -9, -9, 0, 9, 0.5F);
    model_lambert(scene, "black", 0);
    image frame = render(scene, text(EEVEE "%s}\nobjects: {blind: {camera: false}}", write_sky()));
    CHECK_NEAR(at(frame, -0.15, 0)[2], 0, 0.01);
    CHECK_NEAR(at(frame, 0.15, 0)[2], 0.5, 0.01);
}

LIT_TEST(a_wide_ground_and_a_stray_object_cause_no_acne)
{
    model *scene = model_new();
    QUAD(scene, "ground", "grey", -1000, -1000, 1000, 1000, 0);
    BALL(scene, "stray", "grey", 1e5F, 0, 0, 1);
    model_lambert(scene, "grey", 0.5);
    CHECK_NEAR(largest_error(render(scene, DIRECT SLANTED_SUN), 0, 0.5), 0, 0.002);

    QUAD(scene, "chip", "grey", -2, -2, -0.2F, 2, 0.2F);
    CHECK_NEAR(at(render(scene, DIRECT SLANTED_SUN), -0.1, 0)[0], 0, 0.04);
}

TEST(a_coplanar_decal_has_no_speckles)
{
    model *scene = grey_wall();
    QUAD(scene, "decal", "grey", -0.5F, -0.5F, 0.5F, 0.5F, 0);
    CHECK_NEAR(largest_error(render(scene, EEVEE DIRECT SLANTED_SUN), 0, 0.5), 0, 0.002);
}

TEST(no_light_leaks_into_a_room_that_is_askew)
{
    model *scene = model_new();
    model_room(scene, 2, 0.7);
    model_add(scene, "nodes", "{'children': [0, 1, 2, 3, 4, 5], 'rotation': [0.1, 0.3, 0.2, 0.92736185]}");
    image frame =
        render(scene, EEVEE "camera: {position: [0.5, -0.3, 1], orthographic: false, height: null, fov: 110}\n"
                            "world: {color: [1, 1, 1]}\n" SLANTED_SUN);
    CHECK_NEAR(largest_error(frame, 0, 0), 0, 1e-3);
}

/* A disk of radius r at a height h has the form factor r² / (r² + h²), and so has a ball whose rim is as wide. */
TEST(what_moves_bounces_light_from_where_it_is)
{
    model *scene = grey_wall();
    int ball = BALL(scene, "lamp", "glowing", 0, 0, 0, 0.6F);
    model_lambert(scene, "glowing", 0);
    model_set(scene, "materials/1/emissiveFactor", "[1, 0, 0]");
    model_animate(scene, ball, "translation", "STEP", model_floats(scene, "SCALAR", 2, (float[]){0, 0.5F}),
                  model_floats(scene, "VEC3", 2, (float[]){0, 0, -9, 0, 0, 1}));
    gesso_renderer *renderer =
        load(model_save(scene, "lamp.glb"), EEVEE "world: {studio: false}\n"
                                                  "camera: {position: [0, 0, 0.1], height: 0.01}");
    CHECK_NEAR(mean(draw(renderer, 1), 0), 0, 0);
    CHECK_NEAR(mean(draw(renderer, 25), 0), 0.5 * 0.6 * 0.6, 0.01);
}

TEST(glass_shows_other_glass)
{
    model *scene = model_new();
    QUAD(scene, "near", "yellow", -2, -2, 2, 2, 1);
    QUAD(scene, "far", "cyan", 0, -2, 2, 2, 0);
    image frame = render(scene, EEVEE "world: {color: [1, 1, 1]}\nrender: {transparent: false}\nmaterials:\n"
                                      "  '*': {transmission: 1, roughness: 0, metallic: 0, ior: 1}\n"
                                      "  yellow: {base_color: [1, 0.5, 0]}\n  cyan: {base_color: [0, 0.5, 1]}");
    CHECK_RGB(at(frame, -0.5, 0), 1, 0.5, 0, 0.003);
    CHECK_RGB(at(frame, 0.5, 0), 0, 0.25, 0, 0.003);
}

TEST(the_albedo_pass_has_the_surfaces_colour_under_any_light)
{
    image frame = render(grey_wall(), EEVEE "render: {passes: [albedo]}\nworld: {color: [0, 3, 0]}");
    CHECK_RGB(at(pass(frame, "albedo"), 0, 0), 0.5, 0.5, 0.5, 0.002);
}
