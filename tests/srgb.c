#include "colormgmt/srgb.h"
#include "tests/support/engine.h"
#include "tests/support/pictures.h"

#include <half.h>

TEST(the_table_agrees_with_the_exact_curve_for_every_half_float)
{
    int wrong = 0;
    double worst = 0;
    for (uint32_t bits = 0; bits < 65536; bits++) {
        float value = imath_half_to_float((uint16_t)bits), pixels[1][4] = {{value}};
        uint8_t code;
        srgb_encode_bytes(&value, &code, 1);
        srgb_encode_pixels(pixels, 1);
        wrong += code != lround(255 * encoded(value));
        worst = fmax(worst, fabs(pixels[0][0] - encoded(value)));
    }
    CHECK_NEAR(wrong, 0, 0);
    CHECK_NEAR(worst, 0, 5e-7);
}

TEST(all_8_and_16_bit_codes_survive_decoding_and_encoding)
{
    need_program("oiiotool");
    for (int bits = 8; bits <= 16; bits += 8) {
        RUN("oiiotool --pattern fill:left=0,1,0:right=1,0,1 %dx1 3 -d uint%d -o all.tif", 1 << bits, bits);
        RUN("gesso convert all.tif -s output.exr_type=%s -o light.exr", bits == 8 ? "half" : "float");
        image all = oiio("all.tif"), light = oiio("light.exr");
        double worst = 0;
        for (int code = 0; code < 1 << bits; code++)
            worst = fmax(worst, fabs(encoded(light.pixels[code][0]) - code / ((1 << bits) - 1.0)));
        CHECK_NEAR(worst, 0, 0.1 / (1 << bits));
        CHECK_NEAR(difference(converted("light.exr", text("-s output.depth=%d", bits)), all), 0, 0);
        CHECK_NEAR(difference(converted("all.tif", text("-s output.depth=%d", bits)), all), 0, 0);
    }
}

static void draw_screen(gesso_frame *frame)
{
    drw->draw_fullscreen(frame, 0, 0, NULL);
}

/* Errors are scaled to codes in the shader, where halves don't blur them. */
TEST(the_glsl_curves_are_as_exact_as_documented)
{
    const char *engine = puppet(
        (gesso_engine){
            .shaders = SHADERS(
                {"curves", GESSO_SHADER_FULLSCREEN,
                 .fragment = GLSL("void main() { vec3 e = vec3((floor(gl_FragCoord.y) * 64.0 + floor(gl_FragCoord.x)) "
                                  "/ 4095.0), x = gesso_srgb_decode(e);"
                                  "color = vec4(x.r, 255.0 * (vec3(gesso_srgb_encode(x).r, gesso_srgb_encode_fast(x).r,"
                                  " gesso_srgb_encode(gesso_srgb_decode_fast(e)).r) - e)); }")})},
        draw_screen);
    image curves = render(model_new(), engine);
    double worst[4] = {0};
    for (int i = 0; i < 4096; i++)
        for (int c = 0; c < 4; c++)
            worst[c] = fmax(worst[c], fabs(curves.pixels[i][c] - (c ? 0 : decoded(i / 4095.0))));
    CHECK_NEAR(worst[0], 0, 0.0005);
    CHECK_NEAR(worst[1], 0, 0.01);
    CHECK_NEAR(worst[2], 0, 0.11);
    CHECK_NEAR(worst[3], 0, 0.34);
}
