/* Views, profiles, proofs and the switches, against formulas and other programs. */
#include "tests/support/engine.h"
#include "tests/support/pictures.h"

static const float *shown(double r, double g, double b, const char *color_keys)
{
    write_row("one.exr", 1, (const float[][4]){{(float)r, (float)g, (float)b, 1}});
    RUN("gesso convert one.exr -s output.depth=16 -s 'color={%s}' -o one.png", color_keys);
    return stored("one.png").pixels[0];
}

TEST(exposure_then_gamma_then_curves_come_before_the_view)
{
    CHECK_RGB(shown(0.125, 0.02, 0, "exposure: 1, gamma: 2"), encoded(0.5), encoded(0.2), 0, 1e-4);
    CHECK_RGB(shown(0.125, 0.125, 2,
                    "view: raw, exposure: 1, curves: {rgb: [[0, 0], [0.25, 0.4], [4, 0.8]], red: [[0, 1], [1, 0]]}"),
              0.6, 0.4, 0.8, 1e-4);
    CHECK_FAILS(1, "inputs must rise", "gesso convert one.exr -s 'color.curves.red=[[1, 0], [0, 1]]' -o a.png");
}

TEST(pbr_neutral_follows_its_specification)
{
    CHECK_RGB(shown(0.54, 0.24, 0.14, "view: pbr_neutral"), encoded(0.5), encoded(0.2), encoded(0.1), 1e-4);
    double peak = 1 - 0.24 * 0.24 / (2 + 1 - 2 * 0.76), kept = 1 / (0.15 * (2 - peak) + 1);
    CHECK_RGB(shown(2.04, 1.04, 0.14, "view: pbr_neutral"), encoded(peak), encoded(peak * (0.5 * kept + 1 - kept)),
              encoded(peak * (0.05 * kept + 1 - kept)), 1e-4);
}

TEST(agx_keeps_middle_grey_and_takes_bright_colours_to_white)
{
    CHECK_RGB(shown(0.18, 0.18, 0.18, "view: agx"), encoded(0.18), encoded(0.18), encoded(0.18), 1e-3);
    CHECK_RGB(shown(0, 0, 0, "view: agx"), 0, 0, 0, 1e-3);
    CHECK_RGB(shown(200, 0, 0, "view: agx"), 1, 1, 1, 0.01);
    CHECK(shown(4, 4, 4, "view: agx")[1] < shown(8, 8, 8, "view: agx")[1] - CODE);
}

TEST(any_rgb_output_profile_converts_as_transicc_does_and_is_embedded)
{
    image codes = write_colours();
    for (const char *const *name =
             (const char *[]){"AdobeCompat-v2", "DisplayP3-v4", "ProPhoto-v4", "Rec2020-v4", "sRGB-v4", NULL};
         *name; name++) {
        const char *path = data_path(text("icc/profiles/%s.icc", *name));
        double error = difference(converted("colours.exr", text("-s color.output_profile=%s", path)),
                                  transicc(codes, text("-t1 -i '*sRGB' -o %s", path)));
        CHECK_THAT(error <= CODE, "%s differs by %g", *name, error);
        RUN("oiiotool converted.png --iccwrite a.icc && cmp a.icc %s", path);
    }
    CHECK_FAILS(1, "sGrey-v4.icc: an output profile must be RGB",
                "gesso convert colours.exr -s color.output_profile=%s -o a.png",
                data_path("icc/profiles/sGrey-v4.icc"));
}

TEST(a_press_is_proofed_as_transicc_does_under_each_intent)
{
    image codes = write_colours();
    const char *const intents[] = {"perceptual", "relative", "saturation", "absolute"};
    for (int i = 0; i < 4; i++) {
        image theirs = transicc(codes, text("-t%d -i '*sRGB' -o %s | transicc -n -c0 -t%d -i %s -o '*sRGB'", i,
                                            press_profile(), i == 3 ? 3 : 1, press_profile()));
        image ours = converted(
            "colours.exr", text("-s output.depth=16 -s 'color={proof: %s, intent: %s}'", press_profile(), intents[i]));
        CHECK_THAT(mean_difference(ours, theirs) <= CODE / 2, "%s differs by %g, at most %g", intents[i],
                   255 * mean_difference(ours, theirs), 255 * difference(ours, theirs));
    }
}

