/* Reads a mapping into the struct or array of settings that a table of keys describes. */
#ifndef PROFILE_KEY_TABLE_H
#define PROFILE_KEY_TABLE_H

#include "framework/profile/setting.h"

typedef struct {
    const setting_spec *specs;
    void *values;
    const char *prefix;         /* What comes before its names in a message. */
    uint32_t scope;             /* Zero for the whole scene. */
    const color_working *space; /* For swatches. NULL leaves them as codes. */
} key_table;

/* Sets the values that the map has, which may be NULL. A null unsets a key that has no default. */
bool key_table_read(const key_table *self, tree *map, GError **error);

/* These put defaults into the tree wherever a key is absent or null, so that they are read and shown like any value. */
bool key_fill_default(tree *root, const char *const *keys, const char *initial, GError **error);
bool key_table_fill_defaults(const setting_spec *specs, tree *root, GError **error);

#endif
