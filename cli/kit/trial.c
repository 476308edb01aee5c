/*
 * The steps of `gesso plugin check`. Each uses the engine through the public API, and adds a finding for each fault. A
 * step has a process of its own, so only those that test freeing bother to free their renderers.
 */
#include "cli/kit/kit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Mean differences between two pictures that count as a fault. */
#define CROP_TOLERANCE 1e-3
#define BACKEND_TOLERANCE 0.01

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gesso_picture, gesso_picture_free)

G_GNUC_PRINTF(2, 3) static void add_finding(trial *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *finding = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!strstr(self->findings->str, finding))
        g_string_append_printf(self->findings, "%s\n", finding);
}

static void *add_last_error(trial *self)
{
    add_finding(self, "%s", gesso_last_error(self->context));
    return NULL;
}

static void keep_trace(void *user, const char *json)
{
    trial *self = user;
    json_decref(self->trace);
    self->trace = json_loads(json, 0, NULL);
}

/* A renderer with the scene loaded and `key`, unless that is NULL, set to `yaml`. NULL if that fails. */
static gesso_renderer *start_renderer(trial *self, const char *scene, const char *key, const char *yaml)
{
    self->announce("starting an instance");
    g_autoptr(gesso_profile) profile = stack_profiles(self->context, self->call->profiles);
    bool ok =
        profile &&
        gesso_profile_set(profile, "render", "{size: [96, 64], samples: 4, passes: [depth, normal, crypto_object]}") &&
        set_keys(self->call, profile) && gesso_profile_set(profile, "engine", self->engine) &&
        gesso_profile_set(profile, "render.crop", "null") &&
        (!self->backend || gesso_profile_set(profile, "device.backend", self->backend)) &&
        (!key || gesso_profile_set(profile, key, yaml));
    gesso_renderer *renderer = ok ? gesso_renderer_new(profile) : NULL;
    if (renderer && gesso_renderer_load(renderer, scene))
        return renderer;

    /* A back end that is missing, or lacks what the engine declares, is no fault of the engine's. */
    if (!self->backend || gesso_last_status(self->context) != GESSO_ERROR_DEVICE)
        return add_last_error(self);
    self->skipped = g_strdup(gesso_last_error(self->context));
    return NULL;
}

static float *read_color(const gesso_picture *picture, int32_t region[4])
{
    gesso_picture_region(picture, region);
    float *pixels = g_new(float, 4 * (size_t)region[2] * (size_t)region[3]);
    gesso_picture_read(picture, "color", pixels);
    return pixels;
}

static gesso_picture *draw(trial *self, gesso_renderer *renderer, int32_t frame, const char *work)
{
    self->announce(work);
    gesso_picture *picture = renderer ? gesso_renderer_draw(renderer, frame) : NULL;
    if (!picture)
        return renderer ? add_last_error(self) : NULL;
    int32_t region[4];
    g_autofree float *pixels = read_color(picture, region);
    for (int i = 0; i < 4 * region[2] * region[3]; i++)
        if (isnan(pixels[i])) {
            add_finding(self, "pixel %d, %d is not a number after %s", i / 4 % region[2], i / 4 / region[2], work);
            break;
        }
    return picture;
}

/* The mean absolute difference over the region of `part`, with values clamped to 1. Zero if a picture is missing. */
static double difference(const gesso_picture *whole, const gesso_picture *part)
{
    if (!whole || !part)
        return 0;
    int32_t outer[4], inner[4];
    g_autofree float *a = read_color(whole, outer);
    g_autofree float *b = read_color(part, inner);
    double sum = 0;
    for (int y = 0; y < inner[3]; y++)
        for (int i = 0; i < 4 * inner[2]; i++)
            sum += fabsf(fminf(a[4 * ((y + inner[1] - outer[1]) * outer[2] + inner[0] - outer[0]) + i], 1) -
                         fminf(b[4 * y * inner[2] + i], 1));
    return sum / (4.0 * inner[2] * inner[3]);
}

