/* A scene in the viewport. What the user does becomes profile keys, so that `gesso render` can draw the same. */
#include "framework/viewport/document.h"

#include "framework/profile/tree.h"
#include "framework/render/frames.h"
#include "framework/viewport/adjustables.h"

#include <string.h>

/* An engine that is not realtime drafts at a part of the size, so as to take about this long. */
#define DRAFT_SECONDS 0.06
enum { COARSEST_DRAFT = 16 };

typedef struct {
    document base;
    plugin_registry *engines;
    render_resources resources;
    renderer *renderer;
    int coarseness; /* Of such a draft. */
    int height;     /* That the latest picture is shown at. */

    /* While it draws. */
    const picture_request *wanted;
    int32_t frame;
    gint64 start;
} scene_document;

static int find_pass(const document *self, const char *name)
{
    for (int i = 1; self->info->passes[i]; i++)
        if (strcmp(self->info->passes[i], name) == 0)
            return i - 1;
    return -1;
}

/* It takes the picture. */
static snapshot make_snapshot(const scene_document *self, layered_image *picture, uint32_t samples)
{
    const char *pass = self->wanted->pass;
    return (snapshot){picture,
                      g_strdup(find_pass(&self->base, pass) < 0 ? "color" : pass),
                      self->frame,
                      samples,
                      (double)(g_get_monotonic_time() - self->start) / G_USEC_PER_SEC,
                      self->renderer->shot.camera,
                      self->renderer->bounds};
}

static void show(void *data, layered_image *picture, uint32_t samples)
{
    const scene_document *self = data;
    snapshot so_far = make_snapshot(self, picture, samples);
    self->base.progress(self->base.user, &so_far);
    snapshot_clear(&so_far);
}

static bool is_traced(const profile_settings *settings)
{
    return settings->base ? is_traced(settings->base) : !settings->realtime;
}

static tree *write_changes(const scene_document *self, int pass, GError **error)
{
    const picture_request *wanted = self->wanted;
    int divisor = wanted->draft && is_traced(self->renderer->settings) ? self->coarseness : 1;
    g_autofree char *camera = picture_request_camera(wanted, self->base.info);
    g_autofree char *yaml = g_strdup_printf(
        "render: {size: [%d, %d], crop: null, overscan: [0, 0]%s}\n%s%s", MAX(wanted->size[0] / divisor, 1),
        MAX(wanted->size[1] / divisor, 1), wanted->draft ? ", samples: 1" : "",
        pass >= 0 && pass < DRW_MATTE_LAYERS ? "" : "cryptomatte: {ranks: 2}\n", camera);
    return tree_read_text(yaml, "the viewport", error);
}

static bool draw(document *base, const picture_request *wanted, uint32_t overlays, snapshot *result, GError **error)
{
    scene_document *self = (scene_document *)base;
    self->wanted = wanted;
    self->height = wanted->size[1];
    self->frame = document_frame(base->info, wanted);
    self->start = g_get_monotonic_time();
    int pass = find_pass(base, wanted->pass);
    profile_keys keys;
    g_autoptr(tree) changes = write_changes(self, pass, error);
    if (!changes || !settings_with(base->info->settings, changes, &keys, error))
        return false;
    if (wanted->draft) /* Denoising takes far longer than drawing a draft. */
        keys.render.denoise.number = false;
    g_autoptr(GPtrArray) passes = g_ptr_array_new();
    pass_set_add(passes, pass_names[PASS_DEPTH]);
    for (int layer = 0; layer < DRW_MATTE_LAYERS && (!wanted->draft || wanted->for_picking); layer++)
        pass_set_add(passes, pass_names[layer]);
    add_overlay_passes(passes, overlays);
    if (pass >= 0)
        pass_set_add(passes, wanted->pass);
    frame_request request = {
        self->frame, &keys, .in_viewport = true, passes, base->cancelled, wanted->draft ? NULL : show, self};
    layered_image *picture = frame_draw(self->renderer, &request, error);
    GPtrArray *warnings = self->renderer->prepared->warnings;
    while (warnings->len)
        g_ptr_array_add(base->warnings, g_ptr_array_steal_index(warnings, 0));
    if (!picture)
        return false;
    *result = make_snapshot(self, picture, (uint32_t)keys.render.samples.number);
    if (wanted->draft)
        self->coarseness =
            CLAMP(self->coarseness + (result->seconds > 1.5 * DRAFT_SECONDS) - (result->seconds < DRAFT_SECONDS / 3), 1,
                  COARSEST_DRAFT);
    return true;
}

