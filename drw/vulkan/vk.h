/*
 * What the files of the Vulkan back end share. It is a module, so that nothing else needs Vulkan or shaderc.
 *
 * Commands gather in one buffer, which runs when its results or its resources are wanted back. Every image stays in
 * the general layout, and one barrier over all memory parts each pass or transfer from the next.
 */
#ifndef DRW_VULKAN_VK_H
#define DRW_VULKAN_VK_H

#include "drw/backend.h"

#include <shaderc/shaderc.h>
#include <vulkan/vulkan.h>

/* OpenGL counts each kind of resource from 0. Here they follow each other in one set. */
enum {
    VK_FIRST_BLOCK = DRW_MAX_SAMPLERS,
    VK_FIRST_BUFFER = VK_FIRST_BLOCK + 2,
    VK_FIRST_STORAGE = VK_FIRST_BUFFER + DRW_MAX_BUFFERS,
    VK_BINDINGS = VK_FIRST_STORAGE + DRW_MAX_STORAGE
};

enum { VK_SETS_PER_SUBMIT = 512, VK_ATTACHMENTS = DRW_MAX_COLORS + 1 };

typedef struct {
    drw_texture base;
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view; /* Null if making any of them failed. */
} vk_texture;

typedef struct {
    drw_buffer base;
    VkBuffer buffer; /* Null likewise. */
    VkDeviceMemory memory;
    VkBufferView view;
    char *mapped; /* Of staging. */
} vk_buffer;

/* A piece of memory that both sides see, until the commands have run. */
typedef struct {
    VkBuffer buffer;
    VkDeviceSize offset;
    char *bytes;
} vk_staging;

/* What a program's SPIR-V declares. Each has a bit for each binding or location. */
typedef struct {
    uint64_t bindings, texel_buffers, integers;
    uint32_t attributes, outputs;
} vk_interface;

struct drw_program {
    VkShaderModule modules[DRW_STAGES];
    vk_interface uses;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    GHashTable *pipelines;
};

typedef struct {
    drw_target target;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkImageView views[VK_ATTACHMENTS];
    rect area;
} vk_framebuffer;

typedef struct {
    drw_device base;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    float anisotropy;
    VkResult failure; /* The first since the last check. */
    shaderc_compiler_t compiler;

    VkCommandPool pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
    bool is_recording;
    const vk_framebuffer *drawing; /* Whose pass is open, or NULL. */
    unsigned sets;                 /* Since the commands last ran, like the next three. */
    GPtrArray *staging;
    size_t staging_used; /* Of the last. */
    GArray *staging_views;

    GHashTable *passes; /* By their formats. */
    GPtrArray *framebuffers;
    VkSampler samplers[DRW_SAMPLER_KINDS];
    drw_texture *blank[2]; /* For slots that a program declares and a draw leaves empty: of floats, and of integers. */
    drw_buffer *blank_texels;
} vk_device;

/* Notes a failure, and returns whether all is still well. */
static inline bool vk_succeeded(vk_device *vk, VkResult result)
{
    if (!vk->failure || result == VK_ERROR_DEVICE_LOST)
        vk->failure = result;
    return result == VK_SUCCESS;
}

/* commands.c */
void vk_commands_init(vk_device *vk, uint32_t family);
void vk_commands_clear(vk_device *vk);
VkCommandBuffer vk_record(vk_device *vk); /* Outside any pass, and after all that came before. */
void vk_finish(drw_device *device);
void vk_make_room(vk_device *vk); /* Runs the commands if they hold much. Call it before taking staging or a set. */
vk_staging vk_take_staging(vk_device *vk, size_t size, const void *data); /* Zeros if that fails. `data` may be NULL. */

/* resources.c */
VkFormat vk_format(gesso_format format, bool srgb);
VkFormatFeatureFlags vk_format_features(const vk_device *vk, VkFormat format);
VkImageAspectFlags vk_aspect(const drw_texture *texture);
vk_buffer *vk_buffer_make(vk_device *vk, size_t size, bool is_staging);
void vk_buffer_destroy(const vk_device *vk, vk_buffer *buffer);
drw_texture *vk_texture_new(drw_device *device, const drw_texture *desc, const void *pixels);
void vk_texture_free(drw_device *device, drw_texture *texture);
void vk_texture_write(drw_device *device, drw_texture *texture, rect region, const void *pixels);
void vk_texture_read(drw_device *device, drw_texture *texture, size_t layer, rect region, gesso_format format,
                     void *pixels);
void vk_texture_reduce(drw_device *device, drw_texture *texture);
drw_buffer *vk_buffer_new(drw_device *device, const drw_buffer *desc, const void *data);
void vk_buffer_write(drw_device *device, drw_buffer *buffer, size_t offset, size_t size, const void *data);
void vk_buffer_free(drw_device *device, drw_buffer *buffer);

/* targets.c. The first opens the target's pass, unless it is open, and is NULL if that fails. */
const vk_framebuffer *vk_enter_target(vk_device *vk, const drw_target *target);
void vk_forget_texture(vk_device *vk, const drw_texture *texture);
void vk_clear(drw_device *device, const drw_target *target, const rect *region, const float *color);

/* spirv.c. Adds what one stage declares. */
void vk_read_interface(const uint32_t *words, size_t count, drw_stage stage, vk_interface *uses);

/* programs.c */
VkDescriptorType vk_descriptor_type(const vk_interface *uses, unsigned binding);
drw_program *vk_program_new(drw_device *device, const char *const sources[DRW_STAGES], char **log);
void vk_program_free(drw_device *device, drw_program *program);

/* pipelines.c. For the open pass or, with no draw, for computing. Null if making it fails. */
VkPipeline vk_pipeline(vk_device *vk, const drw_program *program, const drw_draw *draw);

/* draw.c */
void vk_draw(drw_device *device, const drw_draw *draw);
void vk_dispatch(drw_device *device, const drw_bindings *bindings, const uint32_t groups[3]);

static inline VkRect2D vk_rect(rect area)
{
    return (VkRect2D){{area.x0, area.y0}, {(uint32_t)rect_width(area), (uint32_t)rect_height(area)}};
}

#endif
