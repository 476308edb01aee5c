#include "colormgmt/video.h"

#include "colormgmt/srgb.h"
#include "colormgmt/working.h"

#include <math.h>

/* An ICC profile stores its matrix and curves with few digits. */
#define MATRIX_TOLERANCE 5e-3
#define CURVE_TOLERANCE 1e-3

/* `pattern` matches the names of displays. In both tables the first match counts. */
static const struct gamut {
    const char *tag, *pattern;
    const color_primaries *primaries;
} gamuts[] = {{"bt2020", "2020|2100", &color_rec2020},
              {"smpte431", "^(?!.*d6[05])(.*p3.?dci|.*dci.?p3)"},
              {"smpte432", "p3.?d65|display.?p3|apple.*p3", &color_p3_d65},
              {"unknown", "p3|adobe|xyz"},
              {"bt709", "709|1886|srgb", &color_rec709},
              {0}};

/* In place of a gamma. */
enum { SRGB_CURVE = -1, BT709_CAMERA_CURVE = -2 };

/* The tag bt709 means the camera's curve, and is shown by BT.1886, a power of 2.4. ICC profiles have either. */
static const struct curve {
    const char *tag, *pattern;
    double gamma;
} curves[] = {{"smpte2084", "\\bpq\\b|2084", NAN},
              {"arib-std-b67", "hlg", NAN},
              {"gamma22", "2\\.2|g22", 2.2},
              {"iec61966-2-1", "srgb|display.?p3", SRGB_CURVE},
              {"bt709", "1886|709|2\\.4|g24", 2.4},
              {"bt709", "709", BT709_CAMERA_CURVE},
              {"linear", "linear", 1},
              {0}};

static bool matches(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

video_tags video_tags_of_display_name(const char *name)
{
    g_autofree char *words = g_strdelimit(g_strdup(name), "_", ' ');
    const struct gamut *gamut = gamuts;
    const struct curve *curve = curves;
    while (gamut->tag && !matches(gamut->pattern, words))
        gamut++;
    while (curve->tag && !matches(curve->pattern, words))
        curve++;
    return (video_tags){gamut->tag ? gamut->tag : "unknown", curve->tag ? curve->tag : "unknown"};
}

static const char *measure_primaries(const color_chain *to_rec709)
{
    float primaries[3][4] = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}};
    color_steps_apply(to_rec709->steps, to_rec709->count, primaries, 3);
    color_matrix measured;
    for (int i = 0; i < 9; i++)
        measured.rows[i / 3][i % 3] = primaries[i % 3][i / 3];
    for (const struct gamut *gamut = gamuts; gamut->tag; gamut++)
        if (gamut->primaries && color_matrices_agree(measured, color_to_rec709(gamut->primaries), MATRIX_TOLERANCE))
            return gamut->tag;
    return NULL;
}

static double decode(const struct curve *curve, float code)
{
    if (curve->gamma == SRGB_CURVE)
        return srgb_decode(code);
    if (curve->gamma == BT709_CAMERA_CURVE) /* The inverse of item 1.2 of BT.709. */
        return code < 0.081 ? code / 4.5 : pow((code + 0.099) / 1.099, 1 / 0.45);
    return pow((double)code, curve->gamma);
}

static const char *measure_transfer(const color_chain *to_rec709)
{
    enum { STEPS = 16 };
    for (const struct curve *curve = curves; curve->tag; curve++) {
        bool agrees = true;
        for (int step = 1; step < STEPS; step++) {
            float code = (float)step / STEPS;
            float grey[4] = {code, code, code, 1};
            color_steps_apply(to_rec709->steps, to_rec709->count, &grey, 1);
            agrees &= fabs(grey[1] - decode(curve, code)) < CURVE_TOLERANCE;
        }
        if (agrees)
            return curve->tag;
    }
    return NULL;
}

video_tags video_tags_of_space(const color_space *space)
{
    if (space->kind == COLOR_AS_IS)
        return (video_tags){"unknown", "unknown"};
    g_auto(color_chain) to_rec709 = {0};
    if (!color_add_decoding(&to_rec709, space, &(color_working){true, color_rec709}, NULL))
        return (video_tags){0};
    return (video_tags){measure_primaries(&to_rec709), measure_transfer(&to_rec709)};
}
