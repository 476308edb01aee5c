#include "framework/comp/graph.h"

#include "framework/profile/key_table.h"
#include "framework/profile/node_map.h"
#include "imbuf/operators.h"
#include "imbuf/resample.h"

#define NAMED(name, field, kind, initial, ...)                                                                         \
    {                                                                                                                  \
        name, offsetof(comp_keys, field), SETTING_##kind, initial, __VA_ARGS__                                         \
    }
#define KEY(field, kind, initial, ...) NAMED(#field, field, kind, initial, __VA_ARGS__)
#define LINK(name, place, need) NAMED(name, links[COMP_##place], TEXT, NULL, need)
#define CURVE(name) NAMED(#name, curves.name, POINTS, NULL, .min = -1e6, .max = 1e6)
#define KEYS(...) ((const setting_spec[]){KEY(type, TEXT, NULL, OPTIONAL), __VA_ARGS__, {0}})

/* The help of a key says why a node can't do without it. */
#define NEEDED(why) .help = (why)
#define OPTIONAL .help = NULL
#define INPUT LINK("input", INPUT, NEEDED("the name of a node"))
#define MASK LINK("mask", MASK, OPTIONAL)

static const char *const type_names[COMP_TYPES + 1] = {"read", "constant", "cryptomatte", "grade", "curves", "mix",
                                                       "over", "blur",     "denoise",     "scale", "write"};

static const setting_spec *const specs[COMP_TYPES] = {
    [COMP_READ] = KEYS(KEY(file, TEXT, NULL, NEEDED("an image's path")), KEY(layer, TEXT, NULL, OPTIONAL)),
    [COMP_CONSTANT] =
        KEYS(KEY(color, COLOR, NULL, NEEDED("a colour"), .min = -1e6, .max = 1e6), KEY(alpha, NUMBER, "1", .max = 1),
             KEY(size, INTEGER, NULL, .count = 2, .min = 1, .max = 65536), LINK("like", INPUT, OPTIONAL)),
    [COMP_CRYPTOMATTE] = KEYS(INPUT, KEY(names, TEXTS, NULL, NEEDED("names or wildcards")),
                              KEY(layer, TEXT, NULL, OPTIONAL), KEY(relative, BOOL, "false", OPTIONAL)),
    [COMP_GRADE] = KEYS(INPUT, MASK, KEY(exposure, NUMBER, "0", .min = -32, .max = 32),
                        KEY(gain, COLOR, "[1, 1, 1]", .min = -1e6, .max = 1e6),
                        KEY(offset, COLOR, "[0, 0, 0]", .min = -1e6, .max = 1e6),
                        KEY(saturation, NUMBER, "1", .max = 100), KEY(gamma, NUMBER, "1", .min = 0.05, .max = 20)),
    [COMP_CURVES] = KEYS(INPUT, MASK, CURVE(rgb), CURVE(red), CURVE(green), CURVE(blue)),
    [COMP_MIX] = KEYS(LINK("a", INPUT, NEEDED("the name of a node")), LINK("b", OTHER, NEEDED("the name of a node")),
                      MASK, KEY(mode, CHOICE, "mix", .choices = imbuf_blend_names), KEY(factor, NUMBER, "1", .max = 1)),
    [COMP_OVER] = KEYS(LINK("back", INPUT, NEEDED("the name of a node")),
                       LINK("front", OTHER, NEEDED("the name of a node")), MASK, KEY(factor, NUMBER, "1", .max = 1)),
    [COMP_BLUR] = KEYS(INPUT, KEY(radius, NUMBER, NULL, NEEDED("a number of pixels"), .max = 256)),
    [COMP_DENOISE] = KEYS(INPUT),
    [COMP_SCALE] = KEYS(INPUT, KEY(factor, NUMBER, "1", .min = 1e-5, .max = 65536),
                        KEY(size, INTEGER, NULL, .count = 2, .max = 65536),
                        KEY(filter, CHOICE, "cubic", .choices = imbuf_filter_names)),
    [COMP_WRITE] = KEYS(INPUT, KEY(file, TEXT, NULL, OPTIONAL)),
};

typedef struct {
    comp_graph *graph;
    node_map map;
} reader;

