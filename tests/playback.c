/* Which of a file's animations play. */
#include "tests/support/view.h"

/* A clip that moves each of two cards to this x over one second. With 0, its channel leaves the card at rest. */
static void add_clip(model *scene, const char *name, float first_x, float second_x)
{
    int clip = model_add(scene, "animations", text("{'name': '%s'}", name));
    int times = model_floats(scene, "SCALAR", 2, (float[]){0, 1});
    for (int card = 0; card < 2; card++) {
        int values = model_floats(scene, "VEC3", 2, (float[]){0, 0, 0, card ? second_x : first_x, 0, 0});
        model_add(scene, text("animations/%d/samplers", clip), text("{'input': %d, 'output': %d}", times, values));
        model_add(scene, text("animations/%d/channels", clip),
                  text("{'sampler': %d, 'target': {'node': %d, 'path': 'translation'}}", card, card));
    }
}

static const char *write_scene(void)
{
    model *scene = model_new();
    QUAD(scene, "first", NULL, -0.1F, -0.1F, 0.1F, 0.1F, 0);
    QUAD(scene, "second", NULL, -0.1F, -0.1F, 0.1F, 0.1F, 0);
    add_clip(scene, "rest", 0, 0);
    add_clip(scene, "right", 1, 0);
    add_clip(scene, "both", -2, -2);
    add_clip(scene, "other", 0, 3);
    return model_save(scene, "clips.glb");
}

static void check_ends(const char *profile, double first_x, double second_x)
{
    gesso_renderer *renderer = load(write_scene(), profile);
    double first[12] = {0}, second[12] = {0};
    CHECK(gesso_renderer_locate(renderer, "first", 25, first) && gesso_renderer_locate(renderer, "second", 25, second));
    CHECK_NEAR(first[3], first_x, 1e-6);
    CHECK_NEAR(second[3], second_x, 1e-6);
}

TEST(clips_play_together_except_one_that_moves_what_an_earlier_one_does)
{
    check_ends("", 1, 3);
}

TEST(the_profile_picks_one_clip_several_or_none)
{
    check_ends("scene: {animation: both}", -2, -2);
    check_ends("scene: {animation: [both, 1]}", 1, -2);
    check_ends("scene: {animation: none}", 0, 0);
    CHECK_HAS(failure(write_scene(), "scene: {animation: [right, bot]}"), "the nearest is 'both'");
}
