/* Textures and buffers. Each has memory of its own. */
#include "drw/vulkan/vk.h"

#include <string.h>

VkFormat vk_format(gesso_format format, bool srgb)
{
    static const VkFormat formats[] = {
        [GESSO_RGBA16F] = VK_FORMAT_R16G16B16A16_SFLOAT,
        [GESSO_RG16F] = VK_FORMAT_R16G16_SFLOAT,
        [GESSO_R16F] = VK_FORMAT_R16_SFLOAT,
        [GESSO_RGBA32F] = VK_FORMAT_R32G32B32A32_SFLOAT,
        [GESSO_RG32F] = VK_FORMAT_R32G32_SFLOAT,
        [GESSO_R32F] = VK_FORMAT_R32_SFLOAT,
        [GESSO_RGBA8] = VK_FORMAT_R8G8B8A8_UNORM,
        [GESSO_R8] = VK_FORMAT_R8_UNORM,
        [GESSO_RGBA32UI] = VK_FORMAT_R32G32B32A32_UINT,
        [GESSO_RG32UI] = VK_FORMAT_R32G32_UINT,
        [GESSO_R32UI] = VK_FORMAT_R32_UINT,
        [GESSO_DEPTH] = VK_FORMAT_D32_SFLOAT,
    };
    return srgb ? VK_FORMAT_R8G8B8A8_SRGB : formats[format];
}

VkFormatFeatureFlags vk_format_features(const vk_device *vk, VkFormat format)
{
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(vk->physical, format, &properties);
    return properties.optimalTilingFeatures;
}

VkImageAspectFlags vk_aspect(const drw_texture *texture)
{
    return texture->format == GESSO_DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static bool allocate(vk_device *vk, const VkMemoryRequirements *needs, VkMemoryPropertyFlags must,
                     VkMemoryPropertyFlags better, VkDeviceMemory *memory)
{
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(vk->physical, &all);
    for (uint32_t i = 0; i < 2 * all.memoryTypeCount; i++) {
        uint32_t type = i % all.memoryTypeCount, wanted = must | (i == type ? better : 0);
        if (needs->memoryTypeBits & 1U << type && (all.memoryTypes[type].propertyFlags & wanted) == wanted)
            return vk_succeeded(vk, vkAllocateMemory(vk->device,
                                                &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                                                        needs->size, type},
                                                NULL, memory));
    }
    return vk_succeeded(vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

static VkImageSubresourceLayers layers_of(const drw_texture *texture, uint32_t level)
{
    return (VkImageSubresourceLayers){vk_aspect(texture), level, 0,
                                      texture->volume ? 1 : (uint32_t)drw_texture_layers(texture)};
}

static VkExtent3D extent_of(const drw_texture *texture, uint32_t level)
{
    return (VkExtent3D){(uint32_t)drw_level_side(texture->width, level),
                        (uint32_t)drw_level_side(texture->height, level),
                        texture->volume ? (uint32_t)texture->layers : 1};
}

static VkImageUsageFlags usage_of(const vk_device *vk, const drw_texture *desc)
{
    VkImageUsageFlags usage =
        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    if (desc->format == GESSO_DEPTH)
        return usage | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    bool stores =
        !desc->srgb && vk_format_features(vk, vk_format(desc->format, false)) & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    return desc->volume ? usage
                        : usage | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | (stores ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
}

static bool make_image(vk_device *vk, vk_texture *texture)
{
    const drw_texture *desc = &texture->base;
    VkImageSubresourceRange all = {vk_aspect(desc), 0, (uint32_t)MAX(desc->levels, 1), 0,
                                   layers_of(desc, 0).layerCount};
    VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               NULL,
                               desc->cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                               desc->volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                               vk_format(desc->format, desc->srgb),
                               extent_of(desc, 0),
                               all.levelCount,
                               all.layerCount,
                               VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage_of(vk, desc)};
    VkMemoryRequirements needs;
    if (!vk_succeeded(vk, vkCreateImage(vk->device, &image, NULL, &texture->image)))
        return false;
    vkGetImageMemoryRequirements(vk->device, texture->image, &needs);
    VkImageViewType type = desc->cube     ? VK_IMAGE_VIEW_TYPE_CUBE
                           : desc->volume ? VK_IMAGE_VIEW_TYPE_3D
                           : desc->layers ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                                          : VK_IMAGE_VIEW_TYPE_2D;
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = texture->image, type, image.format,
                                  .subresourceRange = all};
    if (!allocate(vk, &needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &texture->memory) ||
        !vk_succeeded(vk, vkBindImageMemory(vk->device, texture->image, texture->memory, 0)) ||
        !vk_succeeded(vk, vkCreateImageView(vk->device, &view, NULL, &texture->view)))
        return false;
    VkImageMemoryBarrier general = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    NULL,
                                    0,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_IMAGE_LAYOUT_UNDEFINED,
                                    VK_IMAGE_LAYOUT_GENERAL,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    texture->image,
                                    all};
    vkCmdPipelineBarrier(vk_record(vk), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         NULL, 0, NULL, 1, &general);
    return true;
}

