/*
 * Makes a render pass for each list of attachment formats and a framebuffer for each drw_target, on first use. It also
 * clears targets.
 */
#include "drw/vulkan/vk.h"

#include <string.h>

/* Lists a target's colours and then its depth, and returns their number. */
static uint32_t list_attachments(const drw_target *target, const drw_texture *list[VK_ATTACHMENTS])
{
    uint32_t count = 0;
    for (; count < DRW_MAX_COLORS && target->colors[count]; count++)
        list[count] = target->colors[count];
    list[count] = target->depth;
    return count + (target->depth != NULL);
}

static VkRenderPass find_pass(vk_device *vk, const drw_texture *const *list, uint32_t count, bool has_depth)
{
    VkAttachmentDescription attachments[VK_ATTACHMENTS];
    VkAttachmentReference references[VK_ATTACHMENTS];
    unsigned key = 0;
    for (uint32_t i = 0; i < count; i++) {
        key = key << 5 | list[i]->format % 16 << 1 | list[i]->srgb; /* Four bits of format and one of sRGB. */
        references[i] = (VkAttachmentReference){i, VK_IMAGE_LAYOUT_GENERAL};
        attachments[i] = (VkAttachmentDescription){.format = vk_format(list[i]->format, list[i]->srgb),
                                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                                   .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                                   .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                                   .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                                   .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                                   .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                   .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    }
    VkRenderPass *pass = g_hash_table_lookup(vk->passes, GUINT_TO_POINTER(key));
    if (!pass) {
        pass = g_new0(VkRenderPass, 1);
        g_hash_table_insert(vk->passes, GUINT_TO_POINTER(key), pass);
    }
    VkSubpassDescription subpass = {.colorAttachmentCount = count - has_depth,
                                    .pColorAttachments = references,
                                    .pDepthStencilAttachment = has_depth ? &references[count - 1] : NULL};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = count,
                                   .pAttachments = attachments, .subpassCount = 1, .pSubpasses = &subpass};
    if (!*pass)
        vk_track(vk, vkCreateRenderPass(vk->device, &info, NULL, pass));
    return *pass;
}

static vk_framebuffer *make_framebuffer(vk_device *vk, const drw_target *target)
{
    const drw_texture *list[VK_ATTACHMENTS], *any = drw_target_texture(target);
    uint32_t count = list_attachments(target, list);
    vk_framebuffer *self = g_new(vk_framebuffer, 1);
    *self = (vk_framebuffer){
        *target, find_pass(vk, list, count, target->depth),
        .area = {0, 0, drw_level_side(any->width, target->level), drw_level_side(any->height, target->level)}};
    bool ok = self->pass;
    for (uint32_t i = 0; ok && i < count; i++) {
        const vk_texture *texture = (const vk_texture *)list[i];
        VkImageViewCreateInfo view = {
            VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = texture->image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
            .format = vk_format(list[i]->format, list[i]->srgb),
            .subresourceRange = {vk_aspect(list[i]), (uint32_t)target->level, 1, (uint32_t)target->layer, 1}};
        ok = texture->view && vk_track(vk, vkCreateImageView(vk->device, &view, NULL, &self->views[i]));
    }
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = self->pass,
                                    .attachmentCount = count,
                                    .pAttachments = self->views,
                                    .width = (uint32_t)self->area.x1,
                                    .height = (uint32_t)self->area.y1,
                                    .layers = 1};
    if (ok)
        vk_track(vk, vkCreateFramebuffer(vk->device, &info, NULL, &self->framebuffer));
    return self;
}

const vk_framebuffer *vk_enter_target(vk_device *vk, const drw_target *target)
{
    if (vk->drawing && memcmp(&vk->drawing->target, target, sizeof *target) == 0)
        return vk->drawing;
    unsigned index = 0;
    while (index < vk->framebuffers->len &&
           memcmp(&((vk_framebuffer *)vk->framebuffers->pdata[index])->target, target, sizeof *target) != 0)
        index++;
    if (index == vk->framebuffers->len)
        g_ptr_array_add(vk->framebuffers, make_framebuffer(vk, target));
    const vk_framebuffer *found = vk->framebuffers->pdata[index];
    if (!found->framebuffer) {
        vk_track(vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
        return NULL;
    }
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = found->pass,
                                   .framebuffer = found->framebuffer, .renderArea = vk_rect(found->area)};
    vkCmdBeginRenderPass(vk_record(vk), &begin, VK_SUBPASS_CONTENTS_INLINE);
    vk->drawing = found;
    return found;
}

void vk_forget_texture(vk_device *vk, const drw_texture *texture)
{
    for (unsigned i = vk->framebuffers->len; i-- > 0;) {
        vk_framebuffer *each = vk->framebuffers->pdata[i];
        if (!drw_target_has(&each->target, texture))
            continue;
        vkDestroyFramebuffer(vk->device, each->framebuffer, NULL);
        for (int n = 0; n < VK_ATTACHMENTS; n++)
            vkDestroyImageView(vk->device, each->views[n], NULL);
        g_free(g_ptr_array_steal_index_fast(vk->framebuffers, i));
    }
}

void vk_clear(drw_device *device, const drw_target *target, const rect *region, const float *color)
{
    const vk_framebuffer *open = vk_enter_target((vk_device *)device, target);
    if (!open)
        return;
    rect area = region ? rect_intersect(*region, open->area) : open->area;
    const drw_texture *list[VK_ATTACHMENTS];
    VkClearAttachment clears[VK_ATTACHMENTS];
    uint32_t count = list_attachments(target, list);
    for (uint32_t i = 0; i < count; i++) {
        clears[i] = (VkClearAttachment){vk_aspect(list[i]), i};
        if (color && list[i] != target->depth && !drw_format_is_integer(list[i]->format))
            memcpy(clears[i].clearValue.color.float32, color, sizeof(float[4]));
    }
    if (!rect_is_empty(area))
        vkCmdClearAttachments(((vk_device *)device)->commands, count, clears, 1, &(VkClearRect){vk_rect(area), 0, 1});
}
