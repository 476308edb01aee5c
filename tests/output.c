/* Rendered files, as other programs read them. */
#include "tests/support/model.h"

static void render_card(const char *options)
{
    need_program("oiiotool");
    model *scene = model_new();
    QUAD(scene, "card", NULL, 0, -9, 9, 9, 0);
    RUN("gesso render %s -s 'render.size=[16, 8]' -s 'camera={position: [0, 0, 5], target: [0, 0, 0]}' "
        "-s 'world.color=[0.5, 0.2, 2]' %s",
        model_save(scene, "card.glb"), options);
}

static const char *dump(const char *path)
{
    return RUN("oiiotool --no-autopremult --info -v --dumpdata '%s'", path);
}

TEST(a_png_has_srgb_codes_in_8_or_16_bits)
{
    render_card("-o a.png");
    CHECK_HAS(dump("a.png"), "Pixel (0, 0): 188 124 255 (");
    render_card("-s output.depth=16 -s color.exposure=-1 -o b.png");
    CHECK_HAS(dump("b.png"), "Pixel (0, 0): 35199 22881 65535 (");
    render_card("-s color.view=raw -o c.png");
    CHECK_HAS(dump("c.png"), "Pixel (0, 0): 128 51 255 (");
}

TEST(an_exr_is_linear_and_has_depth_and_its_windows)
{
    render_card("-s color.exposure=3 -s 'render={passes: [depth], fps: 24000/1001, overscan: [2, 0], crop: [-2, 1, 15, "
                "4]}' -o a.exr");
    const char *file = dump("a.exr");
    CHECK_HAS(file, "R (half), G (half), B (half), A (half), Z (float)");
    CHECK_HAS(file, "pixel data origin: x=-2, y=1");
    CHECK_HAS(file, "full/display size: 16 x 8");
    CHECK_HAS(file, "24000/1001");
    CHECK_HAS(file, "Pixel (-2, 1): 0.500000000 0.199951172 2.000000000 1.000000000 10000000000.0");
}

TEST(the_profiles_metadata_stays_text)
{
    for (const char *const *path = (const char *[]){"a.png", "a.exr", NULL}; *path; path++) {
        render_card(text("-s 'output.metadata={shot: sq010 $(x) %%s, artist: Zoë}' -f 1012 -o %s", *path));
        CHECK_HAS(dump(*path), "shot: \"sq010 $(x) %s\"");
        CHECK_HAS(dump(*path), "Zoë");
        CHECK_HAS(dump(*path), "frame: \"1012\"");
    }
}
