/* Render passes and framebuffers, made as targets need them. */
#include "drw/vulkan/vk.h"

#include <string.h>

/* Its colours, then its depth. Returns their number. */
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
        key = key << 5 | list[i]->format % 16 << 1 | list[i]->srgb;
        references[i] = (VkAttachmentReference){i, VK_IMAGE_LAYOUT_GENERAL};
        attachments[i] = (VkAttachmentDescription){0,
                                                   vk_format(list[i]->format, list[i]->srgb),
                                                   VK_SAMPLE_COUNT_1_BIT,
                                                   VK_ATTACHMENT_LOAD_OP_LOAD,
                                                   VK_ATTACHMENT_STORE_OP_STORE,
                                                   VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                                   VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                                   VK_IMAGE_LAYOUT_GENERAL,
                                                   VK_IMAGE_LAYOUT_GENERAL};
    }
    VkRenderPass *pass = g_hash_table_lookup(vk->passes, GUINT_TO_POINTER(key));
    if (!pass)
        g_hash_table_insert(vk->passes, GUINT_TO_POINTER(key), pass = g_new0(VkRenderPass, 1));
    VkSubpassDescription only = {.colorAttachmentCount = count - has_depth,
                                 references,
                                 .pDepthStencilAttachment = has_depth ? &references[count - 1] : NULL};
    if (!*pass)
        vk_succeeded(vk, vkCreateRenderPass(vk->device,
                                       &(VkRenderPassCreateInfo){VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                                                 .attachmentCount = count, attachments, 1, &only},
                                       NULL, pass));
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
            VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = texture->image, VK_IMAGE_VIEW_TYPE_2D,
            vk_format(list[i]->format, list[i]->srgb),
            .subresourceRange = {vk_aspect(list[i]), (uint32_t)target->level, 1, (uint32_t)target->layer, 1}};
        ok = texture->view && vk_succeeded(vk, vkCreateImageView(vk->device, &view, NULL, &self->views[i]));
    }
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = self->pass,
                                    count,
                                    self->views,
                                    (uint32_t)self->area.x1,
                                    (uint32_t)self->area.y1,
                                    1};
    if (ok)
        vk_succeeded(vk, vkCreateFramebuffer(vk->device, &info, NULL, &self->framebuffer));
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
    if (!found->framebuffer)
        return vk_succeeded(vk, VK_ERROR_OUT_OF_DEVICE_MEMORY), NULL;
    vkCmdBeginRenderPass(vk_record(vk),
                         &(VkRenderPassBeginInfo){VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, found->pass,
                                                  found->framebuffer, vk_rect(found->area)},
                         VK_SUBPASS_CONTENTS_INLINE);
    return vk->drawing = found;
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
    rect area = !open ? (rect){0} : region ? rect_intersect(*region, open->area) : open->area;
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
