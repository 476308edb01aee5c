/* One call of a draw callback: what the engine is told, and what follows it. */
#include "framework/engine/instance.h"

#include "drw/rounds.h"

static void describe_camera(const drw_canvas_desc *canvas, const drw_camera *camera, gesso_frame_info *info)
{
    double across = (camera->right - camera->left) / canvas->width,
           down = (camera->top - camera->bottom) / canvas->height;
    vec3_to_floats(camera->pose.x, info->axes[0]);
    vec3_to_floats(camera->pose.y, info->axes[1]);
    vec3_to_floats(camera->pose.z, info->axes[2]);
    info->window[0] = (float)(camera->left + canvas->frame.x0 * across);
    info->window[1] = (float)(camera->left + canvas->frame.x1 * across);
    info->window[2] = (float)(camera->top - canvas->frame.y1 * down);
    info->window[3] = (float)(camera->top - canvas->frame.y0 * down);
    info->perspective = camera->perspective;
    info->clip_start = (float)camera->near;
    info->clip_end = (float)camera->far;
}

static void describe_history(const engine_call *call, gesso_frame_info *info)
{
    drw_camera previous = call->history ? call->previous_camera : call->shot->camera;
    previous.pose.origin = vec3_sub(previous.pose.origin, call->shot->camera.pose.origin);
    drw_view view = drw_view_new(&previous, call->canvas->width, call->canvas->height);
    drw_view_image_matrix(&view, (float(*)[4])info->previous_image_from_render);
    info->history = call->history;
}

static gesso_scene_info describe_scene(const engine *self, const engine_call *call)
{
    const prepared_scene *prepared = self->prepared;
    if (!(self->settings->engine_flags & GESSO_ENGINE_SCENE))
        return (gesso_scene_info){0};
    return (gesso_scene_info){.serial = self->serials.scene,
                              .world_serial = self->serials.world,
                              .light_count = prepared->lights->len,
                              .instance_count = prepared->placements->len,
                              .mesh_count = prepared->meshes->len,
                              .steps = (uint32_t)MAX(prepared->step_count, 1),
                              .geometry_serial = self->serials.geometry,
                              .light_group_count = call->light_groups ? call->light_groups->names->len : 0};
}

static gesso_frame_info describe_frame(const engine *self, const engine_call *call)
{
    const drw_canvas_desc *canvas = call->canvas;
    const drw_shot *shot = call->shot;
    const profile_keys *keys = &self->settings->keys;
    vec3 origin = shot->camera.pose.origin;
    int rounds = self->canvas ? self->canvas->rounds : 1;
    gesso_frame_info info = {.width = (uint32_t)canvas->width,
                             .height = (uint32_t)canvas->height,
                             .frame_size = {(uint32_t)rect_width(canvas->frame), (uint32_t)rect_height(canvas->frame)},
                             .corner = {-canvas->frame.x0, -canvas->frame.y0},
                             .round = self->canvas ? (uint32_t)self->canvas->round : 0,
                             .rounds = (uint32_t)rounds,
                             .samples = (uint32_t)((canvas->samples + rounds - 1) / rounds),
                             .time = shot->time,
                             .origin = {origin.x, origin.y, origin.z},
                             .aperture = (float)shot->aperture,
                             .focus_distance = (float)shot->focus_distance,
                             .features = self->features,
                             .linear = canvas->shape.space->linear,
                             .interactive = call->in_viewport || call->show,
                             .transparent = keys->render.transparent.number != 0,
                             .transparent_glass =
                                 keys->render.transparent.number && keys->render.transparent_glass.number,
                             .kept = {(uint32_t)call->kept.x0, (uint32_t)call->kept.y0,
                                      (uint32_t)rect_width(call->kept), (uint32_t)rect_height(call->kept)},
                             .line_width = (float)canvas->line_width,
                             .point_size = (float)canvas->point_size};
    for (size_t i = 0; i < self->plugin->pass_count; i++)
        info.passes |= (uint32_t)pass_set_has(call->passes, self->plugin->engine.passes[i].name) << i;
    describe_camera(canvas, &shot->camera, &info);
    describe_history(call, &info);
    info.wants_mattes = call->coverage->matte_layers != 0;
    color_matrix from_rec709 = color_working_from_rec709(canvas->shape.space);
    for (int i = 0; i < 9; i++)
        info.from_rec709[i / 3][i % 3] = (float)from_rec709.rows[i / 3][i % 3];
    if (!box_is_empty(&call->bounds)) {
        vec3_to_floats(vec3_sub(box_center(&call->bounds), origin), info.center);
        info.radius = (float)vec3_length(box_extent(&call->bounds));
    }
    return info;
}

