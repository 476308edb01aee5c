#include "framework/render/renderer.h"

#include "base/process.h"
#include "drw/devices.h"
#include "drw/image.h"
#include "framework/material/texture.h"
#include "framework/profile/display.h"
#include "framework/render/passes.h"
#include "framework/render/tiles.h"

#include <string.h>

int renderer_longest_side(const renderer *self)
{
    const setting *chosen = &self->settings->keys.device.tile_size;
    return self->device ? MIN(self->device->max_texture_side, chosen->node ? (int)chosen->number : INT32_MAX)
                        : INT32_MAX;
}

static void choose_regions(renderer *self, const profile_keys *keys, uint32_t passes)
{
    rect frame = {0, 0, (int)keys->render.size.numbers[0], (int)keys->render.size.numbers[1]};
    self->region = tiles_region(keys);
    self->drawn = tiles_drawn(keys, self->plugin->engine.reach, renderer_longest_side(self));
    self->canvas_desc = (drw_canvas_desc){.width = rect_width(self->drawn),
                                          .height = rect_height(self->drawn),
                                          .samples = (int)keys->render.samples.number,
                                          .line_width = keys->render.line_width.number,
                                          .point_size = keys->render.point_size.number,
                                          .visibility_on_device = keys->device.visibility.number == VISIBILITY_DEVICE,
                                          .matte_layers = passes % (1U << DRW_MATTE_LAYERS),
                                          .matte_ranks = (int)keys->cryptomatte.ranks.number,
                                          .frame = rect_move(frame, -self->drawn.x0, -self->drawn.y0),
                                          .shape = self->canvas_desc.shape,
                                          .one_sample_per_round = self->canvas_desc.one_sample_per_round,
                                          .may_blend = self->canvas_desc.may_blend};
}

renderer *renderer_new(profile_settings *settings, const plugin *source)
{
    renderer *self = g_new(renderer, 1);
    *self = (renderer){.settings = settings, .plugin = source};
    choose_regions(self, &settings->keys, settings->passes | overlay_passes(settings->overlays));
    engine_describe_canvas(source, settings, &self->canvas_desc);
    return self;
}

static void unload(renderer *self)
{
    if (self->engine)
        engine_set_scene(self->engine, NULL);
    g_clear_pointer(&self->geometry, drw_geometry_free);
    const prepared_materials *materials = self->prepared ? self->prepared->materials : NULL;
    for (unsigned i = 0; materials && i < materials->images->len; i++)
        drw_texture_free(self->device, ((prepared_image *)materials->images->pdata[i])->image.texture);
    g_clear_pointer(&self->prepared, prepared_free);
    self->camera = (camera_memo){0};
    self->has_frame = self->has_warned_of_scale = self->has_warned_of_burn_out = false;
}

void renderer_enter(const renderer *self)
{
    if (self->device)
        self->device->backend->enter(self->device);
}

void renderer_leave(const renderer *self)
{
    if (self->device)
        self->device->backend->leave(self->device);
}

typedef struct scene_loading {
    const profile_settings *settings;
    char *path;
    GThread *thread;
    GError *error;
} scene_loading;

static void *load_scene(void *data)
{
    scene_loading *loading = data;
    return prepared_new(loading->path, loading->settings, &loading->error);
}

static prepared_scene *await_scene(renderer *self, GError **error)
{
    g_autofree scene_loading *loading = g_steal_pointer(&self->loading);
    prepared_scene *loaded = loading ? g_thread_join(loading->thread) : NULL;
    if (loading && loading->error)
        g_propagate_error(error, loading->error);
    g_free(loading ? loading->path : NULL);
    return loaded;
}

void renderer_prefetch(renderer *self, const char *path)
{
    if (self->loading && g_strcmp0(self->loading->path, path) == 0)
        return;
    G_GNUC_UNUSED g_autoptr(prepared_scene) unwanted = await_scene(self, NULL);
    if (!path)
        return;
    self->loading = g_memdup2(&(scene_loading){self->settings, g_strdup(path)}, sizeof(scene_loading));
    self->loading->thread = g_thread_new("gesso-load", load_scene, self->loading);
}

/* Frees the scene, the engine and the device. The next scene starts them again. */
static void stop(renderer *self)
{
    renderer_enter(self);
    unload(self);
    g_clear_pointer(&self->engine, engine_free);
    g_clear_pointer(&self->display, drw_display_free);
    g_clear_pointer(&self->canvas, drw_canvas_free);
    if (self->device)
        self->device->backend->close(self->device);
    self->device = NULL;
}

void renderer_free(renderer *self)
{
    renderer_prefetch(self, NULL);
    stop(self);
    g_clear_pointer(&self->font, font_free);
    g_free((char *)self->canvas_desc.shape.constants);
    settings_free(self->settings);
    g_free(self);
}

