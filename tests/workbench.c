#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#define FINE "render: {size: [200, 200]}\n"
#define FROM_ABOVE "camera: {position: [0, 5, 0], up: [0, 0, -1]}\n"
#define LYING "[-0.70710678, 0, 0, 0.70710678]"

/* Flat, in grey of 0.5, and with nothing else unless `params` say so. */
static image flat(const model *scene, const char *params, const char *more)
{
    const char *plain =
        "lighting: flat, color_by: single, single_color: [0.5, 0.5, 0.5], shadows: false, cavity: false";
    return render(scene, text("engine: workbench\n%s\nengines: {workbench: {<<: {%s}, %s}}", more, plain, params));
}

TEST(a_sharp_shadow_falls_where_geometry_says)
{
    model *scene = grey_wall();
    QUAD(scene, "blind", NULL, -0.9F, -0.3F, -0.4F, 0.2F, 1);
    image frame = flat(scene, "shadows: true, shadow_strength: 0.6, light_azimuth: -45, light_elevation: 0", FINE);
    const double inside[][2] = {{0.12, 0}, {0.58, 0}, {0.3, -0.28}, {0.3, 0.18}},
                 outside[][2] = {{0.08, 0}, {0.62, 0}, {0.3, -0.32}, {0.3, 0.22}, {-0.6, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(inside); i++)
        CHECK_NEAR(at(frame, inside[i][0], inside[i][1])[0], 0.5 * 0.4, 0.01);
    for (size_t i = 0; i < G_N_ELEMENTS(outside); i++)
        CHECK_NEAR(at(frame, outside[i][0], outside[i][1])[0], 0.5, 0.01);
}

TEST(a_ball_casts_no_shadow_on_its_own_lit_side)
{
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 1);
    image frame = flat(scene, "shadows: true, light_azimuth: 90, light_elevation: 0", FINE);
    for (int i = 22; i < 90; i++)
        CHECK_NEAR(at(frame, i / 100.0, 0.2)[0], 0.5, 0.002);
    CHECK_NEAR(at(frame, -0.3, 0.2)[0], 0.5 * 0.45, 0.002);
}

/* Two faces that meet along the y axis, at right angles: a ridge towards the camera, or a valley. */
static model *fold(float height)
{
    model *scene = model_new();
    const float corners[] = {-2, -2, -height, 0, -2, 0, -2, 2, -height, 0, 2,  0,
                             0,  2,  0,       0, -2, 0, 2,  2, -height, 2, -2, -height};
    model_object(scene, "fold", NULL,
                 text("{'mode': 5, 'attributes': {'POSITION': %d}}", model_floats(scene, "VEC3", 8, corners)));
    model_set(scene, "materials", "[{'doubleSided': true}]");
    model_set(scene, "meshes/0/primitives/0/material", "0");
    return scene;
}

TEST(cavity_lightens_a_ridge_darkens_a_valley_and_leaves_planes_alone)
{
    image ridge = flat(fold(2), "cavity: true", FINE), valley = flat(fold(-2), "cavity: true", FINE);
    CHECK(at(ridge, 0.005, 0)[0] > 0.6 && at(ridge, -0.005, 0)[0] > 0.6);
    CHECK_NEAR(at(ridge, 0.05, 0)[0], 0.5, 0.002);
    CHECK(at(valley, 0.005, 0)[0] < 0.3);
    CHECK(at(valley, 0.04, 0)[0] > at(valley, 0.005, 0)[0] && at(valley, 0.04, 0)[0] < 0.48);
    CHECK_NEAR(at(valley, 0.5, 0)[0], 0.5, 0.002);
    CHECK_NEAR(at(flat(fold(2), "cavity: true, cavity_ridge: 0", FINE), 0.005, 0)[0], 0.5, 0.002);
    CHECK_NEAR(at(flat(fold(-2), "cavity: true, cavity_valley: 0", FINE), 0.005, 0)[0], 0.5, 0.002);
}

/* How many pixels' worth of black a stretch of the middle row has. */
static double ink(image frame, int from, int to)
{
    double sum = 0;
    for (int x = from; x < to; x++)
        sum += pixel(frame, x, frame.height / 2)[3] - 2 * pixel(frame, x, frame.height / 2)[0];
    return sum;
}

