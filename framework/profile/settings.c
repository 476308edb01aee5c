#include "framework/profile/settings.h"

#include "framework/profile/nearest.h"
#include "imbuf/image_file.h"

#include <gesso/engine.h>
#include <string.h>

/* A table of keys, and the struct or array that it fills. */
typedef struct {
    const setting_spec *specs;
    void *values;
    const char *prefix; /* What comes before its names in a message. */
    uint32_t scope;     /* Zero for the whole scene. */
} table;

static setting *value_of(const table *self, const setting_spec *spec)
{
    return (setting *)(void *)((char *)self->values + spec->offset);
}

static bool is_allowed(const table *self, const setting_spec *spec)
{
    return !self->scope || spec->scopes & self->scope;
}

/* A key may be misspelt, or in the wrong section, or be a misspelt section. */
static char *nearest_key(const table *self, const char *name, const char *last_part)
{
    char *best = NULL;
    size_t least = G_MAXSIZE;
    for (const setting_spec *spec = self->specs; spec->name; spec++) {
        const char *dot = strrchr(spec->name, '.');
        g_autofree char *section = g_strndup(spec->name, dot ? (size_t)(dot - spec->name) : strlen(spec->name));
        size_t whole = edit_distance(name, spec->name) * 2, as_section = edit_distance(name, section) * 2;
        size_t elsewhere = edit_distance(last_part, dot ? dot + 1 : spec->name) * 3 + 1;
        size_t distance = MIN(whole, MIN(elsewhere, as_section));
        if (is_allowed(self, spec) && distance < least) {
            least = distance;
            g_free(best);
            best = g_strdup(distance == as_section ? section : spec->name);
        }
    }
    return best;
}

static bool unknown_key(const table *self, const tree *node, const char *name, GError **error)
{
    g_autofree char *nearest = nearest_key(self, name, node->key);
    if (!nearest)
        return tree_fail(node, error, "unknown key '%s%s'; no key is valid there", self->prefix, name);
    if (strcmp(nearest, name) == 0)
        return tree_fail(node, error, "write '%s' as keys inside one another, not with dots", name);
    return tree_fail(node, error, "unknown key '%s%s'; the nearest is '%s%s'", self->prefix, name, self->prefix,
                     nearest);
}

static bool read_section(const table *self, tree *map, const char *section, GError **error);

static bool read_entry(const table *self, tree *node, const char *section, GError **error)
{
    g_autofree char *name = g_strconcat(section, node->key, NULL), *inner = g_strconcat(name, ".", NULL);
    g_autofree char *key = g_strconcat(self->prefix, name, NULL);
    for (const setting_spec *spec = self->specs; spec->name && !strchr(node->key, '.'); spec++) {
        if (g_str_has_prefix(spec->name, inner))
            return read_section(self, node, inner, error);
        if (strcmp(spec->name, name) != 0)
            continue;
        if (!is_allowed(self, spec))
            return tree_fail(node, error, "%s: '%s' can't be set for one %s", key, name,
                             setting_scope_names[g_bit_nth_lsf(self->scope, -1)]);
        return node->kind == TREE_NULL || setting_read(spec, key, node, value_of(self, spec), error);
    }
    return unknown_key(self, node, name, error);
}

static bool read_section(const table *self, tree *map, const char *section, GError **error)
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

