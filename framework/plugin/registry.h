/* The engines that manifests announce. */
#ifndef PLUGIN_REGISTRY_H
#define PLUGIN_REGISTRY_H

#include "framework/plugin/plugin.h"

typedef struct {
    const gesso_host *host;
    GPtrArray *plugins; /* Of two with one name, the first is used. */
} plugin_registry;

/* Reads the manifests in the folders of GESSO_PLUGIN_PATH, then in `folder`. It loads no code. */
plugin_registry *registry_new(const char *folder, const gesso_host *host);
void registry_free(plugin_registry *registry);

plugin *registry_find(const plugin_registry *registry, const char *name, GError **error);
const plugin *registry_load(const plugin_registry *registry, const char *name, GError **error);

#endif
