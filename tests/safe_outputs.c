/* No output replaces what a job reads, no output is taken for current when it isn't, and none is rendered in vain. */
#include "tests/support/pictures.h"

#include <string.h>

#define RENDER "gesso render -e clay -s 'render.size=[16, 16]' "

static const char *write_picture(const char *path, float red)
{
    RUN("gesso convert %s -o '%s' && rm row.exr", write_row("row.exr", 1, (const float[][4]){{red, 0.5F, 0, 1}}), path);
    return path;
}

/* `texture` may be NULL. */
static const char *write_card(const char *path, const char *texture)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, -1, -1, 1, 1, 0);
    if (texture)
        model_add(scene, "images", text("{'uri': '%s'}", texture));
    return model_save(scene, path);
}

/* The command must be refused, name the file, and leave every file as it was. */
static void check_refused(const char *name, const char *command)
{
    const char *list = "find . -type f -exec cksum {} + | sort", *before = RUN("%s", list);
    CHECK_FAILS(2, name, "%s", command);
    CHECK_THAT(strcmp(before, RUN("%s", list)) == 0, "this changed a file: %s", command);
}

TEST(no_output_replaces_a_texture_however_its_path_is_spelt)
{
    write_card("asset/crate.glb", "crate.png");
    write_picture("asset/crate.png", 1);
    RUN("ln -s asset alias && ln asset/crate.png hard.png && ln -s asset/crate.png soft.png");
    for (const char *const *output = (const char *[]){"'asset/{scene}.png'", "alias/crate.png", "hard.png", "soft.png",
                                                      "$PWD/alias/../asset//crate.png", "new/../asset/crate.png", NULL};
         *output; output++)
        check_refused("crate.png", text(RENDER "asset/crate.glb -o other.png -o %s", *output));
    check_refused("crate.png", RENDER "asset/crate.glb -o a.png --contact-sheet asset/crate.png");
    check_refused("crate.png", "gesso farm export asset/crate.glb -o asset/crate.png --job job");
}

