/* The engine `splats`, against a plain rasteriser and against formulas. */
#include "tests/support/pictures.h"
#include "tests/support/plain_splats.h"

#define SPLATS "engine: splats\n"

/* The constant harmonic is 1 over this. */
#define ROOT_OF_4_PI 3.5449077F

static const char *save(const char *path, const stored_splat *splats, size_t count)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file, "%s can't be written", path);
    splats_write_header(file, count);
    fwrite(splats, sizeof *splats, count, file);
    fclose(file);
    return path;
}

enum { COUNT = 2000 };

static stored_splat *make_cloud(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    stored_splat *splats = keep(g_new(stored_splat, COUNT));
    for (int i = 0; i < COUNT; i++)
        splats[i] = splats_make(random, 4 * (size_t)COUNT);
    return splats;
}

/* It is red, green or blue, and so wide that it has its whole opacity all over the picture. */
static stored_splat veil(int channel, float opacity, float z)
{
    stored_splat made = {{0, 0, z}, .opacity_logit = logf(opacity / (1 - opacity)), .log_scale = {7, 7, -9}, {1}};
    for (int c = 0; c < 3; c++)
        made.constant[c] = (c == channel ? 0.5F : -0.5F) * ROOT_OF_4_PI;
    return made;
}

/* A faint splat at the threshold, or two at one depth, may fall either way in a few pixels. */
static void check_like(image frame, const stored_splat *splats, double scale, plain_camera camera)
{
    const plain_pixel *plain = keep(splats_rasterise(splats, COUNT, &camera));
    image depths = pass(frame, "depth");
    double worst = 0, mean = 0, other_depths = 0, pixels = frame.width * frame.height;
    for (int i = 0; i < pixels; i++) {
        for (int c = 0; c < 4; c++) {
            worst = fmax(worst, fabs(frame.pixels[i][c] - plain[i].color[c]));
            mean += fabs(frame.pixels[i][c] - plain[i].color[c]) / (4 * pixels);
        }
        other_depths += fabs(depths.pixels[i][0] - (plain[i].depth ? scale * plain[i].depth : 1e10)) > 1e-3;
    }
    CHECK(area(frame) > 0.5);
    CHECK_NEAR(worst, 0, 0.012);
    CHECK_NEAR(mean, 0, 4e-4);
    CHECK_NEAR(other_depths, 0, 4);
}

TEST(splats_match_a_plain_rasteriser_from_each_side_in_both_projections_and_on_each_back_end)
{
    const stored_splat *splats = make_cloud();
    const char *file = save("cloud.ply", splats, COUNT);
    gesso_renderer *renderer =
        load(file, SPLATS "render: {size: [93, 53]}\n"
                          "camera: {position: [0, 1, 2], orthographic: false, fov: 40, turntable: 2}");
    check_like(draw(renderer, 1), splats, 1, (plain_camera){93, 53, {0, 1, 2}, 40});
    check_like(draw(renderer, 2), splats, 1, (plain_camera){93, 53, {0, 1, -2}, 40});
    for (const char *const *backend = each_backend(); *backend; backend++)
        check_like(draw(load(file, text(SPLATS "%scamera: {position: [3, 2, 1]}", *backend)), 1), splats, 1,
                   (plain_camera){SIDE, SIDE, {3, 2, 1}, .span = 2});
}

TEST(a_placed_cloud_takes_its_shapes_and_its_harmonics_along)
{
    const stored_splat *splats = make_cloud();
    save("cloud.ply", splats, COUNT);
    image frame =
        draw(load(model_save(model_new(), "empty.glb"), SPLATS
                  "scene: {add: {a: {file: cloud.ply, position: [5000, 0, 0], rotation: [0, 90, 0], scale: 2}}}\n"
                  "camera: {position: [5004, 2, 0], target: [5000, 0, 0], orthographic: false, fov: 40}"),
             1);
    check_like(frame, splats, 2, (plain_camera){SIDE, SIDE, {0, 1, 2}, 40});
}

