#include "colormgmt/interop.h"

#include <string.h>

/* Adobe RGB (1998) has this exponent, though its id says g22. */
#define ADOBE_GAMMA (563.0 / 256)

static const color_primaries adobe_rgb = {{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, {0.3127, 0.3290}};

static const struct curve {
    const char *name;
    color_space_kind kind;
    double gamma;
} curves[] = {
    {"lin", COLOR_POWER, 1},   {"srgb", COLOR_SRGB},      {"srgbe", COLOR_SRGB},     {"g18", COLOR_POWER, 1.8},
    {"g22", COLOR_POWER, 2.2}, {"g24", COLOR_POWER, 2.4}, {"g26", COLOR_POWER, 2.6}, {0}};

static const struct gamut {
    const char *name;
    const color_primaries *primaries;
} gamuts[] = {
    {"rec709", &color_rec709},   {"ap1", &color_aces_ap1}, {"ap0", &color_aces_ap0},      {"p3d65", &color_p3_d65},
    {"rec2020", &color_rec2020}, {"adobergb", &adobe_rgb}, {"ciexyzd65", &color_cie_xyz}, {0}};

color_space color_space_from_interop_id(const char *id)
{
    if (strcmp(id, "data") == 0)
        return (color_space){.kind = COLOR_AS_IS};
    g_auto(GStrv) words = g_strsplit(id, "_", 0);
    bool is_standard =
        g_strv_length(words) == 3 && (g_str_equal(words[2], "scene") || g_str_equal(words[2], "display"));
    for (const struct curve *curve = curves; is_standard && curve->name; curve++) {
        for (const struct gamut *gamut = gamuts; gamut->name; gamut++) {
            if (strcmp(words[0], curve->name) != 0 || strcmp(words[1], gamut->name) != 0)
                continue;
            bool is_adobe = g_str_has_prefix(id, "g22_adobergb");
            return (color_space){curve->kind, COLOR_RGB, is_adobe ? ADOBE_GAMMA : curve->gamma, *gamut->primaries};
        }
    }
    g_autofree char *name = g_strdup_printf("%.200s", id);
    return (color_space){.kind = COLOR_NAMED, .name = g_intern_string(name)};
}

char *color_interop_id(const color_space *space)
{
    const struct curve *curve = curves;
    while (curve->name && !(curve->kind == space->kind && (curve->kind == COLOR_SRGB || curve->gamma == space->gamma)))
        curve++;
    for (const struct gamut *gamut = gamuts; curve->name && gamut->name; gamut++)
        if (color_primaries_agree(color_space_primaries(space), gamut->primaries))
            return g_strconcat(curve->name, "_", gamut->name, "_scene", NULL);
    return NULL;
}
