/* Framebuffers: binding them, and lending their attachments. */
#include "framework/engine/drw_table/table.h"

void table_bind_framebuffer(gesso_frame *frame, uint32_t framebuffer, uint32_t layer)
{
    const drw_target *target = table_begin(frame, CALL) ? frame_framebuffer(frame, framebuffer) : NULL;
    if (!target)
        return;
    if (layer >= drw_texture_layers(drw_target_texture(target))) {
        (void)MISUSE(frame, "framebuffer %u has no layer %u", framebuffer, layer);
    } else if (frame->pass == frame->passes + MAX_BIND_DEPTH) {
        (void)MISUSE(frame, "binds nest at most %d deep", MAX_BIND_DEPTH);
    } else {
        *++frame->pass = (drw_pass){.target = *target};
        frame->pass->target.layer = layer;
        frame->bound[frame->pass - frame->passes] = framebuffer;
    }
}

void table_unbind_framebuffer(gesso_frame *frame)
{
    if (table_begin(frame, CALL) && (frame->pass > frame->passes || MISUSE(frame, "nothing is bound")))
        frame->pass--;
}

void table_clear(gesso_frame *frame)
{
    if (table_begin(frame, CALL))
        frame->engine->device->backend->clear(frame->engine->device, &frame->pass->target, NULL, NULL);
}

void table_reduce(gesso_frame *frame, uint32_t framebuffer)
{
    const drw_target *target = table_begin(frame, CALL) ? frame_framebuffer(frame, framebuffer) : NULL;
    if (target && (frame->engine->plugin->engine.framebuffers[framebuffer].mipmaps ||
                   MISUSE(frame, "framebuffer %u declares no mipmaps", framebuffer)))
        frame->engine->device->backend->texture_reduce(frame->engine->device, target->colors[0]);
}

gesso_texture table_attachment(gesso_frame *frame, uint32_t framebuffer, uint32_t index)
{
    const drw_target *target = table_begin(frame, CALL) ? frame_framebuffer(frame, framebuffer) : NULL;
    if (!target)
        return (gesso_texture){0};
    const gesso_format *formats = frame->engine->plugin->engine.framebuffers[framebuffer].attachments;
    if (index >= GESSO_MAX_ATTACHMENTS || !formats[index])
        return (gesso_texture){MISUSE(frame, "framebuffer %u has no attachment %u", framebuffer, index)};
    return (gesso_texture){
        table_lend(frame, HANDLE_TEXTURE, formats[index] == GESSO_DEPTH ? target->depth : target->colors[index], 0)};
}

gesso_texture table_prepass_depth(gesso_frame *frame)
{
    if (!table_begin(frame, CALL))
        return (gesso_texture){0};
    return (gesso_texture){table_lend(frame, HANDLE_TEXTURE, frame->engine->canvas->gathered.colors[DRW_PREPASS], 0)};
}
