#include "framework/profile/display.h"

#include "base/file.h"
#include "framework/profile/nearest.h"
#include "framework/profile/tree.h"

#include <math.h>
#include <string.h>

/* The displays and views of an OpenColorIO config. A color_display_desc borrows names from here. */
typedef struct {
    GStrv displays, views;
} ocio_names;

static void ocio_names_clear(ocio_names *names)
{
    g_strfreev(names->displays);
    g_strfreev(names->views);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ocio_names, ocio_names_clear)

/* Reports that a value is in neither `names` nor `more`, which may be NULL. Returns false. */
static bool no_such(const setting *value, const char *key, const char *const *names, const char *const *more,
                    GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)names);
    if (more)
        g_strv_builder_addv(builder, (const char **)more);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_autofree char *listed = g_strjoinv(", ", all);
    return tree_fail(value->node, error, "%s: '%.200s' is not one of %.1000s; the nearest is '%s'", key, value->text,
                     listed, nearest_name(value->text, (const char *const *)all));
}

/* Picks the config's display. If color.view is one of that display's views, sets desc->view to COLOR_VIEW_OCIO. */
static bool choose_ocio_view(const profile_keys *keys, const ocio_config *config, ocio_names *names,
                             color_display_desc *desc, GError **error)
{
    const setting *display = &keys->color.ocio.display, *view = &keys->color.view;
    names->displays = ocio_displays(config);
    if (!names->displays[0])
        return !display->node ||
               tree_fail(display->node, error, "color.ocio.display: %s has no displays", keys->color.ocio.config.text);
    if (display->node && !g_strv_contains((const char *const *)names->displays, display->text))
        return no_such(display, "color.ocio.display", (const char *const *)names->displays, NULL, error);
    desc->ocio.display = display->node ? display->text : names->displays[0];
    names->views = ocio_views(config, desc->ocio.display);
    desc->ocio.view = view->node ? view->text : names->views[0];
    desc->ocio.look = keys->color.ocio.look.text;
    if (desc->ocio.view && g_strv_contains((const char *const *)names->views, desc->ocio.view))
        desc->view = COLOR_VIEW_OCIO;
    return true;
}

/* Resolves color.view. A view of the OpenColorIO config wins over a built-in view of the same name. */
static bool choose_view(const profile_keys *keys, const color_working *working, ocio_names *names,
                        color_display_desc *desc, GError **error)
{
    const setting *view = &keys->color.view, *look = &keys->color.ocio.look, *display = &keys->color.ocio.display;
    if (!working->linear)
        return true;
    if (!working->ocio && (look->node || display->node))
        return tree_fail(look->node ? look->node : display->node, error, "color.ocio.config is missing");
    if (working->ocio && !choose_ocio_view(keys, working->ocio, names, desc, error))
        return false;
    if (desc->view == COLOR_VIEW_OCIO)
        return true;
    while (view->node && color_view_names[desc->view] && strcmp(color_view_names[desc->view], view->text) != 0)
        desc->view++;
    if (!color_view_names[desc->view])
        return no_such(view, "color.view", color_view_names, (const char *const *)names->views, error);
    return !look->node || desc->view == COLOR_VIEW_RAW ||
           tree_fail(look->node, error, "color.ocio.look needs one of the config's own views, not %s",
                     color_view_names[desc->view]);
}

bool display_check_keys(const profile_keys *keys, const color_working *working, GError **error)
{
    g_auto(ocio_names) names = {0};
    return choose_view(keys, working, &names, &(color_display_desc){0}, error);
}

void display_add_curves(color_chain *chain, const curve_keys *curves)
{
    enum { ALL_CHANNELS = 3 };
    const setting *in_order[] = {&curves->rgb, &curves->red, &curves->green, &curves->blue};
    for (int i = 0; i < 4; i++) {
        double points[COLOR_MOST_POINTS][2];
        size_t count = setting_points(in_order[i], points);
        int channel = i == 0 ? ALL_CHANNELS : i - 1;
        if (count)
            color_chain_add_spline(chain, channel, (const double(*)[2])points, count);
    }
}

