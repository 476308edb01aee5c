#include "drw/backend.h"

const char *const drw_ability_names[] = {
    "filtering of 32-bit floats", "filtering of depth", "blending of 32-bit floats",
    "buffers in vertex shaders",  "doubles in GLSL",    NULL};

size_t drw_format_size(gesso_format format)
{
    static const uint8_t sizes[] = {
        [GESSO_RGBA16F] = 8,   [GESSO_RG16F] = 4,  [GESSO_R16F] = 2,  [GESSO_RGBA32F] = 16,
        [GESSO_RG32F] = 8,     [GESSO_R32F] = 4,   [GESSO_RGBA8] = 4, [GESSO_R8] = 1,
        [GESSO_RGBA32UI] = 16, [GESSO_RG32UI] = 8, [GESSO_R32UI] = 4, [GESSO_DEPTH] = 4,
    };
    return (size_t)format < G_N_ELEMENTS(sizes) ? sizes[format] : 0;
}

bool drw_format_is_integer(gesso_format format)
{
    return format == GESSO_RGBA32UI || format == GESSO_RG32UI || format == GESSO_R32UI;
}

bool drw_format_is_single(gesso_format format)
{
    return format == GESSO_RGBA32F || format == GESSO_RG32F || format == GESSO_R32F;
}

const drw_texture *drw_target_texture(const drw_target *target)
{
    return target->colors[0] ? target->colors[0] : target->depth;
}

bool drw_target_has(const drw_target *target, const drw_texture *texture)
{
    bool attached = target->depth == texture;
    for (int i = 0; i < DRW_MAX_COLORS; i++)
        attached |= target->colors[i] == texture;
    return attached;
}

uint32_t drw_filtering_needs(gesso_format format)
{
    return format == GESSO_DEPTH          ? GESSO_NEEDS_DEPTH_FILTERING
           : drw_format_is_single(format) ? GESSO_NEEDS_FLOAT_FILTERING
                                          : 0;
}

/* It falls back to the nearest texel where the device can't filter a format, which would otherwise read as black. */
uint32_t drw_sampler_kind(const drw_device *device, const drw_sampler *sampler)
{
    const drw_texture *texture = sampler->texture;
    bool can_filter = texture && !drw_format_is_integer(texture->format) &&
                      !(drw_filtering_needs(texture->format) & ~device->abilities);
    uint32_t kind = sampler->flags % DRW_SAMPLER_KINDS & ~(uint32_t)DRW_MIPMAPS;
    if (!can_filter)
        kind |= GESSO_NEAREST;
    if (texture && texture->levels > 1)
        kind |= DRW_MIPMAPS;
    return kind;
}

size_t drw_texture_layers(const drw_texture *texture)
{
    return texture->cube ? 6 : (size_t)MAX(texture->layers, 1);
}

int drw_all_levels(int width, int height)
{
    return (int)g_bit_storage((gulong)MAX(width, height));
}

int drw_level_side(int side, size_t level)
{
    return MAX(side >> level, 1);
}

static void free_program(void *key G_GNUC_UNUSED, void *program, void *data)
{
    drw_device *device = data;
    device->backend->program_free(device, program);
}

void drw_device_free_programs(drw_device *device)
{
    if (device->programs)
        g_hash_table_foreach(device->programs, free_program, device);
    g_clear_pointer(&device->programs, g_hash_table_unref);
    device->program_generation++;
}

void drw_device_clear(drw_device *device)
{
    drw_device_free_programs(device);
    g_free(device->name);
    g_free(device->driver);
    g_free(device->glsl_prelude);
}

bool drw_fail_as_lost(drw_device *device, GError **error)
{
    device->is_lost = true;
    return FAIL(error, GESSO_ERROR_DEVICE,
                "%s was lost: its driver reset it, as it does when a frame takes too long, or it was removed",
                device->name);
}

void drw_clear(drw_device *device, drw_target target)
{
    for (target.layer = 0; target.layer < drw_texture_layers(drw_target_texture(&target)); target.layer++)
        device->backend->clear(device, &target, NULL, NULL);
}

drw_texture *drw_texture_new(drw_device *device, gesso_format format, int width, int height)
{
    return device->backend->texture_new(device, &(drw_texture){.format = format, .width = width, .height = height},
                                        NULL);
}

void drw_texture_free(drw_device *device, drw_texture *texture)
{
    if (texture)
        device->backend->texture_free(device, texture);
}

void drw_buffer_free(drw_device *device, drw_buffer *buffer)
{
    if (buffer)
        device->backend->buffer_free(device, buffer);
}

void drw_target_free(drw_device *device, const drw_target *target)
{
    for (int i = 0; i < DRW_MAX_COLORS; i++)
        drw_texture_free(device, target->colors[i]);
    drw_texture_free(device, target->depth);
}
