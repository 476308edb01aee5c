/* The shaders, textures and buffers that an engine makes while it draws. */
#include "framework/engine/drw_table/table.h"

#include "base/halves.h"
#include "framework/plugin/descriptor.h"

uint32_t table_create_shader(gesso_frame *frame, const gesso_shader_desc *given)
{
    gesso_shader_desc desc;
    if (!table_begin(frame, CALL) || !table_read(frame, ABI_SHADER, given, &desc) ||
        !plugin_read_shader(frame->engine->plugin, &desc, &desc, frame->engine->memory, &frame->error))
        return 0;
    return engine_add_shader(frame->engine, &desc);
}

static bool check_texture(gesso_frame *frame, const gesso_texture_desc *desc)
{
    uint32_t most = desc->depth ? DRW_MAX_VOLUME_SIDE : (uint32_t)frame->engine->device->max_texture_side;
    if (!drw_format_size(desc->format))
        return MISUSE(frame, "format %d is unknown", desc->format);
    if (desc->depth && desc->format == GESSO_DEPTH)
        return MISUSE(frame, "a volume can't hold depth");
    return (desc->width && desc->height && MAX(MAX(desc->width, desc->height), desc->depth) <= most) ||
           MISUSE(frame, "width and height must be from 1 to %u", most);
}

/* `given`, or zeros that `owned` gets for the caller to free. */
static const void *or_zeros(gesso_frame *frame, const void *given, size_t size, void **owned)
{
    if (!given && !(given = *owned = g_try_malloc0(size)))
        (void)FAIL(&frame->error, GESSO_ERROR_LIMIT, "no memory for %zu bytes", size);
    return given;
}

gesso_texture table_create_texture(gesso_frame *frame, const gesso_texture_desc *given)
{
    gesso_texture_desc desc;
    if (!table_begin(frame, CALL) || !table_read(frame, ABI_TEXTURE, given, &desc) || !check_texture(frame, &desc))
        return (gesso_texture){0};
    size_t size = drw_format_size(desc.format) * desc.width * desc.height * MAX(desc.depth, 1);
    bool narrowed = desc.pixels && desc.from_floats && desc.format <= GESSO_R16F;
    g_autofree void *own = NULL;
    if ((narrowed || (desc.depth && !desc.pixels)) && !or_zeros(frame, NULL, size, &own))
        return (gesso_texture){0};
    if (narrowed)
        halves_from_floats(desc.pixels, own, size / 2);
    drw_device *device = frame->engine->device;
    drw_texture *texture = device->backend->texture_new(
        device,
        &(drw_texture){desc.format, (int)desc.width, (int)desc.height, (int)desc.depth, .volume = desc.depth > 0},
        own ? own : desc.pixels);
    if (!own && !desc.pixels)
        drw_clear(device,
                  desc.format == GESSO_DEPTH ? (drw_target){.depth = texture} : (drw_target){.colors = {texture}});
    return (gesso_texture){handles_add(&frame->engine->handles, (handle){.kind = HANDLE_TEXTURE, .object = texture})};
}

gesso_buffer table_create_buffer(gesso_frame *frame, size_t count, const float *values)
{
    enum { MOST = 1 << 23 }; /* The 128 MiB that every API allows. */
    g_autofree void *zeros = NULL;
    if (!table_begin(frame, CALL) ||
        !((count >= 1 && count <= MOST) || MISUSE(frame, "count must be from 1 to %d", MOST)) ||
        !(values = or_zeros(frame, values, 16 * count, &zeros)))
        return (gesso_buffer){0};
    drw_device *device = frame->engine->device;
    drw_buffer *buffer = device->backend->buffer_new(device, &(drw_buffer){.size = 16 * count}, values);
    return (gesso_buffer){handles_add(&frame->engine->handles, (handle){.kind = HANDLE_BUFFER, .object = buffer})};
}

/* Ends a handle that the engine made, and returns its object. */
static void *take_back(gesso_frame *frame, uint64_t id, handle_kind kind)
{
    handle *found = id ? frame_handle(frame, id, kind) : NULL;
    if (!found || !(!found->transient || MISUSE(frame, "it is the host's")))
        return NULL;
    void *object = found->object;
    handles_remove(&frame->engine->handles, found);
    return object;
}

