/*
 * Records draws and dispatches. Each gets a descriptor set of its own, and its constants and instances go into staging
 * memory.
 */
#include "drw/vulkan/vk.h"

static VkSamplerAddressMode wrapping(uint32_t flags, uint32_t repeat, uint32_t mirror)
{
    return flags & (GESSO_REPEAT | repeat) ? VK_SAMPLER_ADDRESS_MODE_REPEAT
           : flags & mirror                ? VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT
                                           : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
}

static VkSampler find_sampler(vk_device *vk, uint32_t kind)
{
    bool smooth = !(kind & GESSO_NEAREST);
    bool trilinear = smooth && kind & DRW_MIPMAPS;
    VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = smooth && !(kind & DRW_CRISP) ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                .minFilter = smooth ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                .mipmapMode =
                                    trilinear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                .addressModeU = wrapping(kind, DRW_REPEAT_X, DRW_MIRROR_X),
                                .addressModeV = wrapping(kind, DRW_REPEAT_Y, DRW_MIRROR_Y),
                                .addressModeW = wrapping(kind, 0, 0),
                                .anisotropyEnable = trilinear && !(kind & DRW_CRISP) && vk->anisotropy > 1,
                                .maxAnisotropy = vk->anisotropy,
                                .maxLod = VK_LOD_CLAMP_NONE};
    if (!vk->samplers[kind])
        vk_track(vk, vkCreateSampler(vk->device, &info, NULL, &vk->samplers[kind]));
    return vk->samplers[kind];
}

static VkBufferView view_of_block(vk_device *vk, const void *data, size_t size)
{
    vk_staging block = vk_take_staging(vk, size, data);
    VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = block.buffer,
                                   .format = VK_FORMAT_R32G32B32A32_UINT, .offset = block.offset, .range = size};
    VkBufferView view = VK_NULL_HANDLE;
    if (block.buffer && vk_track(vk, vkCreateBufferView(vk->device, &info, NULL, &view)))
        g_array_append_val(vk->staging_views, view);
    return view;
}

/* What a binding refers to. Only the member for its type of descriptor is set. */
typedef struct {
    VkDescriptorImageInfo image;
    VkDescriptorBufferInfo buffer;
    VkBufferView texels;
} descriptor;

static descriptor describe(vk_device *vk, const drw_bindings *bindings, unsigned slot)
{
    const vk_interface *uses = &bindings->program->uses;
    if (slot >= VK_FIRST_STORAGE)
        return (descriptor){{VK_NULL_HANDLE, ((const vk_texture *)bindings->storage[slot - VK_FIRST_STORAGE])->view,
                             VK_IMAGE_LAYOUT_GENERAL}};
    if (slot >= VK_FIRST_BUFFER)
        return (descriptor){
            .buffer = {((const vk_buffer *)bindings->buffers[slot - VK_FIRST_BUFFER])->buffer, 0, VK_WHOLE_SIZE}};
    if (slot >= VK_FIRST_BLOCK) {
        vk_staging block =
            vk_take_staging(vk, bindings->blocks[DRW_INPUT_BLOCK].size, bindings->blocks[DRW_INPUT_BLOCK].data);
        return (descriptor){.buffer = {block.buffer, block.offset, bindings->blocks[DRW_INPUT_BLOCK].size}};
    }
    if (slot == DRW_VIEW_SLOT)
        return (descriptor){
            .texels = view_of_block(vk, bindings->blocks[DRW_VIEW_BLOCK].data, bindings->blocks[DRW_VIEW_BLOCK].size)};
    drw_sampler sampler = bindings->samplers[slot];
    if (uses->texel_buffers >> slot & 1)
        return (descriptor){.texels = ((const vk_buffer *)(sampler.texels ? sampler.texels : vk->blank_texels))->view};
    sampler.texture = sampler.texture ? sampler.texture : vk->blank[uses->integers >> slot & 1];
    return (descriptor){{find_sampler(vk, drw_sampler_kind(&vk->base, &sampler)),
                         ((const vk_texture *)sampler.texture)->view, VK_IMAGE_LAYOUT_GENERAL}};
}