static void average_passes(engine *self)
{
    gesso_frame *frame = &self->frame;
    for (size_t i = 0; i < self->plugin->pass_count && !frame->error; i++)
        if (frame->info.passes & 1U << i && frame_framebuffer(frame, self->plugin->engine.passes[i].framebuffer))
            drw_average(self->canvas, engine_pass(self, i), &self->pass_sums[i], &frame->error);
}

static void draw_realtime(engine *self, gesso_frame *frame)
{
    const gesso_engine *described = &self->plugin->engine;
    frame->passes[0].target = self->canvas->target;
    for (size_t i = 0; i < self->plugin->framebuffer_count; i++)
        self->framebuffers[i].ready &= described->framebuffers[i].lasts && frame->info.history + frame->info.round > 0;

    frame_take_base_depth(frame);
    bool is_final = described->render_realtime && !frame->given->in_viewport;
    (is_final ? described->render_realtime : described->view_realtime)(self->instance, frame);

    frame_read_own_hits(frame);
    if (!frame->error)
        drw_look_past(self->canvas, 0, &frame->error);
    handles_remove_transient(&self->handles);
    if (!frame->error && frame->pass != frame->passes) {
        frame->call = "bind_framebuffer";
        (void)MISUSE(frame, "the draw callback returned without unbinding");
    }
    average_passes(self);
}

static void draw_on_film(engine *self, gesso_frame *frame)
{
    const profile_keys *keys = &self->settings->keys;
    const engine_call *call = frame->given;
    lens_init(&frame->lens, call->shot, call->canvas, self->prepared->steps, self->prepared->step_count);
    background_kind behind = engine_background_kind(self, true, true);
    frame->background = engine_background(self, behind);
    if (behind == BACKGROUND_WORLD_IMAGE && !keys->render.transparent.number)
        engine_read_seen_world(self, &frame->error);
    frame->environment = behind == BACKGROUND_WORLD_IMAGE ? self->world.light : NULL;
    if (!frame->error)
        self->plugin->engine.view_draw(self->instance, frame);
}

bool engine_draw(engine *self, const engine_call *call, GError **error)
{
    gesso_frame *frame = &self->frame;
    engine_update_serials(self);
    *frame = (gesso_frame){.engine = self,
                           .given = call,
                           .open = true,
                           .info = describe_frame(self, call),
                           .scene = describe_scene(self, call),
                           .pass = frame->passes};
    (call->film ? draw_on_film : draw_realtime)(self, frame);
    frame->open = false;
    audit_callback(frame);
    trace_mark(call->trace, "%s", call->film ? "view_draw" : "the rest of the callback");
    if (frame->misuse && !frame->error) {
        frame->call = NULL;
        (void)MISUSE(frame, "%s", frame->misuse);
    }
    for (unsigned i = 0; frame->textures && i < frame->textures->len; i++)
        drw_texture_free(self->device, frame->textures->pdata[i]);
    g_clear_pointer(&frame->textures, g_ptr_array_unref);
    g_clear_pointer(&frame->memory, g_ptr_array_unref);
    g_clear_pointer(&frame->world, imbuf_free);
    drw_material_values_clear(&frame->glsl_values);
    if (!frame->error)
        return true;
    g_autofree char *where =
        frame->pass > frame->passes
            ? g_strdup_printf(" (framebuffer '%s' is bound)",
                              self->plugin->engine.framebuffers[frame->bound[frame->pass - frame->passes]].name)
            : NULL;
    g_set_error(error, frame->error->domain, frame->error->code, "engine '%s': %s%s%s%s", self->plugin->engine.name,
                frame->call ? frame->call : "", frame->call ? ": " : "", frame->error->message, where ? where : "");
    g_clear_error(&frame->error);
    return false;
}