/* Returns the bytes that it took. */
static size_t upload(vk_device *vk, const vk_texture *texture, VkBufferImageCopy copy, const void *pixels)
{
    size_t size = drw_format_size(texture->base.format) * copy.imageExtent.width * copy.imageExtent.height *
                  copy.imageExtent.depth * copy.imageSubresource.layerCount;
    vk_make_room(vk);
    vk_staging from = vk_take_staging(vk, size, pixels);
    copy.bufferOffset = from.offset;
    if (from.buffer && texture->view)
        vkCmdCopyBufferToImage(vk_record(vk), from.buffer, texture->image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    return size;
}

drw_texture *vk_texture_new(drw_device *device, const drw_texture *desc, const void *pixels)
{
    vk_texture *texture = g_memdup2(&(vk_texture){*desc}, sizeof *texture);
    uint32_t levels = !make_image((vk_device *)device, texture) || !pixels ? 0
                      : desc->layers                                       ? 1
                                                                           : (uint32_t)MAX(desc->levels, 1);
    for (uint32_t level = 0; level < levels; level++)
        pixels = (const char *)pixels + upload((vk_device *)device, texture,
                                               (VkBufferImageCopy){.imageSubresource = layers_of(desc, level),
                                                                   .imageExtent = extent_of(desc, level)},
                                               pixels);
    return &texture->base;
}

void vk_texture_free(drw_device *device, drw_texture *texture)
{
    vk_device *vk = (vk_device *)device;
    vk_texture *own = (vk_texture *)texture;
    vk_finish(device);
    vk_forget_texture(vk, texture);
    vkDestroyImageView(vk->device, own->view, NULL);
    vkDestroyImage(vk->device, own->image, NULL);
    vkFreeMemory(vk->device, own->memory, NULL);
    g_free(own);
}

static VkBufferImageCopy copy_of(const drw_texture *texture, size_t layer, rect region)
{
    return (VkBufferImageCopy){.imageSubresource = {vk_aspect(texture), 0, (uint32_t)layer, 1},
                               {region.x0, region.y0},
                               {(uint32_t)rect_width(region), (uint32_t)rect_height(region), 1}};
}

void vk_texture_write(drw_device *device, drw_texture *texture, rect region, const void *pixels)
{
    if (!rect_is_empty(region))
        upload((vk_device *)device, (vk_texture *)texture, copy_of(texture, 0, region), pixels);
}

void vk_texture_read(drw_device *device, drw_texture *texture, size_t layer, rect region, gesso_format format,
                     void *pixels)
{
    vk_device *vk = (vk_device *)device;
    size_t count = (size_t)rect_width(region) * (size_t)rect_height(region), stored = drw_format_size(texture->format),
           wanted = drw_format_size(format);
    vk_make_room(vk);
    vk_staging to = vk_take_staging(vk, count * stored, NULL);
    VkBufferImageCopy copy = copy_of(texture, layer, region);
    copy.bufferOffset = to.offset;
    if (!count || !to.buffer || !((vk_texture *)texture)->view) {
        memset(pixels, 0, count * wanted);
        return;
    }
    vkCmdCopyImageToBuffer(vk_record(vk), ((vk_texture *)texture)->image, VK_IMAGE_LAYOUT_GENERAL, to.buffer, 1, &copy);
    vk_finish(device);
    if (stored == wanted)
        memcpy(pixels, to.bytes, count * stored);
    for (size_t i = 0; stored != wanted && i < count; i++)
        memcpy((char *)pixels + i * wanted, to.bytes + i * stored, wanted);
}

void vk_texture_reduce(drw_device *device, drw_texture *texture)
{
    const vk_texture *own = (const vk_texture *)texture;
    for (uint32_t level = 1; own->view && level < (uint32_t)texture->levels; level++) {
        VkExtent3D from = extent_of(texture, level - 1), to = extent_of(texture, level);
        VkImageBlit halving = {layers_of(texture, level - 1),
                               {{0}, {(int)from.width, (int)from.height, 1}},
                               layers_of(texture, level),
                               {{0}, {(int)to.width, (int)to.height, 1}}};
        vkCmdBlitImage(vk_record((vk_device *)device), own->image, VK_IMAGE_LAYOUT_GENERAL, own->image,
                       VK_IMAGE_LAYOUT_GENERAL, 1, &halving, VK_FILTER_LINEAR);
    }
}

vk_buffer *vk_buffer_make(vk_device *vk, size_t size, bool is_staging)
{
    const VkBufferUsageFlags any = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                   VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                   VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    vk_buffer *self = g_memdup2(&(vk_buffer){{size}}, sizeof *self);
    VkMemoryRequirements needs;
    if (!vk_succeeded(vk, vkCreateBuffer(vk->device,
                                    &(VkBufferCreateInfo){VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, any},
                                    NULL, &self->buffer)))
        return self;
    vkGetBufferMemoryRequirements(vk->device, self->buffer, &needs);
    if (!allocate(
            vk, &needs, is_staging ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0,
            is_staging ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &self->memory) ||
        !vk_succeeded(vk, vkBindBufferMemory(vk->device, self->buffer, self->memory, 0)) ||
        (is_staging && !vk_succeeded(vk, vkMapMemory(vk->device, self->memory, 0, size, 0, (void **)&self->mapped)))) {
        vkDestroyBuffer(vk->device, self->buffer, NULL);
        self->buffer = VK_NULL_HANDLE;
    }
    return self;
}

void vk_buffer_destroy(const vk_device *vk, vk_buffer *buffer)
{
    vkDestroyBufferView(vk->device, buffer->view, NULL);
    vkDestroyBuffer(vk->device, buffer->buffer, NULL);
    vkFreeMemory(vk->device, buffer->memory, NULL);
    g_free(buffer);
}

drw_buffer *vk_buffer_new(drw_device *device, const drw_buffer *desc, const void *data)
{
    vk_device *vk = (vk_device *)device;
    vk_buffer *self = vk_buffer_make(vk, desc->size, false);
    self->base = *desc;
    VkBufferViewCreateInfo view = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = self->buffer,
                                   vk_format(desc->texel_format, false), 0, VK_WHOLE_SIZE};
    if (self->buffer && desc->texel_format)
        vk_succeeded(vk, vkCreateBufferView(vk->device, &view, NULL, &self->view));
    if (data)
        vk_buffer_write(device, &self->base, 0, desc->size, data);
    return &self->base;
}

void vk_buffer_write(drw_device *device, drw_buffer *buffer, size_t offset, size_t size, const void *data)
{
    vk_device *vk = (vk_device *)device;
    vk_make_room(vk);
    vk_staging from = vk_take_staging(vk, size, data);
    if (size && from.buffer && ((vk_buffer *)buffer)->buffer)
        vkCmdCopyBuffer(vk_record(vk), from.buffer, ((vk_buffer *)buffer)->buffer, 1,
                        &(VkBufferCopy){from.offset, offset, size});
}

void vk_buffer_free(drw_device *device, drw_buffer *buffer)
{
    vk_finish(device);
    vk_buffer_destroy((vk_device *)device, (vk_buffer *)buffer);
}
