/*
 * Opens and closes a Vulkan device, which needs no window system, asks what it can do, and lists the back end's
 * functions.
 */
#include "drw/vulkan/vk.h"

#include "drw/devices.h"

#include <string.h>

enum { MAX_DEVICES = 64 };

/* Makes the last vertex of a triangle the provoking one, as backend.h requires. */
static const char *const extension = VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME;

/* The first queue family that both draws and computes, or -1. */
static int find_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[32];
    uint32_t count = G_N_ELEMENTS(families);
    uint32_t both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & both) == both)
            return (int)i;
    return -1;
}

static bool is_usable(VkPhysicalDevice physical, bool software)
{
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    uint32_t count = 0;
    bool has_extension = false;
    vkGetPhysicalDeviceProperties(physical, &properties);
    vkGetPhysicalDeviceFeatures(physical, &features);
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    g_autofree VkExtensionProperties *extensions = g_new(VkExtensionProperties, count);
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions);
    for (uint32_t i = 0; i < count; i++)
        has_extension |= strcmp(extensions[i].extensionName, extension) == 0;
    return (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) == software &&
           properties.apiVersion >= VK_API_VERSION_1_1 && has_extension && features.geometryShader &&
           features.fragmentStoresAndAtomics && features.independentBlend && find_family(physical) >= 0;
}

