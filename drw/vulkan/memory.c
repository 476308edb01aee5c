/* Allocates device memory, and buffers that are bound to it. Each resource has an allocation of its own. */
#include "drw/vulkan/vk.h"

/* The first of the `allowed` memory types that has all the `wanted` properties, or -1. */
static int find_memory_type(const vk_device *vk, uint32_t allowed, VkMemoryPropertyFlags wanted)
{
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(vk->physical, &all);
    for (uint32_t type = 0; type < all.memoryTypeCount; type++)
        if (allowed & 1U << type && (all.memoryTypes[type].propertyFlags & wanted) == wanted)
            return (int)type;
    return -1;
}

bool vk_allocate(vk_device *vk, const VkMemoryRequirements *needs, VkMemoryPropertyFlags required,
                 VkMemoryPropertyFlags preferred, VkDeviceMemory *memory)
{
    int type = find_memory_type(vk, needs->memoryTypeBits, required | preferred);
    if (type < 0)
        type = find_memory_type(vk, needs->memoryTypeBits, required);
    if (type < 0)
        return vk_track(vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs->size,
                                 .memoryTypeIndex = (uint32_t)type};
    return vk_track(vk, vkAllocateMemory(vk->device, &info, NULL, memory));
}

vk_buffer *vk_buffer_make(vk_device *vk, size_t size, bool is_staging)
{
    const VkBufferUsageFlags any = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                   VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                   VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    vk_buffer *self = g_memdup2(&(vk_buffer){{size}}, sizeof *self);
    VkMemoryRequirements needs;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = any};
    if (!vk_track(vk, vkCreateBuffer(vk->device, &info, NULL, &self->buffer)))
        return self;
    vkGetBufferMemoryRequirements(vk->device, self->buffer, &needs);
    VkMemoryPropertyFlags required =
        is_staging ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkMemoryPropertyFlags preferred =
        is_staging ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (!vk_allocate(vk, &needs, required, preferred, &self->memory) ||
        !vk_track(vk, vkBindBufferMemory(vk->device, self->buffer, self->memory, 0)) ||
        (is_staging && !vk_track(vk, vkMapMemory(vk->device, self->memory, 0, size, 0, (void **)&self->mapped)))) {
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
