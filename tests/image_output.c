/* Writing and resizing images, as other programs then read them. */
#include "tests/support/pictures.h"

TEST(each_format_holds_the_colours_and_says_what_they_are)
{
    image codes = write_colours(), light = oiio("colours.exr");
    RUN("gesso convert colours.exr -s output.quality=100 -s output.exr_type=half -o a.png -o a.TIF -o a.webp -o a.jpg "
        "-o a.hdr -o a.exr");
    CHECK_NEAR(difference(oiio("a.png"), codes), 0, 1e-5);
    CHECK_NEAR(difference(oiio("a.TIF --iccwrite a.icc"), codes), 0, 1e-5);
    CHECK_NEAR(difference(oiio("a.webp"), codes), 0, 1e-5);
    CHECK_NEAR(difference(oiio("a.jpg"), codes), 0, 4 * CODE);
    CHECK_NEAR(difference(oiio("a.hdr"), light), 0, 1 / 128.0);
    CHECK_NEAR(difference(oiio("a.exr"), light), 0, 1 / 2048.0);
    CHECK_NEAR(difference(transicc(codes, "-i a.icc -o '*sRGB'"), codes), 0, CODE / 2);
    CHECK_HAS(RUN("oiiotool --info -v a.exr"), "chromaticities: 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329");
}

TEST(a_file_tagged_with_any_space_reads_back_as_the_same_light)
{
    image codes = write_colours();
    const char *wide = text("-s color.output_profile=%s", data_path("icc/profiles/ProPhoto-v4.icc"));
    const char *aces = text("-s color.view=raw -s %s", write_ocio_config());
    for (const char *const *options =
             (const char *[]){wide, aces, "-s color.view=raw", "-s color.manage.enabled=false", NULL};
         *options; options++) {
        RUN("gesso convert colours.png %s -s 'output={depth: 16, exr_type: float}' -o a.png -o a.tif -o a.exr",
            *options);
        for (const char *const *path = (const char *[]){"a.png", "a.tif", "a.exr", NULL}; *path; path++)
            CHECK_THAT(difference(converted(*path, ""), codes) <= CODE, "%s with %s", *path, *options);
    }
    RUN("gesso convert colours.png %s -s output.quality=100 -o a.webp -o a.jpg", wide);
    CHECK_NEAR(mean_difference(converted("a.webp", ""), codes), 0, 0.02);
    CHECK_NEAR(mean_difference(converted("a.jpg", ""), codes), 0, 0.03);
}

TEST(alpha_is_straight_in_codes_and_over_black_where_there_is_none)
{
    write_row("half.exr", 1, (const float[][4]){{0.25F, 0.1F, 0, 0.5F}});
    RUN("gesso convert half.exr -s output.quality=100 -o a.png -o a.tif -o a.webp -o a.jpg");
    CHECK_RGB(oiio("a.png").pixels[0], encoded(0.5), encoded(0.2), 0, CODE);
    CHECK_RGB(oiio("a.tif").pixels[0], encoded(0.5), encoded(0.2), 0, CODE);
    CHECK_RGB(oiio("a.jpg").pixels[0], encoded(0.25), encoded(0.1), 0, 2 * CODE);
    RUN("gesso convert a.webp -o back.exr");
    CHECK_RGB(oiio("back.exr").pixels[0], 0.25, 0.1, 0, 0.004);
}

TEST(a_png_of_many_compressed_pieces_is_whole)
{
    image noise = oiio("--pattern noise:type=uniform:min=0:max=0.1 1300x1200 3 -d uint8 -o noise.tif --pop noise.tif");
    CHECK_NEAR(difference(converted("noise.tif", ""), noise), 0, 0);
}

TEST(a_checker_halves_to_188_with_any_filter_that_averages)
{
    oiio("--pattern checker:width=1:height=1:color1=0,0,0:color2=1,1,1 32x32 3 -d uint8 -o checker.png");
    for (const char *const *filter = (const char *[]){"cubic", "triangle", "box", NULL}; *filter; filter++) {
        image half = converted("checker.png", text("-s 'convert={size: [16, 0], filter: %s}'", *filter));
        CHECK_NEAR(half.height, 16, 0);
        CHECK_RGB(at(half, 0, 0), 188 / 255.0, 188 / 255.0, 188 / 255.0, 1e-6);
    }
}

