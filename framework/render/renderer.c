#include "framework/render/renderer.h"

#include "drw/image.h"
#include "framework/material/texture.h"
#include "framework/profile/display.h"
#include "framework/render/burn_out.h"
#include "framework/render/passes.h"

#include <string.h>

/* A crop's canvas starts and ends on multiples of this, so that reduced buffers and screen patterns line up. */
enum { CROP_GRID = 48 };

/* How far automatic clipping lets a position function move vertices, in radii of the scene. */
enum { DISPLACEMENT_ROOM = 16 };

static void choose_regions(renderer *self)
{
    const profile_keys *keys = &self->settings->keys;
    const double *size = keys->render.size.numbers, *over = keys->render.overscan.numbers,
                 *crop = keys->render.crop.numbers;
    rect frame = {0, 0, (int)size[0], (int)size[1]}, all = rect_grow(frame, (int)over[0], (int)over[1]);
    self->region = self->drawn = all;
    if (keys->render.crop.node) {
        self->region = (rect){(int)crop[0], (int)crop[1], (int)(crop[0] + crop[2]), (int)(crop[1] + crop[3])};
        int reach =
            self->plugin->engine.reach < 1 ? (int)ceil(self->plugin->engine.reach * size[1]) + 8 : IMBUF_MAX_PIXELS;
        rect near = rect_move(rect_intersect(rect_grow(self->region, reach, reach), all), -all.x0, -all.y0);
        near = (rect){near.x0 - near.x0 % CROP_GRID, near.y0 - near.y0 % CROP_GRID,
                      (near.x1 / CROP_GRID + 1) * CROP_GRID, (near.y1 / CROP_GRID + 1) * CROP_GRID};
        self->drawn = rect_intersect(rect_move(near, all.x0, all.y0), all);
    }
    self->canvas_desc = (drw_canvas_desc){.width = rect_width(self->drawn),
                                          .height = rect_height(self->drawn),
                                          .samples = (int)keys->render.samples.number,
                                          .line_width = keys->render.line_width.number,
                                          .point_size = keys->render.point_size.number,
                                          .visibility_on_device = keys->device.visibility.number == VISIBILITY_DEVICE,
                                          .matte_layers = self->settings->passes % (1U << DRW_MATTE_LAYERS),
                                          .matte_ranks = (int)keys->cryptomatte.ranks.number,
                                          .frame = rect_move(frame, -self->drawn.x0, -self->drawn.y0)};
}

renderer *renderer_new(profile_settings *settings, const plugin *source)
{
    renderer *self = g_new(renderer, 1);
    *self = (renderer){.settings = settings, .plugin = source};
    choose_regions(self);
    engine_describe_canvas(source, settings, &self->canvas_desc);
    return self;
}

static void unload(renderer *self)
{
    if (self->engine)
        engine_set_stage(self->engine, NULL);
    g_clear_pointer(&self->world, drw_world_free);
    const stage_materials *materials = self->stage ? self->stage->materials : NULL;
    for (unsigned i = 0; materials && i < materials->images->len; i++)
        drw_texture_free(self->device, ((stage_image *)materials->images->pdata[i])->image.texture);
    g_clear_pointer(&self->stage, stage_free);
    self->camera = (camera_memo){0};
    self->has_frame = self->burnt_out = false;
}

void renderer_free(renderer *self)
{
    if (self->device)
        self->device->backend->enter(self->device);
    unload(self);
    g_clear_pointer(&self->engine, engine_free);
    g_clear_pointer(&self->display, drw_display_free);
    g_clear_pointer(&self->canvas, drw_canvas_free);
    if (self->device)
        self->device->backend->close(self->device);
    g_free((char *)self->canvas_desc.shape.constants);
    settings_free(self->settings);
    g_free(self);
}

/* Enters the device, and makes whatever is not there yet. */
static bool start(renderer *self, GError **error)
{
    const profile_keys *keys = &self->settings->keys;
    if (!self->device)
        self->device = drw_backends[(int)keys->device.backend.number]->open((int)keys->device.index.number, error);
    if (!self->device)
        return false;
    self->device->backend->enter(self->device);
    self->device->has_srgb &= keys->device.srgb.number == SRGB_AUTO;
    if (!self->canvas)
        self->canvas = drw_canvas_new(self->device, &self->canvas_desc, error);
    if (self->canvas && !self->engine)
        self->engine = engine_new(self->plugin, self->settings, self->canvas, error);
    return self->engine != NULL;
}

