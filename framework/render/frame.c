#include "framework/render/frame.h"

#include "drw/rounds.h"
#include "framework/overlay/burn_in.h"
#include "framework/overlay/overlays.h"
#include "framework/prepare/choices.h"
#include "framework/prepare/holds.h"
#include "framework/prepare/lights.h"
#include "framework/prepare/posing.h"
#include "framework/prepare/texture_size.h"
#include "framework/render/annotations.h"
#include "framework/render/burn_out.h"
#include "framework/render/denoising.h"
#include "framework/render/effect.h"
#include "framework/render/passes.h"
#include "framework/render/shutter.h"
#include "framework/render/tiles.h"
#include "imbuf/overlay.h"

/* How far around the objects automatic clipping leaves room for displaced vertices and for the ground, in radii. */
enum { CLIPPING_ROOM = 16 };

typedef struct {
    renderer *renderer;
    const frame_request *request;
    const profile_keys *keys;
    const pass_set *wanted_passes;
    engine_call call;
    pass_request passes;
    bool blurs; /* Each round is posed at its own time. */

    /* Of the frames of a pre-roll. */
    uint32_t history;
    drw_camera previous_camera;
} drawing;

/* Narrows or widens a window from one rectangle of pixels to another. */
static void move_window(drw_camera *camera, rect from, rect to)
{
    double across = (camera->right - camera->left) / rect_width(from),
           down = (camera->top - camera->bottom) / rect_height(from);
    camera->left += (to.x0 - from.x0) * across;
    camera->right += (to.x1 - from.x1) * across;
    camera->top -= (to.y0 - from.y0) * down;
    camera->bottom -= (to.y1 - from.y1) * down;
}

static rect whole_frame(const drawing *self)
{
    return (rect){0, 0, (int)self->keys->render.size.numbers[0], (int)self->keys->render.size.numbers[1]};
}

/* Sets the renderer's shot. */
static bool pose(drawing *self, double frame, GError **error)
{
    renderer *host = self->renderer;
    double frames = frame - self->keys->render.first_frame.number;
    host->shot.time = prepared_time_of(self->keys, frame);
    if (!prepared_pose(host->prepared, host->shot.time, &host->bounds, error))
        return false;
    box bounds = self->call.bounds = host->bounds;
    if ((host->canvas_desc.shape.position || host->prepared->scene->has_ground) && !box_is_empty(&bounds)) {
        double room = CLIPPING_ROOM * vec3_length(box_extent(&bounds));
        bounds = (box){vec3_step(bounds.min, (vec3){1, 1, 1}, -room), vec3_step(bounds.max, (vec3){1, 1, 1}, room)};
    }
    if (!camera_shoot(host->prepared, self->keys, &host->camera, frames, &bounds, &host->shot, error))
        return false;
    move_window(&host->shot.camera, whole_frame(self), host->drawn);
    for (unsigned i = 0; host->geometry && i < host->prepared->changed_meshes->len; i++)
        drw_geometry_update_mesh(host->geometry, host->prepared->changed_meshes->pdata[i]);
    return true;
}

static bool take_snapshot(drawing *self, double frame, motion_snapshot **snapshot, GError **error)
{
    const renderer *host = self->renderer;
    if (!pose(self, frame, error))
        return false;
    *snapshot = motion_snapshot_new(&host->canvas_desc, host->prepared, &host->shot.camera);
    return true;
}

/* For the motion pass: the scene in the frames after and before this one. */
static bool take_snapshots(drawing *self, motion_snapshot **next, motion_snapshot **previous, GError **error)
{
    prepared_scene *prepared = self->renderer->prepared;
    double frame = self->request->number;
    GHashTable *before = self->request->places_before;
    g_autoptr(GHashTable) in_motion = before ? prepared_holds_in_motion(prepared, before, frame) : NULL;
    if (in_motion)
        prepared->pose->held = in_motion;
    bool fine = take_snapshot(self, frame + 1, next, error) && take_snapshot(self, frame - 1, previous, error);
    prepared->pose->held = prepared->held;
    return fine;
}