/* Makes the instance and chooses the physical device of this index. Hardware is counted before software. */
static bool choose_physical_device(vk_device *vk, int index, GError **error)
{
    VkPhysicalDevice all[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    int usable = 0;
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Gesso",
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    if (vkCreateInstance(&instance, NULL, &vk->instance) != VK_SUCCESS ||
        vkEnumeratePhysicalDevices(vk->instance, &count, all) < 0)
        count = 0;
    for (int software = 0; software < 2; software++) {
        for (uint32_t i = 0; i < count; i++) {
            if (is_usable(all[i], software) && usable++ == index) {
                vk->physical = all[i];
                return true;
            }
        }
    }
    if (usable > 0)
        return FAIL(error, GESSO_ERROR_USAGE, "there is no device %d: the last one is %d", index, usable - 1);
    return FAIL(error, GESSO_ERROR_DEVICE,
                "found no driver for Vulkan 1.1 with geometry shaders and %s: install the Debian package "
                "mesa-vulkan-drivers, which needs no GPU",
                extension);
}

static bool has_feature(const vk_device *vk, gesso_format format, VkFormatFeatureFlags feature)
{
    return vk_format_features(vk, vk_format(format, false)) & feature;
}

static void describe(vk_device *vk, const VkPhysicalDeviceFeatures *features)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(vk->physical, &properties);
    const VkPhysicalDeviceLimits *limits = &properties.limits;
    drw_device *device = &vk->base;
    device->name = g_strdup(properties.deviceName);
    device->driver =
        g_strdup_printf("Vulkan %u.%u.%u", VK_API_VERSION_MAJOR(properties.apiVersion),
                        VK_API_VERSION_MINOR(properties.apiVersion), VK_API_VERSION_PATCH(properties.apiVersion));
    device->software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    device->has_srgb = true;
    device->abilities = GESSO_NEEDS_VERTEX_BUFFERS;
    if (features->shaderFloat64)
        device->abilities |= GESSO_NEEDS_DOUBLES;
    if (has_feature(vk, GESSO_RGBA32F, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        device->abilities |= GESSO_NEEDS_FLOAT_FILTERING;
    if (has_feature(vk, GESSO_DEPTH, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        device->abilities |= GESSO_NEEDS_DEPTH_FILTERING;
    if (has_feature(vk, GESSO_RGBA32F, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT))
        device->abilities |= GESSO_NEEDS_FLOAT_BLENDING;
    device->max_texture_side =
        (int)MIN(limits->maxImageDimension2D, MIN(limits->maxFramebufferWidth, limits->maxFramebufferHeight));
    device->max_layers = (int)limits->maxImageArrayLayers;
    device->max_samplers = (int)MIN(
        DRW_MAX_SAMPLERS, MIN(limits->maxPerStageDescriptorSamplers, limits->maxPerStageDescriptorSampledImages));
    device->max_texels = limits->maxTexelBufferElements;
    device->glsl_prelude =
        g_strdup("#version 450\n#define gesso_vertex_index uint(gl_VertexIndex)\n#define gesso_device_clip(p) (p)\n");
    vk->anisotropy =
        features->samplerAnisotropy && !device->software ? MIN(DRW_ANISOTROPY, limits->maxSamplerAnisotropy) : 1;
}

static bool create_device(vk_device *vk)
{
    VkPhysicalDeviceFeatures has;
    vkGetPhysicalDeviceFeatures(vk->physical, &has);
    describe(vk, &has);
    uint32_t family = (uint32_t)find_family(vk->physical);
    VkPhysicalDeviceFeatures wanted = {.robustBufferAccess = true,
                                       .independentBlend = true,
                                       .geometryShader = true,
                                       .fragmentStoresAndAtomics = true,
                                       .samplerAnisotropy = has.samplerAnisotropy,
                                       .shaderImageGatherExtended = has.shaderImageGatherExtended,
                                       .shaderFloat64 = has.shaderFloat64};
    VkPhysicalDeviceProvokingVertexFeaturesEXT provoking = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT, .provokingVertexLast = true};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = family,
                                     .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &provoking,        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,          .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension,
        .pEnabledFeatures = &wanted};
    if (!vk_track(vk, vkCreateDevice(vk->physical, &info, NULL, &vk->device)))
        return false;
    vkGetDeviceQueue(vk->device, family, 0, &vk->queue);
    vk->compiler = shaderc_compiler_initialize();
    vk->passes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    vk->framebuffers = g_ptr_array_new();
    vk_commands_init(vk, family);
    vk_pipeline_cache_open(vk);
    if (vk->failure)
        return false;
    const uint32_t zeros[4] = {0};
    vk->blank[0] = vk_texture_new(&vk->base, &(drw_texture){GESSO_RGBA8, 1, 1}, zeros);
    vk->blank[1] = vk_texture_new(&vk->base, &(drw_texture){GESSO_R32UI, 1, 1}, zeros);
    vk->blank_texels = vk_buffer_new(&vk->base, &(drw_buffer){sizeof zeros, GESSO_RGBA32UI}, zeros);
    return !vk->failure;
}

static void destroy_pass(void *key G_GNUC_UNUSED, void *pass, void *vk)
{
    vkDestroyRenderPass(((vk_device *)vk)->device, *(VkRenderPass *)pass, NULL);
}

static void vk_close(drw_device *device)
{
    vk_device *vk = (vk_device *)device;
    drw_device_clear(device);
    if (vk->device) {
        drw_texture_free(device, vk->blank[0]);
        drw_texture_free(device, vk->blank[1]);
        drw_buffer_free(device, vk->blank_texels);
        vk_commands_clear(vk);
        for (size_t i = 0; i < G_N_ELEMENTS(vk->samplers); i++)
            vkDestroySampler(vk->device, vk->samplers[i], NULL);
        g_hash_table_foreach(vk->passes, destroy_pass, vk);
        g_hash_table_unref(vk->passes);
        g_ptr_array_unref(vk->framebuffers);
        shaderc_compiler_release(vk->compiler);
        vk_pipeline_cache_close(vk);
        vkDestroyDevice(vk->device, NULL);
    }
    vkDestroyInstance(vk->instance, NULL);
    g_free(vk);
}

static bool vk_check(drw_device *device, GError **error)
{
    VkResult failure = ((vk_device *)device)->failure;
    if (failure == VK_ERROR_DEVICE_LOST)
        return drw_fail_as_lost(device, error);
    ((vk_device *)device)->failure = VK_SUCCESS;
    if (failure == VK_ERROR_OUT_OF_HOST_MEMORY || failure == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
        failure == VK_ERROR_TOO_MANY_OBJECTS)
        return FAIL(error, GESSO_ERROR_LIMIT, "%s ran out of memory", device->name);
    return !failure || FAIL(error, GESSO_ERROR_DEVICE, "%s reported Vulkan error %d", device->name, failure);
}

static drw_device *vk_open(int index, GError **error)
{
    vk_device *vk = g_new0(vk_device, 1);
    vk->base.backend = &DRW_MODULE_BACKEND;
    if (choose_physical_device(vk, index, error) && (create_device(vk) || vk_check(&vk->base, error)))
        return &vk->base;
    vk_close(&vk->base);
    return NULL;
}

/* A Vulkan device is not bound to a thread, so there is nothing to enter or leave. */
static void do_nothing(drw_device *device G_GNUC_UNUSED)
{
}

GESSO_EXPORT const drw_backend DRW_MODULE_BACKEND = {
    .name = "vulkan",
    .open = vk_open,
    .close = vk_close,
    .enter = do_nothing,
    .leave = do_nothing,
    .finish = vk_finish,
    .check = vk_check,
    .texture_new = vk_texture_new,
    .texture_free = vk_texture_free,
    .texture_write = vk_texture_write,
    .texture_read = vk_texture_read,
    .texture_reduce = vk_texture_reduce,
    .buffer_new = vk_buffer_new,
    .buffer_write = vk_buffer_write,
    .buffer_free = vk_buffer_free,
    .program_new = vk_program_new,
    .program_free = vk_program_free,
    .clear = vk_clear,
    .draw = vk_draw,
    .dispatch = vk_dispatch,
};
