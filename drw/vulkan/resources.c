/* Vulkan's textures and buffers. Data go to and from them through staging memory, by recorded copy commands. */
#include "drw/vulkan/vk.h"

#include <string.h>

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
                               .flags = desc->cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                               .imageType = desc->volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                               .format = vk_format(desc->format, desc->srgb),
                               .extent = extent_of(desc, 0),
                               .mipLevels = all.levelCount,
                               .arrayLayers = all.layerCount,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage_of(vk, desc)};
    VkMemoryRequirements needs;
    if (!vk_track(vk, vkCreateImage(vk->device, &image, NULL, &texture->image)))
        return false;
    vkGetImageMemoryRequirements(vk->device, texture->image, &needs);
    VkImageViewType type = desc->cube     ? VK_IMAGE_VIEW_TYPE_CUBE
                           : desc->volume ? VK_IMAGE_VIEW_TYPE_3D
                           : desc->layers ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                                          : VK_IMAGE_VIEW_TYPE_2D;
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = texture->image, .viewType = type,
                                  .format = image.format, .subresourceRange = all};
    if (!vk_allocate(vk, &needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &texture->memory) ||
        !vk_track(vk, vkBindImageMemory(vk->device, texture->image, texture->memory, 0)) ||
        !vk_track(vk, vkCreateImageView(vk->device, &view, NULL, &texture->view)))
        return false;
    VkImageMemoryBarrier general = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = texture->image,
                                    .subresourceRange = all};
    vkCmdPipelineBarrier(vk_record(vk), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         NULL, 0, NULL, 1, &general);
    return true;
}

/* Returns how many bytes of `pixels` it copied. */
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
    vk_device *vk = (vk_device *)device;
    if (!make_image(vk, texture) || !pixels)
        return &texture->base;
    uint32_t levels = desc->layers ? 1 : (uint32_t)MAX(desc->levels, 1);
    const char *next = pixels;
    for (uint32_t level = 0; level < levels; level++) {
        VkBufferImageCopy copy = {.imageSubresource = layers_of(desc, level), .imageExtent = extent_of(desc, level)};
        next += upload(vk, texture, copy, next);
    }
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
                               .imageOffset = {region.x0, region.y0},
                               .imageExtent = {(uint32_t)rect_width(region), (uint32_t)rect_height(region), 1}};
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
    size_t count = (size_t)rect_width(region) * (size_t)rect_height(region);
    size_t stored = drw_format_size(texture->format);
    size_t wanted = drw_format_size(format);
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

drw_buffer *vk_buffer_new(drw_device *device, const drw_buffer *desc, const void *data)
{
    vk_device *vk = (vk_device *)device;
    vk_buffer *self = vk_buffer_make(vk, desc->size, false);
    self->base = *desc;
    VkBufferViewCreateInfo view = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = self->buffer,
                                   .format = vk_format(desc->texel_format, false), .range = VK_WHOLE_SIZE};
    if (self->buffer && desc->texel_format)
        vk_track(vk, vkCreateBufferView(vk->device, &view, NULL, &self->view));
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
