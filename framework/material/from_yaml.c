#include "framework/material/from_yaml.h"

#include "framework/profile/nearest.h"
#include "framework/profile/node_map.h"
#include "framework/profile/setting.h"

#include <string.h>

/* A YAML node's `type` is a node_kind, or one of these two surfaces. */
enum { PRINCIPLED = NODE_KINDS, EMISSION, TYPES };

enum {
    MOST_KEYS = 32,    /* Enough for the keys of `principled`, which has the most. */
    MOST_CHOICES = 32, /* Enough for the modes of `vector_math`, which has the most. */
    MOST_STOPS = 32,   /* In a ramp. */
    MOST_STEPS = 512,  /* Nodes in the finished graph. */
};

typedef struct {
    node_map nodes;
    material_graph *graph;
    const color_working *space;
    const tree *surface; /* The surface node, once it has been read. */
    GPtrArray *memory;   /* Owns the parsed nodes. */
} reader;

/* The YAML node that is being read. `known` collects the keys that are looked up, so that any other is an error. */
typedef struct {
    reader *from;
    tree *map;
    const char *known[MOST_KEYS + 1];
    size_t known_count;
    GError **error;
} entry;

/* Returns a key's value, or NULL if it is absent or null, and records the key as known. */
static tree *field(entry *self, const char *key)
{
    self->known[self->known_count++] = key;
    tree *value = tree_get(self->map, key);
    return value && value->kind != TREE_NULL ? value : NULL;
}

static bool read_setting(const entry *self, tree *value, const setting_spec *spec, setting *result)
{
    g_autofree char *key = g_strconcat(self->map->key, ".", value->key ? value->key : "stops", NULL);
    return setting_read(spec, key, value, result, self->error);
}

/* Sets `*choice` to an index into `choices`, which is 0 if the key is absent. */
static bool read_choice(entry *self, const char *key, const char *const *choices, int *choice)
{
    tree *value = field(self, key);
    setting result = {0};
    bool fine =
        !value || read_setting(self, value, &(setting_spec){.kind = SETTING_CHOICE, .choices = choices}, &result);
    *choice = (int)result.number;
    return fine;
}

/* Narrows a colour or a vector to the number that a letter names. */
static bool pick_channel(const char *letter, graph_link *link)
{
    const char *letters = "rgbxyz";
    const char *found = strlen(letter) == 1 ? strchr(letters, *letter) : NULL;
    int index = found ? (int)(found - letters) % 3 : 0;
    if (found && link->type != SOCKET_FLOAT)
        *link = link->node == GRAPH_CONSTANT ? graph_float(link->value[index])
                                             : (graph_link){link->node, SOCKET_FLOAT, index};
    return found != NULL;
}

/* Finds the output that the next word in `*rest` names, and consumes that word. If no output has that name, the word
 * may be a channel, so this returns the first output that has channels. With no word, it returns the first output. */
static int find_output(const node_output *outputs, char ***rest)
{
    for (int i = 0; **rest && outputs[i].name; i++) {
        if (strcmp(outputs[i].name, **rest) == 0) {
            ++*rest;
            return i;
        }
    }
    for (int i = 0; **rest && outputs[i].name; i++)
        if (outputs[i].type != SOCKET_FLOAT)
            return i;
    return 0;
}

/* Resolves a link of the form NODE[.OUTPUT][.CHANNEL]. A node's name may itself have dots, so this strips suffixes
 * only until what is left names a node. */
static bool follow_link(const entry *self, const tree *value, graph_link *link)
{
    g_autofree char *name = g_strdup(value->text);
    for (int i = 0; i < 2 && !tree_get(self->from->nodes.map, name) && strchr(name, '.'); i++)
        *strrchr(name, '.') = 0;
    const graph_node *found = node_map_follow(&self->from->nodes, value, name, self->error);
    if (!found)
        return false;
    if (found->kind >= NODE_KINDS)
        return tree_fail(value, self->error, "'%s' is a surface, which nothing can link to", name);
    const node_output *outputs = node_types[found->kind].outputs;
    const char *suffix = value->text + strlen(name);
    g_auto(GStrv) parts = g_strsplit(suffix + (*suffix == '.'), ".", 0);
    char **rest = parts;
    int output = find_output(outputs, &rest);
    graph_node node = *found;
    if (node.kind == NODE_GEOMETRY)
        node.mode = output;
    *link = graph_add(self->from->graph, &node, output);
    if (!*rest || (!rest[1] && outputs[output].type != SOCKET_FLOAT && pick_channel(*rest, link)))
        return true;
    g_autoptr(GString) all = g_string_new(NULL);
    for (int i = 0; outputs[i].name; i++)
        g_string_append_printf(all, "%s%s", i ? ", " : "", outputs[i].name);
    return tree_fail(value, self->error, "'%s' is no output: those of '%s' are %s", value->text, name, all->str);
}

/* Reads an input: a number, a list of two or three, a hex colour (a swatch), or a link. An empty value is taken for a
 * hex colour without quotes, which YAML reads as a comment. */
