/* Opens a device on a back end that is chosen by name. OpenGL and OpenGL ES are built in, and Vulkan is a module. */
#ifndef DRW_DEVICES_H
#define DRW_DEVICES_H

#include "drw/backend.h"

/* The values of the setting `device.backend`, ending with NULL. */
extern const char *const drw_backend_names[];

/* The symbol that a back end's module exports. The module's file is NAME.so. */
#define DRW_MODULE_BACKEND gesso_backend
extern const drw_backend DRW_MODULE_BACKEND;

/* Sets the environment variables that drivers read, such as their count of threads. Call it before starting threads. */
void drw_prepare_drivers(void);

/*
 * `backend` indexes drw_backend_names, and `modules` is the folder of modules. `index` is as in drw_backend's `open`.
 */
drw_device *drw_open(int backend, int index, const char *modules, GError **error);

#endif