void table_free_texture(gesso_frame *frame, gesso_texture texture)
{
    drw_texture *freed = table_begin(frame, CALL) ? take_back(frame, texture.id, HANDLE_TEXTURE) : NULL;
    if (freed) {
        g_hash_table_remove(frame->engine->shadows, freed);
        drw_texture_free(frame->engine->device, freed);
    }
}

void table_free_buffer(gesso_frame *frame, gesso_buffer buffer)
{
    if (table_begin(frame, CALL))
        drw_buffer_free(frame->engine->device, take_back(frame, buffer.id, HANDLE_BUFFER));
}

void table_update_texture(gesso_frame *frame, gesso_texture texture, const uint32_t region[4], const void *pixels)
{
    const handle *found = table_begin(frame, CALL) ? frame_handle(frame, texture.id, HANDLE_TEXTURE) : NULL;
    if (!found)
        return;
    drw_texture *own = found->object;
    if (found->transient || own->layers || own->format == GESSO_DEPTH)
        (void)MISUSE(frame, "it needs a plain texture of colour, from create_texture");
    else if (!region || !pixels || (uint64_t)region[0] + region[2] > (uint64_t)own->width ||
             (uint64_t)region[1] + region[3] > (uint64_t)own->height)
        (void)MISUSE(frame, "it needs pixels, and a region inside the texture");
    else if (region[2] > 0 && region[3] > 0)
        frame->engine->device->backend->texture_write(
            frame->engine->device, own,
            rect_move((rect){0, 0, (int)region[2], (int)region[3]}, (int)region[0], (int)region[1]), pixels);
}

void table_update_buffer(gesso_frame *frame, gesso_buffer buffer, size_t first, size_t count, const float *values)
{
    const handle *found = table_begin(frame, CALL) ? frame_handle(frame, buffer.id, HANDLE_BUFFER) : NULL;
    if (!found)
        return;
    size_t size = sizeof(float[4]), length = ((const drw_buffer *)found->object)->size / size;
    if (!values || first > length || count > length - first)
        (void)MISUSE(frame, "it needs values, and a range inside the buffer's %zu", length);
    else if (count > 0)
        frame->engine->device->backend->buffer_write(frame->engine->device, found->object, first * size, count * size,
                                                     values);
}

gesso_texture table_create_text(gesso_frame *frame, const char *text, float font_size, uint32_t size[2])
{
    enum { LARGEST_FONT = 1024 };
    if (!table_begin(frame, CALL))
        return (gesso_texture){0};
    if (!text || !size || !g_utf8_validate(text, -1, NULL))
        return (gesso_texture){MISUSE(frame, "it needs UTF-8, and room for the size")};
    if (!(font_size >= 1 && font_size <= LARGEST_FONT))
        return (gesso_texture){MISUSE(frame, "the font size must be from 1 to %d, not %g", LARGEST_FONT, font_size)};
    engine *self = frame->engine;
    if (!self->font && !(self->font = font_new(self->settings->keys.overlay.font.text, &frame->error)))
        return (gesso_texture){0};
    text_place place = {font_size};
    rect area = text_box(self->font, &(overlay_buffer){.scale = 1}, text, place);
    area = (rect){0, 0, MAX(area.x1, 1), MAX(area.y1, 1)};
    gesso_texture_desc desc = {GESSO_R8, (uint32_t)area.x1, (uint32_t)area.y1};
    g_autoptr(overlay_buffer) marked =
        check_texture(frame, &desc) ? overlay_buffer_new(area, area, 1, &frame->error) : NULL;
    if (!marked)
        return (gesso_texture){0};
    text_mark(self->font, marked, text, place);
    size[0] = desc.width;
    size[1] = desc.height;
    drw_texture *texture = self->device->backend->texture_new(self->device, &(drw_texture){GESSO_R8, area.x1, area.y1},
                                                              (const void *)marked->marks);
    return (gesso_texture){handles_add(&self->handles, (handle){.kind = HANDLE_TEXTURE, .object = texture})};
}
