/*
 * What the files of the Vulkan back end share. Functions that drw_backend lists are documented there. The back end is a
 * module, so that nothing else needs Vulkan or shaderc.
 *
 * Commands are recorded in one buffer, which is submitted when a result is read or a resource is freed. Every image
 * stays in the general layout, and one barrier over all memory separates each render pass or transfer from the next.
 *
 * The files are declared below from the bottom up: each calls only those before it, and device.c calls them all.
 */
#ifndef DRW_VULKAN_VK_H
#define DRW_VULKAN_VK_H

#include "drw/backend.h"

#include <shaderc/shaderc.h>
#include <vulkan/vulkan.h>

/* The shaders number each kind of resource from 0, as OpenGL does. Here the kinds follow each other in one set. */
enum {
    VK_FIRST_BLOCK = DRW_MAX_SAMPLERS,
    VK_FIRST_BUFFER = VK_FIRST_BLOCK + DRW_BLOCKS,
    VK_FIRST_STORAGE = VK_FIRST_BUFFER + DRW_MAX_BUFFERS,
    VK_BINDINGS = VK_FIRST_STORAGE + DRW_MAX_STORAGE
};

enum { VK_SETS_PER_SUBMIT = 512, VK_ATTACHMENTS = DRW_MAX_COLORS + 1 };

typedef struct {
    drw_texture base;
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view; /* Null if the texture could not be made. */
} vk_texture;

typedef struct {
    drw_buffer base;
    VkBuffer buffer; /* Null if the buffer could not be made. */
    VkDeviceMemory memory;
    VkBufferView view;
    char *mapped; /* Only a staging buffer is mapped. */
} vk_buffer;

/* A part of a staging buffer, which both the CPU and the device can reach. It lasts until the commands have run. */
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
    VkResult failure; /* The first error since the last check. */
    shaderc_compiler_t compiler;
    VkPipelineCache pipeline_cache;
    size_t stored_cache_size;

    VkCommandPool pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
    bool is_recording;
    const vk_framebuffer *drawing; /* The framebuffer whose render pass is open, or NULL. */

    /* What the recorded commands use. */
    unsigned sets;         /* The number of descriptor sets. */
    GPtrArray *staging;    /* Of vk_buffer. */
    size_t staging_used;   /* Bytes of the last staging buffer. */
    GArray *staging_views; /* Of VkBufferView. */

    GHashTable *passes; /* Render passes, by the formats of their attachments. */
    GPtrArray *framebuffers;
    VkSampler samplers[DRW_SAMPLER_KINDS];
    drw_texture *blank[2]; /* For slots that a program declares and a draw leaves empty: of floats, and of integers. */
    drw_buffer *blank_texels;
} vk_device;

/* Returns whether `result` is a success, and keeps a failure for the next check. A lost device outranks all others. */
static inline bool vk_track(vk_device *vk, VkResult result)
{
    if (!vk->failure || result == VK_ERROR_DEVICE_LOST)
        vk->failure = result;
    return result == VK_SUCCESS;
}

/* formats.c */
VkFormat vk_format(gesso_format format, bool srgb);
VkFormatFeatureFlags vk_format_features(const vk_device *vk, VkFormat format);
VkImageAspectFlags vk_aspect(const drw_texture *texture);

/* memory.c */
bool vk_allocate(vk_device *vk, const VkMemoryRequirements *needs, VkMemoryPropertyFlags required,
                 VkMemoryPropertyFlags preferred, VkDeviceMemory *memory);
vk_buffer *vk_buffer_make(vk_device *vk, size_t size, bool is_staging);
void vk_buffer_destroy(const vk_device *vk, vk_buffer *buffer);

/* commands.c */
void vk_commands_init(vk_device *vk, uint32_t family);
void vk_commands_clear(vk_device *vk);
void vk_finish(drw_device *device);

/* The command buffer, with any render pass ended and a barrier after all earlier commands. */
VkCommandBuffer vk_record(vk_device *vk);

/* Submits the commands if they hold many resources. Call it before taking staging memory or a descriptor set. */
void vk_make_room(vk_device *vk);

/* Copies `data` into it, unless that is NULL. All its members are zero if there is no memory. */
vk_staging vk_take_staging(vk_device *vk, size_t size, const void *data);

/* targets.c */

/* Opens the target's render pass, unless it is open. NULL if that fails. */
const vk_framebuffer *vk_enter_target(vk_device *vk, const drw_target *target);

/* Destroys the framebuffers that a texture is attached to. */
void vk_forget_texture(vk_device *vk, const drw_texture *texture);
void vk_clear(drw_device *device, const drw_target *target, const rect *region, const float *color);

/* resources.c */
drw_texture *vk_texture_new(drw_device *device, const drw_texture *desc, const void *pixels);
void vk_texture_free(drw_device *device, drw_texture *texture);
void vk_texture_write(drw_device *device, drw_texture *texture, rect region, const void *pixels);
void vk_texture_read(drw_device *device, drw_texture *texture, size_t layer, rect region, gesso_format format,
                     void *pixels);
void vk_texture_reduce(drw_device *device, drw_texture *texture);
drw_buffer *vk_buffer_new(drw_device *device, const drw_buffer *desc, const void *data);
void vk_buffer_write(drw_device *device, drw_buffer *buffer, size_t offset, size_t size, const void *data);
void vk_buffer_free(drw_device *device, drw_buffer *buffer);

/* spirv.c. Adds what one stage declares. */
void vk_read_interface(const uint32_t *words, size_t count, drw_stage stage, vk_interface *uses);

/* programs.c */
VkDescriptorType vk_descriptor_type(const vk_interface *uses, unsigned binding);
drw_program *vk_program_new(drw_device *device, const char *const sources[DRW_STAGES], char **log);
void vk_program_free(drw_device *device, drw_program *program);

/* pipeline_cache.c */
void vk_pipeline_cache_open(vk_device *vk);
void vk_pipeline_cache_close(vk_device *vk);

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
