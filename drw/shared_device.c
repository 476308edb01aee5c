#include "drw/shared_device.h"

#include "drw/devices.h"

#include <stdatomic.h>

GPtrArray *drw_device_pool_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)drw_shared_device_unref);
}

drw_shared_device *drw_device_pool_get(GPtrArray *pool, drw_device_choice choice)
{
    static _Atomic uint64_t last_number;
    for (unsigned i = pool->len; i-- > 0;) {
        drw_shared_device *each = pool->pdata[i];
        if (each->device && each->device->is_lost)
            g_ptr_array_remove_index(pool, i);
        else if (each->choice.backend == choice.backend && each->choice.index == choice.index &&
                 each->choice.decodes_srgb_in_shaders == choice.decodes_srgb_in_shaders)
            return drw_shared_device_ref(each);
    }
    drw_shared_device *self = g_atomic_rc_box_new0(drw_shared_device);
    self->choice = choice;
    self->number = ++last_number;
    g_rec_mutex_init(&self->lock);
    g_ptr_array_add(pool, drw_shared_device_ref(self));
    return self;
}

drw_shared_device *drw_shared_device_ref(drw_shared_device *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void close_device(void *data)
{
    drw_shared_device *self = data;
    if (self->device) {
        self->device->backend->enter(self->device);
        self->device->backend->close(self->device);
    }
    g_rec_mutex_clear(&self->lock);
}

void drw_shared_device_unref(drw_shared_device *self)
{
    g_atomic_rc_box_release_full(self, close_device);
}

bool drw_shared_device_open(drw_shared_device *self, const char *modules, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&self->lock);
    if (self->device)
        return true;
    self->device = drw_open(self->choice.backend, self->choice.index, modules, error);
    if (self->device && self->choice.decodes_srgb_in_shaders)
        self->device->has_srgb = false;
    return self->device != NULL;
}

void drw_shared_device_enter(drw_shared_device *self)
{
    g_rec_mutex_lock(&self->lock);
    if (self->depth == 0)
        self->device->backend->enter(self->device);
    self->depth++;
}

void drw_shared_device_leave(drw_shared_device *self)
{
    self->depth--;
    if (self->depth == 0)
        self->device->backend->leave(self->device);
    g_rec_mutex_unlock(&self->lock);
}