static void node_free(comp_node *node)
{
    g_free(node->path);
    g_free(node);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(comp_node, node_free)

static bool read_keys(const comp_graph *graph, tree *map, comp_node *node, GError **error)
{
    g_autofree char *prefix = g_strconcat(map->key, ".", NULL);
    g_autofree char *folder = g_path_get_dirname(map->origin);
    if (!key_table_fill_defaults(specs[node->type], map, error) ||
        !key_table_read(&(key_table){specs[node->type], &node->keys, prefix, 0, graph->space}, map, error))
        return false;
    for (const setting_spec *spec = specs[node->type]; spec->name; spec++)
        if (spec->help && tree_is_unset(tree_get(map, spec->name)))
            return tree_fail(map, error, "%s%s is missing: it needs %s", prefix, spec->name, spec->help);
    const char *file = node->keys.file.text;
    if (file)
        node->path = g_path_is_absolute(file) ? g_strdup(file) : g_build_filename(folder, file, NULL);
    return true;
}

/* Gives a node its place in the order, and checks the rules that involve other nodes. */
static bool add_to_order(comp_graph *graph, comp_node *node, GError **error)
{
    node->index = graph->nodes->len;
    node->last_use = node->index;
    for (int i = 0; i < COMP_LINKS; i++)
        if (node->links[i])
            node->links[i]->last_use = node->index;
    comp_node *input = node->links[COMP_INPUT];
    if (input && (node->type == COMP_CRYPTOMATTE || node->type == COMP_DENOISE)) {
        input->needs_layers = true;
        if (input->type != COMP_READ)
            return tree_fail(node->keys.links[COMP_INPUT].node, error, "%s.input must be a read node, which has the %s",
                             node->source->key, node->type == COMP_DENOISE ? "albedo and normals" : "mattes");
    }
    if (node->type != COMP_WRITE || node->path)
        return true;
    if (graph->result)
        return tree_fail(node->source, error, "'%s' and '%s' both write to the output: give one of them a file",
                         graph->result->source->key, node->source->key);
    graph->result = node;
    return true;
}

/* A constant that is given no size takes that of the graph's first image. */
static bool link_to_first_read(reader *self, comp_node *node, GError **error)
{
    for (size_t i = 0; i < tree_count(self->map.map); i++) {
        const tree *other = tree_item(self->map.map, i), *type = tree_get(other, "type");
        if (type && g_strcmp0(type->text, type_names[COMP_READ]) == 0) {
            node->links[COMP_INPUT] = node_map_follow(&self->map, node->source, other->key, error);
            return node->links[COMP_INPUT] != NULL;
        }
    }
    return tree_fail(node->source, error, "%s.size is missing, and the graph reads no image", node->source->key);
}

static void *build_node(void *user, tree *map, GError **error)
{
    reader *self = user;
    int type = node_map_type(map, type_names, error);
    g_autoptr(comp_node) node = g_memdup2(&(comp_node){.source = map, .type = (comp_type)type}, sizeof *node);
    if (type < 0 || !read_keys(self->graph, map, node, error))
        return NULL;
    for (int i = 0; i < COMP_LINKS; i++) {
        const setting *link = &node->keys.links[i];
        if (link->node && !(node->links[i] = node_map_follow(&self->map, link->node, link->text, error)))
            return NULL;
    }
    bool has_size = node->keys.size.node || node->links[COMP_INPUT];
    if (node->type == COMP_CONSTANT && !has_size && !link_to_first_read(self, node, error))
        return NULL;
    if (!add_to_order(self->graph, node, error))
        return NULL;
    g_ptr_array_add(self->graph->nodes, node);
    return g_steal_pointer(&node);
}

static bool read_nodes(reader *self, GError **error)
{
    static const setting_spec top[] = {{"nodes", 0, SETTING_MAP}, {0}};
    tree *root = self->graph->root;
    if (root->kind == TREE_MAP && !key_table_read(&(key_table){top, &(setting){0}, "", 0, NULL}, root, error))
        return false;
    if (!self->map.map)
        return tree_fail(root, error, "a graph is a mapping that has `nodes`");
    if (!node_map_build(&self->map, error))
        return false;
    if (!self->graph->result)
        return tree_fail(self->map.map, error, "the graph needs a write node with no file, for the output");
    return true;
}

comp_graph *comp_graph_read(const char *path, const color_working *space, GError **error)
{

    g_autoptr(comp_graph) graph = g_new(comp_graph, 1);
    *graph = (comp_graph){tree_read_file(path, error), g_ptr_array_new_with_free_func((GDestroyNotify)node_free), NULL,
                          space};
    reader self = {graph, {tree_get(graph->root, "nodes"), build_node, &self}};
    return graph->root && read_nodes(&self, error) ? g_steal_pointer(&graph) : NULL;
}

void comp_graph_free(comp_graph *self)
{
    g_clear_pointer(&self->root, tree_free);
    g_ptr_array_unref(self->nodes);
    g_free(self);
}
