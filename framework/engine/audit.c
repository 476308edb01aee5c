/* For a trace: what works here by luck, because the engine has not declared it. */
#include "framework/engine/instance.h"

#include "drw/glsl.h"

static bool mentions(const gesso_source *source, const char *pattern)
{
    g_autofree char *past_comments = g_strconcat("(?://.*|/\\*(?s:.*?)\\*/)(*SKIP)(*FAIL)|", pattern, NULL);
    return source && g_regex_match_simple(past_comments, source->text, G_REGEX_RAW, 0);
}

static void audit_fields(const gesso_frame *frame, const gesso_source *source)
{
    static const struct {
        const char *pattern, *field, *name;
        uint32_t flag;
    } fields[] = {{"\\.uv\\b", "uv", "GESSO_ENGINE_UV", GESSO_ENGINE_UV},
                  {"\\.vertex_color\\b", "vertex_color", "GESSO_ENGINE_VERTEX_COLOR", GESSO_ENGINE_VERTEX_COLOR}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (!(frame->engine->plugin->possible_flags & fields[i].flag) && mentions(source, fields[i].pattern))
            trace_undeclared(frame->given->trace, "%s reads %s, which is loaded only with %s among the engine's flags",
                             source->file, fields[i].field, fields[i].name);
}

static void audit_glsl(trace *record, const gesso_shader_desc *shader)
{
    if (shader->kind == GESSO_SHADER_SURFACE && mentions(shader->fragment, "\\bdiscard\\b"))
        trace_undeclared(record, "%s discards in a surface shader: cut holes in the engine's `coverage`",
                         shader->fragment->file);
    if (shader->kind == GESSO_SHADER_SURFACE && mentions(shader->fragment, "\\b(dFd[xy]|fwidth)\\b"))
        trace_undeclared(record, "%s takes a derivative in a surface shader: use s.dx and s.dy",
                         shader->fragment->file);
    const gesso_source *stages[] = {shader->vertex, shader->geometry, shader->fragment, shader->compute};
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
        if (mentions(stages[i], "\\buniform\\b"))
            trace_undeclared(record, "%s declares a uniform: put it among the shader's `inputs`", stages[i]->file);
}

void audit_draw(const gesso_frame *frame, const gesso_shader_desc *shader, const drw_input *values)
{
    trace *record = frame->given->trace;
    uint32_t needs = frame->engine->plugin->engine.needs;
    if (record)
        audit_glsl(record, shader);
    if (record && (shader->kind == GESSO_SHADER_SURFACE || shader->kind == GESSO_SHADER_MESH))
        audit_fields(frame, shader->kind == GESSO_SHADER_MESH ? shader->vertex : shader->fragment);
    for (const gesso_variable *input = shader->inputs; record && input && input->name; input++, values++) {
        if (values->texture && drw_type_is_sampler(input->type) && !(input->flags & GESSO_NEAREST) &&
            drw_filtering_needs(values->texture->format) & ~needs)
            trace_undeclared(record,
                             "input '%s' of shader '%s' is interpolated, which not every device can do for its format: "
                             "declare GESSO_NEAREST, or GESSO_NEEDS_%s_FILTERING",
                             input->name, shader->name, values->texture->format == GESSO_DEPTH ? "DEPTH" : "FLOAT");
        if (values->buffer && !(needs & GESSO_NEEDS_VERTEX_BUFFERS) && mentions(shader->vertex, input->name))
            trace_undeclared(
                record, "shader '%s' reads the buffer '%s' in its vertex stage, without GESSO_NEEDS_VERTEX_BUFFERS",
                shader->name, input->name);
    }
}

void audit_callback(const gesso_frame *frame)
{
    trace *record = frame->given->trace;
    const GArray *slots = frame->engine->handles.slots;
    if (!record)
        return;
    audit_fields(frame, frame->engine->plugin->engine.position);
    audit_fields(frame, frame->engine->plugin->engine.coverage);
    json_object_clear(record->handles);
    json_object_set_new(record->handles, "create_shader",
                        json_integer((json_int_t)(frame->engine->shaders->len - frame->engine->plugin->shader_count)));
    for (const handle *each = (const handle *)(void *)slots->data;
         each < (const handle *)(void *)slots->data + slots->len; each++) {
        const drw_texture *texture = each->object;
        g_autofree char *name =
            each->kind == HANDLE_TEXTURE ? g_strdup_printf("create_texture of %d x %d", texture->width, texture->height)
            : each->kind == HANDLE_BUFFER
                ? g_strdup_printf("create_buffer of %zu", ((const drw_buffer *)each->object)->size / 16)
                : NULL;
        if (name)
            json_object_set_new(record->handles, name,
                                json_integer(json_integer_value(json_object_get(record->handles, name)) + 1));
    }
}
