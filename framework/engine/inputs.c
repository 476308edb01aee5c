/* Checks what a draw call gives a shader against what the shader declares. */
#include "framework/engine/instance.h"

#include "drw/glsl.h"
#include "framework/plugin/abi.h"

#include <string.h>

static bool fits(const gesso_variable *declared, const drw_texture *texture)
{
    gesso_type type = texture->cube                            ? GESSO_IMAGE_CUBE
                      : texture->volume                        ? GESSO_IMAGE_VOLUME
                      : texture->layers                        ? GESSO_IMAGE_ARRAY
                      : drw_format_is_integer(texture->format) ? GESSO_IMAGE_UINT
                                                               : GESSO_IMAGE;
    if (declared->type == GESSO_STORAGE)
        return type == GESSO_IMAGE && texture->format == declared->format;
    return type == (declared->type == GESSO_RAMP ? GESSO_IMAGE : declared->type) &&
           drw_format_is_integer(texture->format) == (type == GESSO_IMAGE_UINT);
}

static bool read_given(gesso_frame *frame, const engine_shader *shader, const gesso_variable *declared,
                       const gesso_input *given, drw_input *value)
{
    const drw_type *type = drw_type_of(declared->type);
    if (type->components) {
        const drw_type *given_type = drw_type_of(given->type);
        value->values = given->values;
        return (given->values && given_type && strcmp(given_type->glsl, type->glsl) == 0) ||
               MISUSE(frame, "it is declared as %s, and needs that type and values", type->glsl);
    }
    bool is_buffer = declared->type == GESSO_BUFFER;
    const handle *found = frame_handle(frame, is_buffer ? given->buffer.id : given->texture.id,
                                       is_buffer ? HANDLE_BUFFER : HANDLE_TEXTURE);
    if (!found || is_buffer)
        return found && (value->buffer = found->object);
    value->texture = found->object;
    if (!fits(declared, value->texture))
        return MISUSE(frame, "it is declared as %s, which this texture's shape or format is not", type->glsl);
    if (shader->desc.kind != GESSO_SHADER_COMPUTE && drw_target_has(&frame->pass->target, value->texture))
        return MISUSE(frame, "the texture is attached to the bound framebuffer");
    return true;
}

static bool read_all_given(gesso_frame *frame, const engine_shader *shader, const gesso_input *given, drw_input *values)
{
    for (size_t n = 0; given; n++) {
        gesso_input input;
        abi_read(ABI_INPUT, frame->engine->plugin->engine.abi_version, given, n, &input);
        if (!input.name)
            break;
        size_t i = 0;
        while (i < shader->input_count && strcmp(shader->desc.inputs[i].name, input.name) != 0)
            i++;
        if (i == shader->input_count)
            return MISUSE(frame, "shader '%s' declares no input '%s'", shader->desc.name, input.name);
        if (!read_given(frame, shader, &shader->desc.inputs[i], &input, &values[i])) {
            g_prefix_error(&frame->error, "input '%s' of shader '%s': ", input.name, shader->desc.name);
            return false;
        }
    }
    return true;
}

/* Only inputs that have all of `flags` need a value. */
static bool read_inputs(gesso_frame *frame, const engine_shader *shader, const gesso_input *given,
                        const batch_list *list, uint32_t batch, uint32_t flags, shader_inputs *inputs)
{
    engine *self = frame->engine;
    memset(inputs->values, 0, sizeof inputs->values);
    if (!read_all_given(frame, shader, given, inputs->values))
        return false;
    if (shader->desc.uses_lights && flags == 0)
        frame_lighting(frame, inputs->values + shader->input_count - DRW_LIGHTING_INPUTS);
    for (size_t i = 0; i < shader->input_count && !frame->error; i++) {
        drw_input *value = &inputs->values[i];
        if (value->values || value->texture || value->buffer || flags & ~shader->desc.inputs[i].flags)
            continue;
        if (shader->params[i] < 0)
            return MISUSE(frame, "input '%s' of shader '%s' has no value, and no parameter has its name",
                          shader->desc.inputs[i].name, shader->desc.name);
        const gesso_param *param = &self->plugin->engine.params[shader->params[i]];
        const setting *set = batch_param(self, list, batch, shader->params[i]);
        if (param->type == GESSO_IMAGE) {
            value->texture = engine_image(self, param, set, &frame->error);
        } else if (param->type == GESSO_RAMP) {
            value->texture = engine_ramp(self, set);
        } else {
            inputs->storage[i] = engine_param_value(param->type, set);
            value->values = &inputs->storage[i];
        }
    }
    return !frame->error;
}

bool frame_inputs(gesso_frame *frame, const engine_shader *shader, const gesso_input *given, const batch_list *list,
                  uint32_t batch, shader_inputs *inputs)
{
    bool fine = read_inputs(frame, shader, given, list, batch, 0, inputs);
    if (fine)
        audit_draw(frame, &shader->desc, inputs->values);
    return fine;
}

bool frame_constants(gesso_frame *frame, const engine_shader *shader, const gesso_input *given, const batch_list *list,
                     uint32_t batch, shader_inputs *inputs)
{
    return read_inputs(frame, shader, given, list, batch, GESSO_CONSTANT, inputs);
}
