/* This one comes first, because it has parameters named as the type `image`. */
#include "imbuf/image_file.h"

#include "tests/support/pictures.h"

#include <string.h>

double encoded(double light)
{
    light = light > 0 ? fmin(light, 1) : 0;
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

double decoded(double code)
{
    return code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4);
}

/* As a layer, whose numbers nothing touches. */
const char *write_row(const char *path, int count, const float (*pixels)[4])
{
    g_autoptr(layered_image) file = layered_new();
    imbuf *row = imbuf_new(count, 1, 4, IMBUF_FLOAT, NULL);
    memcpy(row->pixels, pixels, (size_t)count * sizeof *pixels);
    layered_add(file, "row", (const char *[]){"R", "G", "B", "A", NULL}, row);
    file->frame = file->region = (rect){0, 0, count, 1};
    CHECK(image_file_write(path, file, &(image_write_options){0}, NULL));
    return path;
}

static image blank(int width, int height)
{
    return (image){.width = width,
                   .height = height,
                   .pixels = keep(g_malloc0_n((size_t)width * (size_t)height, sizeof(float[4])))};
}

image stored(const char *path)
{
    GError *error = NULL;
    layered_image *file = image_file_read(path, &(image_read_options){0}, &error);
    REQUIRE(file, "%s", error->message);
    image result = blank(file->color->width, file->color->height);
    for (int y = 0; y < result.height; y++)
        imbuf_read_row(file->color, y, result.pixels[(size_t)y * (size_t)result.width]);
    layered_free(file);
    return result;
}

image oiio(const char *arguments)
{
    need_program("oiiotool");
    RUN("oiiotool --no-autopremult %s --eraseattrib '.*' -d float --compression none --scanline -o:all=0 oiio.exr",
        arguments);
    return stored("oiio.exr");
}

image converted(const char *input, const char *options)
{
    RUN("gesso convert '%s' %s -o converted.png", input, options);
    return oiio("converted.png");
}

image transicc(image source, const char *options)
{
    need_program("transicc");
    g_autoptr(GString) lines = g_string_new(NULL);
    image result = blank(source.width, source.height);
    for (int i = 0; i < source.width * source.height; i++)
        g_string_append_printf(lines, "%f %f %f\n", 255 * source.pixels[i][0], 255 * source.pixels[i][1],
                               255 * source.pixels[i][2]);
    char *numbers = RUN("<%s transicc -n -c0 %s", write_text("transicc.txt", lines->str), options);
    for (int i = 0; i < 4 * source.width * source.height; i++) {
        double value = i % 4 < 3 ? g_ascii_strtod(numbers, &numbers) / 255 : 1;
        result.pixels[i / 4][i % 4] = (float)CLAMP(value, 0, 1);
    }
    return result;
}

image write_colours(void)
{
    static const double codes[] = {0, 9, 40, 101, 170, 222, 255};
    enum { STEPS = G_N_ELEMENTS(codes), COUNT = STEPS * STEPS * STEPS };
    image light = blank(COUNT, 1);
    for (int i = 0; i < COUNT; i++)
        for (int c = 0, rest = i; c < 4; c++, rest /= STEPS)
            light.pixels[i][c] = c < 3 ? (float)decoded(codes[rest % STEPS] / 255) : 1;
    write_row("colours.exr", COUNT, (const float(*)[4])light.pixels);
    return oiio("colours.exr --ch R,G,B --colorconvert linear sRGB -d uint8 -o colours.png");
}

const char *write_ocio_config(void)
{
    write_text("ocio/luts/turn.cube", "LUT_3D_SIZE 2\n0 0 0\n0 .9 0\n0 0 1\n0 1 1\n1 0 0\n1 1 0\n1 0 .8\n1 1 1\n");
    write_text("ocio/luts/lift.cube", "LUT_1D_SIZE 3\n.1 .1 .1\n.7 .6 .5\n1 1 1\n");
    write_text(
        "ocio/config.ocio",
        "ocio_profile_version: 2\nsearch_path: luts\n"
        "roles: {default: ACES2065-1, scene_linear: ACEScg, aces_interchange: ACES2065-1}\n"
        "displays:\n  sRGB:\n"
        "    - !<View> {name: Film, view_transform: SDR, display_colorspace: sRGB}\n"
        "    - !<View> {name: Tables, colorspace: Tables}\n"
        "    - !<View> {name: Numbers, colorspace: Numbers}\n"
        "looks:\n  - !<Look> {name: warm, process_space: ACEScg, transform: !<CDLTransform> {slope: [1.3, 1, 0.6]}}\n"
        "view_transforms:\n  - !<ViewTransform> {name: SDR, from_scene_reference: !<BuiltinTransform> "
        "{style: ACES-OUTPUT - ACES2065-1_to_CIE-XYZ-D65 - SDR-VIDEO_1.0}}\n"
        "display_colorspaces:\n  - !<ColorSpace> {name: sRGB, from_display_reference: !<BuiltinTransform> "
        "{style: DISPLAY - CIE-XYZ-D65_to_sRGB}}\n"
        "colorspaces:\n  - !<ColorSpace> {name: ACES2065-1}\n  - !<ColorSpace> {name: Numbers, isdata: true}\n"
        "  - !<ColorSpace> {name: ACEScg, to_scene_reference: !<BuiltinTransform> {style: ACEScg_to_ACES2065-1}}\n"
        "  - !<ColorSpace> {name: ACEScct, to_scene_reference: !<BuiltinTransform> {style: ACEScct_to_ACES2065-1}}\n"
        "  - !<ColorSpace> {name: Tables, from_scene_reference: !<GroupTransform> {children: [!<FileTransform> "
        "{src: lift.cube, interpolation: linear}, !<FileTransform> {src: turn.cube, interpolation: tetrahedral}]}}\n");
    return "color.ocio.config=ocio/config.ocio";
}

const char *press_profile(void)
{
    const char *path = "/usr/share/color/icc/ghostscript/default_cmyk.icc";
    if (!exists(path))
        skip("it needs the press profile of the package libgs-common");
    return path;
}
