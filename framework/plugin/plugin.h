/*
 * One engine plugin, which is loaded in two stages.
 *
 * plugin_from_manifest reads the YAML manifest and runs no code. plugin_load, in library.h, opens the shared library
 * and takes the engine's descriptor from it. A plugin that fails either stage is kept, with the reason, so that
 * `gesso engines` can list it.
 */
#ifndef PLUGIN_PLUGIN_H
#define PLUGIN_PLUGIN_H

#include "framework/profile/setting.h"

#include <gesso/engine.h>

enum { MAX_ENGINE_PASSES = 16 };

typedef struct plugin {
    gesso_manifest manifest;
    const char *library, *description;
    const char **retired; /* The parameters that earlier releases of the engine had. The list ends with NULL. */
    char *refusal;        /* Why the engine can't be used, or NULL if no reason has been found yet. */

    /* plugin_load sets these. The descriptor and its arrays are copies, in the layout of the current ABI. */
    void *handle;
    gesso_engine engine;
    setting_spec *specs;     /* One for each parameter, to read it from profiles. */
    uint32_t possible_flags; /* The engine's flags, and all that its parameters may add. */
    size_t param_count, shader_count, framebuffer_count, pass_count;

    GPtrArray *memory; /* Owns the strings and arrays above. */

    /* For reloading. If this is set before plugin_load, the library and the GLSL are read from their files again, even
     * if the process has loaded an earlier build. */
    bool is_live;
    GPtrArray *files; /* The paths of the files that the engine is known to be made from. */
} plugin;

/* Never fails: a bad manifest gives a refused plugin, named after its file if need be. A library with a bare name
 * that is not beside the manifest is looked for in `own_folder`, which holds Gesso's own plugins. */
plugin *plugin_from_manifest(const char *path, const char *own_folder);
void plugin_free(plugin *self);

/* Returns `source`, which may be NULL. For a live plugin, it returns the current text of the source's file instead. */
const gesso_source *plugin_source(const plugin *self, const gesso_source *source);

/* A parameter's index, or -1. */
int plugin_find_param(const plugin *self, const char *name);

/* The index of the parameter that fills a shader's input where a draw gives no value, or -1. */
int plugin_param_for_input(const plugin *self, const gesso_variable *input);

#endif
