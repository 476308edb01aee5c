/* An engine on disk: its manifest and, once it is used, its library and its checked descriptor. */
#ifndef PLUGIN_PLUGIN_H
#define PLUGIN_PLUGIN_H

#include "framework/profile/setting.h"

#include <gesso/engine.h>

enum { MAX_ENGINE_PASSES = 16 };

typedef struct {
    gesso_manifest manifest;
    const char *library, *description;
    char *refusal; /* Why it can't be used, as far as is known. */

    /* Once it is loaded. The descriptor and its arrays are copies in today's layout. */
    void *handle;
    gesso_engine engine;
    setting_spec *specs;     /* For each parameter. */
    uint32_t possible_flags; /* Its own, and all that parameters may add. */
    size_t param_count, shader_count, framebuffer_count, pass_count;

    GPtrArray *memory;

    /* Set before it is loaded: it is to be as its files are now, though the process may have loaded it before. */
    bool is_live;
    GPtrArray *files; /* That it is made from, as far as is known. */
} plugin;

/* Never fails: a bad manifest gives a refused plugin, named after its file if need be. Its library may
 * also be in `own_folder`. */
plugin *plugin_from_manifest(const char *path, const char *own_folder);
void plugin_free(plugin *self);

/* Does nothing the second time. */
bool plugin_load(plugin *self, const gesso_host *host, GError **error);

/* The source itself or, if the plugin is live, what its file holds by now. It takes NULL. */
const gesso_source *plugin_source(const plugin *self, const gesso_source *source);

/* A parameter's index, or -1. */
int plugin_find_param(const plugin *self, const char *name);

/* descriptor.c. The errors name the field. */
bool plugin_read_descriptor(plugin *self, const gesso_engine *descriptor, GError **error);

/* Copies and checks one shader. `memory` gets what the copy points to. */
bool plugin_read_shader(const plugin *self, const gesso_shader_desc *given, gesso_shader_desc *copy, GPtrArray *memory,
                        GError **error);

/* The index of the parameter that fills a shader's input where a draw gives no value, or -1. */
int plugin_param_for_input(const plugin *self, const gesso_variable *input);

#endif