static bool read_link(const entry *self, tree *value, graph_link *link)
{
    bool swatch = value->kind == TREE_EMPTY || (value->text && value->text[0] == '#');
    if (value->text && !swatch && !strchr("0123456789+-.", value->text[0]))
        return follow_link(self, value, link);
    setting_spec spec = {.kind = swatch ? SETTING_COLOR : SETTING_NUMBER, .count = 3};
    if (value->text)
        spec.count = 1;
    else if (tree_count(value) == 2)
        spec.count = 2;
    setting result;
    if (!read_setting(self, value, &spec, &result))
        return false;
    if (swatch)
        setting_decode_swatch(&result, self->from->space);
    *link = value->text && !swatch ? graph_float(result.number)
                                   : graph_triple(swatch ? SOCKET_COLOR : SOCKET_VECTOR, result.numbers);
    return true;
}

/* Reads the input `key` and checks its type. If the node doesn't set it, the link keeps its default. */
static bool read_input(entry *self, const char *key, socket_type type, graph_link *link)
{
    tree *value = field(self, key);
    if (value && !read_link(self, value, link))
        return false;
    if (type != SOCKET_FLOAT || link->type == SOCKET_FLOAT)
        return true;
    bool is_color = link->type == SOCKET_COLOR;
    const char *source = value->text && value->text[0] != '#' ? value->text : "NODE";
    return tree_fail(value, self->error,
                     "%s.%s needs one number, and gets a %s: link to a single channel, such as %s.%s", self->map->key,
                     key, is_color ? "colour" : "vector", source, is_color ? "r" : "x");
}

static bool read_inputs(entry *self, const node_input *inputs, graph_link *links)
{
    for (size_t i = 0; inputs[i].name; i++)
        if (!read_input(self, inputs[i].name, inputs[i].type, &links[i]))
            return false;
    return true;
}

static bool read_needed(entry *self, const char *key, setting_kind kind, setting *result)
{
    tree *value = field(self, key);
    *result = (setting){0};
    return value ? read_setting(self, value, &(setting_spec){.kind = kind}, result)
                 : tree_fail(self->map, self->error, "%s.%s is missing", self->map->key, key);
}

static bool read_image(entry *self, graph_node *node)
{
    static const uint32_t wraps[] = {DRW_REPEAT_X | DRW_REPEAT_Y, 0, DRW_MIRROR_X | DRW_MIRROR_Y};
    setting file;
    int role, wrap, filter;
    if (!read_needed(self, "file", SETTING_FILE, &file) ||
        !read_choice(self, "role", (const char *[]){"color", "data", NULL}, &role) ||
        !read_choice(self, "wrap", (const char *[]){"repeat", "clamp", "mirror", NULL}, &wrap) ||
        !read_choice(self, "filter", (const char *[]){"linear", "nearest", NULL}, &filter))
        return false;
    node->image =
        (graph_image){.path = file.text, .is_color = role == 0, .flags = wraps[wrap] | (filter ? DRW_CRISP : 0)};
    return true;
}

/* A ramp becomes a chain of nodes, one for each pair of neighbouring stops. `node` ends up as the last of the chain. */
static bool read_ramp(entry *self, graph_node *node)
{
    enum { FACTOR, BELOW, COLOR, FROM, TO };
    tree *stops = field(self, "stops");
    if (!stops || stops->kind != TREE_LIST || tree_count(stops) < 2 || tree_count(stops) > MOST_STOPS)
        return tree_fail(stops ? stops : self->map, self->error,
                         "%s.stops needs a list of 2 to %d such as [0.5, \"#ff8000\"]", self->map->key, MOST_STOPS);
    graph_link *in = node->inputs;
    if (!read_input(self, "factor", SOCKET_FLOAT, &in[FACTOR]))
        return false;
    for (size_t i = 0; i < tree_count(stops); i++) {
        tree *stop = tree_item(stops, i);
        setting place;
        in[BELOW] = i > 1 ? graph_add(self->from->graph, node, 0) : in[COLOR];
        in[FROM] = in[TO];
        if (stop->kind != TREE_LIST || tree_count(stop) != 2)
            return tree_fail(stop, self->error, "a stop is a list of its place and its colour");
        if (!read_setting(self, tree_item(stop, 0), &(setting_spec){.kind = SETTING_NUMBER}, &place) ||
            !read_link(self, tree_item(stop, 1), &in[COLOR]))
            return false;
        in[TO] = graph_float(place.number);
        if (i > 0 && place.number < in[FROM].value[0])
            return tree_fail(stop, self->error, "%s.stops must be in order", self->map->key);
    }
    return true;
}

