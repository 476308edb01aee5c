/* Gesso's pixel formats as Vulkan's, and what a device can do with each. */
#include "drw/vulkan/vk.h"

VkFormat vk_format(gesso_format format, bool srgb)
{
    static const VkFormat formats[] = {
        [GESSO_RGBA16F] = VK_FORMAT_R16G16B16A16_SFLOAT,
        [GESSO_RG16F] = VK_FORMAT_R16G16_SFLOAT,
        [GESSO_R16F] = VK_FORMAT_R16_SFLOAT,
        [GESSO_RGBA32F] = VK_FORMAT_R32G32B32A32_SFLOAT,
        [GESSO_RG32F] = VK_FORMAT_R32G32_SFLOAT,
        [GESSO_R32F] = VK_FORMAT_R32_SFLOAT,
        [GESSO_RGBA8] = VK_FORMAT_R8G8B8A8_UNORM,
        [GESSO_R8] = VK_FORMAT_R8_UNORM,
        [GESSO_RGBA32UI] = VK_FORMAT_R32G32B32A32_UINT,
        [GESSO_RG32UI] = VK_FORMAT_R32G32_UINT,
        [GESSO_R32UI] = VK_FORMAT_R32_UINT,
        [GESSO_DEPTH] = VK_FORMAT_D32_SFLOAT,
    };
    return srgb ? VK_FORMAT_R8G8B8A8_SRGB : formats[format];
}

VkFormatFeatureFlags vk_format_features(const vk_device *vk, VkFormat format)
{
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(vk->physical, format, &properties);
    return properties.optimalTilingFeatures;
}

VkImageAspectFlags vk_aspect(const drw_texture *texture)
{
    return texture->format == GESSO_DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}
