#include "drw/call.h"

bool drw_pass_is_resolved(const drw_canvas *canvas, const drw_pass *pass)
{
    const drw_texture *texture = drw_target_texture(&pass->target);
    return !pass->has_camera && texture->width == canvas->desc.width && texture->height == canvas->desc.height &&
           !texture->layers && !texture->cube;
}

drw_view drw_pass_view(const drw_canvas *canvas, const drw_pass *pass)
{
    const drw_texture *texture = drw_target_texture(&pass->target);
    return drw_view_new(pass->has_camera ? &pass->camera : &canvas->view.camera,
                        drw_level_side(texture->width, pass->target.level),
                        drw_level_side(texture->height, pass->target.level));
}

void drw_call_init(drw_call *call, const drw_canvas *canvas, const drw_pass *pass)
{
    static const drw_command triangle = {.count = 3, .placement_count = 1};
    drw_view view = drw_pass_view(canvas, pass);
    rect whole = {0, 0, view.width, view.height};
    call->uniforms = canvas->uniforms;
    drw_view_set_uniforms(&view, &DRW_NO_WARP, whole, &call->uniforms);
    call->draw = (drw_draw){.bindings.blocks = {{&call->uniforms, sizeof call->uniforms}},
                            .target = pass->target,
                            .viewport = whole,
                            .scissor = whole,
                            .commands = &triangle,
                            .command_count = 1};
}

void drw_call_init_jittered(drw_call *call, const drw_canvas *canvas, const drw_pass *pass)
{
    drw_view view = drw_pass_view(canvas, pass);
    drw_warp warp = DRW_NO_WARP;
    for (int axis = 0; axis < 2 && !pass->has_camera; axis++)
        warp.offset[axis] = -canvas->patterns[canvas->round].taps[0].offset[axis];
    drw_call_init(call, canvas, pass);
    drw_view_set_uniforms(&view, &warp, call->draw.viewport, &call->uniforms);
}

bool drw_call_run(drw_call *call, drw_canvas *canvas, drw_shader *shader, drw_variant variant, const drw_input *inputs,
                  GError **error)
{
    if (!drw_shader_bind(shader, variant, &canvas->desc.shape, inputs, &call->draw.bindings, error))
        return false;
    canvas->device->draw_calls += call->draw.command_count;
    canvas->device->backend->draw(canvas->device, &call->draw);
    return true;
}

bool drw_fullscreen(drw_canvas *canvas, const drw_pass *pass, drw_shader *shader, uint32_t state,
                    const drw_input *inputs, GError **error)
{
    drw_call call;
    drw_call_init(&call, canvas, pass);
    call.draw.state = state;
    if (state & GESSO_ONLY_SURFACES && drw_pass_is_resolved(canvas, pass)) {
        /* The depth test keeps only the pixels that have a fragment. */
        call.draw.target.depth = canvas->gathered.depth;
        call.draw.state = (call.draw.state & ~(uint32_t)GESSO_DEPTH_WRITE) | DRW_DEPTH_EQUAL;
        call.uniforms.quad_origin[2] = DRW_COVERED;
    }
    return drw_call_run(&call, canvas, shader, (drw_variant){.run = DRW_RUN_FULLSCREEN}, inputs, error);
}

bool drw_dispatch(drw_canvas *canvas, const drw_pass *pass, drw_shader *shader, const uint32_t groups[3],
                  const drw_input *inputs, GError **error)
{
    drw_call call;
    drw_call_init(&call, canvas, pass);
    if (!drw_shader_bind(shader, (drw_variant){.run = DRW_RUN_COMPUTE}, &canvas->desc.shape, inputs,
                         &call.draw.bindings, error))
        return false;
    canvas->device->draw_calls++;
    canvas->device->backend->dispatch(canvas->device, &call.draw.bindings, groups);
    return true;
}

/* The uniforms for a tile of samples are of no use here, so they carry the draw's own numbers to procedural.glsl. */
bool drw_procedural(drw_canvas *canvas, const drw_pass *pass, const drw_procedural_desc *desc, GError **error)
{
    drw_call call;
    drw_call_init_jittered(&call, canvas, pass);
    call.draw.state = desc->state;
    call.draw.commands = &(drw_command){.count = desc->vertex_count * desc->copy_count, .placement_count = 1};
    call.uniforms.first_texel[0] = (int32_t)desc->vertex_count;
    call.uniforms.batch = desc->id;
    return drw_call_run(&call, canvas, desc->shader,
                        (drw_variant){.run = desc->id ? DRW_RUN_PROCEDURAL_HITS : DRW_RUN_PROCEDURAL}, desc->inputs,
                        error);
}

drw_shader *drw_host_shader(drw_canvas *canvas, const gesso_shader_desc *desc)
{
    drw_shader *shader = g_hash_table_lookup(canvas->shaders, desc);
    if (!shader) {
        shader = drw_shader_new(canvas->device, desc);
        g_hash_table_insert(canvas->shaders, (void *)desc, shader);
    }
    return shader;
}