static bool read_glsl(entry *self, graph_node *node)
{
    setting code;
    tree *inputs = field(self, "inputs");
    if (!read_needed(self, "code", SETTING_TEXT, &code) || !code.node)
        return false;
    bool is_block = g_str_has_suffix(code.text, "\n"); /* A YAML block's text starts on the line after its key. */
    node->code = (graph_code){code.text, code.node->origin, code.node->line + is_block, self->map->key};
    if (inputs && (inputs->kind != TREE_MAP || tree_count(inputs) > NODE_MAX_INPUTS))
        return tree_fail(inputs, self->error, "%s.inputs needs a mapping of at most %d names", self->map->key,
                         NODE_MAX_INPUTS);
    for (; node->input_count < tree_count(inputs); node->input_count++) {
        tree *input = tree_item(inputs, node->input_count);
        node->code.names[node->input_count] = input->key;
        if (!g_regex_match_simple("^(?!gl_|gesso|s$)[A-Za-z]\\w*$", input->key, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY,
                                  0))
            return tree_fail(input, self->error, "'%s' can't be the name of a variable in GLSL", input->key);
        if (!read_link(self, input, &node->inputs[node->input_count]))
            return false;
    }
    return true;
}

static bool read_node(entry *self, node_kind kind, graph_node *node)
{
    const node_type *type = &node_types[kind];
    const char *modes[MOST_CHOICES] = {0};
    for (int i = 0; type->modes[i].name; i++)
        modes[i] = type->modes[i].name;
    *node = graph_node_of(self->from->graph, kind, 0);
    if (modes[1] && kind != NODE_GEOMETRY && !read_choice(self, "mode", modes, &node->mode))
        return false;
    if (kind == NODE_RAMP)
        return read_ramp(self, node);
    if (kind == NODE_GLSL)
        return read_glsl(self, node);
    return read_inputs(self, type->inputs, node->inputs) && (kind != NODE_IMAGE || read_image(self, node));
}

/* Reads a node of type `emission` if `unlit` is set, and else of type `principled`. */
static bool read_surface(entry *self, bool unlit)
{
    material_graph *graph = self->from->graph;
    graph_link *surface = graph->surface;
    graph_link strength = graph_float(1);
    if (self->from->surface)
        return tree_fail(self->map, self->error, "a graph has one surface, and this one has '%s' too",
                         self->from->surface->key);
    self->from->surface = self->map;
    graph->unlit = unlit;
    surface[SURFACE_EMISSION] = graph_float(unlit);
    if (unlit)
        surface[SURFACE_BASE_COLOR] = graph_float(0);
    tree *cutoff = field(self, "alpha_cutoff");
    setting least = {.number = -1}; /* With no cutoff, the alpha blends. */
    bool has_inputs = unlit ? read_input(self, "color", SOCKET_COLOR, &surface[SURFACE_EMISSION]) &&
                                  read_input(self, "alpha", SOCKET_FLOAT, &surface[SURFACE_ALPHA])
                            : read_inputs(self, surface_inputs, surface);
    if (!has_inputs || !read_input(self, unlit ? "strength" : "emission_strength", SOCKET_FLOAT, &strength))
        return false;
    if (cutoff && !read_setting(self, cutoff, &(setting_spec){.kind = SETTING_NUMBER, .max = 1}, &least))
        return false;
    surface[SURFACE_EMISSION] = graph_math(graph, MATH_MULTIPLY, surface[SURFACE_EMISSION], strength);
    graph_set_alpha(graph, surface[SURFACE_ALPHA], least.number);
    return true;
}

/* The callback of node_map. It parses one YAML node into a graph_node, whose kind is NODE_KINDS for a surface. */
static void *build(void *user, tree *map, GError **error)
{
    const char *names[TYPES + 1] = {[PRINCIPLED] = "principled", [EMISSION] = "emission"};
    for (int kind = 0; kind < NODE_KINDS; kind++)
        names[kind] = node_types[kind].name;
    entry self = {user, map, {"type"}, 1, error};
    int type = node_map_type(map, names, error);
    graph_node *node = g_new0(graph_node, 1);
    g_ptr_array_add(self.from->memory, node);
    node->kind = NODE_KINDS;
    if (type < 0 ||
        !(type < NODE_KINDS ? read_node(&self, (node_kind)type, node) : read_surface(&self, type == EMISSION)))
        return NULL;
    for (size_t i = 0; i < tree_count(map); i++) {
        const tree *value = tree_item(map, i);
        if (!g_strv_contains(self.known, value->key)) {
            tree_fail(value, error, "unknown key '%s.%s'; the nearest is '%s'", map->key, value->key,
                      nearest_name(value->key, self.known));
            return NULL;
        }
    }
    return node;
}

material_graph *graph_from_yaml(tree *nodes, const color_working *space, GError **error)
{
    g_autoptr(material_graph) graph = graph_new();
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    reader self = {{nodes, build, &self}, graph, space, NULL, memory};
    if (!node_map_build(&self.nodes, error))
        return NULL;
    if (graph->nodes->len > MOST_STEPS) {
        tree_fail(nodes, error, "graph '%s' has more than %d nodes, with one for each stop of a ramp", nodes->key,
                  MOST_STEPS);
        return NULL;
    }
    if (!self.surface) {
        tree_fail(nodes, error, "graph '%s' needs a node of type principled or emission", nodes->key);
        return NULL;
    }
    return g_steal_pointer(&graph);
}
