#include "framework/profile/node_map.h"

#include "framework/profile/nearest.h"
#include "framework/profile/setting.h"

static void fail_unknown(const node_map *self, const tree *link, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, tree_count(self->map) + 1);
    for (size_t i = 0; i < tree_count(self->map); i++)
        names[i] = tree_item(self->map, i)->key;
    tree_fail(link, error, "there is no node '%.80s'; the nearest is '%s'", name, nearest_name(name, names));
}

void *node_map_follow(node_map *self, const tree *link, const char *name, GError **error)
{
    tree *node = tree_get(self->map, name);
    void *result = NULL;
    if (tree_is_unset(node)) {
        fail_unknown(self, link, name, error);
    } else if (!g_hash_table_lookup_extended(self->built, node, NULL, &result)) {
        g_hash_table_insert(self->built, node, NULL);
        result = self->build(self->user, node, error);
        g_hash_table_insert(self->built, node, result);
    } else if (!result) {
        tree_fail(link, error, "the link to '%s' makes a cycle", name);
    }
    return result;
}

bool node_map_build(node_map *self, GError **error)
{
    if (self->map->kind != TREE_MAP || tree_count(self->map) == 0 || tree_count(self->map) > NODE_MAP_MOST)
        return tree_fail(self->map, error, "a graph is a mapping of 1 to %d names to their nodes", NODE_MAP_MOST);
    g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL);
    self->built = built;
    for (size_t i = 0; i < tree_count(self->map); i++) {
        const tree *node = tree_item(self->map, i);
        if (!tree_is_unset(node) && !node_map_follow(self, node, node->key, error))
            return false;
    }
    return true;
}

int node_map_type(tree *node, const char *const *names, GError **error)
{
    g_autofree char *key = g_strconcat(node->key, ".type", NULL);
    tree *type = tree_get(node, "type");
    setting value;
    if (!type) {
        tree_fail(node, error, "node '%s' needs a mapping with a type", node->key);
        return -1;
    }
    if (!setting_read(&(setting_spec){.kind = SETTING_CHOICE, .choices = names}, key, type, &value, error))
        return -1;
    return (int)value.number;
}
