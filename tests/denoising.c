/* `render.denoise` and the compositor's `denoise`. Where Open Image Denoise is not built in, most of these skip. */
#include "imbuf/denoise.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#define NOISY TRACER "world: {color: [1, 1, 1]}\nrender: {samples: 4, passes: [%s], denoise: %s}\n"

static bool has_denoiser(void)
{
    return exists(build_path(".libs/" GESSO_HOME_NAME "/" DENOISER_MODULE));
}

static void need_denoiser(void)
{
    if (!has_denoiser())
        skip("Gesso was configured without Open Image Denoise");
}

/* The black ball, of radius 0.4, touches the wall of albedo 0.5. */
static model *ball_on_wall(void)
{
    model *scene = grey_wall();
    BALL(scene, "ball", "black", 0, 0, 0.4F, 0.4F);
    model_lambert(scene, "black", 0);
    return scene;
}

/* The root mean square of the error on the wall. A ball hides (radius / distance)³ of the sky from a plane that it
 * touches, by the form factor of a sphere. */
static double error_on_wall(image frame)
{
    double sum = 0;
    int count = 0;
    for (int row = 0; row < frame.height; row++) {
        for (int column = 0; column < frame.width; column++) {
            double apart = hypot(2 * (column + 0.5) / frame.width - 1, 2 * (row + 0.5) / frame.height - 1);
            if (apart < 0.45)
                continue;
            sum += pow(pixel(frame, column, row)[0] - 0.5 * (1 - pow(0.4 / hypot(apart, 0.4), 3)), 2);
            count++;
        }
    }
    return sqrt(sum / count);
}

TEST(denoising_nears_the_truth_and_leaves_other_passes_alone)
{
    need_denoiser();
    const char *passes = "normal, crypto_object";
    image noisy = render(ball_on_wall(), text(NOISY, passes, "false"));
    image clean = render(ball_on_wall(), text(NOISY, passes, "true"));
    CHECK_NEAR(error_on_wall(clean), 0, 0.3 * error_on_wall(noisy));
    CHECK_NEAR(difference(pass(clean, "normal"), pass(noisy, "normal")), 0, 0);
    CHECK_NEAR(difference(matte(clean, "crypto_object", "ball"), matte(noisy, "crypto_object", "ball")), 0, 0);
}

TEST(an_outline_keeps_its_alpha_and_the_void_stays_empty)
{
    need_denoiser();
    model *scene = model_new();
    BALL(scene, "ball", "any", 0, 0, 0, 0.6F);
    image noisy = render(scene, text(NOISY, "", "false"));
    image clean = render(scene, text(NOISY, "", "true"));
    int changed = 0;
    for (int i = 0; i < clean.width * clean.height; i++)
        changed += clean.pixels[i][3] != noisy.pixels[i][3];
    CHECK_NEAR(changed, 0, 0);
    CHECK_RGB(at(clean, 0.7, 0), 0, 0, 0, 0);
}

TEST(a_noisy_alpha_is_denoised_too)
{
    need_denoiser();
    const double opacity = 0.4;
    const int samples = 8;
    g_autoptr(imbuf) shadow = imbuf_new(SIDE, SIDE, 4, IMBUF_FLOAT, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    float(*pixels)[4] = shadow->pixels;
    for (int i = 0; i < SIDE * SIDE; i++) {
        memset(pixels[i], 0, sizeof pixels[i]);
        for (int n = 0; n < samples; n++)
            pixels[i][3] += g_rand_double(random) < opacity ? 1.0F / (float)samples : 0;
    }
    g_autoptr(layered_image) no_guides = layered_new();
    const denoise_options options = {denoiser_load(build_path(".libs/" GESSO_HOME_NAME), NULL), no_guides};
    REQUIRE(options.module && imbuf_denoise(shadow, &options, NULL), "denoising failed");
    double squares = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        squares += pow(pixels[i][3] - opacity, 2);
    double binomial_deviation = sqrt(opacity * (1 - opacity) / samples);
    CHECK_NEAR(sqrt(squares / (SIDE * SIDE)), 0, 0.2 * binomial_deviation);
}

TEST(the_compositor_denoises_as_the_renderer_does)
{
    need_denoiser();
    need_program("oiiotool");
    model_save(ball_on_wall(), "shot.glb");
    const char *start = "gesso render shot.glb -e tracer -s 'render={size: [48, 48], samples: 4}'";
    RUN("%s -s 'render.passes=[albedo, normal]' -o noisy.exr", start);
    RUN("%s -s render.denoise=true -o direct.exr", start);
    write_text("graph.yaml", "nodes: {shot: {type: read, file: noisy.exr}, clean: {type: denoise, input: shot},\n"
                             "out: {type: write, input: clean}}");
    RUN("gesso comp graph.yaml -o later.exr");
    CHECK_NEAR(difference(stored("later.exr"), stored("direct.exr")), 0, 1e-3);
    CHECK(difference(stored("later.exr"), stored("noisy.exr")) > 0.02);
    CHECK_HAS(RUN("oiiotool --info -v later.exr"), "albedo.R");
    CHECK_HAS(RUN("oiiotool --info -v direct.exr"), "channel list: R, G, B, A\n");
}

TEST(a_realtime_engine_ignores_denoising)
{
    image plain = render(ball_on_wall(), "engine: clay");
    CHECK_NEAR(difference(render(ball_on_wall(), "engine: clay\nrender: {denoise: true}"), plain), 0, 0);
}

TEST(without_the_denoiser_the_message_says_how_to_get_it)
{
    g_autoptr(GError) error = NULL;
    REQUIRE(!denoiser_load(".", &error), "an empty folder has a denoiser");
    CHECK_HAS(error->message, "--with-oidn=PREFIX");
    if (!has_denoiser())
        CHECK_HAS(failure(model_save(ball_on_wall(), "shot.glb"), text(NOISY, "", "true")), error->message);
}