/* Puts the default into the tree wherever a key is absent or null, so that it is read and shown like any value. */
static bool fill_default(tree *root, const char *const *keys, const char *initial, GError **error)
{
    const tree *node = root;
    const char *const *key = keys;
    for (; *key && !tree_is_unset(node); key++) {
        if (node->kind != TREE_MAP) /* Reading will report it. */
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

static bool read_rules(profile_settings *settings, const setting *section, uint32_t scope, GError **error)
{
    for (size_t i = 0; i < tree_count(section->node); i++) {
        tree *node = tree_item(section->node, i);
        if (tree_is_unset(node))
            continue;
        g_array_set_size(settings->rules, settings->rules->len + 1);
        profile_rule *rule = &g_array_index(settings->rules, profile_rule, settings->rules->len - 1);
        *rule = (profile_rule){node, scope, g_strdup_printf("%s.%s.", section->node->key, node->key)};
        if (!read_section(&(table){rule_key_specs, &rule->keys, rule->path, scope}, node, "", error))
            return false;
        if (scope == GESSO_SCOPE_LAYER && !rule->keys.objects.node)
            return tree_fail(node, error, "%sobjects is missing: a layer needs the patterns of its objects",
                             rule->path);
    }
    return true;
}

static bool check_metadata(const tree *map, GError **error)
{
    for (size_t i = 0; i < tree_count(map); i++) {
        const tree *entry = tree_item(map, i);
        g_autoptr(GError) failure = NULL;
        if (!image_file_check_metadata_key(entry->key, &failure))
            return tree_fail(entry, error, "output.metadata.%s: %s", entry->key, failure->message);
        if (entry->kind != TREE_TEXT && entry->kind != TREE_NULL)
            return tree_fail(entry, error, "output.metadata.%s needs text", entry->key);
    }
    return true;
}

/* What no single key's type can say. */
static bool check_together(const profile_keys *keys, GError **error)
{
    const double *crop = keys->render.crop.numbers, *size = keys->render.size.numbers,
                 *over = keys->render.overscan.numbers;
    for (int axis = 0; axis < 2 && keys->render.crop.node; axis++)
        if (crop[2 + axis] < 1 || crop[axis] < -over[axis] || crop[axis] + crop[2 + axis] > size[axis] + over[axis])
            return tree_fail(
                keys->render.crop.node, error,
                "render.crop is x, y, width and height, and must lie in the frame of %g x %g and its overscan", size[0],
                size[1]);
    if ((size[0] + 2 * over[0]) * (size[1] + 2 * over[1]) > IMBUF_MAX_PIXELS)
        return tree_fail(keys->render.size.node, error, "render.size and its overscan are past the limit of %d pixels",
                         IMBUF_MAX_PIXELS);
    if (keys->camera.clip.node && keys->camera.clip.numbers[0] >= keys->camera.clip.numbers[1])
        return tree_fail(keys->camera.clip.node, error, "camera.clip needs the nearer distance first");
    if (keys->camera.name.node && (keys->camera.position.node || keys->camera.automatic.number))
        return tree_fail(keys->camera.name.node, error,
                         "camera.name can't go with camera.position or camera.automatic; set one of them to null");
    return check_metadata(keys->output.metadata.node, error);
}

static void clear_rule(void *data)
{
    profile_rule *rule = data;
    g_free(rule->path);
    g_free(rule->params);
}

profile_settings *settings_new(const tree *merged, GError **error)
{
    g_autoptr(profile_settings) settings = g_new0(profile_settings, 1);
    profile_keys *keys = &settings->keys;
    settings->root = tree_copy(merged);
    settings->rules = g_array_new(false, true, sizeof(profile_rule));
    g_array_set_clear_func(settings->rules, clear_rule);
    for (const setting_spec *spec = profile_key_specs; spec->name; spec++) {
        g_auto(GStrv) path = g_strsplit(spec->name, ".", 0);
        if (spec->initial && !fill_default(settings->root, (const char *const *)path, spec->initial, error))
            return NULL;
    }
    bool valid = read_section(&(table){profile_key_specs, keys, "", 0}, settings->root, "", error) &&
                 read_rules(settings, &keys->layers, GESSO_SCOPE_LAYER, error) &&
                 read_rules(settings, &keys->materials, GESSO_SCOPE_MATERIAL, error) &&
                 read_rules(settings, &keys->objects, GESSO_SCOPE_OBJECT, error) && check_together(keys, error);
    return valid ? g_steal_pointer(&settings) : NULL;
}

void settings_free(profile_settings *settings)
{
    tree_free(settings->root);
    g_array_unref(settings->rules);
    g_free(settings->params);
    g_free(settings);
}

static bool read_block(const profile_settings *settings, const tree *engines, const char *path, const char *engine,
                       table params, setting **values, GError **error)
{
    g_autofree char *prefix = g_strdup_printf("%sengines.%s.", path, engine);
    g_free(*values);
    params.values = *values = g_new0(setting, settings->param_count);
    params.prefix = prefix;
    return read_section(&params, tree_get(engines, engine), "", error);
}

bool settings_read_params(profile_settings *settings, const char *engine, const setting_spec *specs, GError **error)
{
    for (settings->param_count = 0; specs[settings->param_count].name; settings->param_count++) {
        const setting_spec *spec = &specs[settings->param_count];
        if (spec->initial &&
            !fill_default(settings->root, (const char *[]){"engines", engine, spec->name, NULL}, spec->initial, error))
            return false;
    }
    if (!read_block(settings, tree_get(settings->root, "engines"), "", engine, (table){.specs = specs},
                    &settings->params, error))
        return false;
    for (unsigned i = 0; i < settings->rules->len; i++) {
        profile_rule *rule = &g_array_index(settings->rules, profile_rule, i);
        if (!read_block(settings, rule->keys.engines.node, rule->path, engine,
                        (table){.specs = specs, .scope = rule->scope}, &rule->params, error))
            return false;
    }
    return true;
}

GPtrArray *settings_engine_blocks(const profile_settings *settings)
{
    GPtrArray *blocks = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i <= settings->rules->len; i++) {
        const tree *engines =
            i ? g_array_index(settings->rules, profile_rule, i - 1).keys.engines.node : settings->keys.engines.node;
        for (size_t e = 0; e < tree_count(engines); e++)
            if (g_hash_table_add(seen, tree_item(engines, e)->key))
                g_ptr_array_add(blocks, tree_item(engines, e));
    }
    return blocks;
}
