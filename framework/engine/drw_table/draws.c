/* Batches, and the calls that run shaders. */
#include "framework/engine/drw_table/table.h"

#include "drw/rounds.h"
#include "framework/prepare/upload.h"

#define STATES                                                                                                         \
    (GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE | DRW_BLENDS | GESSO_ONLY_SURFACES | GESSO_CULL_FRONT | GESSO_CULL_NONE)

const engine_shader *table_find_shader(gesso_frame *frame, uint32_t index, gesso_shader_kind kind,
                                       gesso_shader_kind other_kind)
{
    const GPtrArray *shaders = frame->engine->shaders;
    const engine_shader *shader = index < shaders->len ? shaders->pdata[index] : NULL;
    if (!shader)
        (void)MISUSE(frame, "there is no shader %u: the engine has %u", index, shaders->len);
    else if (shader->desc.kind != kind && shader->desc.kind != other_kind)
        (void)MISUSE(frame, "shader '%s' is of the wrong kind for this call", shader->desc.name);
    return frame->error ? NULL : shader;
}

static gesso_batch_list create_batches(gesso_frame *frame, uint32_t shader, int split)
{
    if (!table_find_shader(frame, shader, GESSO_SHADER_SURFACE, GESSO_SHADER_MESH))
        return (gesso_batch_list){0};
    return (gesso_batch_list){table_lend(frame, HANDLE_BATCH_LIST, engine_batch_list(frame->engine, shader, split), 0)};
}

gesso_batch_list table_create_material_batches(gesso_frame *frame, uint32_t shader)
{
    return table_begin(frame, CALL) ? create_batches(frame, shader, SPLIT_BY_MATERIAL) : (gesso_batch_list){0};
}

gesso_batch_list table_create_param_batches(gesso_frame *frame, uint32_t shader, const char *name)
{
    int split = SPLIT_BY_NOTHING;
    if (!table_begin(frame, CALL) || (name && !table_find_param(frame, name, &split)))
        return (gesso_batch_list){0};
    return create_batches(frame, shader, split);
}

gesso_batch table_batch(gesso_frame *frame, gesso_batch_list list, uint32_t index)
{
    const handle *found = table_begin(frame, CALL) ? frame_handle(frame, list.id, HANDLE_BATCH_LIST) : NULL;
    batch_list *batches = found ? found->object : NULL;
    return (gesso_batch){batches && index < batches->batch_count ? table_lend(frame, HANDLE_BATCH, batches, index) : 0};
}

bool table_check_draw(gesso_frame *frame, const gesso_shader_desc *shader, uint32_t state)
{
    uint32_t blend = state & DRW_BLENDS;
    if (state & ~(uint32_t)STATES || blend & (blend - 1))
        return MISUSE(frame, "the state has unknown bits, or two ways to blend");
    if (state & GESSO_CULL_FRONT && state & GESSO_CULL_NONE)
        return MISUSE(frame, "the state has two ways to cull");
    drw_texture *const *colors = frame->pass->target.colors;
    bool adds =
        blend || (shader->kind == GESSO_SHADER_SURFACE && drw_pass_is_resolved(frame->engine->canvas, frame->pass));
    for (int i = 0; i < DRW_MAX_COLORS && colors[i]; i++) {
        if (adds && drw_format_is_single(colors[i]->format) &&
            !(frame->engine->device->abilities & GESSO_NEEDS_FLOAT_BLENDING))
            return MISUSE(frame, "this device can't blend into the 32-bit floats of attachment %d", i);
        if (adds && drw_format_is_single(colors[i]->format) &&
            !(frame->engine->plugin->engine.needs & GESSO_NEEDS_FLOAT_BLENDING))
            trace_undeclared(frame->given->trace,
                             "shader '%s' blends into 32-bit floats, without GESSO_NEEDS_FLOAT_BLENDING", shader->name);
        if (shader->outputs ? !shader->outputs[i].name : i > 0)
            return MISUSE(frame, "shader '%s' has no output for attachment %d of the bound framebuffer", shader->name,
                          i);
        if ((shader->outputs && shader->outputs[i].type == GESSO_INT) != drw_format_is_integer(colors[i]->format))
            return MISUSE(frame, "of shader '%s' and attachment %d, one has integers and one floats", shader->name, i);
    }
    return true;
}

/* Unless `all`, the first new program is left to the draw that needs it at once. */
static void expect_batches(gesso_frame *frame, const batch_list *list, const gesso_input *given, bool all)
{
    const engine_shader *shader = frame->engine->shaders->pdata[list->shader];
    shader_inputs inputs;
    drw_batch each = {list->partition, 0, shader->shader, shader->desc.kind, .inputs = inputs.values};
    for (; each.index < list->batch_count && frame_constants(frame, shader, given, list, each.index, &inputs);
         each.index++)
        all |= drw_expect_batch(frame->engine->canvas, frame->pass, &each, all);
}

