/*
 * The list of installed engines. It is made by reading the manifests on the search path, and an engine's library is
 * loaded only when that engine is asked for.
 */
#ifndef PLUGIN_REGISTRY_H
#define PLUGIN_REGISTRY_H

#include "framework/plugin/plugin.h"

typedef struct {
    const gesso_host *host;
    GPtrArray *plugins; /* In the order of the search path. Of two with one name, the first valid one is used. */
} plugin_registry;

/* Reads the manifests in the folders of GESSO_PLUGIN_PATH, then in Gesso's own. It loads no code. */
plugin_registry *registry_new(const char *home, const gesso_host *host);
void registry_free(plugin_registry *registry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(plugin_registry, registry_free)

/* Finds an engine without loading it. The registry owns the result. An unknown name is an error. */
plugin *registry_find(const plugin_registry *registry, const char *name, GError **error);

/* Finds an engine, and loads it if it is not loaded yet. */
const plugin *registry_load(const plugin_registry *registry, const char *name, GError **error);

#endif