TEST(the_gamut_warning_marks_only_what_a_device_cannot_show)
{
    for (const char *const *press =
             (const char *[]){press_profile(), data_path("icc/profiles/CGATS001Compat-v2-micro.icc"), NULL};
         *press; press++) {
        const char *keys = text("proof: %s, gamut_warning: true", *press);
        CHECK_RGB(shown(0, 1, 0, keys), 1, 0, 1, 1e-4);
        CHECK_RGB(shown(0.3, 0.2, 0.15, keys), encoded(0.3), encoded(0.2), encoded(0.15), 3 * CODE);
    }
    const char *projector = text("proof: %s, output_profile: %s", data_path("icc/profiles/sRGB-v4.icc"),
                                 data_path("icc/profiles/Rec2020-v4.icc"));
    CHECK_RGB(shown(0.5, -0.02, 0.1, projector), shown(0.5, 0, 0.1, projector)[0], shown(0.5, 0, 0.1, projector)[1],
              shown(0.5, 0, 0.1, projector)[2], 1e-4);
    CHECK_RGB(shown(0.5, -0.02, 0.1, text("%s, gamut_warning: true, gamut_color: [1, 1, 1]", projector)), 1, 1, 1,
              1e-3);
}

static image ocioconvert(const char *arguments)
{
    need_program("ocioconvert");
    RUN("OCIO=ocio/config.ocio ocioconvert %s", arguments);
    return oiio("theirs.exr --clamp:min=0:max=1");
}

TEST(an_ocio_view_and_look_and_input_match_ocioconvert)
{
    write_colours();
    const char *config = text("-s %s", write_ocio_config());
    CHECK_NEAR(
        difference(converted("colours.exr", config), ocioconvert("--view colours.exr ACEScg theirs.exr sRGB Film")), 0,
        CODE);
    CHECK_NEAR(difference(converted("colours.exr", text("%s -s color.view=Tables", config)),
                          ocioconvert("--view colours.exr ACEScg theirs.exr sRGB Tables")),
               0, CODE);
    RUN("oiiotool colours.exr --mulc 1.3,1,0.6,1 -o warm.exr");
    CHECK_NEAR(difference(converted("colours.exr", text("%s -s color.ocio.look=warm", config)),
                          ocioconvert("--view warm.exr ACEScg theirs.exr sRGB Film")),
               0, CODE);
    CHECK_NEAR(difference(converted("colours.exr", text("%s -s 'color.inputs={colours.exr: ACEScct}'", config)),
                          ocioconvert("--view colours.exr ACEScct theirs.exr sRGB Film")),
               0, CODE);
}

/* The first column of the matrix from Rec. 709 to ACEScg, as the Academy publishes it. */
#define RED_IN_ACESCG 0.6131, 0.0702, 0.0206
#define CHECK_COLOR(actual, rgb, within) CHECK_RGB(actual, rgb, within)

static float red_for_engines[3];

static void note_red(gesso_frame *frame)
{
    const float(*rows)[3] = drw->info(frame)->from_rec709;
    for (int i = 0; i < 3; i++)
        red_for_engines[i] = rows[i][0];
}

TEST(swatches_images_and_scenes_come_into_acescg)
{
    write_colours();
    RUN("gesso convert colours.png -s %s -o aces.exr", write_ocio_config());
    CHECK_COLOR(oiio("aces.exr").pixels[6], RED_IN_ACESCG, 1e-3);
    CHECK_HAS(RUN("oiiotool --info -v aces.exr"), "chromaticities: 0.713, 0.293, 0.165, 0.83, 0.128, 0.044");

    model *scene = model_new();
    QUAD(scene, "card", "red", 0, -1, 1, 1, 0);
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'baseColorFactor': [1, 0, 0, 1]}");
    const char *aces = "color: {ocio: {config: ocio/config.ocio}}\n";
    CHECK_COLOR(at(render(scene, text("%srender: {transparent: false}\nworld: {color: '#ff0000'}", aces)), -0.5, 0),
                RED_IN_ACESCG, 1e-3);
    CHECK_COLOR(at(render(scene, text("%s%s", aces, puppet_showing("s.color.rgb"))), 0.5, 0), RED_IN_ACESCG, 1e-3);
    CHECK_COLOR(at(render(scene, text("%s%s", aces, puppet_showing("gesso_swatch(vec3(1, 0, 0))"))), 0.5, 0),
                RED_IN_ACESCG, 1e-3);
    render(scene, text("%s%s", aces, puppet((gesso_engine){0}, note_red)));
    CHECK_COLOR(red_for_engines, RED_IN_ACESCG, 1e-3);
}

