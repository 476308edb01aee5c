/* The command buffer, and what lasts only until it has run. */
#include "drw/vulkan/vk.h"

#include <string.h>

/* The alignment is the largest that any device may ask for. */
enum { SCRATCH_SIZE = 16 << 20, MOST_SCRATCH = 64 << 20, ALIGNMENT = 256 };

void vk_commands_init(vk_device *vk, uint32_t family)
{
    const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_SETS_PER_RUN * DRW_MAX_SAMPLERS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, VK_SETS_PER_RUN * (DRW_VIEW_SLOT + 1)},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_SETS_PER_RUN},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_SETS_PER_RUN * DRW_MAX_BUFFERS},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_SETS_PER_RUN * DRW_MAX_STORAGE}};
    VkDescriptorPoolCreateInfo sets = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = VK_SETS_PER_RUN,
                                       .poolSizeCount = G_N_ELEMENTS(sizes), .pPoolSizes = sizes};
    vk->scratch = g_ptr_array_new();
    vk->scratch_views = g_array_new(false, false, sizeof(VkBufferView));
    vk_note(vk, vkCreateDescriptorPool(vk->device, &sets, NULL, &vk->descriptors));
    if (vk_note(vk, vkCreateCommandPool(vk->device,
                                        &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                                   .queueFamilyIndex = family},
                                        NULL, &vk->pool)))
        vk_note(vk, vkAllocateCommandBuffers(
                        vk->device,
                        &(VkCommandBufferAllocateInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                       .commandPool = vk->pool, .commandBufferCount = 1},
                        &vk->commands));
}

/* Keeps one piece of the usual size, unless `all`. */
static void release_scratch(vk_device *vk, bool all)
{
    for (unsigned i = 0; i < vk->scratch_views->len; i++)
        vkDestroyBufferView(vk->device, g_array_index(vk->scratch_views, VkBufferView, i), NULL);
    g_array_set_size(vk->scratch_views, 0);
    for (unsigned i = vk->scratch->len; i-- > 0;)
        if (all || i || ((vk_buffer *)vk->scratch->pdata[i])->base.size > SCRATCH_SIZE)
            vk_buffer_destroy(vk, g_ptr_array_steal_index(vk->scratch, i));
    vk->scratch_used = 0;
}

void vk_commands_clear(vk_device *vk)
{
    vk_finish(&vk->base);
    release_scratch(vk, true);
    g_ptr_array_unref(vk->scratch);
    g_array_unref(vk->scratch_views);
    vkDestroyDescriptorPool(vk->device, vk->descriptors, NULL);
    vkDestroyCommandPool(vk->device, vk->pool, NULL);
}

VkCommandBuffer vk_record(vk_device *vk)
{
    if (!vk->is_recording)
        vk_note(vk, vkBeginCommandBuffer(vk->commands, &(VkCommandBufferBeginInfo){
                                                           VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT}));
    if (vk->drawing)
        vkCmdEndRenderPass(vk->commands);
    vk->is_recording = true;
    vk->drawing = NULL;
    VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(vk->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL, 0, NULL);
    return vk->commands;
}

/* Scratch stays, for whoever has asked to read from it. */
void vk_finish(drw_device *device)
{
    vk_device *vk = (vk_device *)device;
    if (!vk->is_recording)
        return;
    if (vk_note(vk, vkEndCommandBuffer(vk_record(vk))) &&
        vk_note(vk, vkQueueSubmit(vk->queue, 1,
                                  &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                                  .pCommandBuffers = &vk->commands},
                                  VK_NULL_HANDLE)))
        vk_note(vk, vkQueueWaitIdle(vk->queue));
    vkResetCommandPool(vk->device, vk->pool, 0);
    vkResetDescriptorPool(vk->device, vk->descriptors, 0);
    vk->is_recording = false;
    vk->sets = 0;
}

void vk_make_room(vk_device *vk)
{
    size_t held = 0;
    for (unsigned i = 0; i < vk->scratch->len; i++)
        held += ((const vk_buffer *)vk->scratch->pdata[i])->base.size;
    if (vk->sets == VK_SETS_PER_RUN || held >= MOST_SCRATCH)
        vk_finish(&vk->base);
    if (!vk->is_recording)
        release_scratch(vk, false);
}

vk_scratch vk_take_scratch(vk_device *vk, size_t size, const void *data)
{
    vk_buffer *last = vk->scratch->len ? vk->scratch->pdata[vk->scratch->len - 1] : NULL;
    if (!last || !last->buffer || vk->scratch_used + size > last->base.size) {
        g_ptr_array_add(vk->scratch, last = vk_buffer_make(vk, MAX(size, SCRATCH_SIZE), true));
        vk->scratch_used = 0;
    }
    if (!last->buffer)
        return (vk_scratch){0};
    vk_scratch piece = {last->buffer, vk->scratch_used, last->mapped + vk->scratch_used};
    vk->scratch_used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (data)
        memcpy(piece.bytes, data, size);
    return piece;
}
