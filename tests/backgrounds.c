/* What is behind the objects: a world that is hidden, blurred or replaced, and an output's backdrop. */
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#define LOOKING_OUT                                                                                                    \
    "render: {transparent: false}\n"                                                                                   \
    "camera: {position: [0, 0, 5], target: [%s], orthographic: false, height: null, fov: 10}\n"

static const char *const engines[] = {"clay", "workbench", "eevee", "tracer"};

TEST(a_world_that_is_hidden_or_replaced_still_lights_the_scene)
{
    model *scene = model_new();
    QUAD(scene, "card", "paper", -2, -2, 0, 2, 0);
    model_lambert(scene, "paper", 0.5);
    const char *const ways[] = {"world: {color: [1, 1, 1], visible: false}\n"
                                "background: {top: [0.1, 0.2, 0.3], bottom: [0.1, 0.2, 0.3]}",
                                "world: {color: [1, 1, 1]}\nbackground: {color: [0.1, 0.2, 0.3]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        for (size_t way = 0; way < G_N_ELEMENTS(ways); way++) {
            image frame = render(scene, text("engine: %s\nrender: {transparent: false}\n%s", engines[i], ways[way]));
            CHECK_RGB(at(frame, 0.5, 0), 0.1, 0.2, 0.3, 1e-3);
            if (i >= 2)
                CHECK_RGB(at(frame, -0.5, 0), 0.5, 0.5, 0.5, 0.02);
        }
    }
}

/* Diffusion on a sphere multiplies the first spherical harmonics by exp(-sigma^2). The sky has 1 + x and 1 + y. */
TEST(a_blurred_world_loses_contrast_as_by_diffusion)
{
    model *scene = model_new();
    QUAD(scene, "card", "paper", -1, -1, 1, 1, 0);
    const char *sky = write_sky();
    double kept = exp(-pow(20 * G_PI / 180, 2));
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        const char *profile = text("engine: %s\n%s, blur: 20}\n", engines[i], sky);
        CHECK_NEAR(at(render(scene, text("%s" LOOKING_OUT, profile, "-1, 0, 5")), 0, 0)[0], 1 - kept, 0.01);
        CHECK_NEAR(at(render(scene, text("%s" LOOKING_OUT, profile, "1, 1, 5")), 0, 0)[1], 1 + kept * M_SQRT1_2, 0.04);
    }
}

TEST(a_blurred_sun_keeps_its_energy_and_its_sharp_light)
{
    model *scene = grey_wall();
    const char *sky = write_sky();
    double sigma = 10 * G_PI / 180;
    image sun = render(scene, text("%s, blur: 10}\n" LOOKING_OUT, sky, "0, 0, 6"));
    CHECK_NEAR(at(sun, 0, 0)[2] * 2 * sigma * sigma, 1, 0.05); /* Its irradiance is pi. */
    CHECK_NEAR(difference(render(scene, text(TRACER "%s, blur: 10}", sky)), render(scene, text(TRACER "%s}", sky))), 0,
               0);
}

static const char *write_cutout(void)
{
    static const float pixels[][4] = {
        {0, 0, 0, 0}, {0, 0, 0, 0.25F}, {0.1F, 0.1F, 0.1F, 0.5F}, {0.2F, 0, 0, 0}, {0.3F, 0.3F, 0.3F, 1}};
    return write_row("cutout.exr", 5, pixels);
}

TEST(a_backdrop_has_exactly_its_colour_under_any_view)
{
    const char *const views[] = {"view: standard", "view: raw", "view: agx, exposure: 2",
                                 "view: pbr_neutral, gamma: 2"};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        const char *color = text("-s 'color={%s}'", views[i]);
        image over = converted(write_cutout(), text("%s -s 'output={backdrop: \"#fffe80\", dither: true}'", color));
        CHECK_RGB(pixel(over, 0, 0), 1, 254 / 255.0, 128 / 255.0, 1e-6);
        CHECK(pixel(over, 0, 0)[3] == 1);
        const float *bare = pixel(converted(write_cutout(), color), 4, 0);
        CHECK_RGB(pixel(over, 4, 0), bare[0], bare[1], bare[2], CODE);
    }
}

