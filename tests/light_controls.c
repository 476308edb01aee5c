/* What the host tells an engine of a light's temperature, links, group and motion, and the pass of the groups. */
#include "tests/support/lit.h"
#include "tests/support/pictures.h"
#include "tests/support/witness.h"

#define GROUPED                                                                                                        \
    "lights: {add: {a: {type: point, group: key}, b: {type: point}, c: {type: point, group: fill}, "                   \
    "d: {type: point, group: key}}}\n"

TEST(a_temperature_has_the_chromaticity_of_a_black_body_and_a_luminance_of_one)
{
    /* Illuminant A and points of the Planckian locus, from the CIE's tables. */
    static const double loci[][3] = {{2856, 0.4476, 0.4074}, {5000, 0.3451, 0.3516}, {10000, 0.2807, 0.2884}};
    for (size_t i = 0; i < G_N_ELEMENTS(loci); i++) {
        render(grey_wall(), text("%slights: {add: {a: {type: point, intensity: 4, color: [0.5, 0.5, 0.5], "
                                 "temperature: %g}}}",
                                 witness(0, NULL), loci[i][0]));
        const float *rgb = witnessed.lights[0].color;
        double x = 0.4124 * rgb[0] + 0.3576 * rgb[1] + 0.1805 * rgb[2];
        double y = 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2];
        double z = 0.0193 * rgb[0] + 0.1192 * rgb[1] + 0.9505 * rgb[2];
        CHECK_NEAR(x / (x + y + z), loci[i][1], 5e-4);
        CHECK_NEAR(y / (x + y + z), loci[i][2], 5e-4);
        CHECK_NEAR(y, 2, 1e-3);
    }
}

TEST(a_temperature_is_converted_to_the_working_space)
{
    const char *config = strchr(write_ocio_config(), '=') + 1;
    render(grey_wall(),
           text("%scolor: {ocio: {config: %s}}\nlights: {add: {a: {type: point, intensity: 1, temperature: 1500}}}",
                witness(0, NULL), config));
    const float *rgb = witnessed.lights[0].color;
    CHECK_NEAR(0.2722 * rgb[0] + 0.6741 * rgb[1] + 0.0537 * rgb[2], 1, 0.03); /* ACEScg's luminance. */
    CHECK(rgb[2] > 0);                                                        /* Rec. 709 doesn't hold this colour. */
}

static bool lights(int light, int node)
{
    uint64_t link = witnessed.lights[light].link;
    return !link || witnessed_object(node)->light_links & link;
}

TEST(links_follow_patterns_down_the_hierarchy)
{
    model *scene = model_new();
    int hero = QUAD(scene, "hero", NULL, 0, 0, 1, 1, 0);
    int hat = QUAD(scene, "hat", NULL, 0, 0, 1, 1, 1);
    int feather = QUAD(scene, "feather", NULL, 0, 0, 1, 1, 2);
    int wall = QUAD(scene, "wall", NULL, 0, 0, 1, 1, 3);
    model_set(scene, "nodes/0/children", "[1]");
    model_set(scene, "nodes/1/children", "[2]");
    render(scene, text("%slights: {add: {a: {type: point, objects: 'her?'}, b: {type: point, exclude: [hat]},"
                       " c: {type: point, objects: [hero, feather], exclude: hat}, d: {type: point},"
                       " e: {type: point, objects: 'her?'}, f: {type: point, objects: []}}}",
                       witness(GESSO_LIGHT_LINKS, NULL)));
    const char *const expected[] = {"1110", "1001", "1010", "1111", "1110", "0000"};
    const int nodes[] = {hero, hat, feather, wall};
    for (int light = 0; light < 6; light++)
        for (int i = 0; i < 4; i++)
            CHECK_THAT(lights(light, nodes[i]) == (expected[light][i] == '1'), "light %d and node %d", light, i);
    CHECK(witnessed.lights[0].link == witnessed.lights[4].link);
    CHECK(witnessed.lights[3].link == 0);
}

