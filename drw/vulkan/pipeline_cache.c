/*
 * Keeps the driver's compiled pipelines between runs, in a file of the user's cache folder for each driver. A driver
 * checks only the header of what it is given, so the file starts with a checksum.
 */
#include "drw/vulkan/vk.h"

#include <stdio.h>
#include <string.h>

enum { CHECKSUM_LENGTH = 32, MAX_STORED_SIZE = 64 << 20 };

static char *checksum_of(const void *data, size_t size)
{
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, data, size);
}

static char *cache_path(const vk_device *vk)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(vk->physical, &properties);
    g_autofree char *driver = checksum_of(properties.pipelineCacheUUID, VK_UUID_SIZE);
    return g_strdup_printf("%s/gesso/vulkan-%x-%s", g_get_user_cache_dir(), properties.deviceID, driver);
}

void vk_pipeline_cache_open(vk_device *vk)
{
    g_autofree char *path = cache_path(vk), *stored = NULL, *checksum = NULL;
    size_t size = 0;
    if (g_file_get_contents(path, &stored, &size, NULL) && size > CHECKSUM_LENGTH)
        checksum = checksum_of(stored + CHECKSUM_LENGTH, size - CHECKSUM_LENGTH);
    VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    if (checksum && memcmp(checksum, stored, CHECKSUM_LENGTH) == 0) {
        info.initialDataSize = size - CHECKSUM_LENGTH;
        info.pInitialData = stored + CHECKSUM_LENGTH;
    }
    vk->stored_cache_size = info.initialDataSize;
    vk_track(vk, vkCreatePipelineCache(vk->device, &info, NULL, &vk->pipeline_cache));
}

/* A cache that has grown too large starts again. */
static void store(const vk_device *vk)
{
    size_t size;
    if (vkGetPipelineCacheData(vk->device, vk->pipeline_cache, &size, NULL) || size <= vk->stored_cache_size)
        return;
    g_autofree char *path = cache_path(vk), *folder = g_path_get_dirname(path);
    g_autofree char *contents = size <= MAX_STORED_SIZE ? g_malloc(CHECKSUM_LENGTH + size) : NULL;
    if (!contents || vkGetPipelineCacheData(vk->device, vk->pipeline_cache, &size, contents + CHECKSUM_LENGTH)) {
        remove(path);
        return;
    }
    g_autofree char *checksum = checksum_of(contents + CHECKSUM_LENGTH, size);
    memcpy(contents, checksum, CHECKSUM_LENGTH);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, contents, (gssize)(CHECKSUM_LENGTH + size), G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                             NULL);
}

void vk_pipeline_cache_close(vk_device *vk)
{
    if (vk->pipeline_cache && !vk->base.is_lost)
        store(vk);
    vkDestroyPipelineCache(vk->device, vk->pipeline_cache, NULL);
}
