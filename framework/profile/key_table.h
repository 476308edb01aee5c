/*
 * Reads a YAML mapping into settings, as a table of setting_spec describes them.
 *
 * Each spec has a dotted name, such as "render.size", and the offset of its setting. Reading walks the nested mappings,
 * matches each path against those names, and parses the value. An unknown key is an error that suggests the nearest.
 */
#ifndef PROFILE_KEY_TABLE_H
#define PROFILE_KEY_TABLE_H

#include "framework/profile/setting.h"

typedef struct {
    const setting_spec *specs;  /* Ends with a spec that has no name. */
    void *values;               /* The struct or array of settings that the specs' offsets refer to. */
    const char *prefix;         /* Goes before each key's name in messages. */
    uint32_t scope;             /* The GESSO_SCOPE_... that is being read, or 0 for the whole scene. */
    const color_working *space; /* Hex colours are converted to this. With NULL they stay sRGB code values. */
} key_table;

/* Sets the settings that `map` mentions. `map` may be NULL. A YAML null unsets a key that has no default. */
bool key_table_read(const key_table *self, tree *map, GError **error);

/* These put defaults into the tree wherever a key is absent or null, so that they are read and shown like any value. */
bool key_fill_default(tree *root, const char *const *keys, const char *initial, GError **error);
bool key_table_fill_defaults(const setting_spec *specs, tree *root, GError **error);

#endif