TEST(shadows_edges_and_added_light_mix_with_a_backdrop_in_linear_light)
{
    image over = converted(write_cutout(), "-s 'output.backdrop=[0.5, 0.5, 0.5]'");
    CHECK_NEAR(pixel(over, 1, 0)[0], encoded(0.75 * 0.5), CODE);
    CHECK_NEAR(pixel(over, 2, 0)[0], encoded(0.1 + 0.5 * 0.5), CODE);
    CHECK_RGB(pixel(over, 3, 0), encoded(0.7), encoded(0.5), encoded(0.5), CODE);
}

TEST(a_backdrop_is_converted_to_the_outputs_profile)
{
    const char *profile = data_path("icc/profiles/DisplayP3-v4.icc");
    image over =
        converted(write_cutout(), text("-s 'output.backdrop=\"#ff0000\"' -s color.output_profile=%s", profile));
    CHECK_RGB(pixel(over, 0, 0), 0.9175, 0.2003, 0.1386, CODE); /* As CSS Color 4 gives sRGB's red in Display P3. */
}

TEST(each_output_has_its_own_backdrop_and_an_exr_keeps_its_alpha)
{
    model *scene = model_new();
    BALL(scene, "ball", "paper", 0, 0, 0, 1);
    write_text("shop.yaml", "extends: product\nengine: clay\nrender: {size: [32, 32]}\n"
                            "outputs: {'*.tif': {output: {backdrop: '#0000ff'}}, 'bare*': {output: {backdrop: null}}}");
    RUN("gesso render %s -p shop.yaml --strict -o a.png -o a.tif -o a.exr -o bare.png", model_save(scene, "ball.glb"));
    CHECK_RGB(pixel(oiio("a.png"), 0, 0), 1, 1, 1, 0);
    CHECK_RGB(pixel(oiio("a.tif"), 0, 0), 0, 0, 1, 0);
    CHECK_RGB(pixel(oiio("a.exr"), 0, 0), 0, 0, 0, 0);
    CHECK(pixel(oiio("a.exr"), 0, 0)[3] == 0 && pixel(oiio("bare.png"), 0, 0)[3] == 0);

    need_program("ffmpeg");
    RUN("gesso render ball.glb -p shop.yaml -f 1-2 -o a.mov -o a.webm");
    RUN("ffmpeg -v error -i a.mov -frames:v 1 -pix_fmt rgba movie.png");
    CHECK_RGB(pixel(oiio("movie.png"), 0, 0), 1, 1, 1, CODE);
    CHECK(pixel(oiio("movie.png"), 0, 0)[3] == 1);
    CHECK(!*RUN("ffprobe -v error -show_entries stream_tags=alpha_mode -of default=nw=1 a.webm"));
}

TEST(an_edit_to_the_background_gives_the_picture_of_a_new_renderer)
{
    const char *const edits[][2] = {{"blur", "20"}, {"blur", "5"}, {"blur", "0"}, {"visible", "false"}};
    const char *path = model_save(grey_wall(), "wall.glb");
    const char *sky = write_sky();
    for (size_t i = 2; i < G_N_ELEMENTS(engines); i++) {
        const char *start = text("engine: %s\n" LOOKING_OUT "%s", engines[i], "0, 0, 6", sky);
        gesso_renderer *renderer = load(path, text("%s}", start));
        for (size_t n = 0; n < G_N_ELEMENTS(edits); n++) {
            CHECK(gesso_renderer_set(renderer, text("world.%s", edits[n][0]), edits[n][1]));
            image fresh = draw(load(path, text("%s, %s: %s}", start, edits[n][0], edits[n][1])), 1);
            CHECK_NEAR(difference(draw(renderer, 1), fresh), 0, 0);
        }
    }
}