TEST(no_scene_of_a_batch_replaces_the_texture_of_another)
{
    write_card("a.glb", NULL);
    write_card("b.glb", NULL);
    write_picture("b.png", 1);
    write_text("c.mtl", "newmtl paint\nmap_d b.png\n");
    write_text("c.obj", "mtllib c.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    check_refused("c.obj names", RENDER "a.glb b.glb c.obj -o '{scene}.png'");

    write_text("c.mtl", "newmtl paint\nmap_Ns -bm 0.5 -clamp on b.png\n");
    write_text("c.obj", "mtllib c.mtl\nusemtl paint\nv 0 0 0\nf 1 2 99\n");
    check_refused("c.obj names", RENDER "b.glb c.obj -o '{scene}.png'");

    write_text("damaged.gltf", "{\"images\": [{\"uri\": \"b.png\"}]}");
    check_refused("damaged.gltf names", RENDER "b.glb damaged.gltf -o '{scene}.png'");
}

TEST(no_output_becomes_a_texture_that_is_missing)
{
    check_refused("lost.png", text(RENDER "%s -o lost.png", write_card("a.glb", "lost.png")));
    write_card("b.glb", NULL);
    write_card("c.glb", NULL);
    CHECK_FAILS(2, "which a.glb names", RENDER "%s b.glb c.glb a.glb -o '{scene}.png'", write_card("lost.glb", NULL));
}

TEST(no_output_replaces_a_file_of_the_profile)
{
    write_card("a.glb", NULL);
    write_picture("sky.exr", 1);
    check_refused("sky.exr", RENDER "a.glb -s world.hdri=sky.exr -o sky.exr");
    check_refused("sky.exr", RENDER "a.glb -s engines.clay.matcap=sky.exr -o sky.exr");
    write_text("look.yaml", "");
    check_refused("look.yaml", RENDER "a.glb -p look.yaml -o a.png --report look.yaml");
}

TEST(no_command_replaces_the_image_that_it_reads)
{
    RUN(RENDER "%s -s 'render.passes=[crypto_object]' -f 1-2 -o 'shot#.exr'", write_card("a.glb", NULL));
    check_refused("shot1.exr", "gesso matte shot1.exr card -o shot1.exr");
    check_refused("--in-place", "gesso convert shot1.exr -o '{scene}.exr'");
    check_refused("shot1.exr",
                  "gesso convert shot2.exr shot1.exr --in-place -o '{scene}.png' --contact-sheet shot1.exr");
    check_refused("shot1.exr", "gesso convert 'shot#.exr' -f 1-2 -o 'shot#.exr'");
    write_text("read.yaml", "nodes: {in: {type: read, file: shot1.exr}, out: {type: write, input: in}}");
    check_refused("shot1.exr", "gesso comp read.yaml -o shot1.exr");
    write_text("write.yaml", "nodes: {in: {type: read, file: shot1.exr}, out: {type: write, input: in},\n"
                             "  again: {type: write, input: in, file: shot1.exr}}");
    check_refused("shot1.exr", "gesso comp write.yaml -o a.png");
}

TEST(converting_in_place_replaces_each_image_and_keeps_its_mode)
{
    write_picture("a#.png", 1);
    RUN("mv a1.png 'a#.png' && chmod 640 'a#.png'");
    write_picture("b.exr", 1);
    RUN("gesso convert 'a#.png' b.exr --in-place -s convert.scale=2");
    CHECK(stored("a#.png").width == 2 && stored("b.exr").width == 2);
    CHECK_HAS(RUN("stat -c %%a 'a#.png'"), "640");
    RUN("gesso convert b.exr --in-place -s convert.scale=2 -o b.exr");
    CHECK(stored("b.exr").width == 4);
    RUN("gesso convert b.exr -s output.depth=16 -o deep.png && gesso convert deep.png --in-place");
    CHECK(read_file("deep.png", NULL)[24] == 16); /* The bit depth, in PNG's header. */
    check_refused("b.exr", "gesso convert 'a#.png' --in-place -s world.hdri=b.exr -o b.exr");
}

TEST(outputs_that_meet_in_any_frame_or_through_a_link_are_refused)
{
    write_card("shot1.glb", NULL);
    write_card("shot11.glb", NULL);
    check_refused("frame 11 of shot1.glb", RENDER "shot1.glb shot11.glb -f 1-12 -o 'out/{scene}#.png'");
    check_refused("10.png", RENDER "shot1.glb -f 1-10 -o '#.png' -o '##.png'");
    RUN("mkdir out && ln -s out alias");
    check_refused("a.png", RENDER "shot1.glb -o out/a.png -o alias/a.png");
}

/* The statuses of the outputs, by their first letters. */
static const char *skipping(const char *command)
{
    RUN("%s --skip-existing --report report", command);
    json_t *lines = read_json_lines("report");
    char *letters = keep(g_malloc0(json_array_size(lines) + 1));
    for (size_t i = 0; i < json_array_size(lines); i++)
        letters[i] = *json_string_value(json_at(lines, text("%zu/status", i)));
    return letters;
}

TEST(an_image_is_skipped_only_if_it_is_whole_and_its_own)
{
    write_card("a.glb", NULL);
    for (const char *const *format = (const char *[]){"png", "exr", "jpg", "webp", "tif", "hdr", NULL}; *format;
         format++) {
        const char *command = text(RENDER "a.glb -f 1-5 -o '#.%s'", *format);
        RUN("%s && f=%s && : >1.$f && truncate -s -20 2.$f && cp 5.$f 3.$f && rm 4.$f", command, *format);
        CHECK_HAS(text("%s %s", *format, skipping(command)), " wwwws");
        CHECK_HAS(skipping(command), "sssss");
    }
}

TEST(an_image_is_made_again_when_its_scene_textures_or_settings_change)
{
    write_card("a.glb", "a.png");
    write_picture("a.png", 1);
    write_picture("sky.exr", 1);
    write_text("b.mtl", "newmtl paint\nmap_Kd a.png\n");
    write_text("b.obj", "mtllib b.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write_card("c.glb", NULL);
    const char *command = RENDER "a.glb b.obj c.glb -s world.hdri=sky.exr -o 'out/{scene}.png'";
    RUN("%s && touch ./*.* ", command);
    CHECK_HAS(skipping(text("%s -s render.threads=1", command)), "sss");
    write_picture("a.png", 0);
    CHECK_HAS(skipping(command), "wws");
    RUN("echo 'Kd 1 0 0' >>b.mtl");
    CHECK_HAS(skipping(command), "sws");
    write_card("c.glb", "a.png");
    CHECK_HAS(skipping(command), "ssw");
    write_picture("sky.exr", 0);
    CHECK_HAS(skipping(command), "www");
    CHECK_HAS(skipping(text("%s -s camera.azimuth=10", command)), "www");
}

TEST(a_conversion_is_made_again_when_its_image_changes)
{
    write_picture("1.exr", 1);
    write_picture("2.exr", 1);
    const char *command = "gesso convert '#.exr' -f 1-2 -o '#.png'";
    RUN("%s", command);
    write_picture("2.exr", 0);
    CHECK_HAS(skipping(command), "sw");
}

TEST(a_movie_is_skipped_only_if_it_has_all_its_frames)
{
    need_program("ffmpeg");
    const char *command = text(RENDER "%s -o a.mp4 -o a.mov -o a.webm", write_card("a.glb", NULL));
    RUN("%s -f 1-2", command);
    CHECK_HAS(skipping(text("%s -f 1-4", command)), "www");
    CHECK_HAS(skipping(text("%s -f 1-4", command)), "sss");
    RUN("truncate -s -30 a.mp4 && truncate -s -1500 a.mov && truncate -s -90 a.webm");
    CHECK_HAS(skipping(text("%s -f 1-4", command)), "www");
}

TEST(an_output_that_cannot_be_written_fails_before_any_frame_is_drawn)
{
    write_card("a.glb", NULL);
    write_card("b.glb", NULL);
    write_text("a", "a file, where a folder is needed");
    outcome result = shell(RENDER "a.glb --trace -o fine.png -o a/deep/1.png");
    CHECK(result.status == 1 && strstr(result.errors, "a/deep/1.png") && !strstr(result.errors, "draws"));
    CHECK_FAILS(1, "1 of 2 inputs failed", RENDER "a.glb b.glb -o '{scene}/1.png'");
    CHECK(exists("b/1.png"));
    CHECK_FAILS(1, "a/report", RENDER "b.glb -o unreported.png --report a/report");
    CHECK_FAILS(1, "a/sheet.png", RENDER "b.glb -o unreported.png --contact-sheet a/sheet.png");
    CHECK(!exists("unreported.png"));
}
