/* The back ends, and opening a device on one. */
#ifndef DRW_DEVICES_H
#define DRW_DEVICES_H

#include "drw/backend.h"

/* What `device.backend` takes, up to NULL. */
extern const char *const drw_backend_names[];

/* What a back end that is a module exports. Its file is named as it is. */
#define DRW_MODULE_BACKEND gesso_backend
extern const drw_backend DRW_MODULE_BACKEND;

/* Sets what drivers read from the environment, the count of threads among it. Call it before starting threads. */
void drw_prepare_drivers(void);

/* `backend` is an index of those names, and `modules` the folder that has them. The rest is as in a back end's `open`.
 */
drw_device *drw_open(int backend, int index, const char *modules, GError **error);

#endif
