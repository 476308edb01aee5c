/* Opens a plugin's shared library, calls its gesso_engine_entry, and has descriptor.h check what that returns. */
#ifndef PLUGIN_LIBRARY_H
#define PLUGIN_LIBRARY_H

#include "framework/plugin/plugin.h"

/* Loads the library and checks its descriptor. Later calls only repeat the first call's result. */
bool plugin_load(plugin *self, const gesso_host *host, GError **error);

#endif