/* Opens the ICC profile that a key names. If the key is unset, it succeeds and leaves `*profile` alone. */
static bool open_profile(const setting *file, icc_profile **profile, GError **error)
{
    if (!file->node)
        return true;
    g_autoptr(GBytes) bytes = file_read(file->text, ICC_MAX_BYTES, error);
    if (!bytes)
        return false;
    *profile = icc_open(bytes, file->text, error);
    return *profile != NULL;
}

static bool make_display(const profile_keys *keys, const color_working *working, bool managed, icc_profile *monitor,
                         color_display *display, GError **error)
{
    g_auto(ocio_names) names = {0};
    g_autoptr(icc_profile) shown = NULL, proof = NULL, output = NULL;
    color_display_desc desc = {0};
    if (!choose_view(keys, working, &names, &desc, error) ||
        !open_profile(&keys->color.ocio.display_profile, &shown, error) ||
        !open_profile(&keys->color.proof, &proof, error) || !open_profile(&keys->color.output_profile, &output, error))
        return false;

    double warning[3];
    memcpy(warning, keys->color.gamut_color.numbers, sizeof warning);
    color_matrix to_rec709 = color_to_rec709(&working->primaries);
    color_apply(&to_rec709, warning);
    if (!managed)
        desc.view = COLOR_VIEW_RAW;
    desc.ocio.profile = shown;
    desc.output = monitor ? monitor : output;
    desc.proof = (color_proof){proof,
                               {(int)keys->color.intent.number, keys->color.black_point.number != 0},
                               keys->color.gamut_warning.number ? warning : NULL};

    double power = 1 / keys->color.gamma.number;
    color_chain_add_matrix(&display->chain, color_scaling(exp2(keys->color.exposure.number)));
    color_chain_add_power(&display->chain, (double[]){power, power, power});
    display_add_curves(&display->chain, &keys->color.curves);
    return color_display_finish(display, &desc, working, error);
}

bool display_from_keys(const profile_keys *keys, const color_working *working, bool managed, color_display *display,
                       GError **error)
{
    return make_display(keys, working, managed, NULL, display, error);
}

bool display_for_monitor(const profile_keys *keys, const color_working *working, icc_profile *monitor,
                         color_display *display, GError **error)
{
    return make_display(keys, working, keys->color.manage.display.number != 0, monitor, display, error);
}

profile_keys display_ungraded(const profile_keys *keys)
{
    profile_keys plain = *keys;
    plain.color.view.node = keys->color.exposure.node; /* Any node marks the view as set. Exposure always has one. */
    plain.color.view.text = color_view_names[COLOR_VIEW_STANDARD];
    plain.color.exposure.number = 0;
    plain.color.gamma.number = 1;
    plain.color.curves = (curve_keys){0};
    plain.color.proof = (setting){0};
    plain.color.ocio.look = (setting){0};
    return plain;
}

bool display_find_backdrop(const profile_keys *keys, const color_working *working, float numbers[3], GError **error)
{
    profile_keys plain = display_ungraded(keys);
    if (!plain.color.output_profile.node &&
        !g_strv_contains(color_view_names, keys->color.view.text ? keys->color.view.text : ""))
        plain.color.output_profile = keys->color.ocio.display_profile; /* The file is in the OCIO display's space. */
    color_display display = {0};
    bool fine = display_from_keys(&plain, working, true, &display, error);
    const double *color = keys->output.backdrop.numbers;
    float pixel[4] = {(float)color[0], (float)color[1], (float)color[2], 1};
    if (fine)
        color_steps_apply(display.chain.steps, display.chain.count, &pixel, 1);
    memcpy(numbers, pixel, sizeof(float[3]));
    color_display_clear(&display);
    return fine;
}

GStrv display_list_views(const profile_keys *keys, const color_working *working)
{
    g_auto(ocio_names) names = {0};
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    choose_view(keys, working, &names, &(color_display_desc){0}, NULL);
    for (char **view = names.views; view && *view; view++)
        g_strv_builder_add(all, *view);
    for (const char *const *view = color_view_names; *view; view++)
        if (!names.views || !g_strv_contains((const char *const *)names.views, *view))
            g_strv_builder_add(all, *view);
    return g_strv_builder_end(all);
}
