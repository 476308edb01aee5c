/* The table of <gesso/drw.h>, and those of its functions that need no device. */
#include "framework/engine/drw_table/table.h"

static const gesso_frame_info *info(gesso_frame *frame)
{
    static const gesso_frame_info none;
    return frame ? &frame->info : &none;
}

/* An unset one after a mistake. Its type must be from `first` to `last`. */
static const setting *find_param(gesso_frame *frame, const char *call, gesso_batch batch, const char *name,
                                 gesso_type first, gesso_type last)
{
    static const setting unset;
    int index;
    if (!frame_begin(frame, call) || !table_find_param(frame, name, &index))
        return &unset;
    gesso_type type = frame->engine->plugin->engine.params[index].type;
    if ((type < first || type > last) && !MISUSE(frame, "parameter '%s' is of another type", name))
        return &unset;
    const handle *found = batch.id ? frame_handle(frame, batch.id, HANDLE_BATCH) : &(handle){0};
    return found ? batch_param(frame->engine, found->object, found->index, index) : &unset;
}

static double param(gesso_frame *frame, gesso_batch batch, const char *name)
{
    return find_param(frame, __func__, batch, name, GESSO_FLOAT, GESSO_IMAGE)->number;
}

static void param_vector(gesso_frame *frame, gesso_batch batch, const char *name, float values[4])
{
    const setting *value = find_param(frame, __func__, batch, name, GESSO_FLOAT, GESSO_IMAGE);
    for (int i = 0; values && i < 4; i++)
        values[i] = (float)value->numbers[i];
}

static const char *param_text(gesso_frame *frame, gesso_batch batch, const char *name)
{
    const setting *value = find_param(frame, __func__, batch, name, GESSO_TEXT, GESSO_FILE);
    return value->text ? value->text : "";
}

static void param_ramp(gesso_frame *frame, gesso_batch batch, const char *name, float position, float color[3])
{
    const setting *value = find_param(frame, __func__, batch, name, GESSO_RAMP, GESSO_RAMP);
    float found[1][4] = {0};
    if (value->node)
        setting_ramp(value, &frame->engine->settings->spaces.materials, position, 0, 1, found);
    for (int c = 0; color && c < 3; c++)
        color[c] = found[0][c];
}

static void fail(gesso_frame *frame, const char *reason)
{
    if (frame_begin(frame, NULL))
        (void)MISUSE(frame, "%s", reason ? reason : "it failed");
}

static void set_light_group(gesso_frame *frame, uint32_t group, const float *pixels)
{
    if (!table_begin(frame, __func__))
        return;
    light_groups *groups = frame->given->light_groups;
    if (!light_groups_has_sums(groups, group)) {
        (void)MISUSE(frame, "group %u is the first, or not below light_group_count", group);
        return;
    }
    if (!pixels) {
        (void)MISUSE(frame, "the pixels are NULL");
        return;
    }
    for (size_t i = 0; i < (size_t)groups->width * (size_t)groups->height; i++)
        light_groups_add(groups, group, i, pixels + 4 * i, 1.0F / (float)frame->info.rounds);
}

const gesso_drw engine_drw_table = {
    .info = info,
    .param = param,
    .param_vector = param_vector,
    .fail = fail,
    .create_shader = table_create_shader,
    .create_texture = table_create_texture,
    .free_texture = table_free_texture,
    .create_buffer = table_create_buffer,
    .free_buffer = table_free_buffer,
    .bind_framebuffer = table_bind_framebuffer,
    .unbind_framebuffer = table_unbind_framebuffer,
    .clear = table_clear,
    .reduce = table_reduce,
    .attachment = table_attachment,
    .prepass_depth = table_prepass_depth,
    .set_view = table_set_view,
    .look_past = table_look_past,
    .create_material_batches = table_create_material_batches,
    .create_param_batches = table_create_param_batches,
    .batch = table_batch,
    .draw_batch = table_draw_batch,
    .draw_batch_list = table_draw_batch_list,
    .expect = table_expect,
    .draw_depth = table_draw_depth,
    .draw_shadows = table_draw_shadows,
    .draw_background = table_draw_background,
    .draw_fullscreen = table_draw_fullscreen,
    .dispatch = table_dispatch,
    .set_light_group = set_light_group,
    .param_text = param_text,
    .param_ramp = param_ramp,
    .update_texture = table_update_texture,
    .update_buffer = table_update_buffer,
    .create_text = table_create_text,
    .draw_vertices = table_draw_vertices,
    .add_coverage = table_add_coverage,
    .base_texture = table_base_texture,
    .base_pixels = table_base_pixels,
};
