/* What all the renderers of a context share, and what outlasts them: devices with their programs, and decoded files. */
#ifndef RENDER_RESOURCES_H
#define RENDER_RESOURCES_H

#include "base/resources.h"
#include "drw/shared_device.h"

typedef struct {
    resource_cache *files; /* Scenes and images. */
    GPtrArray *devices;    /* A pool of drw_shared_device. */
} render_resources;

static inline render_resources render_resources_new(void)
{
    return (render_resources){resource_cache_new(), drw_device_pool_new()};
}

/* After its renderers have been freed. */
static inline void render_resources_clear(render_resources *self)
{
    resource_cache_free(self->files);
    g_ptr_array_unref(self->devices);
}

#endif