TEST(a_broken_profile_or_config_is_named_with_its_cause)
{
    write_row("a.exr", 1, (const float[][4]){{0}});
    write_bytes("cut.icc", read_file(data_path("icc/profiles/DisplayP3-v4.icc"), NULL), 300);
    const char *config = write_ocio_config();
    CHECK_FAILS(1, "cut.icc: broken ICC profile: it is cut short",
                "gesso convert a.exr -s color.proof=cut.icc -o a.png");
    CHECK_FAILS(1, "a.exr: not an ICC profile", "gesso profile check default -s color.output_profile=a.exr");
    CHECK_FAILS(1, "cut.icc: OpenColorIO: ", "gesso convert a.exr -s color.ocio.config=cut.icc -o a.png");
    CHECK_FAILS(1, "the nearest is 'Film'", "gesso convert a.exr -s %s -s color.view=flim -o a.png", config);
    CHECK_FAILS(1, "turn.cube", "rm ocio/luts/turn.cube; gesso convert a.exr -s %s -s color.view=Tables -o a.png",
                config);
    RUN("OCIO=cut.icc gesso convert a.exr -o a.png");
}

static bool is_linear;

static void note_space_and_draw(gesso_frame *frame)
{
    is_linear = drw->info(frame)->linear;
    drw->draw_fullscreen(frame, 0, 0, NULL);
}

/* Its red is a swatch, its green a colour image, and its blue the same image as data. Alpha is GESSO_LINEAR. */
static const float *with_switches(const char *keys)
{
    oiio("--pattern checker:width=1:height=1:color1=.2,.2,.2:color2=.8,.8,.8 2x1 3 -d uint8 -o two.png");
    const char *engine = puppet(
        (gesso_engine){
            .params = PARAMS({"swatch", GESSO_COLOR, "'#333333'", .help = "."}, {"look", GESSO_IMAGE, .help = "."},
                             {"mask", GESSO_IMAGE, .help = ".", .role = GESSO_ROLE_DATA}),
            .shaders =
                SHADERS({"all", GESSO_SHADER_FULLSCREEN,
                         .inputs = VARIABLES({"swatch", GESSO_COLOR}, {"look", GESSO_IMAGE}, {"mask", GESSO_IMAGE}),
                         .fragment = GLSL("void main() { color = vec4(swatch.r, texture(look, vec2(0.5)).g, "
                                          "texture(mask, vec2(0.5)).b, GESSO_LINEAR); }")})},
        note_space_and_draw);
    return render(model_new(), text("%s%s\nengines: {puppet: {look: two.png, mask: two.png}}", engine, keys)).pixels[0];
}

TEST(an_image_is_decoded_before_it_is_filtered_and_only_as_colour_on_any_device)
{
    for (const char *const *device =
             (const char *[]){"{}", "{srgb: shader}", "{backend: gles}", "{backend: gles, srgb: shader}", NULL};
         *device; device++)
        CHECK_RGB(with_switches(text("device: %s", *device)), decoded(0.2), (decoded(0.2) + decoded(0.8)) / 2, 0.5,
                  0.003);
}

TEST(the_switches_work_apart_and_engines_can_ask)
{
    const float *color = with_switches("color: {manage: {materials: false}}");
    CHECK_RGB(color, 0.2, 0.5, 0.5, 0.003);
    CHECK(color[3] == 1 && is_linear);
    color = with_switches("color: {manage: {enabled: false}}");
    CHECK_RGB(color, 0.2, 0.5, 0.5, 0.003);
    CHECK(color[3] == 0 && !is_linear);
    CHECK_NEAR(with_switches("color: {manage: {file_output: false, display: false}}")[0], decoded(0.2), 1e-4);

    CHECK_NEAR(shown(0.5, 0, 0, "manage: {file_output: false}")[0], 0.5, 1e-4);
    CHECK_NEAR(shown(0.5, 0, 0, "manage: {enabled: false}")[0], 0.5, 1e-4);
    CHECK_NEAR(shown(0.5, 0, 0, "manage: {display: false, materials: false}")[0], encoded(0.5), 1e-4);
    CHECK_NEAR(converted("two.png", "-s color.manage.enabled=false -s convert.scale=0.5").pixels[0][0], 0.5, CODE);
}