typedef struct {
    const renderer *renderer;
    const char *path;
    GError *error;
} load_request;

static void *load_stage(void *data)
{
    load_request *request = data;
    const renderer *self = request->renderer;
    return stage_new(request->path, self->settings, &request->error);
}

static drw_world *upload(renderer *self, GError **error)
{
    const stage *shown = self->stage;
    drw_world_desc desc = {
        .meshes = shown->meshes, .instances = shown->instances, .instance_count = shown->placements->len};
    if (shown->materials) {
        desc.materials = shown->materials->materials;
        desc.material_count = shown->scene->material_count;
    }
    for (unsigned i = 0; shown->materials && i < shown->materials->images->len; i++) {
        stage_image *image = shown->materials->images->pdata[i];
        if (!drw_image_upload(self->canvas, &image->image, error)) {
            g_prefix_error(error, "%s: ", texture_name(&image->source));
            return NULL;
        }
    }
    bool on_processor = self->device->software && !self->canvas_desc.visibility_on_device;
    return drw_world_new(self->device, &desc, on_processor || self->settings->engine_flags & GESSO_ENGINE_SCENE, error);
}

bool renderer_load(renderer *self, const char *path, GError **error)
{
    load_request request = {self, path, NULL};
    GThread *loader = g_thread_new("gesso-load", load_stage, &request);
    bool started = start(self, error);
    unload(self);
    self->stage = g_thread_join(loader);
    if (request.error) { /* The scene's failure is the nearer one to the user. */
        g_clear_error(error);
        g_propagate_error(error, request.error);
    }
    if (started && self->stage) {
        self->world = upload(self, error);
        engine_set_stage(self->engine, self->stage);
    }
    if (self->device)
        self->device->backend->leave(self->device);
    return self->world != NULL;
}

/* Narrows or widens the window from the frame to the canvas. */
static void fit_window(const renderer *self, drw_camera *camera)
{
    rect frame = self->canvas_desc.frame;
    double across = (camera->right - camera->left) / rect_width(frame),
           down = (camera->top - camera->bottom) / rect_height(frame);
    camera->left -= frame.x0 * across;
    camera->right += (self->canvas_desc.width - frame.x1) * across;
    camera->top += frame.y0 * down;
    camera->bottom -= (self->canvas_desc.height - frame.y1) * down;
}

static bool pose(renderer *self, double frame, drw_shot *shot, GError **error)
{
    const profile_keys *keys = &self->settings->keys;
    double frames = frame - keys->render.first_frame.number;
    box bounds;
    shot->time = frames / keys->render.fps.number;
    if (!stage_pose(self->stage, shot->time, &bounds, error))
        return false;
    if (self->canvas_desc.shape.position && !box_is_empty(&bounds)) { /* Vertices may go anywhere, so clip widely. */
        double room = DISPLACEMENT_ROOM * vec3_length(box_extent(&bounds));
        bounds = (box){vec3_step(bounds.min, (vec3){1, 1, 1}, -room), vec3_step(bounds.max, (vec3){1, 1, 1}, room)};
    }
    if (!camera_shoot(self->stage, &self->camera, frames, &bounds, shot, error))
        return false;
    fit_window(self, &shot->camera);
    for (unsigned i = 0; i < self->stage->changed_meshes->len; i++)
        drw_world_update_mesh(self->world, self->stage->changed_meshes->pdata[i]);
    return true;
}

/* The canvas's pixels that pictures have. */
static rect kept(const renderer *self)
{
    return rect_move(self->region, -self->drawn.x0, -self->drawn.y0);
}

static void read_back(const renderer *self, drw_texture *texture, gesso_format format, void *pixels)
{
    self->device->backend->texture_read(self->device, texture, 0, kept(self), format, pixels);
}

/* Holdouts make holes even in a frame that has a background. */
static bool has_holes(const imbuf *color)
{
    enum { HALF_ONE = 0x3C00 };
    const int16_t *halves = color->pixels;
    bool holes = false;
    for (size_t i = 0; i < (size_t)color->width * (size_t)color->height; i++)
        holes |= halves[4 * i + 3] < HALF_ONE;
    return holes;
}

