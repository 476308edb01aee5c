/* Movies, as ffmpeg reads them. */
#include "tests/support/pictures.h"

#include <string.h>

enum { PATCHES = 12, PATCH = 32 };

static const char *const movies[] = {"a.mp4", "a.mov", "a.webm", NULL};

static void write_patches(float alpha)
{
    static const float light[PATCHES][3] = {{0},
                                            {0.003F, 0.003F, 0.003F},
                                            {0.02F, 0.02F, 0.02F},
                                            {0.18F, 0.18F, 0.18F},
                                            {0.6F, 0.6F, 0.6F},
                                            {1, 1, 1},
                                            {1},
                                            {0, 1},
                                            {0, 0, 1},
                                            {0.55F, 0.3F, 0.22F},
                                            {0.05F, 0.3F, 0.4F},
                                            {0.8F, 0.6F, 0.02F}};
    need_program("ffmpeg"), need_program("oiiotool");
    float row[PATCHES * PATCH][4];
    for (int i = 0; i < 4 * PATCHES * PATCH; i++)
        row[i / 4][i % 4] = alpha * (i % 4 == 3 ? 1 : light[i / 4 / PATCH][i % 4]);
    RUN("oiiotool %s --resample %dx%d -o patches.exr", write_row("row.exr", PATCHES * PATCH, (const float(*)[4])row),
        PATCHES * PATCH, PATCH);
}

static void check_patches(const char *movie, const char *options, int channels)
{
    RUN("ffmpeg -v error -y %s -i %s -frames:v 1 -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba decoded.png",
        options, movie);
    image found = stored("decoded.png"), still = stored("1.png");
    for (int i = 0; i < PATCHES * channels; i++) {
        int x = i / channels * PATCH + PATCH / 2;
        CHECK_NEAR(pixel(found, x, PATCH / 2)[i % channels], pixel(still, x, PATCH / 2)[i % channels], 2 * CODE);
    }
}

TEST(each_movie_has_the_colours_of_the_png_and_says_how_they_are_coded)
{
    write_patches(1);
    RUN("gesso convert patches.exr -f 1-3 -s render.fps=24000/1001 -o '#.png' -o a.mp4 -o a.mov -o a.webm");
    for (int i = 0; movies[i]; i++) {
        check_patches(movies[i], "", 3);
        const char *facts = RUN("ffprobe -v error -count_frames -show_streams -show_format %s", movies[i]);
        for (const char *const *fact =
                 (const char *[]){(const char *[]){"codec_name=h264", "profile=4444", "codec_name=vp9"}[i],
                                  "color_space=bt709", "color_primaries=bt709", "color_transfer=iec61966-2-1",
                                  "nb_read_frames=3", "r_frame_rate=24000/1001", "Software: Gesso", NULL};
             *fact; fact++)
            CHECK_HAS(facts, *fact);
        if (!g_str_has_suffix(movies[i], ".mov")) /* ProRes is always in limited range, and has no flag for that. */
            CHECK_HAS(facts, "color_range=tv");
    }
}

TEST(a_movie_of_exrs_has_their_rate_unless_one_is_set)
{
    write_patches(1);
    RUN("oiiotool patches.exr --attrib:type=rational framesPerSecond 30000/1001 -o ntsc.exr "
        "--attrib:type=rational framesPerSecond 1/2000000000 -o absurd.exr");
    const char *const cases[][2] = {{"ntsc.exr", "30000/1001"},
                                    {"ntsc.exr -s render.fps=24", "24/1"},
                                    {"patches.exr", "24/1"},
                                    {"absurd.exr", "24/1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_HAS(RUN("gesso convert %s -f 1-3 -o a.mov && ffprobe -v error -show_streams a.mov", cases[i][0]),
                  text("r_frame_rate=%s", cases[i][1]));
}

TEST(prores_and_webm_keep_straight_alpha)
{
    write_patches(0.5F);
    RUN("gesso convert patches.exr -o 1.png -o a.mov -o a.webm");
    check_patches("a.mov", "", 4);
    check_patches("a.webm", "-c:v libvpx-vp9", 4);
}

TEST(a_movie_may_have_an_odd_size_and_any_name)
{
    write_patches(1);
    RUN("gesso convert patches.exr -s 'convert.size=[33, 17]' -o './-y: %%d $(x).MP4'");
    CHECK_HAS(RUN("cat ./-y* >a.mp4 && ffprobe -v error -show_streams a.mp4"), "width=34\nheight=18");
}

TEST(a_movie_that_fails_leaves_the_old_one)
{
    write_patches(1);
    write_text("a.mp4", "old");
    CHECK_FAILS(1, "2.exr", "cp patches.exr 1.exr && gesso convert '#.exr' -f 1-2 -o a.mp4");
    write_text("bin/ffmpeg", "#!/bin/sh\necho no such encoder >&2\nexit 1\n");
    CHECK_FAILS(1, "ffmpeg failed: no such encoder",
                "chmod +x bin/ffmpeg && PATH=$PWD/bin:$PATH gesso convert patches.exr -o a.mp4");
    write_text("bin/ffmpeg", "#!/bin/sh\ncat >/dev/null\n");
    CHECK_FAILS(1, "wrote 0 of 1 frames", "PATH=$PWD/bin:$PATH gesso convert patches.exr -o a.mp4 </dev/null");
    CHECK(strcmp(read_file("a.mp4", NULL), "old") == 0);
}

TEST(a_movie_is_tagged_with_the_primaries_and_the_curve_of_its_display)
{
    write_patches(1);
    const char *const cases[][4] = {{"DisplayP3-v4.icc", "bt709", "smpte432", "iec61966-2-1"},
                                    {"Rec2020-v4.icc", "bt2020nc", "bt2020", "bt709"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RUN("gesso convert patches.exr -s color.output_profile=%s -o 1.png -o a.mp4 -o a.mov -o a.webm",
            data_path(text("icc/profiles/%s", cases[i][0])));
        for (int n = 0; movies[n]; n++) {
            const char *facts = RUN("ffprobe -v error -show_streams %s", movies[n]);
            CHECK_HAS(facts, text("color_space=%s\n", cases[i][1]));
            CHECK_HAS(facts, text("color_primaries=%s\n", cases[i][2]));
            CHECK_HAS(facts, text("color_transfer=%s\n", cases[i][3]));
            check_patches(movies[n], "", 3);
        }
    }
    CHECK_FAILS(1, "no tag for the primaries", "gesso convert patches.exr -s color.output_profile=%s -o a.mp4",
                data_path("icc/profiles/ProPhoto-v4.icc"));
}
