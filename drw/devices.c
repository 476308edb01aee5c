#include "drw/devices.h"

#include "base/threads.h"

#include <dlfcn.h>

extern const drw_backend gl_backend, gles_backend;

const char *const drw_backend_names[] = {"gl", "gles", "vulkan", NULL};

/* llvmpipe sizes its pool by the affinity mask, but ignores a cgroup's quota. A count that the user has set stays. */
static void limit_driver_threads(void)
{
    static bool was_set_here;
    if (!was_set_here && (g_getenv("LP_NUM_THREADS") || threads_count() == threads_affinity_count()))
        return;
    g_autofree char *count = g_strdup_printf("%u", threads_count());
    was_set_here = g_setenv("LP_NUM_THREADS", count, true);
}

/*
 * By default llvmpipe takes one mipmap level for each 2 x 2 pixels, but after the visibility pass neighbouring pixels
 * may show unrelated surfaces: hence no_quad_lod. LLVM's optimiser doubles the time to compile, and gains little on
 * shaders that Mesa has optimised already: hence nopt.
 */
void drw_prepare_drivers(void)
{
    g_setenv("GALLIVM_PERF", "no_quad_lod,nopt", false);
    limit_driver_threads();
}

/* The module is never unloaded. */
static const drw_backend *load(const char *name, const char *modules, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.so", modules, name);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const drw_backend *backend = module ? dlsym(module, G_STRINGIFY(DRW_MODULE_BACKEND)) : NULL;
    if (!backend)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_DEVICE, "device.backend: %s: %s", name,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? dlerror() : "this Gesso was configured without it");
    return backend;
}

drw_device *drw_open(int backend, int index, const char *modules, GError **error)
{
    static const drw_backend *const built_in[] = {&gl_backend, &gles_backend};
    const drw_backend *chosen =
        (size_t)backend < G_N_ELEMENTS(built_in) ? built_in[backend] : load(drw_backend_names[backend], modules, error);
    return chosen ? chosen->open(index, error) : NULL;
}