static json_t *describe(trial *self)
{
    self->announce("loading");
    json_t *report = report_parse(gesso_engine_json(self->context, self->engine));
    if (report_text(report, "refused"))
        add_finding(self, "%s", report_text(report, "refused"));
    return report;
}

static void load(trial *self)
{
    json_decref(describe(self));
}

static void create(trial *self)
{
    start_renderer(self, self->scene, NULL, NULL);
}

static void draw_once(trial *self)
{
    gesso_picture_free(draw(self, start_renderer(self, self->scene, NULL, NULL), 1, "drawing"));
}

static void resize(trial *self)
{
    gesso_renderer *renderer = start_renderer(self, self->scene, NULL, NULL);
    for (const char *const *size = (const char *[]){"[96, 64]", "[33, 157]", "[1, 1]", "[320, 200]", NULL};
         renderer && *size; size++) {
        g_autofree char *work = g_strconcat("drawing at a size of ", *size, NULL);
        gesso_renderer_set(renderer, "render.size", *size);
        gesso_picture_free(draw(self, renderer, 1, work));
    }
}

static void empty_scene(trial *self)
{
    gesso_renderer *renderer = start_renderer(self, self->empty_scene, "scene", "null");
    gesso_picture_free(draw(self, renderer, 1, "drawing an empty scene"));
    if (renderer && gesso_renderer_load(renderer, self->scene))
        gesso_picture_free(draw(self, renderer, 1, "drawing a scene after an empty one"));
}

/* Both values of each switch and every choice, since each may have a program of its own. */
static void parameters(trial *self)
{
    json_auto_t *report = describe(self);
    json_auto_t *both = json_pack("[ss]", "false", "true");
    const json_t *params = json_object_get(report, "parameters");
    for (size_t i = 0; i < json_array_size(params); i++) {
        const json_t *param = json_array_get(params, i);
        const json_t *values =
            g_str_equal(report_text(param, "type"), "bool") ? both : json_object_get(param, "choices");
        g_autofree char *key = g_strdup_printf("engines.%s.%s", self->engine, report_text(param, "name"));
        for (size_t v = 0; v < json_array_size(values); v++) {
            const char *value = json_string_value(json_array_get(values, v));
            g_autofree char *work = g_strdup_printf("drawing with %s=%s", key, value);
            if (g_strcmp0(value, report_text(param, "default")) == 0)
                continue;
            gesso_renderer *renderer = start_renderer(self, self->scene, key, value);
            gesso_picture_free(draw(self, renderer, 1, work));
            self->announce("ending an instance");
            gesso_renderer_free(renderer);
        }
    }
}

static void two_instances(trial *self)
{
    gesso_renderer *alone = start_renderer(self, self->scene, NULL, NULL);
    gesso_picture_free(draw(self, alone, 1, "drawing"));
    g_autoptr(gesso_picture) expected = draw(self, alone, 2, "drawing");
    gesso_renderer *first = start_renderer(self, self->scene, NULL, NULL);
    gesso_renderer *second = start_renderer(self, self->scene, "render.size", "[40, 56]");
    gesso_picture_free(draw(self, first, 1, "drawing with a second instance"));
    gesso_picture_free(draw(self, second, 24, "drawing with a third instance"));
    g_autoptr(gesso_picture) actual = draw(self, first, 2, "drawing with the second instance again");
    if (difference(expected, actual) > 0)
        add_finding(self, "its picture changes when other instances draw: keep all state in the instance");
}

