/*
 * A device that several renderers use, one thread at a time, so that it and its compiled programs outlast each of them.
 * It is opened when it is first entered, and closed with its last reference.
 */
#ifndef DRW_SHARED_DEVICE_H
#define DRW_SHARED_DEVICE_H

#include "drw/backend.h"

typedef struct {
    int backend, index; /* As drw_open takes them. */
    bool decodes_srgb_in_shaders;
} drw_device_choice;

typedef struct {
    drw_device_choice choice;
    uint64_t number;    /* No other has had it, so it can stand for the device in the key of a texture. */
    drw_device *device; /* NULL until it is opened. */
    GRecMutex lock;
    int depth; /* How often the thread that has the lock has entered. */
} drw_shared_device;

/* An array that holds references to devices. */
GPtrArray *drw_device_pool_new(void);

/* A reference to the pool's device of this choice. If it has none, or that one was lost, it gets another. */
drw_shared_device *drw_device_pool_get(GPtrArray *pool, drw_device_choice choice);

drw_shared_device *drw_shared_device_ref(drw_shared_device *self);
void drw_shared_device_unref(drw_shared_device *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drw_shared_device, drw_shared_device_unref)

/* Does nothing if it is open. `modules` is as in drw_open. */
bool drw_shared_device_open(drw_shared_device *self, const char *modules, GError **error);

/* An open device is the calling thread's between these two. They may nest, but not across devices. */
void drw_shared_device_enter(drw_shared_device *self);
void drw_shared_device_leave(drw_shared_device *self);

#endif