static imbuf *overlay(document *base, const snapshot *latest, const overlay_options *wanted, box *selected,
                      GError **error)
{
    renderer *host = ((scene_document *)base)->renderer;
    const prepared_scene *prepared = host->prepared;
    for (const drw_instance *each = prepared->instances; each < prepared->instances + prepared->object_placements->len;
         each++)
        if (g_hash_table_contains(wanted->selection, GUINT_TO_POINTER(each->matte_ids[PASS_CRYPTO_OBJECT])))
            box_add_box(selected, &each->world,
                        &(box){vec3_sub(each->mesh->center, each->mesh->extent),
                               vec3_add(each->mesh->center, each->mesh->extent)});
    double scale = wanted->scale * latest->picture->color->height / ((scene_document *)base)->height;
    return wanted->overlays
               ? frame_draw_overlays(host, latest->picture, wanted->overlays, wanted->selection, scale, error)
               : NULL;
}

static void free_scene(document *base)
{
    renderer_free(((scene_document *)base)->renderer);
    render_resources_clear(&((scene_document *)base)->resources);
    registry_free(((scene_document *)base)->engines);
}

static const document_kind scene_kind = {draw, overlay, free_scene};

/* To the end of the animation, or once around the turntable. */
static GArray *all_frames(const prepared_scene *prepared)
{
    const profile_keys *keys = prepared->keys;
    double animated = floor(prepared->playback->end * keys->render.fps.number + 1e-3) + 1;
    double count = CLAMP(MAX(animated, fabs(keys->camera.turntable.number)), 1, MAX_FRAMES);
    GArray *frames = g_array_new(false, false, sizeof(int32_t));
    for (int32_t i = 0; i < count && keys->render.first_frame.number + i <= INT32_MAX; i++)
        g_array_append_vals(frames, &(int32_t){(int32_t)keys->render.first_frame.number + i}, 1);
    return frames;
}

static void gather_info(const renderer *host, document_info *info)
{
    const prepared_scene *prepared = host->prepared;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add(names, "color");
    g_strv_builder_addv(names, (const char **)pass_names);
    for (size_t i = 0; i < host->plugin->pass_count; i++)
        g_strv_builder_add(names, host->plugin->engine.passes[i].name);
    info->passes = g_strv_builder_end(names);

    const GPtrArray *lists[] = {prepared->scene->named.read, prepared->scene->named.unread, host->plugin->files};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (unsigned i = 0; i < lists[list]->len; i++)
            g_strv_builder_add(names, lists[list]->pdata[i]);
    for (const profile_settings *each = host->settings; each->base; each = each->base)
        for (unsigned i = 0; i < each->base_plugin->files->len; i++)
            g_strv_builder_add(names, each->base_plugin->files->pdata[i]);
    info->files = g_strv_builder_end(names);
    adjustables_gather(host, info);
    info->engine = g_intern_string(host->settings->keys.engine.node->text);
    info->objects = prepared_count(prepared, &info->triangles);
    info->cameras = prepared->camera_count;
    for (const drw_instance *each = prepared->instances; each < prepared->instances + prepared->object_placements->len;
         each++)
        if (overrides_flag(prepared->overrides, (int)each->object, OVERRIDE_SELECTED, false))
            g_hash_table_add(info->selection, GUINT_TO_POINTER(each->matte_ids[PASS_CRYPTO_OBJECT]));
}

static void get_ready(profile_settings *settings)
{
    for (int pass = 0; pass < HOST_PASSES; pass++)
        pass_set_add(settings->ready_passes, pass_names[pass]);
    settings->ready_lights = true;
    settings->expects_edits = true;
    if (settings->base)
        get_ready(settings->base);
}

const plugin_registry *scene_document_engines(const document *base)
{
    return ((const scene_document *)base)->engines;
}

bool scene_document_configure(document *base, profile_settings *settings, const plugin *source, GError **error)
{
    renderer *host = ((scene_document *)base)->renderer;
    get_ready(settings);
    if (!renderer_configure(host, settings, source, error))
        return false;
    document_info *info = document_info_new(settings_share(settings), base->info->path);
    gather_info(host, info);
    info->frames = g_array_ref(base->info->frames);
    document_info_free(base->info);
    base->info = info;
    return true;
}

document *scene_document_new(profile_settings *settings, plugin_registry *engines, const plugin *source,
                             const char *path, const char *frames, GError **error)
{
    scene_document *self = g_new(scene_document, 1);
    *self =
        (scene_document){document_start(&scene_kind, settings, path), engines, render_resources_new(), .coarseness = 4};
    self->renderer = renderer_new(settings_share(settings), source, &self->resources);
    g_autoptr(document) base = &self->base;
    get_ready(settings);
    if (!renderer_load(self->renderer, path, error))
        return NULL;
    gather_info(self->renderer, base->info);
    base->info->frames = frames ? frames_parse(frames, error) : all_frames(self->renderer->prepared);
    return base->info->frames ? g_steal_pointer(&base) : NULL;
}