TEST(an_outline_has_its_width_between_objects_and_none_within_one)
{
    for (int shift = 0; shift < 3; shift++) {
        model *scene = model_new();
        float seam = 0.01F * (float)shift;
        QUAD(scene, "left", "one", -0.6F, -2, seam, 2, 0);
        QUAD(scene, "right", "one", seam, -2, 2, 2, 0);
        image frame = flat(scene, "outline: true, outline_width: 2", "");
        CHECK_NEAR(ink(frame, 24, 40), 4, 0.4);
        CHECK_NEAR(ink(frame, 4, 20), 2, 0.4);
        CHECK_NEAR(ink(frame, 40, 64), 0, 0.002);
        CHECK_NEAR(area(frame), area(flat(scene, "", "")), 0);
    }
}

TEST(xray_lets_its_part_through_each_surface)
{
    model *scene = model_new();
    QUAD(scene, "solid", NULL, 0.5F, -2, 2, 2, 0);
    QUAD(scene, "far", NULL, 0, -2, 2, 2, 1);
    QUAD(scene, "near", NULL, -0.5F, -2, 2, 2, 2);
    image frame = flat(scene, "xray: 0.6, color_by: object, object_color: [1, 0, 0]",
                       "objects: {solid: {engines: {workbench: {xray: 0, object_color: [0, 1, 0]}}}}");
    CHECK_NEAR(at(frame, -0.75, 0)[3], 0, 0);
    CHECK_NEAR(at(frame, -0.25, 0)[3], 0.4, 0.003);
    CHECK_NEAR(at(frame, 0.25, 0)[3], 1 - 0.6 * 0.6, 0.003);
    CHECK_RGB(at(frame, 0.75, 0), 1 - 0.6 * 0.6, 0.6 * 0.6, 0, 0.003);
}

/* A card at height 1 over x from -0.9 to -0.4, and a low one that reaches down to y = -0.25. */
static model *table_top(void)
{
    model *scene = model_new();
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "top", NULL, -0.9F, -0.25F, -0.4F, 0.25F, 1)), LYING);
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "low", NULL, -0.9F, 0.6F, -0.4F, 0.9F, -0.25F)), LYING);
    return scene;
}

#define SUN "shadows: true, shadow_strength: 0.6, light_azimuth: -90, light_elevation: 45, "

TEST(the_floor_catches_a_shadow_into_alpha_at_the_lowest_point)
{
    image frame = flat(table_top(), SUN "floor: shadow", FINE FROM_ABOVE);
    CHECK_NEAR(at(frame, 0.33, 0)[3], 0, 0.01);
    CHECK_NEAR(at(frame, 0.37, 0)[3], 0.6, 0.01);
    CHECK_NEAR(at(frame, 0.83, 0.23)[3], 0.6, 0.01);
    CHECK_NEAR(at(frame, 0.87, 0)[3], 0, 0.01);
    CHECK_RGB(at(frame, 0.6, 0), 0, 0, 0, 0);
    CHECK_NEAR(area(frame), 0.5 * 0.5 + 0.5 * 0.3 + 0.6 * 0.5 * 0.5, 0.006);
    CHECK_NEAR(at(pass(frame, "depth"), 0.6, 0)[0], 1e10, 0);

    image backed =
        flat(table_top(), SUN "floor: shadow", FROM_ABOVE "render: {transparent: false}\nworld: {color: [0, 1, 0]}");
    CHECK_RGB(at(backed, 0.6, 0), 0, 0.4, 0, 0.003);
    CHECK_NEAR(area(backed), 4, 0);
}

TEST(a_solid_floor_lies_at_its_height_and_hides_what_is_below)
{
    image frame = flat(table_top(), SUN "floor: solid, floor_at: origin, floor_offset: 0.5, floor_color: [0, 0, 1]",
                       FINE FROM_ABOVE);
    CHECK_RGB(at(frame, -0.37, 0), 0, 0, 0.4, 0.01);
    CHECK_RGB(at(frame, 0.08, 0), 0, 0, 0.4, 0.01);
    CHECK_RGB(at(frame, 0.12, 0), 0, 0, 1, 0.01);
    CHECK_RGB(at(frame, -0.6, 0), 0.5, 0.5, 0.5, 0.002);
    CHECK_RGB(at(frame, -0.6, 0.75), 0, 0, 1, 0.01);
}

