#include "framework/profile/tree.h"

tree *tree_new(tree_kind kind, const char *origin, int line)
{
    tree *node = g_new(tree, 1);
    *node = (tree){.kind = kind, .origin = origin, .line = line};
    if (kind == TREE_LIST || kind == TREE_MAP)
        node->items = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    if (kind == TREE_MAP)
        node->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    return node;
}

tree *tree_copy(const tree *node)
{
    tree *copy = tree_new(node->kind, node->origin, node->line);
    copy->text = g_strdup(node->text);
    for (size_t i = 0; i < tree_count(node); i++)
        tree_append(copy, tree_item(node, i)->key, tree_copy(tree_item(node, i)));
    return copy;
}

void tree_free(tree *node)
{
    if (!node)
        return;
    g_clear_pointer(&node->by_key, g_hash_table_unref);
    g_clear_pointer(&node->items, g_ptr_array_unref);
    g_free(node->key);
    g_free(node->text);
    g_free(node);
}

size_t tree_count(const tree *node)
{
    return node && node->items ? node->items->len : 0;
}

tree *tree_get(const tree *map, const char *key)
{
    return map && map->by_key ? g_hash_table_lookup(map->by_key, key) : NULL;
}

void tree_append(tree *parent, const char *key, tree *item)
{
    char *old_key = item->key;
    item->key = g_strdup(key);
    g_free(old_key);
    g_ptr_array_add(parent->items, item);
    if (key)
        g_hash_table_insert(parent->by_key, item->key, item);
}

void tree_remove(tree *map, const char *key)
{
    tree *item = tree_get(map, key);
    g_hash_table_remove(map->by_key, key);
    g_ptr_array_remove(map->items, item);
}

void tree_merge(tree *base, tree *over)
{
    if (base->kind == TREE_MAP && over->kind == TREE_MAP) {
        for (size_t i = 0; i < tree_count(over); i++) {
            tree *item = g_steal_pointer(&over->items->pdata[i]);
            tree *old = tree_get(base, item->key);
            if (old)
                tree_merge(old, item);
            else
                tree_append(base, item->key, item);
        }
    } else if (base->kind != TREE_MAP || over->kind != TREE_EMPTY) { /* An empty section leaves a map unchanged. */
        /* Swap the contents but not the keys, because the parent's index points to base->key. */
        tree replaced = *base;
        replaced.key = over->key;
        over->key = base->key;
        *base = *over;
        *over = replaced;
    }
    tree_free(over);
}

tree *tree_nest(const char *const *keys, tree *value)
{
    if (!*keys)
        return value;
    tree *map = tree_new(TREE_MAP, value->origin, value->line);
    tree_append(map, *keys, tree_nest(keys + 1, value));
    return map;
}

char *tree_where(const tree *node)
{
    return node->line ? g_strdup_printf("%s:%d", node->origin, node->line) : g_strdup(node->origin);
}

bool tree_fail(const tree *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *where = tree_where(node);
    return FAIL(error, GESSO_ERROR_INVALID, "%s: %s", where, text);
}
