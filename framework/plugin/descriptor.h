/*
 * Copies an engine's descriptor, the gesso_engine that its library returns, and checks every field.
 *
 * abi.h converts each struct from the ABI version that the engine was built with to the current layout. The rest of the
 * host then trusts the copy. An error gives the path to the field, such as "shaders[1] 'outline': ...".
 */
#ifndef PLUGIN_DESCRIPTOR_H
#define PLUGIN_DESCRIPTOR_H

#include "framework/plugin/plugin.h"

/* Copies and checks a descriptor. An error names the field that is wrong. */
bool plugin_read_descriptor(plugin *self, const gesso_engine *descriptor, GError **error);

/* Copies and checks one shader. `memory` gets what the copy points to. */
bool plugin_read_shader(const plugin *self, const gesso_shader_desc *given, gesso_shader_desc *copy, GPtrArray *memory,
                        GError **error);

#endif
