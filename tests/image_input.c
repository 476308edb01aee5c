/* Reading images, against what other programs read. */
#include "tests/support/pictures.h"

#include "base/file.h"

#include <string.h>

static GStrv list(const char *pattern)
{
    return keep_with(g_strsplit(g_strchomp(RUN("ls %s", pattern)), "\n", 0), (GDestroyNotify)g_strfreev);
}

/* The power that a PNG's gAMA chunk asks for, or 0. */
static double png_power(const char *path)
{
    size_t size;
    const char *bytes = read_file(path, &size), *chunk = memmem(bytes, size, "gAMA", 4);
    uint32_t gamma = 0;
    return chunk ? 1e5 / GUINT32_FROM_BE(*(uint32_t *)memcpy(&gamma, chunk + 4, 4)) : 0;
}

TEST(every_kind_of_png_reads_as_openimageio_has_it_with_its_gamma)
{
    need_program("oiiotool");
    const char *suite = data_path("pngsuite");
    RUN("gesso convert %s/*.png -o 'ours/{scene}.png'", suite);
    RUN("oiiotool --no-autopremult -d float $(for f in %s/*.png; do echo $f -o $(basename $f .png).exr --pop; done)",
        suite);
    for (char **path = list(text("%s/*.png", suite)); *path; path++) {
        const char *name = keep(file_stem(*path));
        image ours = stored(text("ours/%s.png", name)), theirs = stored(text("%s.exr", name));
        double power = png_power(*path);
        for (int i = 0; i < ours.width * ours.height; i++)
            for (int c = 0; c < 3; c++) {
                float *value = &theirs.pixels[i][c];
                *value = theirs.pixels[i][3] == 0 ? 0 : power > 0 ? (float)encoded(pow(*value, power)) : *value;
            }
        CHECK_THAT(difference(ours, theirs) <= CODE, "%s differs by %g", name, difference(ours, theirs));
    }
}

TEST(exrs_and_environments_convert_as_openimageio_does)
{
    for (char **path = list(text("%s/[CGWt]*.exr %s/*.exr", data_path("exr"), data_path("hdri"))); *path; path++) {
        /* --croptofull forgets that a window may start left of or above the origin. */
        const char *window = g_str_has_suffix(*path, "t15.exr") ? "--cut 481x371-40-40" : "--croptofull";
        image theirs = oiio(text("%s %s --colorconvert linear sRGB --clamp:min=0:max=1", *path, window));
        CHECK_THAT(difference(converted(*path, ""), theirs) <= CODE, "%s differs", *path);
    }
}

TEST(luminance_and_chroma_give_one_picture_whatever_the_chromaticities)
{
    image rec709 = converted(data_path("exr/Rec709_YC.exr"), "-s convert.scale=0.1");
    CHECK_NEAR(mean_difference(converted(data_path("exr/XYZ_YC.exr"), "-s convert.scale=0.1"), rec709), 0, CODE);
    CHECK(at(rec709, 0, 0.3)[0] > 1.3 * at(rec709, 0, 0.3)[1]);       /* The flower is red, */
    CHECK(at(rec709, -0.7, 0.6)[1] > 1.3 * at(rec709, -0.7, 0.6)[2]); /* and the leaves are green. */
}

TEST(nan_and_infinity_never_spread)
{
    write_row("bad.exr", 5,
              (const float[][4]){{0.5F, 0.5F, 0.5F, 1},
                                 {NAN, 0.5F, 0.5F, 1},
                                 {0.5F, 0.5F, 0.5F, 1},
                                 {INFINITY, -INFINITY, 0.5F, 1},
                                 {0, 0, 0, NAN}});
    image shown = converted("bad.exr", "");
    CHECK_RGB(shown.pixels[1], 0, 188 / 255.0, 188 / 255.0, 1e-6);
    CHECK_RGB(shown.pixels[3], 1, 0, 188 / 255.0, 1e-6);
    RUN("gesso convert bad.exr %s %s -s convert.scale=0.6 -o '{scene}.small.exr'",
        data_path("exr/BrightRingsNanInf.exr"), data_path("exr/AllHalfValues.exr"));
    CHECK_NEAR(strtol(RUN("oiiotool --stats *.small.exr | grep -cE '(Nan|Inf)Count:( 0)+ *$'"), NULL, 10), 6, 0);
}