static layered_image *new_picture(const renderer *self, int32_t frame, GError **error)
{
    const profile_keys *keys = &self->settings->keys;
    int width = rect_width(self->region), height = rect_height(self->region);
    g_autoptr(layered_image) picture = layered_new();
    if (!layered_set_color(picture, imbuf_new(width, height, 4, IMBUF_HALF, error)))
        return NULL;
    g_autofree char *number = g_strdup_printf("%d", frame);
    if (!tree_get(keys->output.metadata.node, "frame"))
        layered_set_text(picture, "frame", number);
    picture->region = self->region;
    picture->frame = (rect){0, 0, (int)keys->render.size.numbers[0], (int)keys->render.size.numbers[1]};
    picture->fps = keys->render.fps.number;
    return g_steal_pointer(&picture);
}

static bool take_snapshot(renderer *self, double frame, motion_snapshot **snapshot, GError **error)
{
    drw_shot shot;
    return !(self->settings->passes & 1U << PASS_MOTION) ||
           (pose(self, frame, &shot, error) &&
            (*snapshot = motion_snapshot_new(self->canvas, self->world, &shot.camera)));
}

static bool draw_round(const renderer *self, int round, const pass_request *passes, GError **error)
{
    if (!drw_begin_round(self->canvas, round, error) || (round == 0 && !passes_read_data(passes, error))) {
        g_prefix_error(error, "engine '%s': ", self->plugin->engine.name); /* Its shape functions are compiled there. */
        return false;
    }
    return engine_draw(self->engine, passes->shot, error) && drw_end_round(self->canvas, error);
}

static bool draw_frame(renderer *self, int32_t frame, layered_image *picture, GError **error)
{
    drw_canvas *canvas = self->canvas;
    drw_shot shot;
    g_autoptr(motion_snapshot) next = NULL, previous = NULL;
    if (!take_snapshot(self, frame + 1.0, &next, error) || !take_snapshot(self, frame - 1.0, &previous, error) ||
        !pose(self, frame, &shot, error))
        return false;
    pass_request passes = {canvas,     self->plugin, self->engine, self->stage, self->settings->passes,
                           kept(self), &shot,        next,         previous,    picture};
    drw_begin_frame(canvas, self->world, &shot);
    for (int round = 0; round < canvas->rounds; round++)
        if (!draw_round(self, round, &passes, error))
            return false;
    read_back(self, canvas->target.colors[0], GESSO_RGBA16F, picture->color->pixels);
    char *warning = self->burnt_out ? NULL : burn_out_warning(self->stage, canvas, kept(self), picture->color);
    if (warning)
        g_ptr_array_add(self->stage->warnings, warning), self->burnt_out = true;
    passes_describe_camera(&shot, &self->canvas_desc, picture);
    picture->has_alpha = self->settings->keys.render.transparent.number || has_holes(picture->color);
    return passes_read_averaged(&passes, error) && self->device->backend->check(self->device, error);
}

layered_image *renderer_draw(renderer *self, int32_t frame, GError **error)
{
    if (!self->world) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE, "no scene is loaded");
        return NULL;
    }
    g_autoptr(layered_image) picture = new_picture(self, frame, error);
    self->device->backend->enter(self->device);
    self->has_frame = picture && draw_frame(self, frame, picture, error);
    self->device->backend->leave(self->device);
    return self->has_frame ? g_steal_pointer(&picture) : NULL;
}

static drw_display *make_display(const renderer *self, GError **error)
{
    const profile_keys *keys = &self->settings->keys;
    color_display transform = {0};
    drw_display *display = NULL;
    if (display_from_keys(keys, &self->settings->spaces.working, keys->color.manage.display.number != 0, &transform,
                          error))
        display = drw_display_new(self->canvas, &transform.chain, error);
    color_display_clear(&transform);
    return display;
}

bool renderer_display(renderer *self, const char *pass, uint8_t *pixels, GError **error)
{
    if (!self->has_frame)
        return FAIL(error, GESSO_ERROR_USAGE, "no frame has been drawn");
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        if (self->settings->passes & 1U << layer && strcmp(pass, pass_names[layer]) == 0)
            return passes_preview_mattes(self->canvas, layer, kept(self), pixels), true;
    if (strcmp(pass, "color") != 0)
        return FAIL(error, GESSO_ERROR_USAGE, "there is no pass '%s' to display", pass);
    self->device->backend->enter(self->device);
    if (!self->display)
        self->display = make_display(self, error);
    drw_texture *shown = self->display ? drw_display_draw(self->display, self->canvas->target.colors[0], error) : NULL;
    if (shown)
        read_back(self, shown, GESSO_RGBA8, pixels);
    bool fine = shown && self->device->backend->check(self->device, error);
    self->device->backend->leave(self->device);
    return fine;
}