/* The shutter is open around the frame's own time. */
static bool follow_motion(drawing *self, GError **error)
{
    prepared_scene *prepared = self->renderer->prepared;
    double open = self->keys->render.shutter.number;
    prepared->step_count = open > 0 && !self->renderer->canvas ? (int)self->keys->render.motion_steps.number : 0;
    for (int i = 0; i < prepared->step_count; i++) {
        if (!pose(self, self->request->number + open * (i / (prepared->step_count - 1.0) - 0.5), error))
            return false;
        prepared_keep_step(prepared, i, &self->renderer->shot.camera.pose);
    }
    return true;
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

static layered_image *new_picture(const drawing *self, GError **error)
{
    const renderer *host = self->renderer;
    g_autoptr(layered_image) picture = layered_new();
    if (!layered_set_color(picture,
                           imbuf_new(rect_width(host->region), rect_height(host->region), 4, IMBUF_HALF, error)))
        return NULL;
    g_autofree char *number = g_strdup_printf("%d", self->request->number);
    if (!setting_has_key(&self->keys->output.metadata, "frame"))
        layered_set_text(picture, "frame", number);
    picture->region = host->region;
    picture->frame = whole_frame(self);
    double own_rate = host->prepared->scene->frame_rate;
    picture->fps =
        own_rate > 0 && setting_is_default(&self->keys->render.fps) ? own_rate : self->keys->render.fps.number;
    passes_describe_camera(&host->shot, &host->canvas_desc, picture);
    return g_steal_pointer(&picture);
}

static bool finish_picture(const drawing *self, GError **error)
{
    layered_image *picture = self->passes.picture;
    picture->has_alpha = self->keys->render.transparent.number || has_holes(picture->color);
    const light_groups *groups = self->call.light_groups;
    const float *weights = self->call.film ? self->call.film->weights : NULL;
    return passes_read_averaged(&self->passes, error) &&
           (!groups || light_groups_develop(groups, weights, self->passes.region, picture, error));
}

static bool find_visibility(const drawing *self, int round, bool reads_data, GError **error)
{
    const renderer *host = self->renderer;
    bool begun = drw_begin_round(host->canvas, round, error);
    trace_mark(self->call.trace, "visibility");
    if (!begun || (reads_data && !passes_read_data(&self->passes, error))) {
        g_prefix_error(error, "engine '%s': ", host->plugin->engine.name); /* Its shape functions are compiled there. */
        return false;
    }
    trace_mark(self->call.trace, "data passes");
    return true;
}

/* No round of a blurred frame is at the frame's own time, so the data passes get a visibility pass of their own. */
static bool read_sharp_data(const drawing *self, GError **error)
{
    const renderer *host = self->renderer;
    if (!passes_want_data(self->passes.wanted))
        return true;
    drw_begin_frame(host->canvas, host->geometry, &host->shot);
    return find_visibility(self, 0, true, error);
}

/* Places and culls the scene for the first round and, in a blurred frame, for each other. */
static bool set_up_round(drawing *self, int round, GError **error)
{
    const renderer *host = self->renderer;
    if (self->blurs &&
        !pose(self, self->request->number + shutter_offset(self->keys, round, host->canvas->rounds), error))
        return false;
    if (round == 0)
        drw_begin_frame(host->canvas, host->geometry, &host->shot);
    else if (self->blurs)
        drw_move_frame(host->canvas, &host->shot);
    trace_mark(self->call.trace, "culling");
    return true;
}

static bool draw_round(drawing *self, int round, GError **error)
{
    const renderer *host = self->renderer;
    if (!set_up_round(self, round, error) || !find_visibility(self, round, round == 0 && !self->blurs, error))
        return false;
    bool fine = engine_draw(host->engine, &self->call, error) && drw_end_round(host->canvas, error);
    trace_mark(self->call.trace, "averaging");
    return fine;
}

/* Shows the mean of the rounds up to this one. If there is no memory for that, it shows nothing. */
static void show_rounds(const drawing *self, int round)
{
    const drw_canvas *canvas = self->renderer->canvas;
    g_autoptr(layered_image) picture = new_picture(self, NULL);
    g_autoptr(imbuf) sums =
        picture ? imbuf_new(picture->color->width, picture->color->height, 4, IMBUF_FLOAT, NULL) : NULL;
    if (!sums)
        return;
    canvas->device->backend->texture_read(canvas->device, canvas->sum, 0, self->passes.region, GESSO_RGBA32F,
                                          sums->pixels);
    for (int y = 0; y < sums->height; y++) {
        float *row = imbuf_row(sums, y);
        for (int i = 0; i < 4 * sums->width; i++)
            row[i] /= (float)(round + 1);
        imbuf_write_row(picture->color, y, row);
    }
    uint32_t samples = (uint32_t)((int64_t)canvas->desc.samples * (round + 1) / canvas->rounds);
    self->request->show(self->request->user, g_steal_pointer(&picture), samples);
}

/*
 * It leaves the scene posed at the frame's own time, for the overlays. A viewport discards a cancelled frame. Any other
 * gets one more round, because only a last round averages them all.
 */
static bool draw_rounds(drawing *self, GError **error)
{
    const frame_request *request = self->request;
    drw_canvas *canvas = self->renderer->canvas;
    int planned_rounds = canvas->rounds;
    self->blurs = planned_rounds > 1 && shutter_spreads_rounds(self->renderer->prepared, self->keys);
    if (self->blurs && !read_sharp_data(self, error))
        return false;
    bool fine = true;
    for (int round = 0; fine && round < canvas->rounds; round++) {
        bool is_cancelled = request->cancelled && *request->cancelled;
        if (is_cancelled && request->in_viewport && round > 0)
            break;
        if (is_cancelled && !request->in_viewport)
            drw_shorten_frame(canvas, round);
        fine = draw_round(self, round, error);
        if (fine && request->show && !request->in_viewport && round < canvas->rounds - 1)
            show_rounds(self, round);
    }
    canvas->rounds = planned_rounds;
    return fine && (!self->blurs || pose(self, request->number, error));
}

static layered_image *draw_realtime(drawing *self, GError **error)
{
    renderer *host = self->renderer;
    drw_device *device = host->device;
    g_autoptr(layered_image) picture = new_picture(self, error);
    if (!picture)
        return NULL;
    self->passes.picture = picture;
    bool fine = draw_rounds(self, error);
    if (fine)
        device->backend->texture_read(device, host->canvas->target.colors[0], 0, self->passes.region, GESSO_RGBA16F,
                                      picture->color->pixels);
    fine = fine && finish_picture(self, error);
    GError *failure = NULL;
    if (device->backend->check(device, &failure))
        return fine ? g_steal_pointer(&picture) : NULL;
    g_clear_error(error); /* The device's failure is the cause of any other. */
    g_propagate_error(error, failure);
    return NULL;
}

static layered_image *develop(drawing *self, GError **error)
{
    const film *sums = self->call.film;
    g_autoptr(layered_image) picture = new_picture(self, error);
    self->passes.picture = picture;
    if (picture)
        film_develop(sums, (const float(*)[4])sums->colors, self->passes.region, picture->color);
    return picture && passes_read_data(&self->passes, error) && finish_picture(self, error) ? g_steal_pointer(&picture)
                                                                                            : NULL;
}

/* If this fails, so will the finished picture, and say why. */
static void show_progress(void *data, uint32_t samples)
{
    drawing *self = data;
    layered_image *picture = develop(self, NULL);
    if (picture)
        self->request->show(self->request->user, picture, samples);
}

static layered_image *draw_progressively(drawing *self, GError **error)
{
    const drw_canvas_desc *desc = self->call.canvas;
    self->passes.film = self->call.film =
        film_new(desc->width, desc->height, self->renderer->plugin, self->call.passes, desc->matte_ranks, error);
    self->call.show = self->request->show ? show_progress : NULL;
    self->call.user = self;
    return self->call.film && engine_draw(self->renderer->engine, &self->call, error) ? develop(self, error) : NULL;
}

static bool open_font(renderer *self, GError **error)
{
    return self->font || (self->font = font_new(self->settings->keys.overlay.font.text, error));
}

static overlay_buffer *draw_overlays(renderer *self, const layered_image *picture, uint32_t overlays,
                                     GHashTable *selection, double scale, GError **error)
{
    drw_camera camera = self->shot.camera;
    move_window(&camera, self->drawn, picture->region);
    overlay_buffer *over = !(overlays & (OVERLAY_AXES | OVERLAY_INFO)) || open_font(self, error)
                               ? overlay_buffer_new(picture->region, picture->frame, scale, error)
                               : NULL;
    if (over)
        overlays_draw(&(overlay_request){
            over, self->font, self->prepared, picture,
            drw_view_new(&camera, rect_width(picture->region), rect_height(picture->region)), overlays, selection});
    return over;
}

imbuf *frame_draw_overlays(renderer *self, const layered_image *picture, uint32_t overlays, GHashTable *selection,
                           double scale, GError **error)
{
    g_autoptr(overlay_buffer) over = draw_overlays(self, picture, overlays, selection, scale, error);
    return over ? g_steal_pointer(&over->pixels) : NULL;
}

static bool add_overlays(const drawing *self, layered_image *picture, double seconds, GError **error)
{
    renderer *host = self->renderer;
    g_autoptr(overlay_buffer) over = draw_overlays(host, picture, host->settings->overlays, NULL,
                                                   overlay_scale_for(self->keys, picture->frame), error);
    if (over && host->settings->overlays & OVERLAY_INFO)
        burn_in_draw(over, host->font,
                     &(burn_in_desc){self->keys, picture, host->prepared->scene->path, self->request->number,
                                     host->prepared, seconds});
    passes_keep_only(picture, host->settings->passes);
    return over && layered_add(picture, OVERLAY_LAYER, overlay_channels, g_steal_pointer(&over->pixels));
}

static void warn_of_lights(const drawing *self, const layered_image *picture)
{
    renderer *host = self->renderer;
    if (host->settings->base)
        return;
    if (!host->has_warned_of_lights && engine_has_read_lights(host->engine)) {
        prepared_warn_of_lights(host->prepared);
        host->has_warned_of_lights = true;
    }
    if (host->has_warned_of_burn_out)
        return;
    char *warning = burn_out_warning(&self->passes, &self->call.bounds, picture->color);
    if (warning)
        g_ptr_array_add(host->prepared->warnings, warning);
    host->has_warned_of_burn_out = warning != NULL;
}

/* The engine's own picture, once the buffers are set up. `call` has what its caller adds. */
static layered_image *draw_engine(drawing self, const pass_set *passes, GError **error)
{
    renderer *host = self.renderer;
    const frame_request *request = self.request;
    self.call = (engine_call){&host->canvas_desc,      &host->shot,
                              .passes = passes,        .in_viewport = request->in_viewport,
                              .trace = request->trace, .cancelled = request->cancelled,
                              .base = self.call.base,  .coverage = self.call.coverage,
                              .history = self.history, .previous_camera = self.previous_camera};
    self.call.kept = renderer_kept(host);
    self.passes =
        (pass_request){&host->canvas_desc,  host->canvas, NULL, host->plugin, host->engine, host->prepared, passes,
                       renderer_kept(host), &host->shot};

    g_autoptr(light_groups) groups = NULL;
    if (host->settings->light_groups->len > 0 && pass_set_has(passes, LIGHT_GROUPS_PASS)) {
        groups =
            light_groups_new(host->canvas_desc.width, host->canvas_desc.height, host->settings->light_groups, error);
        if (!groups)
            return NULL;
    }
    self.call.light_groups = groups;

    g_autoptr(motion_snapshot) next = NULL, previous = NULL;
    if (pass_set_has_host(passes, PASS_MOTION) && !take_snapshots(&self, &next, &previous, error))
        return NULL;
    self.passes.next = next;
    self.passes.previous = previous;
    if (!follow_motion(&self, error) || !pose(&self, request->number, error))
        return NULL;
    trace_mark(request->trace, "buffers and pose");

    layered_image *picture = (host->canvas ? draw_realtime : draw_progressively)(&self, error);
    G_GNUC_UNUSED g_autoptr(film) sums = self.call.film;
    if (picture)
        warn_of_lights(&self, picture);
    trace_mark(request->trace, "reading back");
    return picture;
}

/* All of the picture that the keys ask for, on one canvas. */
static layered_image *draw(drawing self, const profile_keys *keys, GError **error)
{
    renderer *host = self.renderer;
    const pass_set *wanted = self.wanted_passes;
    bool is_effect = host->settings->base != NULL;
    const profile_keys own_keys = is_effect ? effect_keys(host, keys) : *keys;
    g_autoptr(GPtrArray) own_passes = is_effect ? effect_own_passes(host, wanted) : NULL;
    if (!renderer_set_up_buffers(host, &own_keys, is_effect ? own_passes : wanted, error))
        return NULL;
    g_autoptr(layered_image) base = is_effect ? effect_draw_base(host, self.request, keys, wanted, error) : NULL;
    if (is_effect && !base)
        return NULL;
    g_auto(own_coverage)
        coverage = {host->drawn, pass_set_matte_layers(wanted), (size_t)keys->cryptomatte.ranks.number};
    self.keys = &own_keys;
    self.call.base = base;
    self.call.coverage = &coverage;
    g_autoptr(layered_image) picture = draw_engine(self, is_effect ? own_passes : wanted, error);
    if (!picture || (base && !effect_take_passes(picture, base, wanted, error)))
        return NULL;
    own_coverage_merge(&coverage, host->plugin->engine.name, picture);
    return g_steal_pointer(&picture);
}

static bool choose_camera(const drawing *self, GError **error)
{
    return !self->request->keys || prepared_choose_camera(self->renderer->prepared, self->request->keys, error);
}

/* The textures' size depends only on this frame, so that its picture is the same after any others. */
static bool fit_textures(drawing *self, GError **error)
{
    renderer *host = self->renderer;
    if (!texture_size_may_vary(host->prepared))
        return true;
    renderer_enter(host);
    bool is_posed = pose(self, self->request->number, error);
    renderer_leave(host);
    if (!is_posed)
        return false;
    const drw_camera *camera = &host->shot.camera;
    int size =
        texture_size_for_camera(host->prepared, camera, (camera->top - camera->bottom) / rect_height(host->drawn));
    size = size > texture_size_at_first(host->prepared->keys) ? size : 0;
    return size == host->texture_size ||
           (renderer_resize_textures(host, size, host->shot.time, error) && choose_camera(self, error));
}

/* With the device entered. */
static bool move_to_frame(const drawing *self, int32_t frame, GError **error)
{
    renderer_leave(self->renderer);
    bool fine =
        renderer_refresh(self->renderer, prepared_time_of(self->keys, frame), error) && choose_camera(self, error);
    renderer_enter(self->renderer);
    return fine;
}

/* The frames of the pre-roll are drawn anew for each picture, so that it depends on no other. */
static layered_image *draw_after_preroll(void *data, const profile_keys *keys, GError **error)
{
    drawing self = *(const drawing *)data;
    const frame_request *request = self.request;
    uint32_t preroll = (uint32_t)MIN(self.renderer->settings->preroll, (int64_t)request->number - INT32_MIN);
    for (; self.history < preroll && !(request->cancelled && *request->cancelled); self.history++) {
        frame_request earlier = {(int32_t)((int64_t)request->number - preroll + self.history), request->keys,
                                 .in_viewport = request->in_viewport, .cancelled = request->cancelled};
        self.request = &earlier;
        g_autoptr(layered_image) dropped = move_to_frame(&self, earlier.number, error) ? draw(self, keys, error) : NULL;
        self.request = request;
        if (!dropped)
            return NULL;
        self.previous_camera = self.renderer->shot.camera;
    }
    return preroll == 0 || move_to_frame(&self, request->number, error) ? draw(self, keys, error) : NULL;
}

layered_image *frame_draw(renderer *self, const frame_request *request, GError **error)
{
    gint64 start = g_get_monotonic_time();
    self->has_frame = false;
    drawing whole = {self, request, request->keys ? request->keys : &self->settings->keys};
    if (!renderer_refresh(self, prepared_time_of(whole.keys, request->number), error))
        return NULL;
    if (!choose_camera(&whole, error) || !fit_textures(&whole, error))
        return NULL;
    if (self->settings->expects_edits && prepared_turn_studio(self->prepared, whole.keys))
        engine_note_edit(self->engine);
    g_auto(frame_denoising) denoising = {0};
    profile_keys for_denoising = *whole.keys;
    for_denoising.render.denoise.number *= !self->settings->base; /* An effect gets a picture without noise. */
    if (!denoising_begin(&denoising, self, &for_denoising,
                         request->passes ? request->passes : self->settings->ready_passes, error))
        return NULL;
    whole.wanted_passes = denoising.passes;
    engine_reach reach = self->settings->reach;
    int side = renderer_longest_side(self);
    bool in_tiles = !request->in_viewport && tiles_needed(whole.keys, reach, side);
    renderer_enter(self);
    g_autoptr(layered_image) picture = in_tiles ? tiles_draw(whole.keys, reach, side, draw_after_preroll, &whole, error)
                                                : draw_after_preroll(&whole, whole.keys, error);
    renderer_leave(self);
    self->has_frame = picture && !in_tiles;
    if (picture && !denoising_finish(&denoising, picture, request->cancelled, error))
        return NULL;
    if (!picture || request->in_viewport || self->settings->is_base)
        return g_steal_pointer(&picture);
    if (whole.keys->render.annotations.node) {
        drw_camera camera = self->shot.camera;
        move_window(&camera, self->drawn, picture->frame);
        annotations_add(self->prepared, &camera, picture);
    }
    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (self->settings->overlays && !add_overlays(&whole, picture, seconds, error))
        return NULL;
    if (self->settings->base)
        passes_keep_only(picture, self->settings->passes);
    return g_steal_pointer(&picture);
}