TEST(the_floor_stays_where_an_animation_is_lowest)
{
    model *scene = table_top();
    model_animate(scene, 1, "translation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 1}),
                  model_floats(scene, "VEC3", 2, (float[]){0, 1, 0, 0, 0, 0}));
    image frame = flat(scene, SUN "floor: shadow", FINE FROM_ABOVE);
    CHECK_NEAR(at(frame, 0.33, 0)[3], 0, 0.01);
    CHECK_NEAR(at(frame, 0.37, 0)[3], 0.6, 0.01);
}

TEST(each_way_to_colour_takes_its_own_colour)
{
    model *scene = model_new();
    QUAD(scene, "left", "paint", -1, -1, 0, 1, 0);
    QUAD(scene, "right", "paint", 0, -1, 1, 1, 0);
    model_set(scene, "meshes/0/primitives/0/attributes/COLOR_0",
              text("%d", model_floats(scene, "VEC3", 4, (float[]){1, 0.5F, 0, 1, 0.5F, 0, 1, 0.5F, 0, 1, 0.5F, 0})));
    model_add(scene, "images",
              text("{'uri': '%s'}", write_row("texel.exr", 1, (const float[][4]){{0.5F, 0.25F, 1, 1}})));
    model_add(scene, "images", text("{'uri': '%s'}", write_text("broken.png", "no image")));
    model_set(scene, "textures", "[{'source': 0}, {'source': 1}]");
    model_set(scene, "materials",
              "[{'pbrMetallicRoughness': {'baseColorFactor': [0.8, 0.4, 0.2, 1], 'baseColorTexture': {'index': 0}}, "
              "'normalTexture': {'index': 1}}]");
    CHECK_RGB(at(flat(scene, "color_by: material", ""), -0.5, 0), 0.8, 0.4, 0.2, 0.002);
    CHECK_RGB(at(flat(scene, "color_by: texture", ""), -0.5, 0), 0.4, 0.05, 0, 0.002);
    CHECK_RGB(at(flat(scene, "color_by: vertex", ""), -0.5, 0), 1, 0.5, 0, 0.002);
    image mixed = flat(scene, "", "objects: {right: {engines: {workbench: {color_by: texture}}}}"),
          random = flat(scene, "color_by: random", "");
    CHECK_RGB(at(mixed, -0.5, 0), 0.5, 0.5, 0.5, 0.002);
    CHECK_RGB(at(mixed, 0.5, 0), 0.4, 0.1, 0.2, 0.002);
    CHECK(fabsf(at(random, -0.5, 0)[0] - at(random, 0.5, 0)[0]) > 0.1);

    model_set(scene, "textures/0/source", "1"); /* Only those who ask for textures have them decoded. */
    CHECK_RGB(at(flat(scene, "color_by: material", ""), -0.5, 0), 0.8, 0.4, 0.2, 0.002);
}

TEST(the_key_lights_highlight_is_where_a_mirror_would_show_it)
{
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 1);
    image frame =
        flat(scene, "lighting: studio, single_color: [0, 0, 0], roughness: 0.2, light_azimuth: -60, light_elevation: 0",
             FINE);
    for (int i = 0; i < frame.width * frame.height; i++)
        CHECK(frame.pixels[i][0] <= 1.15 * at(frame, -0.5, 0)[0]);
    CHECK_NEAR(mean(flat(scene, "lighting: studio, single_color: [0, 0, 0], specular: 0", ""), 0), 0, 0);
}

TEST(workbench_gives_one_picture_on_both_back_ends_and_in_a_crop)
{
    model *scene = table_top();
    BALL(scene, "ball", NULL, 0.2F, 0, 0, 0.3F);
    const char *all = SUN "lighting: studio, cavity: true, outline: true, floor: solid",
               *camera = "camera: {position: [1, 3, 4], orthographic: false}\n";
    image whole = flat(scene, all, text(FINE "%s", camera)),
          part = flat(scene, all, text("render: {size: [200, 200], crop: [100, 90, 30, 20]}\n%s", camera));
    CHECK_NEAR(mean_difference(whole, flat(scene, all, text(FINE "device: {backend: gles}\n%s", camera))), 0, 1e-4);
    for (int i = 0; i < 30 * 20; i++)
        CHECK_NEAR(part.pixels[i][0], pixel(whole, 100 + i % 30, 90 + i / 30)[0], 0.01);
}
