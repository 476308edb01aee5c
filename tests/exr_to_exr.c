/* What `convert` and `comp` don't change in an EXR, they keep. OpenImageIO makes the files and compares them. */
#include "tests/support/pictures.h"

#include <string.h>

#define NOISE "oiiotool --pattern noise:type=uniform:min=0:max=90000:seed=1 "
#define COPY_GRAPH "nodes: {in: {type: read, file: in.exr}, out: {type: write, input: in}}"

/* Each line that oiiotool prints of the input's headers must be among those of the output's, and all pixels equal. */
static void check_kept(const char *maker)
{
    need_program("oiiotool");
    RUN("%s", maker);
    write_text("copy.yaml", COPY_GRAPH);
    for (const char *const *command = (const char *[]){"convert in.exr", "comp copy.yaml", NULL}; *command; command++) {
        RUN("gesso %s -o out.exr && oiiotool -a --fail 0 in.exr out.exr --diff", *command);
        const char *after = RUN("oiiotool -a --info -v out.exr");
        g_auto(GStrv) lines = g_strsplit(RUN("oiiotool -a --info -v in.exr | sed '1d; s/^in.exr *//'"), "\n", 0);
        for (char **line = lines; *line; line++)
            CHECK_HAS(after, *line);
    }
}

TEST(floats_and_attributes_are_kept)
{
    check_kept(NOISE "16x16 3 -d float --attrib:type=timecode smpte:TimeCode 01:02:03:04 --attrib take 7 "
                     "--attrib:type=float[3] wind 1,2,3 --compression piz -o in.exr");
}

TEST(a_lone_depth_channel_is_kept)
{
    check_kept(NOISE "16x16 1 --chnames Z -d float -o in.exr");
}

TEST(other_channels_keep_their_types)
{
    check_kept(NOISE "16x16 7 --chnames R,G,B,A,Z,id,mask.Y --divc 90000 -d half -d Z=float -d id=uint32 -o in.exr");
}

TEST(parts_keep_their_windows)
{
    check_kept(NOISE "16x16 4 --origin -2-3 --fullsize 12x12+0+0 --attrib oiio:subimagename beauty "
                     "--pattern noise:seed=2 5x4 1 --chnames Z --origin +3+4 --fullsize 12x12+0+0 "
                     "--attrib oiio:subimagename depth --siappend -d float -o in.exr");
}

TEST(tiles_and_a_lossy_compression_are_not_encoded_again)
{
    check_kept(NOISE "40x40 3 --divc 90000 -d half --tile 16 16 --compression dwaa -o in.exr");
}

TEST(a_grade_changes_the_colour_and_nothing_else)
{
    need_program("oiiotool");
    RUN(NOISE "16x16 4 --chnames R,G,B,Z -d float --attrib take 7 -o in.exr");
    write_text("grade.yaml", "nodes: {in: {type: read, file: in.exr}, up: {type: grade, input: in, exposure: 1},\n"
                             "  out: {type: write, input: up}}");
    RUN("gesso comp grade.yaml -o out.exr && oiiotool --fail 0 in.exr --mulc 2,2,2,1 out.exr --diff");
    CHECK_HAS(RUN("oiiotool --info -v out.exr"), "take: 7");
}

TEST(the_keys_still_choose_the_type_and_the_compression)
{
    need_program("oiiotool");
    RUN(NOISE "16x16 4 --chnames R,G,B,Z -d float -o in.exr && "
              "gesso convert in.exr -s 'output={exr_type: half, exr_compression: piz}' -o out.exr");
    const char *facts = RUN("oiiotool --info -v out.exr");
    CHECK_HAS(facts, "R (half), G (half), B (half), Z (float)");
    CHECK_HAS(facts, "compression: \"piz\"");
}

/* DWA takes any channel named Y for luminance, B44 damages halves, and PXR24 floats. */
TEST(data_passes_are_exact_under_every_compression)
{
    need_program("oiiotool");
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 2000, 0, 1);
    const char *data = "--ch Z,position.X,position.Y,position.Z,normal.X,normal.Y,normal.Z";
    const char *command =
        text("gesso render %s -e clay -s 'render={size: [48, 48], passes: [depth, position, normal]}'",
             model_save(scene, "a.glb"));
    RUN("%s -o exact.exr", command);
    for (const char *const *kind = (const char *[]){"dwaa", "dwab", "b44", "b44a", "pxr24", NULL}; *kind; kind++) {
        RUN("%s -s output.exr_compression=%s -o drawn.exr", command, *kind);
        RUN("gesso convert exact.exr -s output.exr_compression=%s -o converted.exr", *kind);
        RUN("for file in drawn converted; do oiiotool --fail 0 exact.exr %s $file.exr %s --diff || exit; done", data,
            data);
    }
}

/* Rec. 709's red in ACEScg, by the primaries of both and Bradford's adaptation. */
TEST(an_interop_id_names_the_space_and_stays_true)
{
    need_program("oiiotool");
    RUN("oiiotool --pattern constant:color=0.6131,0.0702,0.0206 4x4 3 --attrib colorInteropID lin_ap1_scene -d float "
        "-o in.exr && gesso convert in.exr -o out.png -o out.exr && gesso convert out.exr -o again.png");
    CHECK_RGB(stored("out.png").pixels[0], 1, 0, 0, 2 * CODE);
    CHECK_RGB(stored("again.png").pixels[0], 1, 0, 0, 2 * CODE);
    CHECK_RGB(oiio("out.exr").pixels[0], 1, 0, 0, 0.001);
    CHECK_HAS(RUN("oiiotool --info -v out.exr"), "colorInteropID: \"lin_rec709_scene\"");
    CHECK_FAILS(1, "some_camera",
                "oiiotool in.exr --attrib colorInteropID some_camera -o odd.exr && "
                "gesso convert odd.exr -o odd.png");
}