static const char *linked_lights(int count)
{
    const char *profile = text("%slights:\n  add:\n", witness(GESSO_LIGHT_LINKS, NULL));
    for (int i = 0; i < count; i++)
        profile = text("%s    lamp%d: {type: point, objects: [wall, other%d]}\n", profile, i, i);
    return profile;
}

TEST(there_may_be_64_links)
{
    render(grey_wall(), linked_lights(64));
    CHECK(witnessed_object(0)->light_links == UINT64_MAX);
    CHECK_HAS(failure(model_save(grey_wall(), "wall.glb"), linked_lights(65)), "more than 64");
}

TEST(what_an_engine_does_not_understand_of_a_light_is_warned_of)
{
    const char *path = model_save(grey_wall(), "wall.glb");
    const char *lamp = "lights: {add: {a: {type: rect, exclude: wall}}}";
    const char *said = warnings_of(path, text("%s%s", witness(0, NULL), lamp));
    CHECK_HAS(said, "has no light linking");
    CHECK_HAS(said, "a point light in place of a rectangle");
    CHECK(witnessed.lights[0].link == 0);
    CHECK(!*warnings_of(path, text("%s%s", witness(GESSO_LIGHT_LINKS | GESSO_RECT_LIGHTS, NULL), lamp)));
    CHECK(!*warnings_of(path, text("engine: workbench\n%s", lamp)));
    CHECK_HAS(
        warnings_of(path, text("%slights: {add: {a: {type: point, objects: wal}}}", witness(GESSO_LIGHT_LINKS, NULL))),
        "'wal' matches no object");
}

TEST(a_moving_light_has_a_place_at_each_step_of_the_shutter)
{
    model *scene = grey_wall();
    int lamp = model_light(scene, "lamp", "{'type': 'point'}", "[0, 0, 1]");
    model_animate(scene, lamp, "translation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 2 / 24.0F}),
                  model_floats(scene, "VEC3", 2, (float[]){-1, 0, 1, 1, 0, 1}));
    const char *path = model_save(scene, "lamp.glb");
    draw(load(path, text("%sworld: {studio: false}\nrender: {shutter: 0.5, motion_steps: 3}", witness(0, NULL))), 2);
    for (int step = 0; step < 3; step++)
        CHECK_NEAR(witnessed.steps[step].position[0], 0.25 * (step - 1), 1e-6);
    draw(load(path, text("%sworld: {studio: false}", witness(0, NULL))), 3);
    CHECK_NEAR(witnessed.steps[0].position[0], 1, 1e-6);
}

/* In the whole frame, the key grows to the right and the fill downwards, and the rest is 0.25. */
static void find_groups(uint32_t x, uint32_t y, float *key, float *fill)
{
    *key = (float)((int)x + witnessed.frame.corner[0]) / 1024;
    *fill = (float)((int)y + witnessed.frame.corner[1]) / 1024;
}

static void deliver_groups(gesso_frame *frame)
{
    const float weight = 4;
    for (uint32_t y = 0; y < witnessed.frame.height; y++) {
        for (uint32_t x = 0; x < witnessed.frame.width; x++) {
            float key, fill;
            find_groups(x, y, &key, &fill);
            gesso_samples sums = {weight, {weight * (key + 0.25F), weight * (fill + 0.25F), weight * 0.25F, weight}};
            witness_film->add(frame, x, y, &sums);
            witness_film->add_light_group(frame, x, y, 1, (float[]){weight * key, 0, 0});
            witness_film->add_light_group(frame, x, y, 2, (float[]){0, weight * fill, 0});
            witness_film->add_light_group(frame, x, y, 3, (float[]){1, 1, 1}); /* There is no such group. */
        }
    }
}