TEST(a_crop_of_splats_is_that_part_of_the_whole_frame)
{
    const char *file = save("cloud.ply", make_cloud(), COUNT);
    image whole = draw(load(file, SPLATS), 1), part = draw(load(file, SPLATS "render: {crop: [21, 19, 20, 30]}"), 1);
    for (int i = 0; i < 20 * 30; i++)
        CHECK_RGB(part.pixels[i], pixel(whole, 21 + i % 20, 19 + i / 20)[0], pixel(whole, 21 + i % 20, 19 + i / 20)[1],
                  pixel(whole, 21 + i % 20, 19 + i / 20)[2], 1e-3);
}

/* A green card covers the left, up to the middle of column 40. A red veil is before it, and a blue one behind. */
static image card_between_veils(const char *profile)
{
    save("front.ply", (stored_splat[]){veil(0, 0.25F, 1)}, 1);
    save("back.ply", (stored_splat[]){veil(2, 0.8F, -1)}, 1);
    model *scene = model_new();
    QUAD(scene, "card", "green", -2, -2, 8.5F / 32, 2, 0);
    model_set(scene, "materials/0/pbrMetallicRoughness/baseColorFactor", "[0, 1, 0, 1]");
    model_set(scene, "materials/0/extensions/KHR_materials_unlit", "{}");
    return render(scene, text(SPLATS "scene: {add: {front: {file: front.ply}, back: {file: back.ply}}}\n%s", profile));
}

TEST(splats_mix_with_meshes_by_depth_and_their_mattes_add_up_to_alpha)
{
    image frame = card_between_veils("render: {passes: [depth, crypto_asset], samples: 64}");
    CHECK_RGB(at(frame, -0.5, 0), 0.25, 0.75, 0, 2e-3);
    CHECK_RGB(at(frame, 0.7, 0), 0.85 * decoded(0.25 / 0.85), 0, 0.85 * decoded(0.6 / 0.85), 2e-3);
    CHECK_NEAR(pixel(frame, 40, 9)[1], 0.75 / 2, 0.04);
    CHECK_NEAR(at(pass(frame, "depth"), -0.5, 0)[0], 5, 1e-4);
    CHECK_NEAR(at(pass(frame, "depth"), 0.7, 0)[0], 6, 1e-4);
    CHECK_NEAR(at(matte(frame, "crypto_asset", "front"), -0.5, 0)[0], 0.25, 1e-3);
    CHECK_NEAR(at(matte(frame, "crypto_asset", "back"), -0.5, 0)[0], 0, 0);
    CHECK_NEAR(at(matte(frame, "crypto_asset", "back"), 0.7, 0)[0], 0.6, 1e-3);
    image all = matte(frame, "crypto_asset", NULL);
    for (int x = 0; x < SIDE; x++)
        CHECK_NEAR(pixel(all, x, 9)[0], pixel(frame, x, 9)[3], 2e-3);
}

TEST(a_mesh_cuts_a_tilted_splat_where_they_meet)
{
    stored_splat tilted = veil(0, 0.9F, 0);
    tilted.rotation[2] = 0.4F; /* About y, so that its left side comes nearer. */
    save("tilted.ply", &tilted, 1);
    model *scene = model_new();
    QUAD(scene, "card", NULL, -2, -2, 2, 2, 0);
    image frame = render(scene, SPLATS "scene: {add: {set: {file: tilted.ply}}}\nrender: {passes: [crypto_asset]}");
    CHECK_NEAR(area(matte(frame, "crypto_asset", "set")), 0.9 * 2, 0.01);
    CHECK_NEAR(center(matte(frame, "crypto_asset", "set"), 0), -0.5, 0.01);
}

TEST(holdouts_cut_splats_and_the_background_shows_through_them)
{
    const char *opaque = "render: {transparent: false}\nworld: {color: [0, 1, 0]}\n";
    image frame = card_between_veils(text("%sobjects: {card: {holdout: true}}", opaque));
    CHECK_RGB(at(frame, -0.5, 0), 0.25, 0, 0, 2e-3);
    CHECK_NEAR(at(frame, -0.5, 0)[3], 0.25, 2e-3);
    CHECK_NEAR(at(frame, 0.7, 0)[1], 0.15, 2e-3);
    CHECK_NEAR(at(frame, 0.7, 0)[3], 1, 2e-3);
    frame = card_between_veils("objects: {front: {holdout: true}, back: {camera: false}}");
    CHECK_RGB(at(frame, -0.5, 0), 0, 0.75, 0, 2e-3);
    CHECK_NEAR(at(frame, -0.5, 0)[3], 0.75, 2e-3);
    CHECK_NEAR(at(frame, 0.7, 0)[3], 0, 0);
}

