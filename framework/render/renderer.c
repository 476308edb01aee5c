#include "framework/render/renderer.h"

#include "framework/profile/display.h"
#include "framework/render/passes.h"
#include "framework/render/shutter.h"
#include "framework/render/tiles.h"

#include <string.h>

int renderer_longest_side(const renderer *self)
{
    const setting *chosen = &self->settings->keys.device.tile_size;
    return self->device ? MIN(self->device->max_texture_side, chosen->node ? (int)chosen->number : INT32_MAX)
                        : INT32_MAX;
}

static void choose_regions(renderer *self, const profile_keys *keys, const pass_set *passes)
{
    rect frame = {0, 0, (int)keys->render.size.numbers[0], (int)keys->render.size.numbers[1]};
    self->region = tiles_region(keys);
    self->drawn = tiles_drawn(keys, self->settings->reach, renderer_longest_side(self));
    self->canvas_desc = (drw_canvas_desc){.width = rect_width(self->drawn),
                                          .height = rect_height(self->drawn),
                                          .samples = (int)keys->render.samples.number,
                                          .line_width = keys->render.line_width.number,
                                          .point_size = keys->render.point_size.number,
                                          .visibility_on_device = keys->device.visibility.number == VISIBILITY_DEVICE,
                                          .shades_on_cpu = self->settings->engine_flags & GESSO_ENGINE_FRAGMENTS,
                                          .matte_layers = pass_set_matte_layers(passes),
                                          .matte_ranks = (int)keys->cryptomatte.ranks.number,
                                          .frame = rect_move(frame, -self->drawn.x0, -self->drawn.y0),
                                          .shape = self->canvas_desc.shape,
                                          .one_sample_per_round = self->canvas_desc.one_sample_per_round,
                                          .may_blend = self->canvas_desc.may_blend};
}

renderer *renderer_new(profile_settings *settings, const plugin *source, const render_resources *resources)
{
    renderer *self = g_new(renderer, 1);
    *self = (renderer){settings, source, resources, resource_cache_new()};
    return self;
}

void renderer_enter(const renderer *self)
{
    if (self->device)
        drw_shared_device_enter(self->shared_device);
}

void renderer_leave(const renderer *self)
{
    if (self->device)
        drw_shared_device_leave(self->shared_device);
}

/* Frees the engine and all that is on the device. */
static void stop(renderer *self)
{
    renderer_enter(self);
    g_clear_pointer(&self->engine, engine_free);
    g_clear_pointer(&self->geometry, drw_geometry_free);
    g_clear_pointer(&self->display, drw_display_free);
    g_clear_pointer(&self->canvas, drw_canvas_free);
    renderer_leave(self);
    self->device = NULL;
    self->has_frame = false;
    g_clear_pointer(&self->shared_device, drw_shared_device_unref);
    g_free((char *)self->canvas_desc.shape.constants);
    self->canvas_desc = (drw_canvas_desc){0};
    g_clear_pointer(&self->started_with, settings_free);
}

void renderer_destroy(renderer *self)
{
    stop(self);
    resource_cache_free(self->meshes);
    g_clear_pointer(&self->font, font_free);
    settings_free(self->settings);
    g_free(self);
}

drw_shared_device *renderer_choose_device(const renderer *self)
{
    const profile_keys *keys = &self->settings->keys;
    drw_device_choice choice = {(int)keys->device.backend.number, (int)keys->device.index.number,
                                keys->device.srgb.number == SRGB_SHADER};
    return self->settings->realtime ? drw_device_pool_get(self->resources->devices, choice) : NULL;
}

/* An engine's instance may assume that its parameters for the whole scene, its flags and the colour space stay. */
static bool can_go_on(const renderer *self, const drw_shared_device *device)
{
    static const char *const fixed[] = {"engine", "engines", "device.visibility", NULL};
    const profile_settings *before = self->started_with, *now = self->settings;
    if (!self->engine || device != self->shared_device)
        return false;
    digest old_keys = settings_digest(before, fixed), keys = settings_digest(now, fixed);
    return digest_equal(&old_keys, &keys) && digest_equal(&before->color_digest, &now->color_digest) &&
           before->engine_flags == now->engine_flags;
}

bool renderer_start(renderer *self, drw_shared_device *device, GError **error)
{
    if (can_go_on(self, device))
        return true;
    stop(self);
    if (device && !drw_shared_device_open(device, self->settings->home, error))
        return false;
    self->started_with = settings_share(self->settings);
    self->shared_device = device ? drw_shared_device_ref(device) : NULL;
    self->device = device ? device->device : NULL;
    choose_regions(self, &self->settings->keys, NULL);
    engine_describe_canvas(self->plugin, self->settings, &self->canvas_desc);

    /* A frame or a tile gives the canvas its size, so a scene that is refused costs no memory for it. */
    self->canvas_desc.width = 1;
    self->canvas_desc.height = 1;
    renderer_enter(self);
    if (device)
        self->canvas = drw_canvas_new(self->device, &self->canvas_desc, error);
    if (!device || self->canvas)
        self->engine = engine_new(self->plugin, self->canvas, self->resources->files, error);
    renderer_leave(self);
    return self->engine != NULL;
}

bool renderer_set_up_buffers(renderer *self, const profile_keys *keys, const pass_set *passes, GError **error)
{
    choose_regions(self, keys, passes);
    self->canvas_desc.least_rounds = shutter_least_rounds(self->prepared, keys);
    const drw_canvas_desc *wanted = &self->canvas_desc, *had = self->canvas ? &self->canvas->desc : wanted;
    bool resized = had->width != wanted->width || had->height != wanted->height;
    if (resized) {
        engine_drop_framebuffers(self->engine);
        g_clear_pointer(&self->display, drw_display_free);
    }
    return (!resized && rect_equal(had->frame, wanted->frame) && had->samples == wanted->samples &&
            had->least_rounds == wanted->least_rounds && had->matte_layers == wanted->matte_layers &&
            had->matte_ranks == wanted->matte_ranks && had->line_width == wanted->line_width &&
            had->point_size == wanted->point_size) ||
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
    if (!self->has_frame || !self->canvas)
        return FAIL(error, GESSO_ERROR_USAGE, "no frame has been drawn");
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++) {
        bool was_drawn = self->canvas->desc.matte_layers & 1U << layer;
        if (was_drawn && pass_set_has(self->settings->passes, pass) && strcmp(pass, pass_names[layer]) == 0) {
            passes_preview_mattes(self->canvas, layer, renderer_kept(self), pixels);
            return true;
        }
    }
    if (strcmp(pass, "color") != 0)
        return FAIL(error, GESSO_ERROR_USAGE, "there is no pass '%s' to display", pass);
    renderer_enter(self);
    if (!self->display)
        self->display = make_display(self, error);
    drw_texture *codes = self->display ? drw_display_draw(self->display, self->canvas->target.colors[0], error) : NULL;
    if (codes)
        self->device->backend->texture_read(self->device, codes, 0, renderer_kept(self), GESSO_RGBA8, pixels);
    bool fine = codes && self->device->backend->check(self->device, error);
    renderer_leave(self);
    return fine;
}