static bool enter_canvas(renderer *self, GError **error)
{
    const profile_keys *keys = &self->settings->keys;
    if (!self->device)
        self->device =
            drw_open((int)keys->device.backend.number, (int)keys->device.index.number, self->settings->home, error);
    if (!self->device)
        return false;
    self->device->backend->enter(self->device);
    self->device->has_srgb &= keys->device.srgb.number == SRGB_AUTO;
    if (!self->canvas) { /* A frame or a tile gives it its size, so a scene that is refused costs no memory for it. */
        self->canvas_desc.width = self->canvas_desc.height = 1;
        self->canvas = drw_canvas_new(self->device, &self->canvas_desc, error);
    }
    return self->canvas != NULL;
}

/* Enters the device, and makes whatever is not there yet. */
static bool start(renderer *self, GError **error)
{
    if (!self->plugin->engine.view_draw && !enter_canvas(self, error))
        return false;
    if (!self->engine)
        self->engine = engine_new(self->plugin, self->settings, self->canvas, error);
    return self->engine != NULL;
}

static drw_geometry *upload(renderer *self, GError **error)
{
    const prepared_scene *prepared = self->prepared;
    drw_geometry_desc desc = {
        .meshes = prepared->meshes, .instances = prepared->instances, .instance_count = prepared->placements->len};
    if (prepared->materials) {
        desc.materials = prepared->materials->materials;
        desc.material_count = prepared->scene->material_count;
    }
    for (unsigned i = 0; prepared->materials && i < prepared->materials->images->len; i++) {
        prepared_image *image = prepared->materials->images->pdata[i];
        if (!drw_image_upload(self->canvas, &image->image, error)) {
            g_prefix_error(error, "%s: ", texture_name(&image->source));
            return NULL;
        }
    }
    bool on_processor = self->device->software && !self->canvas_desc.visibility_on_device;
    return drw_geometry_new(self->device, &desc, on_processor || self->settings->engine_flags & GESSO_ENGINE_SCENE,
                            error);
}

bool renderer_load(renderer *self, const char *path, GError **error)
{
    process_claim_threads();
    renderer_prefetch(self, path);
    if (self->device && self->device->is_lost)
        stop(self);
    bool started = start(self, error);
    unload(self);
    GError *failure = NULL;
    self->prepared = await_scene(self, &failure);
    if (failure) { /* The scene's failure is the nearer one to the user. */
        g_clear_error(error);
        g_propagate_error(error, failure);
    }
    if (started && self->prepared && (!self->canvas || (self->geometry = upload(self, error))))
        engine_set_scene(self->engine, self->prepared);
    else
        unload(self);
    renderer_leave(self);
    return self->prepared != NULL;
}

void renderer_scene_changed(renderer *self)
{
    renderer_enter(self);
    engine_set_scene(self->engine, self->prepared);
    renderer_leave(self);
}

bool renderer_has_scene(const renderer *self, GError **error)
{
    return self->prepared || FAIL(error, GESSO_ERROR_USAGE, "no scene is loaded");
}

bool renderer_set_up_buffers(renderer *self, const profile_keys *keys, uint32_t passes, GError **error)
{
    choose_regions(self, keys, passes);
    const drw_canvas_desc *wanted = &self->canvas_desc, *had = self->canvas ? &self->canvas->desc : wanted;
    bool resized = had->width != wanted->width || had->height != wanted->height;
    if (resized) {
        engine_drop_framebuffers(self->engine);
        g_clear_pointer(&self->display, drw_display_free);
    }
    return (!resized && rect_equal(had->frame, wanted->frame) && had->samples == wanted->samples &&
            had->matte_layers == wanted->matte_layers && had->matte_ranks == wanted->matte_ranks) ||
           drw_canvas_reshape(self->canvas, wanted, error);
}

rect renderer_kept(const renderer *self)
{
    return rect_move(self->region, -self->drawn.x0, -self->drawn.y0);
}

static drw_display *make_display(const renderer *self, GError **error)
{
    const profile_keys *keys = &self->settings->keys;
    color_display transform = {0};
    drw_display *display = NULL;
    if (display_for_monitor(keys, &self->settings->spaces.working, NULL, &transform, error))
        display = drw_display_new(self->canvas, &transform.chain, error);
    color_display_clear(&transform);
    return display;
}

bool renderer_display(renderer *self, const char *pass, uint8_t *pixels, GError **error)
{
    if (!self->has_frame)
        return FAIL(error, GESSO_ERROR_USAGE, "no frame has been drawn, or only in tiles");
    if (!self->canvas)
        return FAIL(error, GESSO_ERROR_USAGE, "engine '%s' draws on no device", self->plugin->engine.name);
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        if (self->settings->passes & 1U << layer && strcmp(pass, pass_names[layer]) == 0)
            return passes_preview_mattes(self->canvas, layer, renderer_kept(self), pixels), true;
    if (strcmp(pass, "color") != 0)
        return FAIL(error, GESSO_ERROR_USAGE, "there is no pass '%s' to display", pass);
    self->device->backend->enter(self->device);
    if (!self->display)
        self->display = make_display(self, error);
    drw_texture *prepared =
        self->display ? drw_display_draw(self->display, self->canvas->target.colors[0], error) : NULL;
    if (prepared)
        self->device->backend->texture_read(self->device, prepared, 0, renderer_kept(self), GESSO_RGBA8, pixels);
    bool fine = prepared && self->device->backend->check(self->device, error);
    self->device->backend->leave(self->device);
    return fine;
}