#define FLAT_FILE(more, rows)                                                                                          \
    "ply\r\nformat ascii 1.0\r\nelement vertex 4\r\nproperty double x\r\nproperty double y\r\nproperty double z\r\n"   \
    "property float rot_0\r\nproperty float rot_1\r\nproperty float rot_2\r\nproperty float rot_3\r\n"                 \
    "property float f_dc_0\r\nproperty float f_dc_1\r\nproperty float f_dc_2\r\nproperty float scale_0\r\n"            \
    "property float scale_1\r\nproperty float " more "\r\nend_header\r\n" rows
#define ROWS                                                                                                           \
    "0 0 0 1 0 0 0 0 nan 0 0 0 9\r\n"                                                                                  \
    "nan 0 0 1 0 0 0 0 0 0 9 9 9\r\n0 0 0 1 0 0 0 0 0 0 nan 0 9\r\n0.5 0 0 2 0 0 0 0 0 0 -2 -3 0\r\n"

TEST(flat_splats_in_a_text_file_are_drawn_and_those_with_nan_are_not)
{
    const char *file = write_text("flat.ply", FLAT_FILE("opacity", ROWS));
    double low_pass = 0.3 / (32 * 32), cut = 1 - 2.0 / 255; /* What lies above 1/255, at an opacity of a half. */
    image frame = draw(load(file, SPLATS), 1);
    CHECK_NEAR(area(frame), cut * G_PI * sqrt((exp(-4) + low_pass) * (exp(-6) + low_pass)), 1e-4);
    CHECK_NEAR(center(frame, 0), 0.5, 1e-3);
    frame = draw(load(file, SPLATS "engines: {splats: {antialiased: true, size: 0.5}}"), 1);
    CHECK_NEAR(area(frame), cut * G_PI * exp(-5) / 4, 5e-5);
    CHECK_HAS(failure(write_text("odd.ply", FLAT_FILE("weight", ROWS)), SPLATS), "but these lack opacity");
}

TEST(other_engines_show_splats_as_coloured_points)
{
    const char *file = save("one.ply", (stored_splat[]){veil(0, 0.5F, 0)}, 1);
    const float *seen = at(draw(load(file, "engine: eevee\nrender: {point_size: 8}"), 1), 0, 0);
    CHECK(seen[0] > 0.5 && seen[1] < 0.05 && seen[2] < 0.05);
}

TEST(a_catcher_lays_its_shadows_on_the_splats_behind_it)
{
    save("back.ply", (stored_splat[]){veil(0, 0.98F, -0.1F)}, 1);
    model *scene = model_new();
    QUAD(scene, "catcher", NULL, -2, -2, 2, 2, 0);
    QUAD(scene, "block", NULL, -1, -0.5F, -0.5F, 0.5F, 1);
    image frame = render(scene, SPLATS "scene: {add: {back: {file: back.ply}}}\nobjects: {catcher: {catcher: true}}\n"
                                       "world: {color: [0, 0, 0]}\n"
                                       "lights: {add: {sun: {type: directional, direction: [1, 0, -1]}}}");
    CHECK_RGB(at(frame, 0.8, 0), 0.98, 0, 0, 0.02);
    CHECK(at(frame, 0.25, 0)[0] < 0.1 * at(frame, 0.8, 0)[0] && at(frame, 0.25, 0)[3] > 0.99);
}

TEST(splats_are_in_the_manifest_and_are_drawn_once_under_any_stack)
{
    save("set.ply", (stored_splat[]){veil(0, 0.5F, 0)}, 1);
    CHECK_HAS(RUN("gesso render set.ply -e splats -s 'render={size: [8, 8], passes: [crypto_object]}' -o set.exr && "
                  "gesso matte set.exr --list"),
              "set");
    CHECK_NEAR(at(draw(load("set.ply", SPLATS "effects: [splats]"), 1), 0, 0)[3], 0.5, 1e-3);
}