TEST(a_transparent_pixels_colour_does_not_bleed)
{
    oiio("--pattern checker:width=1:height=1:color1=0,1,0,0:color2=1,0,0,1 8x8 4 --attrib oiio:UnassociatedAlpha 1 -d "
         "uint8 -o a.png");
    const float *middle = at(converted("a.png", "-s convert.scale=0.5"), 0, 0);
    CHECK_RGB(middle, 1, 0, 0, 0);
    CHECK_NEAR(middle[3], 0.5, CODE);
}

TEST(dither_keeps_the_mean_between_two_codes_and_leaves_exact_ones)
{
    image codes = write_colours();
    CHECK_NEAR(difference(converted("colours.png", "-s output.dither=true"), codes), 0, 1e-5);
    oiio(text("--pattern constant:color=%f 64x64 3 -d float -o flat.exr", decoded(100.3 / 255)));
    image dithered = converted("flat.exr", "-s output.dither=true");
    double sum = 0;
    for (int i = 0; i < 64 * 64; i++)
        sum += 255 * dithered.pixels[i][1];
    CHECK_NEAR(sum / (64 * 64), 100.3, 0.02);
}

/* One pixel doesn't shrink, and is stored plain. The other has a short last chunk, and starts left of the frame. */
TEST(zipped_exr_has_the_bits_of_a_plain_one)
{
    need_program("oiiotool");
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 1);
    model_save(scene, "ball.glb");
    write_text("p.yaml", "engine: clay\noutputs: {none.exr: {output: {exr_compression: none}}, "
                         "zips.exr: {output: {exr_compression: zips}}}");
    for (const char *const *shape =
             (const char *[]){"size: [1, 1]",
                              "size: [33, 35], overscan: [3, 1], passes: [depth, normal, crypto_object]", NULL};
         *shape; shape++) {
        RUN("gesso render ball.glb -p p.yaml -s 'render={%s}' -o none.exr -o zips.exr -o zip.exr", *shape);
        CHECK_HAS(RUN("idiff -fail 0 none.exr zip.exr"), "PASS");
        CHECK_HAS(RUN("idiff -fail 0 none.exr zips.exr"), "PASS");
        CHECK_HAS(RUN("oiiotool --info -v none.exr"), "\"none\"");
        CHECK_HAS(RUN("oiiotool --info -v zips.exr"), "\"zips\"");
    }
    CHECK_HAS(RUN("test $(stat -c %%s zip.exr) -lt $(stat -c %%s none.exr) && echo smaller"), "smaller");
}

TEST(one_render_goes_to_several_outputs_each_by_its_rules)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, 0, 0, 1, 1, 0);
    write_text(
        "p.yaml",
        "render: {size: [16, 16]}\nworld: {color: [0.5, 0.5, 0.5]}\ncolor: {exposure: -1}\n"
        "outputs: {'*_raw.*': {color: {view: raw}}, '*.exr': {output: {exr_type: float, exr_compression: piz}}}");
    RUN("gesso render %s -p p.yaml -o a.png -o b/a_raw.png -o a.exr", model_save(scene, "card.glb"));
    CHECK_NEAR(oiio("a.png").pixels[0][0], encoded(0.25), CODE / 2);
    CHECK_NEAR(oiio("b/a_raw.png").pixels[0][0], 0.25, CODE / 2);
    CHECK_NEAR(oiio("a.exr").pixels[0][0], 0.5, 0);
    CHECK_HAS(RUN("oiiotool --info -v a.exr"), "float openexr");
    CHECK_HAS(RUN("oiiotool --info -v a.exr"), "piz");
    CHECK_FAILS(2, "named twice", "gesso render card.glb -o a.png -o ./a.png");
    CHECK_FAILS(1, "can't be set for one output",
                "gesso render card.glb -s 'outputs={a: {render: {samples: 1}}}' -o a.png");
}
