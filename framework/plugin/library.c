#include "framework/plugin/library.h"

#include "framework/plugin/descriptor.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/stat.h>

/*
 * dlopen returns the library that it already has for a path, even if the file has since been replaced. So this makes a
 * path that is different for each build of the file. It spells the file's inode number in binary, with "./" for a 0
 * and ".//" for a 1, neither of which changes where the path leads.
 */
static char *path_of_this_build(const plugin *self)
{
    struct stat file = {0};
    stat(self->library, &file);
    g_autofree char *folder = g_path_get_dirname(self->library);
    g_autofree char *name = g_path_get_basename(self->library);
    GString *path = g_string_new(folder);
    g_string_append_c(path, '/');
    for (ino_t bits = file.st_ino; bits; bits /= 2)
        g_string_append(path, bits % 2 ? ".//" : "./");
    g_string_append(path, name);
    return g_string_free(path, false);
}

static bool open_library(plugin *self, const gesso_host *host, GError **error)
{
    if (!g_file_test(self->library, G_FILE_TEST_IS_REGULAR))
        return FAIL(error, GESSO_ERROR_ENGINE, "its library %s is missing", self->library);
    g_autofree char *path = self->is_live ? path_of_this_build(self) : g_strdup(self->library);

    /* RTLD_NODELETE keeps the code mapped after dlclose, because a library that it links may leave threads running. */
    self->handle = dlopen(path, RTLD_NODELETE | RTLD_NOW | RTLD_LOCAL);
    if (!self->handle)
        return FAIL(error, GESSO_ERROR_ENGINE, "its library does not load: %s", dlerror());
    const gesso_engine *(*entry)(const gesso_host *, const gesso_manifest *);
    *(void **)&entry = dlsym(self->handle, "gesso_engine_entry");
    if (!entry)
        return FAIL(error, GESSO_ERROR_ENGINE, "%s does not export the symbol gesso_engine_entry", self->library);

    const gesso_engine *descriptor = entry(host, &self->manifest);
    if (!descriptor)
        return FAIL(error, GESSO_ERROR_ENGINE, "%s gave no descriptor for this manifest", self->library);
    if (descriptor->abi_version > GESSO_ABI_VERSION)
        return FAIL(error, GESSO_ERROR_ENGINE, "%s was built for ABI %u, which is newer than this Gesso's %d",
                    self->library, descriptor->abi_version, GESSO_ABI_VERSION);
    if (!plugin_read_descriptor(self, descriptor, error)) {
        g_prefix_error(error, "bad descriptor: ");
        return false;
    }
    if (strcmp(self->engine.name, self->manifest.name) != 0)
        return FAIL(error, GESSO_ERROR_ENGINE, "the manifest and the library disagree: '%s' and '%s'",
                    self->manifest.name, self->engine.name);
    return true;
}

bool plugin_load(plugin *self, const gesso_host *host, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!self->refusal && !self->handle && !open_library(self, host, &failure))
        self->manifest.refuse(&self->manifest, failure->message);
    if (self->refusal)
        return FAIL(error, GESSO_ERROR_ENGINE, "engine '%s' (%s) is refused: %s", self->manifest.name,
                    self->manifest.path, self->refusal);
    return true;
}