TEST(a_films_light_groups_keep_their_place_through_a_crop_and_tiles)
{
    image frame = render(grey_wall(), text("%s" GROUPED "device: {tile_size: 512}\nrender: {size: [900, 100], "
                                           "crop: [70, 60, 800, 20], passes: [light_groups]}",
                                           witness(GESSO_LIGHT_GROUPS, deliver_groups)));
    CHECK(witnessed.scene.light_group_count == 3);
    const uint32_t groups[] = {1, 0, 2, 1};
    for (int i = 0; i < 4; i++)
        CHECK(witnessed.lights[i].group == groups[i]);
    for (int x = 0; x < 800; x += 133) {
        CHECK_RGB(pixel(pass(frame, "light_key"), x, 5), (70 + x) / 1024.0, 0, 0, 1e-3);
        CHECK_RGB(pixel(pass(frame, "light_fill"), x, 5), 0, 65 / 1024.0, 0, 1e-3);
        CHECK_RGB(pixel(pass(frame, "light_default"), x, 5), 0.25, 0.25, 0.25, 2e-3);
    }
}

/* Over a background of 1, the key is as bright as an eighth of the round's number. */
static void draw_groups(gesso_frame *frame)
{
    const gesso_frame_info *info = drw->info(frame);
    size_t count = 4 * (size_t)info->width * info->height;
    g_autofree float *pixels = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        pixels[i] = (float)info->round / 8;
    drw->draw_background(frame, GESSO_BACKGROUND_WHOLE);
    drw->set_light_group(frame, 1, pixels);
}

TEST(a_realtime_engines_light_groups_are_averaged_over_the_rounds)
{
    const char *engine = puppet((gesso_engine){.understands = GESSO_LIGHT_GROUPS}, draw_groups);
    image frame = render(grey_wall(), text("%s" GROUPED "world: {color: [1, 1, 1]}\nrender: {samples: 64, "
                                           "transparent: false, passes: [light_groups]}",
                                           engine));
    CHECK_NEAR(at(pass(frame, "light_key"), 0, 0)[1], 1.5 / 8, 1e-3);
    CHECK_NEAR(at(pass(frame, "light_fill"), 0, 0)[1], 0, 0);
    CHECK_NEAR(at(pass(frame, "light_default"), 0, 0)[1], 1 - 1.5 / 8, 1e-3);
    CHECK_HAS(failure(model_save(grey_wall(), "wall.glb"), engine), "not below light_group_count");
}

TEST(light_groups_are_refused_where_they_cannot_be_made)
{
    const char *path = model_save(grey_wall(), "wall.glb");
    CHECK_HAS(failure(path, "render: {passes: [light_groups]}"), "engine 'clay' has no light groups");
    CHECK_HAS(failure(path, "lights: {add: {a: {type: point, group: a.b}}}"), "letters, digits and underscores");
    draw(load(path, text("%s" GROUPED, witness(GESSO_LIGHT_GROUPS, NULL))), 1);
    CHECK(witnessed.scene.light_group_count == 0 && witnessed.lights[0].group == 0);
}

static float most_alpha_around(image frame, double x, double y)
{
    float most = 0;
    for (int i = 0; i < 9; i++) {
        div_t step = div(i, 3);
        most = MAX(most, at(frame, x + (step.rem - 1) / 32.0, y + (step.quot - 1) / 32.0)[3]);
    }
    return most;
}

static const char *marked_light(const char *keys)
{
    return text("overlays: [lights]\nlights: {add: {a: {position: [0, 0, 1], direction: [0, 0, -1], %s}}}", keys);
}

TEST(the_overlay_outlines_a_rectangle_and_a_disk_at_their_size)
{

    image rectangle = pass(render(grey_wall(), marked_light("type: rect, dimensions: [1.6, 1.2]")), "overlay");
    CHECK(most_alpha_around(rectangle, 0.8, 0.3) > 0.5 && most_alpha_around(rectangle, -0.6, -0.6) > 0.5);
    CHECK(most_alpha_around(rectangle, 0.55, 0.35) == 0);
    image disk = pass(render(grey_wall(), marked_light("type: disk, size: 1.4")), "overlay");
    CHECK(most_alpha_around(disk, 0.7 * M_SQRT1_2, 0.7 * M_SQRT1_2) > 0.5);
    CHECK(most_alpha_around(disk, 0.7, 0.7) == 0);
}