/* Binds the pipeline and a new descriptor set. `draw` is NULL for a dispatch. False if a resource could not be made. */
static bool bind(vk_device *vk, const drw_bindings *bindings, const drw_draw *draw)
{
    const drw_program *program = bindings->program;
    VkPipeline pipeline = vk_pipeline(vk, program, draw);
    VkDescriptorSet set;
    vk->sets++;
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = vk->descriptors, .descriptorSetCount = 1,
                                              .pSetLayouts = &program->set_layout};
    if (!pipeline || !vk_track(vk, vkAllocateDescriptorSets(vk->device, &allocation, &set)))
        return false;
    descriptor all[VK_BINDINGS];
    VkWriteDescriptorSet writes[VK_BINDINGS];
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < VK_BINDINGS; slot++) {
        if (!(program->uses.bindings >> slot & 1))
            continue;
        descriptor *each = &all[slot];
        *each = describe(vk, bindings, slot);
        if (vk->failure || (!each->image.imageView && !each->buffer.buffer && !each->texels))
            return vk_track(vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
        writes[count++] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                                 .dstSet = set,
                                                 .dstBinding = slot,
                                                 .descriptorCount = 1,
                                                 .descriptorType = vk_descriptor_type(&program->uses, slot),
                                                 .pImageInfo = &each->image,
                                                 .pBufferInfo = &each->buffer,
                                                 .pTexelBufferView = &each->texels};
    }
    VkPipelineBindPoint point = draw ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    vkUpdateDescriptorSets(vk->device, count, writes, 0, NULL);
    vkCmdBindPipeline(vk->commands, point, pipeline);
    vkCmdBindDescriptorSets(vk->commands, point, program->layout, 0, 1, &set, 0, NULL);
    return true;
}

static VkBuffer buffer_or_blank(const vk_device *vk, const drw_buffer *buffer)
{
    return ((const vk_buffer *)(buffer ? buffer : vk->blank_texels))->buffer;
}

static bool bind_geometry(vk_device *vk, const drw_draw *draw)
{
    vk_staging placements = vk_take_staging(vk, draw->placement_count * sizeof *draw->placements, draw->placements);
    const VkBuffer streams[] = {buffer_or_blank(vk, draw->vertices), buffer_or_blank(vk, draw->patches),
                                placements.buffer, buffer_or_blank(vk, draw->indices)};
    if (!streams[0] || !streams[1] || !streams[2] || !streams[3])
        return vk_track(vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
    vkCmdBindVertexBuffers(vk->commands, 0, 3, streams, (const VkDeviceSize[]){0, 0, placements.offset});
    vkCmdBindIndexBuffer(vk->commands, streams[3], 0, VK_INDEX_TYPE_UINT32);
    return true;
}

void vk_draw(drw_device *device, const drw_draw *draw)
{
    vk_device *vk = (vk_device *)device;
    vk_make_room(vk);
    const vk_framebuffer *open = vk_enter_target(vk, &draw->target);
    rect area = open ? rect_intersect(draw->scissor, open->area) : (rect){0};
    rect viewport = draw->viewport;
    if (rect_is_empty(area) || !draw->command_count || !bind(vk, &draw->bindings, draw) ||
        (draw->placements && !bind_geometry(vk, draw)))
        return;
    vkCmdSetViewport(vk->commands, 0, 1,
                     &(VkViewport){(float)viewport.x0, (float)viewport.y0, (float)rect_width(viewport),
                                   (float)rect_height(viewport), 0, 1});
    vkCmdSetScissor(vk->commands, 0, 1, (const VkRect2D[]){vk_rect(area)});
    for (const drw_command *each = draw->commands; each < draw->commands + draw->command_count; each++) {
        if (draw->indices)
            vkCmdDrawIndexed(vk->commands, each->count, each->placement_count, each->first, 0, each->first_placement);
        else
            vkCmdDraw(vk->commands, each->count, each->placement_count, each->first, each->first_placement);
    }
    if (draw->bindings.storage[0])
        vk_record(vk); /* Its barrier lets later draws see what this one stored. */
}

void vk_dispatch(drw_device *device, const drw_bindings *bindings, const uint32_t groups[3])
{
    vk_device *vk = (vk_device *)device;
    vk_make_room(vk);
    VkCommandBuffer commands = vk_record(vk);
    if (bind(vk, bindings, NULL))
        vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
}