TEST(what_openimageio_writes_reads_as_it_reads_it)
{
    static const char *const files[][2] = {
        {"-d uint8 --compression lzw", "a.tif"},
        {"-d uint16 --tile 16 16 --planarconfig separate", "b.TIFF"},
        {"-d uint8 --ch 1", "grey.tif"},
        {"-d uint8", "ä b.JPG"},
        {"-d uint8 --ch 1", "grey.jpeg"},
        {"-d uint8", "a.webp"},
        {"-d float", "light.tif"},
        {"-d half", "light2.tif"},
        {"", "light.hdr"},
        {"--tile 16 16", "light.exr"},
    };
    need_program("oiiotool");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *name = files[i][1];
        RUN("oiiotool --pattern fill:topleft=0,1,0:topright=1,0,.2:bottomleft=.3,.3,1:bottomright=0,0,0 37x21 3 %s -o "
            "'%s'",
            files[i][0], name);
        image theirs = oiio(text("'%s'", name));
        CHECK_THAT(difference(converted(name, g_str_has_prefix(name, "light") ? "-s color.view=raw" : ""), theirs) <=
                       CODE,
                   "%s differs", name);
    }
}

TEST(every_exr_compression_and_any_part_is_read)
{
    write_colours();
    for (const char *const *kind = (const char *[]){"rle", "zips", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab", NULL};
         *kind; kind++) {
        RUN("oiiotool colours.exr -d half --compression %s -o a.exr", *kind);
        image theirs = oiio("a.exr");
        CHECK_THAT(difference(stored("a.exr"), theirs) == 0, "%s differs", *kind);
    }
    RUN("oiiotool --pattern constant:color=1,0,0 4x4 3 --attrib oiio:subimagename left --pattern constant:color=0,1,0 "
        "4x4 3 "
        "--attrib oiio:subimagename right --siappend -o parts.exr");
    CHECK_RGB(converted("parts.exr", "").pixels[0], 1, 0, 0, 0);
    CHECK_RGB(converted("parts.exr", "-s convert.layer=right").pixels[0], 0, 1, 0, 0);
    CHECK_FAILS(1, "parts.exr: it has no layer 'middle'", "gesso convert parts.exr -s convert.layer=middle -o a.png");
}

TEST(a_jpeg_is_turned_upright)
{
    static const char *const turns[] = {
        "", "--flop", "--rotate180", "--flip", "--transpose", "--rotate90", "--transpose --rotate180", "--rotate270"};
    need_program("oiiotool");
    for (int i = 0; i < 8; i++) {
        RUN("oiiotool --pattern fill:topleft=0,1,0:topright=1,0,0:bottomleft=0,0,1:bottomright=0,0,0 24x16 3 "
            "--orientation %d -o a.jpg",
            i + 1);
        CHECK_THAT(difference(converted("a.jpg", ""), oiio(text("a.jpg %s --origin +0+0 --fullpixels", turns[i]))) <=
                       CODE,
                   "orientation %d", i + 1);
    }
}

TEST(embedded_profiles_are_honoured_as_lcms_does)
{
    for (char **path = list(text("%s/*.*", data_path("icc/images"))); *path; path++) {
        const char *few = "--resample:interp=0 24x24";
        image codes = oiio(text("%s --iccwrite own.icc %s", *path, few));
        RUN("gesso convert %s -o ours.png", *path);
        CHECK_THAT(difference(oiio(text("ours.png %s", few)), transicc(codes, "-t0 -i own.icc -o '*sRGB'")) <= CODE,
                   "%s differs", *path);
    }
    CHECK_RGB(at(converted(data_path("icc/images/rgb-to-gbr-test.png"), ""), 0, 0.95), 1, 0, 0,
              0.02); /* Behind "RED". */
}

TEST(cmyk_goes_through_its_profile)
{
    need_program("jpgicc");
    write_colours();
    RUN("oiiotool colours.png --resample:interp=0 21952x16 -o a.jpg -d uint8 -o a.tif");
    RUN("jpgicc -e -q100 -o %s a.jpg inks.jpg", press_profile());
    RUN("tificc -e -o %s a.tif inks.tif && tificc -w32 -c0 inks.tif back.tif", press_profile());
    CHECK_NEAR(difference(converted("inks.tif", ""), oiio("back.tif --clamp:min=0:max=1")), 0, CODE);
    CHECK_NEAR(mean_difference(converted("inks.jpg", ""), converted("inks.tif", "")), 0, CODE);
}

TEST(a_profile_overrides_a_files_space_by_name)
{
    image codes = write_colours();
    for (char **path = list(text("%s/[ADPR]*.icc %s/sRGB*", data_path("icc/profiles"), data_path("icc/profiles")));
         *path; path++)
        CHECK_THAT(
            difference(converted("colours.png", text("-s 'color.inputs={\"*\": data, \"COL*.png\": %s}'", *path)),
                       transicc(codes, text("-t0 -i %s -o '*sRGB'", *path))) <= CODE,
            "%s differs", *path);
    CHECK_NEAR(difference(converted("colours.png", "-s 'color={view: raw, inputs: {colours.png: linear}}'"), codes), 0,
               1e-5);
    CHECK_FAILS(1, "'ACEScg' is not srgb, linear, data",
                "gesso convert colours.png -s 'color.inputs={a: ACEScg}' -o a.png");
}

TEST(a_bad_image_is_named_with_its_cause_and_costs_no_old_file)
{
    write_colours();
    write_text("kept.png", "old");
    for (const char *const *type = (const char *[]){"png", "exr", "jpg", "webp", "tif", "hdr", NULL}; *type; type++) {
        size_t size;
        RUN("gesso convert colours.png -s 'convert.size=[90, 40]' -o whole.%s", *type);
        const char *bytes = read_file(text("whole.%s", *type), &size);
        for (size_t tenths = 0; tenths < 10; tenths += 3) {
            const char *cut = write_bytes(text("cut.%s", *type), bytes, size * tenths / 10);
            CHECK_FAILS(1, text("%s: %s", cut, tenths ? "" : "the file is empty"), "gesso convert %s -o kept.png", cut);
        }
    }
    CHECK_FAILS(1, "a.png: not a PNG, JPEG", "gesso convert %s -o kept.png", write_text("a.png", "<html>"));
    CHECK_FAILS(1, "b.png: it is named as PNG, but is JPEG",
                "cp whole.jpg b.png; gesso convert --strict b.png -o kept.png");
    CHECK_HAS(read_file("kept.png", NULL), "old");
}

TEST(a_header_that_claims_a_million_pixels_square_is_refused)
{
    static const char png[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\x0f\x42\x40\0\x0f\x42\x40\x08\x02\0\0\0\xd3\x0f\xaf\x2a"
                              "\0\0\0\0IDAT\x35\xaf\x06\x1e";
    size_t size;
    char *exr = read_file(write_row("a.exr", 1, (const float[][4]){{0}}), &size);
    memcpy((char *)memmem(exr, size, "dataWindow", 10) + sizeof "dataWindow\0box2i" + 12, (int32_t[]){999999, 999999},
           8);
    const char *paths[] = {write_bytes("a.png", png, sizeof png - 1), write_bytes("a.exr", exr, size),
                           write_text("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1000000 +X 1000000\n")};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        CHECK_FAILS(1, text("%s: 1000000 x 1000000 pixels", paths[i]), "gesso convert %s -o b.png", paths[i]);
}

/* A grey pixel of code 128, with a cICP chunk that names H.273's primaries 1 and its linear curve, 8. */
TEST(a_png_s_cicp_chunk_gives_its_curve)
{
    RUN("/usr/bin/python3 -c \"import zlib, struct\n"
        "chunk = lambda data: struct.pack('>I', len(data) - 4) + data + struct.pack('>I', zlib.crc32(data))\n"
        "parts = [b'IHDR' + struct.pack('>IIBBBBB', 1, 1, 8, 2, 0, 0, 0), b'cICP' + bytes([1, 8, 0, 1]),\n"
        "         b'IDAT' + zlib.compress(bytes([0, 128, 128, 128])), b'IEND']\n"
        "open('a.png', 'wb').write(bytes([137, 80, 78, 71, 13, 10, 26, 10]) + b''.join(map(chunk, parts)))\"");
    RUN("gesso convert a.png -o a.exr");
    CHECK_RGB(stored("a.exr").pixels[0], 128 / 255.0, 128 / 255.0, 128 / 255.0, 0.001);
}
