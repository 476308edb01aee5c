/* What the functions of the table have in common. */
#include "framework/engine/drw_table/table.h"

bool table_begin(gesso_frame *frame, const char *call)
{
    return frame_begin(frame, call) && (frame->engine->canvas || MISUSE(frame, "view_draw has no device to draw on"));
}

bool table_read(gesso_frame *frame, abi_struct kind, const void *given, void *copy)
{
    if (!given)
        return MISUSE(frame, "the description is NULL");
    abi_read(kind, frame->engine->plugin->engine.abi_version, given, 0, copy);
    return true;
}

uint64_t table_lend(gesso_frame *frame, handle_kind kind, void *object, uint32_t index)
{
    return handles_add(&frame->engine->handles,
                       (handle){.kind = kind, .object = object, .index = index, .transient = true});
}

void table_mark(const gesso_frame *frame, const engine_shader *shader)
{
    trace_mark(frame->given->trace, "%s%s%s", frame->call, shader ? " " : "", shader ? shader->desc.name : "");
}

bool table_check_bits(gesso_frame *frame, uint32_t flags, uint32_t highest)
{
    return flags < 2 * highest || MISUSE(frame, "the flags have unknown bits");
}

bool table_find_param(gesso_frame *frame, const char *name, int *index)
{
    *index = plugin_find_param(frame->engine->plugin, name);
    return *index >= 0 || MISUSE(frame, "no parameter '%s' is declared", name ? name : "");
}
