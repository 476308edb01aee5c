/* Records and submits the one command buffer, and hands out the staging memory that lasts until it has run. */
#include "drw/vulkan/vk.h"

#include <string.h>

/* ALIGNMENT is the largest that Vulkan lets a device ask of a buffer's offset. */
enum { STAGING_BUFFER_SIZE = 16 << 20, MAX_STAGING_BYTES = 64 << 20, ALIGNMENT = 256 };

void vk_commands_init(vk_device *vk, uint32_t family)
{
    const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_SETS_PER_SUBMIT * DRW_MAX_SAMPLERS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, VK_SETS_PER_SUBMIT * (DRW_VIEW_SLOT + 1)},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_SETS_PER_SUBMIT},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_SETS_PER_SUBMIT * DRW_MAX_BUFFERS},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_SETS_PER_SUBMIT * DRW_MAX_STORAGE}};
    VkDescriptorPoolCreateInfo sets = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = VK_SETS_PER_SUBMIT,
                                       .poolSizeCount = G_N_ELEMENTS(sizes), .pPoolSizes = sizes};
    vk->staging = g_ptr_array_new();
    vk->staging_views = g_array_new(false, false, sizeof(VkBufferView));
    vk_track(vk, vkCreateDescriptorPool(vk->device, &sets, NULL, &vk->descriptors));
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
    if (!vk_track(vk, vkCreateCommandPool(vk->device, &pool, NULL, &vk->pool)))
        return;
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = vk->pool,
                                          .commandBufferCount = 1};
    vk_track(vk, vkAllocateCommandBuffers(vk->device, &buffer, &vk->commands));
}

/* Unless `all` is set, it keeps the first buffer for later commands, if that has the usual size. */
static void release_staging(vk_device *vk, bool all)
{
    for (unsigned i = 0; i < vk->staging_views->len; i++)
        vkDestroyBufferView(vk->device, g_array_index(vk->staging_views, VkBufferView, i), NULL);
    g_array_set_size(vk->staging_views, 0);
    for (unsigned i = vk->staging->len; i-- > 0;)
        if (all || i || ((vk_buffer *)vk->staging->pdata[i])->base.size > STAGING_BUFFER_SIZE)
            vk_buffer_destroy(vk, g_ptr_array_steal_index(vk->staging, i));
    vk->staging_used = 0;
}

void vk_commands_clear(vk_device *vk)
{
    vk_finish(&vk->base);
    release_staging(vk, true);
    g_ptr_array_unref(vk->staging);
    g_array_unref(vk->staging_views);
    vkDestroyDescriptorPool(vk->device, vk->descriptors, NULL);
    vkDestroyCommandPool(vk->device, vk->pool, NULL);
}

VkCommandBuffer vk_record(vk_device *vk)
{
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!vk->is_recording)
        vk_track(vk, vkBeginCommandBuffer(vk->commands, &begin));
    if (vk->drawing)
        vkCmdEndRenderPass(vk->commands);
    vk->is_recording = true;
    vk->drawing = NULL;
    VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                           .dstAccessMask =
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(vk->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL, 0, NULL);
    return vk->commands;
}

/* Staging memory stays until the next vk_make_room, so that the caller can read results from it. */
void vk_finish(drw_device *device)
{
    vk_device *vk = (vk_device *)device;
    if (!vk->is_recording)
        return;
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &vk->commands};
    if (vk_track(vk, vkEndCommandBuffer(vk_record(vk))) &&
        vk_track(vk, vkQueueSubmit(vk->queue, 1, &submit, VK_NULL_HANDLE)))
        vk_track(vk, vkQueueWaitIdle(vk->queue));
    vkResetCommandPool(vk->device, vk->pool, 0);
    vkResetDescriptorPool(vk->device, vk->descriptors, 0);
    vk->is_recording = false;
    vk->sets = 0;
}

void vk_make_room(vk_device *vk)
{
    size_t held = 0;
    for (unsigned i = 0; i < vk->staging->len; i++)
        held += ((const vk_buffer *)vk->staging->pdata[i])->base.size;
    if (vk->sets == VK_SETS_PER_SUBMIT || held >= MAX_STAGING_BYTES)
        vk_finish(&vk->base);
    if (!vk->is_recording)
        release_staging(vk, false);
}

vk_staging vk_take_staging(vk_device *vk, size_t size, const void *data)
{
    vk_buffer *last = vk->staging->len ? vk->staging->pdata[vk->staging->len - 1] : NULL;
    if (!last || !last->buffer || vk->staging_used + size > last->base.size) {
        last = vk_buffer_make(vk, MAX(size, STAGING_BUFFER_SIZE), true);
        g_ptr_array_add(vk->staging, last);
        vk->staging_used = 0;
    }
    if (!last->buffer)
        return (vk_staging){0};
    vk_staging piece = {last->buffer, vk->staging_used, last->mapped + vk->staging_used};
    vk->staging_used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (data)
        memcpy(piece.bytes, data, size);
    return piece;
}
