/* The engines that manifests announce. */
#ifndef PLUGIN_REGISTRY_H
#define PLUGIN_REGISTRY_H

#include "framework/plugin/plugin.h"

typedef struct {
    const gesso_host *host;
    GPtrArray *plugins; /* Of two with one name, the first is used. */
} plugin_registry;

/* Reads the manifests in the folders of GESSO_PLUGIN_PATH, then in Gesso's own. It loads no code. */
plugin_registry *registry_new(const char *home, const gesso_host *host);
void registry_free(plugin_registry *registry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(plugin_registry, registry_free)

plugin *registry_find(const plugin_registry *registry, const char *name, GError **error);
const plugin *registry_load(const plugin_registry *registry, const char *name, GError **error);

#endif
