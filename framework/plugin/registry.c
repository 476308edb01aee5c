#include "framework/plugin/registry.h"

#include "base/file.h"
#include "framework/plugin/library.h"
#include "framework/profile/nearest.h"

#include <string.h>

/* Adds the manifests in a folder, unless it is among the `seen` ones. */
static void add_folder(plugin_registry *registry, const char *folder, const char *own_folder, GHashTable *seen)
{
    char *absolute = g_canonicalize_filename(folder, NULL);
    if (!g_hash_table_add(seen, absolute))
        return;
    g_autoptr(GPtrArray) paths = list_yaml_files(absolute);
    for (unsigned i = 0; i < paths->len; i++)
        g_ptr_array_add(registry->plugins, plugin_from_manifest(paths->pdata[i], own_folder));
}

plugin_registry *registry_new(const char *home, const gesso_host *host)
{
    g_autofree char *folder = g_build_filename(home, "plugins.d", NULL);
    plugin_registry *registry = g_new(plugin_registry, 1);
    *registry = (plugin_registry){host, g_ptr_array_new_with_free_func((GDestroyNotify)plugin_free)};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *path = g_getenv("GESSO_PLUGIN_PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", G_SEARCHPATH_SEPARATOR_S, 0);
    for (char **each = folders; *each; each++)
        if (**each)
            add_folder(registry, *each, folder, seen);
    add_folder(registry, folder, folder, seen);
    return registry;
}

void registry_free(plugin_registry *registry)
{
    g_ptr_array_unref(registry->plugins);
    g_free(registry);
}

plugin *registry_find(const plugin_registry *registry, const char *name, GError **error)
{
    /* A broken manifest, or some other YAML file that lies there, must not hide a working engine of its name. */
    plugin *found = NULL;
    g_autofree const char **names = g_new0(const char *, registry->plugins->len + 1);
    for (unsigned i = 0; i < registry->plugins->len; i++) {
        plugin *each = registry->plugins->pdata[i];
        names[i] = each->manifest.name;
        if (strcmp(names[i], name) == 0 && (!found || (!found->library && each->library)))
            found = each;
    }
    if (!found && *names)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_ENGINE,
                    "there is no engine '%s'; the nearest is '%s', and GESSO_PLUGIN_PATH adds folders", name,
                    nearest_name(name, names));
    else if (!found)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_ENGINE, "there is no engine '%s', nor any other", name);
    return found;
}

const plugin *registry_load(const plugin_registry *registry, const char *name, GError **error)
{
    plugin *found = registry_find(registry, name, error);
    return found && plugin_load(found, registry->host, error) ? found : NULL;
}
