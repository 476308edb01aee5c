/* Each draw gets a set of descriptors of its own. */
#include "drw/vulkan/vk.h"

static VkSamplerAddressMode wrapping(uint32_t flags, uint32_t repeat, uint32_t mirror)
{
    return flags & (GESSO_REPEAT | repeat) ? VK_SAMPLER_ADDRESS_MODE_REPEAT
           : flags & mirror                ? VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT
                                           : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
}

static VkSampler find_sampler(vk_device *vk, uint32_t kind)
{
    bool smooth = !(kind & GESSO_NEAREST), trilinear = smooth && kind & DRW_MIPMAPS;
    VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = smooth && !(kind & DRW_CRISP) ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                smooth ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                trilinear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                wrapping(kind, DRW_REPEAT_X, DRW_MIRROR_X),
                                wrapping(kind, DRW_REPEAT_Y, DRW_MIRROR_Y),
                                wrapping(kind, 0, 0),
                                .anisotropyEnable = trilinear && !(kind & DRW_CRISP) && vk->anisotropy > 1,
                                vk->anisotropy,
                                .maxLod = VK_LOD_CLAMP_NONE};
    if (!vk->samplers[kind])
        vk_succeeded(vk, vkCreateSampler(vk->device, &info, NULL, &vk->samplers[kind]));
    return vk->samplers[kind];
}

static VkBufferView view_of_block(vk_device *vk, const void *data, size_t size)
{
    vk_staging block = vk_take_staging(vk, size, data);
    VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = block.buffer,
                                   VK_FORMAT_R32G32B32A32_UINT, block.offset, size};
    VkBufferView view = VK_NULL_HANDLE;
    if (block.buffer && vk_succeeded(vk, vkCreateBufferView(vk->device, &info, NULL, &view)))
        g_array_append_val(vk->staging_views, view);
    return view;
}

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
        vk_staging block = vk_take_staging(vk, bindings->blocks[1].size, bindings->blocks[1].data);
        return (descriptor){.buffer = {block.buffer, block.offset, bindings->blocks[1].size}};
    }
    if (slot == DRW_VIEW_SLOT)
        return (descriptor){.texels = view_of_block(vk, bindings->blocks[0].data, bindings->blocks[0].size)};
    drw_sampler sampler = bindings->samplers[slot];
    if (uses->texel_buffers >> slot & 1)
        return (descriptor){.texels = ((const vk_buffer *)(sampler.texels ? sampler.texels : vk->blank_texels))->view};
    sampler.texture = sampler.texture ? sampler.texture : vk->blank[uses->integers >> slot & 1];
    return (descriptor){{find_sampler(vk, drw_sampler_kind(&vk->base, &sampler)),
                         ((const vk_texture *)sampler.texture)->view, VK_IMAGE_LAYOUT_GENERAL}};
}

/* False if that fails, or if any of its resources could not be made. */
static bool bind(vk_device *vk, const drw_bindings *bindings, const drw_draw *draw)
{
    const drw_program *program = bindings->program;
    VkPipeline pipeline = vk_pipeline(vk, program, draw);
    VkDescriptorSet set;
    vk->sets++;
    if (!pipeline || !vk_succeeded(vk, vkAllocateDescriptorSets(
                                      vk->device,
                                      &(VkDescriptorSetAllocateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                                     NULL, vk->descriptors, 1, &program->set_layout},
                                      &set)))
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
            return vk_succeeded(vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
        writes[count++] = (VkWriteDescriptorSet){
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,   NULL,         set,           slot,         0, 1,
            vk_descriptor_type(&program->uses, slot), &each->image, &each->buffer, &each->texels};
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
        return vk_succeeded(vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
    vkCmdBindVertexBuffers(vk->commands, 0, 3, streams, (const VkDeviceSize[]){0, 0, placements.offset});
    vkCmdBindIndexBuffer(vk->commands, streams[3], 0, VK_INDEX_TYPE_UINT32);
    return true;
}

void vk_draw(drw_device *device, const drw_draw *draw)
{
    vk_device *vk = (vk_device *)device;
    vk_make_room(vk);
    const vk_framebuffer *open = vk_enter_target(vk, &draw->target);
    rect area = open ? rect_intersect(draw->scissor, open->area) : (rect){0}, seen = draw->viewport;
    if (rect_is_empty(area) || !draw->command_count || !bind(vk, &draw->bindings, draw) ||
        (draw->placements && !bind_geometry(vk, draw)))
        return;
    vkCmdSetViewport(
        vk->commands, 0, 1,
        &(VkViewport){(float)seen.x0, (float)seen.y0, (float)rect_width(seen), (float)rect_height(seen), 0, 1});
    vkCmdSetScissor(vk->commands, 0, 1, (const VkRect2D[]){vk_rect(area)});
    for (const drw_command *each = draw->commands; each < draw->commands + draw->command_count; each++) {
        if (draw->indices)
            vkCmdDrawIndexed(vk->commands, each->count, each->placement_count, each->first, 0, each->first_placement);
        else
            vkCmdDraw(vk->commands, each->count, each->placement_count, each->first, each->first_placement);
    }
    if (draw->bindings.storage[0])
        vk_record(vk);
}

void vk_dispatch(drw_device *device, const drw_bindings *bindings, const uint32_t groups[3])
{
    vk_device *vk = (vk_device *)device;
    vk_make_room(vk);
    VkCommandBuffer commands = vk_record(vk);
    if (bind(vk, bindings, NULL))
        vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
}