static void draw_batches(gesso_frame *frame, const batch_list *list, uint32_t first, uint32_t end, uint32_t state,
                         const gesso_input *given)
{
    drw_canvas *canvas = frame->engine->canvas;
    const engine_shader *shader = frame->engine->shaders->pdata[list->shader];
    if (!table_check_draw(frame, &shader->desc, state))
        return;
    if (shader->desc.uses_material && !prepared_upload_images(frame->engine->prepared, canvas, &frame->error))
        return;
    shader_inputs inputs;
    drw_batch drawn = {list->partition, first, shader->shader, shader->desc.kind, state, inputs.values};
    if (end - first > 1)
        expect_batches(frame, list, given, false);
    for (; !frame->error && drawn.index < end; drawn.index++)
        if (!frame_inputs(frame, shader, given, list, drawn.index, &inputs) ||
            !drw_draw_batch(canvas, frame->pass, &drawn, &frame->error))
            return;
    if (state & GESSO_DEPTH_WRITE && drawn.kind == GESSO_SHADER_SURFACE && frame->pass->target.depth &&
        drw_pass_is_resolved(canvas, frame->pass))
        drw_draw_depth(canvas, frame->pass, &frame->error);
    table_mark(frame, shader);
}

void table_draw_batch(gesso_frame *frame, gesso_batch one, uint32_t state, const gesso_input *inputs)
{
    const handle *found = table_begin(frame, CALL) ? frame_handle(frame, one.id, HANDLE_BATCH) : NULL;
    if (found)
        draw_batches(frame, found->object, found->index, found->index + 1, state, inputs);
}

void table_draw_batch_list(gesso_frame *frame, gesso_batch_list list, uint32_t state, const gesso_input *inputs)
{
    const handle *found = table_begin(frame, CALL) ? frame_handle(frame, list.id, HANDLE_BATCH_LIST) : NULL;
    if (found)
        draw_batches(frame, found->object, 0, ((const batch_list *)found->object)->batch_count, state, inputs);
}

void table_expect(gesso_frame *frame, uint32_t index, const gesso_input *given)
{
    const engine_shader *shader = table_begin(frame, CALL)
                                      ? table_find_shader(frame, index, GESSO_SHADER_SURFACE, GESSO_SHADER_FULLSCREEN)
                                      : NULL;
    shader_inputs inputs;
    if (shader && shader->desc.kind == GESSO_SHADER_SURFACE) {
        const handle *found = frame_handle(frame, create_batches(frame, index, SPLIT_BY_NOTHING).id, HANDLE_BATCH_LIST);
        if (found)
            expect_batches(frame, found->object, given, true);
    } else if (shader && frame_constants(frame, shader, given, NULL, 0, &inputs)) {
        drw_shader_expect(shader->shader, (drw_variant){.run = DRW_RUN_FULLSCREEN}, &frame->engine->canvas->desc.shape,
                          inputs.values, true);
    }
}

void table_draw_depth(gesso_frame *frame)
{
    if (table_begin(frame, CALL) &&
        (frame->pass->target.depth || MISUSE(frame, "the bound framebuffer has no depth")) &&
        drw_draw_depth(frame->engine->canvas, frame->pass, &frame->error))
        table_mark(frame, NULL);
}

void table_draw_background(gesso_frame *frame, uint32_t flags)
{
    if (!table_begin(frame, CALL) || !table_check_bits(frame, flags, GESSO_BACKGROUND_WHOLE))
        return;
    const profile_keys *keys = &frame->engine->settings->keys;
    const drw_texture *color = frame->pass->target.colors[0];
    if (!(color && !drw_format_is_integer(color->format)) &&
        !MISUSE(frame, "the bound framebuffer has no float colour"))
        return;
    if (keys->render.transparent.number && drw_pass_is_resolved(frame->engine->canvas, frame->pass))
        return;

    bool is_for_camera = !frame->pass->has_camera;
    background_kind kind = engine_background_kind(frame->engine, !(flags & GESSO_BACKGROUND_GRADIENT), is_for_camera);
    drw_background background = engine_background(frame->engine, kind);
    background.whole = flags & GESSO_BACKGROUND_WHOLE;
    if (kind == BACKGROUND_WORLD_IMAGE)
        background.environment = is_for_camera ? engine_seen_world_texture(frame->engine, &frame->error)
                                               : engine_world_texture(frame->engine, &frame->error);
    if (!frame->error)
        drw_draw_background(frame->engine->canvas, frame->pass, &background, &frame->error);
    table_mark(frame, NULL);
}

void table_draw_fullscreen(gesso_frame *frame, uint32_t index, uint32_t state, const gesso_input *given)
{
    const engine_shader *shader =
        table_begin(frame, CALL) ? table_find_shader(frame, index, GESSO_SHADER_FULLSCREEN, 0) : NULL;
    shader_inputs inputs;
    if (shader && table_check_draw(frame, &shader->desc, state) &&
        frame_inputs(frame, shader, given, NULL, 0, &inputs) &&
        drw_fullscreen(frame->engine->canvas, frame->pass, shader->shader, state & ~(uint32_t)GESSO_CULL_FRONT,
                       inputs.values, &frame->error))
        table_mark(frame, shader);
}

void table_dispatch(gesso_frame *frame, uint32_t index, const uint32_t groups[3], const gesso_input *given)
{
    const engine_shader *shader =
        table_begin(frame, CALL) ? table_find_shader(frame, index, GESSO_SHADER_COMPUTE, 0) : NULL;
    shader_inputs inputs;
    if (shader &&
        ((groups && (groups[0] | groups[1] | groups[2]) <= 65535) ||
         MISUSE(frame, "groups must be three numbers up to 65535")) &&
        frame_inputs(frame, shader, given, NULL, 0, &inputs) &&
        drw_dispatch(frame->engine->canvas, frame->pass, shader->shader, groups, inputs.values, &frame->error))
        table_mark(frame, shader);
}
