#include "scene/unique_names.h"

char *numbered_name(const char *name, unsigned number)
{
    return g_strdup_printf("%s.%03u", name, number);
}

static GStrv make_unique(const char **given, size_t count)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) next_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(taken, (void *)given[i]);
    GStrv unique = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(next_numbers, given[i]));
        bool is_first = number == 0;
        unique[i] = g_strdup(given[i]);
        while (!is_first && g_hash_table_contains(taken, unique[i])) {
            g_free(unique[i]);
            unique[i] = numbered_name(given[i], number++);
        }
        g_hash_table_insert(next_numbers, (void *)given[i], GUINT_TO_POINTER(MAX(number, 1)));
    }
    return unique;
}

GStrv unique_node_names(const scene *source)
{
    g_autofree const char **given = g_new(const char *, source->node_count);
    for (size_t i = 0; i < source->node_count; i++)
        given[i] = source->nodes[i].name;
    return make_unique(given, source->node_count);
}

GStrv unique_material_names(const scene *source)
{
    g_autofree const char **given = g_new(const char *, source->material_count);
    for (size_t i = 0; i < source->material_count; i++)
        given[i] = source->materials[i].name;
    GStrv unique = make_unique(given, source->material_count);
    for (size_t i = 0; i < source->material_count; i++) {
        if (source->materials[i].shares_matte) {
            g_free(unique[i]);
            unique[i] = g_strdup(given[i]);
        }
    }
    return unique;
}

int unique_find_node(const scene *source, const char *name)
{
    int node = scene_find_node(source, name);
    if (node >= 0)
        return node;
    g_autoptr(GHashTable) nodes = unique_index_nodes(source);
    return GPOINTER_TO_INT(g_hash_table_lookup(nodes, name)) - 1;
}

GHashTable *unique_index_nodes(const scene *source)
{
    GHashTable *nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree GStrv names = unique_node_names(source); /* The table takes the strings. */
    for (size_t i = 0; i < source->node_count; i++)
        g_hash_table_insert(nodes, names[i], GSIZE_TO_POINTER(i + 1));
    return nodes;
}
