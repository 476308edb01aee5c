#include "framework/profile/key_table.h"

#include "framework/profile/nearest.h"
#include "framework/profile/tree.h"

#include <string.h>

static setting *value_of(const key_table *self, const setting_spec *spec)
{
    return (setting *)(void *)((char *)self->values + spec->offset);
}

static bool is_allowed(const key_table *self, const setting_spec *spec)
{
    return !self->scope || spec->scopes & self->scope;
}

/* Suggests a name for an unknown key, which may be misspelt, or in the wrong section, or a misspelt section. A wrong
 * letter costs 2, but 3 in a key of another section, which also costs 1 for the move. The caller frees the name. */
static char *nearest_key(const key_table *self, const char *name, const char *last_part)
{
    char *best = NULL;
    size_t least = G_MAXSIZE;
    for (const setting_spec *spec = self->specs; spec->name; spec++) {
        const char *dot = strrchr(spec->name, '.');
        g_autofree char *section = g_strndup(spec->name, dot ? (size_t)(dot - spec->name) : strlen(spec->name));
        size_t whole = name_distance(name, spec->name) * 2;
        size_t as_section = edit_distance(name, section) * 2;
        size_t elsewhere = name_distance(last_part, dot ? dot + 1 : spec->name) * 3 + 1;
        size_t distance = MIN(whole, MIN(elsewhere, as_section));
        if (is_allowed(self, spec) && distance < least) {
            least = distance;
            g_free(best);
            best = g_strdup(distance == as_section ? section : spec->name);
        }
    }
    return best;
}

static bool unknown_key(const key_table *self, const tree *node, const char *name, GError **error)
{
    g_autofree char *nearest = nearest_key(self, name, node->key);
    if (!nearest)
        return tree_fail(node, error, "unknown key '%s%s'; no key is valid there", self->prefix, name);
    if (strcmp(nearest, name) == 0)
        return tree_fail(node, error, "write '%s' as keys inside one another, not with dots", name);
    return tree_fail(node, error, "unknown key '%s%s'; the nearest is '%s%s'", self->prefix, name, self->prefix,
                     nearest);
}

static bool read_value(const key_table *self, const setting_spec *spec, const char *key, tree *node, GError **error)
{
    setting *value = value_of(self, spec);
    if (node->kind == TREE_NULL) {
        if (!spec->initial)
            *value = (setting){0};
        return true;
    }
    if (!setting_read(spec, key, node, value, error))
        return false;
    if (spec->kind == SETTING_COLOR && self->space)
        setting_decode_swatch(value, self->space);
    return true;
}

static bool read_section(const key_table *self, tree *map, const char *section, GError **error);

/* Reads one key, which is a setting or a section of further keys. `section` is the path to it, such as "color.". */
static bool read_entry(const key_table *self, tree *node, const char *section, GError **error)
{
    g_autofree char *name = g_strconcat(section, node->key, NULL);
    g_autofree char *inner = g_strconcat(name, ".", NULL);
    g_autofree char *key = g_strconcat(self->prefix, name, NULL);
    for (const setting_spec *spec = self->specs; spec->name && !strchr(node->key, '.'); spec++) {
        if (g_str_has_prefix(spec->name, inner))
            return read_section(self, node, inner, error);
        if (strcmp(spec->name, name) != 0)
            continue;
        if (!is_allowed(self, spec))
            return tree_fail(node, error, "%s: '%s' can't be set for one %s", key, name,
                             setting_scope_names[g_bit_nth_lsf(self->scope, -1)]);
        return read_value(self, spec, key, node, error);
    }
    return unknown_key(self, node, name, error);
}

static bool read_section(const key_table *self, tree *map, const char *section, GError **error)
{
    if (!tree_is_unset(map) && map->kind != TREE_MAP) {
        g_autofree char *key = g_strconcat(self->prefix, section, NULL);
        return tree_fail(map, error, "%.*s needs a mapping of keys to values", (int)strlen(key) - 1, key);
    }
    for (size_t i = 0; i < tree_count(map); i++)
        if (!read_entry(self, tree_item(map, i), section, error))
            return false;
    return true;
}

bool key_table_read(const key_table *self, tree *map, GError **error)
{
    return read_section(self, map, "", error);
}

bool key_fill_default(tree *root, const char *const *keys, const char *initial, GError **error)
{
    const tree *node = root;
    const char *const *key = keys;
    for (; *key && !tree_is_unset(node); key++) {
        if (node->kind != TREE_MAP) /* This is an error, which key_table_read will report. */
            return true;
        node = tree_get(node, *key);
    }
    if (!*key && node && node->kind != TREE_NULL)
        return true;
    tree *value = tree_read_text(initial, "default", error);
    if (value)
        tree_merge(root, tree_nest(keys, value));
    return value != NULL;
}

bool key_table_fill_defaults(const setting_spec *specs, tree *root, GError **error)
{
    for (const setting_spec *spec = specs; spec->name; spec++) {
        g_auto(GStrv) path = g_strsplit(spec->name, ".", 0);
        if (spec->initial && !key_fill_default(root, (const char *const *)path, spec->initial, error))
            return false;
    }
    return true;
}
