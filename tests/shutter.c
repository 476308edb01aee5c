/* Motion blur in realtime engines, whose rounds are posed across the shutter. */
#include "tests/support/engine.h"
#include "tests/support/lit.h"

#define OPEN "render: {shutter: 1, passes: [depth, motion, crypto_object]}\n"

/* In frame 2 its right edge passes x = 0, at a unit for each frame. */
static const char *sliding_card(void)
{
    model *scene = model_new();
    int card = QUAD(scene, "card", "paper", -4, -2, 0, 2, 1);
    model_animate(scene, card, "translation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 2 / 24.0F}),
                  model_floats(scene, "VEC3", 2, (float[]){-1, 0, 0, 1, 0, 0}));
    return model_save(scene, "sliding.glb");
}

TEST(a_moving_edge_and_its_matte_cover_by_the_time_that_they_spend_there)
{
    const char *const profiles[] = {"engine: clay\n", "engine: workbench\n", EEVEE, "device: {visibility: device}\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        image frame = draw(load(sliding_card(), text("%s" OPEN, profiles[i])), 2);
        image card = matte(frame, "crypto_object", "card");
        for (int column = 8; column < SIDE; column += 5) {
            CHECK_NEAR(pixel(frame, column, 20)[3], CLAMP(0.5 - (column - 31.5) / 32, 0, 1), 1.0 / 16);
            CHECK_NEAR(pixel(card, column, 20)[0], pixel(frame, column, 20)[3], 1e-3);
        }
    }
}

TEST(data_passes_and_overlays_are_those_of_the_frames_own_time)
{
    const char *const names[] = {"depth", "motion", "overlay"};
    image blurred = draw(load(sliding_card(), "overlays: [bounds]\n" OPEN), 2);
    image sharp = draw(load(sliding_card(), "overlays: [bounds]\nrender: {passes: [depth, motion]}"), 2);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        CHECK_THAT(difference(pass(blurred, names[i]), pass(sharp, names[i])) < 1e-3, "%s differs", names[i]);
}

/* An edge 3 in front of the pivot sweeps by the sine of the angle. */
TEST(a_turning_camera_blurs_a_still_scene)
{
    model *scene = model_new();
    QUAD(scene, "card", "paper", -4, -2, 0, 2, 3);
    image frame = render(scene, "render: {shutter: 1, samples: 512}\ncamera: {turntable: 18}");
    CHECK_NEAR(pixel(frame, 40, 32)[3], 0.5 - asin(8.5 / 32 / 3) / (G_PI / 9), 0.02);
}

TEST(a_blurred_frame_is_the_same_after_any_frames_and_has_its_own_camera)
{
    const char *command = text("gesso render %s -s 'render={size: [40, 30], passes: [crypto_object]}' "
                               "-s camera.turntable=20",
                               sliding_card());
    RUN("%s -s render.shutter=0.5 -f 1-3 -o all.#.exr && %s -s render.shutter=0.5 -f 2 -o one.exr && "
        "cmp all.2.exr one.exr && %s -f 2 -o sharp.exr",
        command, command, command);
    need_program("oiiotool");
    CHECK_HAS(RUN("oiiotool --info -v one.exr"), RUN("oiiotool --info -v sharp.exr | grep worldToNDC"));
}

static gesso_frame_info latest;
static double sum_of_times;

static void note_round(gesso_frame *frame)
{
    latest = *drw->info(frame);
    sum_of_times = latest.round ? sum_of_times + latest.time : latest.time;
}

TEST(rounds_share_the_samples_and_only_where_something_blurs)
{
    const char *engine = puppet((gesso_engine){.understands = GESSO_MOTION_BLUR}, note_round);
    draw(load(sliding_card(), text("%srender: {shutter: 0.5, samples: 64}", engine)), 2);
    CHECK(latest.rounds == 16 && latest.samples == 4);
    CHECK_NEAR(sum_of_times / 16, 1 / 24.0, 1e-12);
    CHECK_NEAR(latest.time * 24, 1.25 - 0.5 / 32, 1e-12);
    render(grey_wall(), text("%s" OPEN, engine));
    CHECK(latest.rounds == 1);

    CHECK_HAS(warnings_of(sliding_card(), text("%s" OPEN, puppet((gesso_engine){0}, note_round))),
              "draws no motion blur");
    CHECK(latest.rounds == 1 && latest.time == 0);
}