static void leaks(trial *self)
{
    enum { SETTLED = 3, LAST = 8 };
    gesso_renderer *renderer = start_renderer(self, self->scene, NULL, NULL);
    json_auto_t *before = NULL;
    for (int frame = 1; frame <= LAST; frame++) {
        gesso_picture_free(draw(self, renderer, frame, "drawing an animation"));
        if (frame == SETTLED)
            before = json_incref(json_object_get(self->trace, "handles"));
    }
    json_t *after = json_object_get(self->trace, "handles");
    json_int_t growth = 0;
    for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at))
        growth -= json_integer_value(json_object_iter_value(at));
    for (void *at = json_object_iter(after); at; at = json_object_iter_next(after, at))
        growth += json_integer_value(json_object_iter_value(at));
    for (void *at = json_object_iter(after); growth > 0 && at; at = json_object_iter_next(after, at)) {
        json_int_t more = json_integer_value(json_object_iter_value(at)) -
                          json_integer_value(json_object_get(before, json_object_iter_key(at)));
        if (more > 0)
            add_finding(self, "%s leaks: %d more are alive after %d more frames", json_object_iter_key(at), (int)more,
                        LAST - SETTLED);
    }
}

/* The crop is one that the host widens by as little as it ever does. */
static void declarations(trial *self)
{
    gesso_renderer *renderer = start_renderer(self, self->scene, "render.size", "[480, 320]");
    g_autoptr(gesso_picture) whole = draw(self, renderer, 1, "drawing");
    const json_t *undeclared = json_object_get(self->trace, "undeclared");
    for (size_t i = 0; i < json_array_size(undeclared); i++)
        add_finding(self, "%s", json_string_value(json_array_get(undeclared, i)));
    if (!whole || !gesso_renderer_set(renderer, "render.crop", "[200, 152, 80, 32]"))
        return;
    g_autoptr(gesso_picture) part = draw(self, renderer, 1, "drawing a crop region");
    if (difference(whole, part) > CROP_TOLERANCE)
        add_finding(self,
                    "a crop region differs from the whole frame by %.2g: declare how far its passes read in `reach`, "
                    "and add gesso.region.xy to pixels that make a pattern",
                    difference(whole, part));
}

static void on_backend(trial *self)
{
    const char *backend = g_steal_pointer(&self->backend);
    g_autoptr(gesso_picture) expected = draw(self, start_renderer(self, self->scene, NULL, NULL), 1, "drawing");
    self->backend = backend;
    g_autoptr(gesso_picture) actual = draw(self, start_renderer(self, self->scene, NULL, NULL), 1, "drawing");
    if (difference(expected, actual) > BACKEND_TOLERANCE)
        add_finding(
            self,
            "its picture differs by %.2g here: look for what GLSL leaves undefined, such as a variable with no value",
            difference(expected, actual));
}

static void destroy(trial *self)
{
    gesso_renderer *unused = start_renderer(self, self->scene, NULL, NULL);
    gesso_renderer *used = start_renderer(self, self->scene, NULL, NULL);
    gesso_picture_free(draw(self, used, 1, "drawing"));
    self->announce("ending an instance that has drawn");
    gesso_renderer_free(used);
    self->announce("ending an instance that has not drawn");
    gesso_renderer_free(unused);
    gesso_context_free(self->context);
}

const trial_step trial_steps[] = {
    {"load", NULL, true, load},
    {"create", NULL, true, create},
    {"draw", NULL, true, draw_once},
    {"resize", NULL, false, resize},
    {"empty scene", NULL, false, empty_scene},
    {"two instances", NULL, false, two_instances},
    {"handles", NULL, false, leaks},
    {"declarations", NULL, false, declarations},
    {"gl", "gl", false, on_backend},
    {"gles", "gles", false, on_backend},
    {"vulkan", "vulkan", false, on_backend},
    {"destroy", NULL, true, destroy},
    {"parameters", NULL, false, parameters},
    {0},
};

void trial_run(trial *self, const trial_step *step)
{
    self->backend = step->backend;
    self->findings = g_string_new(NULL);
    self->context =
        gesso_context_new(&(gesso_context_desc){.abi_version = GESSO_ABI_VERSION, .trace = keep_trace, .user = self});
    step->run(self);
}
