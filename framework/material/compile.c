#include "framework/material/compile.h"

#include <string.h>

GESSO_EMBED(nodes_glsl, "framework/material/nodes.glsl");

/* A node is computed at the point and, where something needs its slopes, one pixel across and one down. */
enum { HERE, ACROSS, DOWN, PLACES };
static const char *const surfaces[PLACES] = {"s", "across", "down"};

typedef struct {
    const material_graph *graph;
    compiled_graph *result;
    GPtrArray *memory;
    GArray *values, *common;
    size_t spare;      /* A place among the values that one float may take, or 0. */
    GHashTable *slots; /* The text that reads each constant link. */
    char **functions;  /* Each node's sampler or function. */
    GString *samplers;
    bool (*done)[PLACES];
    GString *body;
} compiler;

static char *keep(const compiler *self, void *memory)
{
    g_ptr_array_add(self->memory, memory);
    return memory;
}

static const char *store_constant(compiler *self, const graph_link *link, bool single)
{
    size_t at = single && self->spare ? self->spare : 4 * (size_t)self->values->len;
    if (at % 4 == 0)
        g_array_set_size(self->values, self->values->len + 1);
    for (size_t i = 0; i < (single ? 1 : 3); i++)
        ((float *)(void *)self->values->data)[at + i] = (float)link->value[i];
    self->spare = single ? (at % 4 == 3 ? 0 : at + 1) : self->spare ? self->spare : at + 3;
    char *text = g_strdup_printf("gesso_value(s, %zu).%.*s", at / 4, single ? 1 : 3, &"xyzw"[at % 4]);
    g_hash_table_insert(self->slots, (void *)link, text);
    return text;
}

static void write_node(compiler *self, int index, int place);

/* The caller frees the text. */
static char *read_link(compiler *self, const graph_link *link, socket_type wanted, int place)
{
    if (link->node == GRAPH_CONSTANT) {
        const char *known = g_hash_table_lookup(self->slots, link);
        return g_strdup(known ? known : store_constant(self, link, wanted == SOCKET_FLOAT));
    }
    write_node(self, link->node, place);
    if (link->type != SOCKET_FLOAT)
        return g_strdup_printf("n%d_%d.xyz", link->node, place);
    return g_strdup_printf("n%d_%d.%.*s", link->node, place, wanted == SOCKET_FLOAT ? 1 : 3,
                           &"xxxyyyzzzwww"[(size_t)3 * link->first]);
}

static char *read_input(compiler *self, const graph_node *node, size_t input, int place)
{
    return read_link(self, &node->inputs[input],
                     node->kind == NODE_GLSL ? node->inputs[input].type : node_types[node->kind].inputs[input].type,
                     place);
}

static char *declare_image(compiler *self, const graph_image *image)
{
    compiled_graph *result = self->result;
    size_t i = 0;
    while (i < result->image_count &&
           (result->images[i].embedded != image->embedded || g_strcmp0(result->images[i].path, image->path) != 0 ||
            result->images[i].is_color != image->is_color || result->images[i].flags != image->flags ||
            result->images[i].treatment != image->treatment))
        i++;
    if (i == result->image_count) {
        result->images[result->image_count++] = *image;
        g_string_append_printf(self->samplers, "layout(binding = %zu) uniform sampler2D gesso_image_%zu;\n",
                               DRW_MAX_SAMPLERS - 1 - i, i);
    }
    return g_strdup_printf("gesso_image_%zu", i);
}

/* Empty lines come first, so that the compiler's messages have the profile's line. */
static char *declare_function(const compiler *self, const graph_node *node)
{
    char *name = g_strdup_printf("gesso_function_%u", self->common->len);
    g_autofree char *lines = g_strnfill((size_t)CLAMP(node->code.line - 1, 0, 50000), '\n');
    GString *text = g_string_new(lines);
    g_string_append_printf(text, "vec4 %s(gesso_surface s", name);
    for (size_t i = 0; i < node->input_count; i++)
        g_string_append_printf(text, ", %s %s", node->inputs[i].type == SOCKET_FLOAT ? "float" : "vec3",
                               node->code.names[i]);
    g_string_append_printf(text, ") { %s\n}", node->code.text);
    g_array_append_vals(self->common, &(gesso_source){node->code.file, keep(self, g_string_free(text, false))}, 1);
    return name;
}

/* What follows a $ in a node's GLSL. */
static char *substitute(compiler *self, int index, int place, char letter)
{
    const graph_node *node = &g_array_index(self->graph->nodes, graph_node, index);
    if (g_ascii_isdigit(letter))
        return read_input(self, node, (size_t)(letter - '0'), place);
    if (strchr("cxy", letter))
        return read_input(self, node, 0, letter == 'c' ? HERE : letter == 'x' ? ACROSS : DOWN);
    if (letter == 'f' && !self->functions[index])
        self->functions[index] =
            keep(self, node->kind == NODE_IMAGE ? declare_image(self, &node->image) : declare_function(self, node));
    if (letter != '*')
        return g_strdup(letter == 'f' ? self->functions[index] : surfaces[place]);
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < node->input_count; i++) {
        g_autofree char *input = read_input(self, node, i, place);
        g_string_append_printf(all, ", %s", input);
    }
    return g_string_free(all, false);
}

static unsigned what_it_reads(const graph_node *node)
{
    int geometry = node->kind == NODE_GEOMETRY ? node->mode : GEOMETRY_NONE;
    if (node->kind == NODE_NORMAL_MAP || geometry == GEOMETRY_TANGENT)
        return READS_FIRST_TEXEL | READS_TANGENTS;
    if (node->kind == NODE_GLSL || geometry == GEOMETRY_SECOND_UV)
        return READS_FIRST_TEXEL | READS_SECOND_UV;
    if (geometry == GEOMETRY_UV)
        return READS_FIRST_TEXEL | READS_UV;
    return node->kind == NODE_VERTEX_COLOR ? READS_FIRST_TEXEL : 0;
}

static void note_reads(compiled_graph *result, const graph_node *node)
{
    result->reads |= what_it_reads(node);
    result->material.timed |= node->kind == NODE_GLSL || (node->kind == NODE_GEOMETRY && node->mode == GEOMETRY_TIME);
}

static void write_node(compiler *self, int index, int place)
{
    const graph_node *node = &g_array_index(self->graph->nodes, graph_node, index);
    if (self->done[index][place])
        return;
    self->done[index][place] = true;
    note_reads(self->result, node);
    g_autoptr(GString) value = g_string_new(NULL);
    for (const char *c = node_types[node->kind].modes[node->mode].glsl; *c; c++) {
        g_autofree char *part = *c == '$' ? substitute(self, index, place, *++c) : g_strndup(c, 1);
        g_string_append(value, part);
    }
    g_string_append_printf(self->body, "    vec4 n%d_%d = %s;\n", index, place, value->str);
}

static void start_function(compiler *self, const char *head)
{
    memset(self->done, 0, self->graph->nodes->len * sizeof *self->done);
    g_string_append_printf(
        self->body = g_string_new(head),
        "(gesso_surface s)\n{\n    gesso_surface %s = gesso_moved(s, s.dx), %s = gesso_moved(s, s.dy);\n",
        surfaces[ACROSS], surfaces[DOWN]);
}

static char *write_surface(compiler *self, uint32_t features, bool whole)
{
    static const char *const names[] = {"UNLIT", "CLEARCOAT", "SHEEN", "TRANSMISSION"};
    surface_input painted = features & GESSO_MATERIAL_UNLIT ? SURFACE_EMISSION : SURFACE_BASE_COLOR;
    start_function(self, "gesso_material gesso_evaluate");
    g_string_append(self->body, "    gesso_material m;\n");
    for (surface_input i = 0; i < SURFACE_ALPHA; i++) {
        const node_input *input = &surface_inputs[i];
        g_autofree char *value = (whole ? graph_uses(self->graph, i) : i == painted)
                                     ? read_link(self, &self->graph->surface[i], input->type, HERE)
                                     : NULL;
        g_string_append_printf(self->body, "    m.%s = %s(%s);\n", input->name,
                               input->type == SOCKET_FLOAT ? "float" : "vec3",
                               value                             ? value
                               : input->implied != GEOMETRY_NONE ? "s.normal"
                               : input->initial >= 1             ? "1.0"
                                                                 : "0.0");
    }
    if (!whole && painted != SURFACE_BASE_COLOR)
        g_string_append(self->body, "    m.base_color = m.emission;\n");
    g_string_append(self->body, "    return m;\n}\n");
    for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
        g_string_append_printf(self->body, "#define GESSO_MATERIAL_%s %u\n", names[bit], features >> bit & whole);
    return keep(self, g_string_free(self->body, false));
}

static char *write_opacity(compiler *self)
{
    start_function(self, "float gesso_opacity");
    g_autofree char *value = read_link(self, &self->graph->surface[SURFACE_ALPHA], SOCKET_FLOAT, HERE);
    g_string_append_printf(self->body, "    return clamp(%s, 0.0, 1.0);\n}\n", value);
    return keep(self, g_string_free(self->body, false));
}

static bool is_clear(const material_graph *graph)
{
    const graph_link *passed = &graph->surface[SURFACE_TRANSMISSION], *metal = &graph->surface[SURFACE_METALLIC];
    return passed->node == GRAPH_CONSTANT && passed->value[0] >= 1 && metal->node == GRAPH_CONSTANT &&
           metal->value[0] <= 0;
}

static char *write_glass(compiler *self)
{
    const graph_link *surface = self->graph->surface;
    start_function(self, "float gesso_opacity");
    g_autofree char *alpha = read_link(self, &surface[SURFACE_ALPHA], SOCKET_FLOAT, HERE);
    g_autofree char *passed = read_link(self, &surface[SURFACE_TRANSMISSION], SOCKET_FLOAT, HERE);
    g_autofree char *metal = read_link(self, &surface[SURFACE_METALLIC], SOCKET_FLOAT, HERE);
    g_string_append_printf(
        self->body, "    vec3 v = clamp(vec3(%s, %s, %s), 0.0, 1.0);\n    return v.x * (1.0 - v.y * (1.0 - v.z));\n}\n",
        alpha, passed, metal);
    return keep(self, g_string_free(self->body, false));
}

static void set_code(const compiler *self, const char *text, struct drw_code *code)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(digest, (const guchar *)text, -1);
    for (unsigned i = 1; i < self->common->len; i++) {
        const char *source = g_array_index(self->common, gesso_source, i).text;
        g_checksum_update(digest, (const guchar *)source + strspn(source, "\n"), -1);
    }
    *code = (struct drw_code){{"the material", text}, keep(self, g_strdup(g_checksum_get_string(digest)))};
}

void graph_compile(const material_graph *graph, uint32_t engine_flags, compiled_graph *result, GPtrArray *memory)
{
    g_autoptr(GHashTable) slots = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree char **functions = g_new0(char *, graph->nodes->len);
    g_autofree void *done = g_malloc0_n(graph->nodes->len, sizeof(bool[PLACES]));
    compiler self = {graph,
                     result,
                     memory,
                     g_array_new(false, true, sizeof(float[4])),
                     g_array_new(true, true, sizeof(gesso_source)),
                     .slots = slots,
                     .functions = functions,
                     .samplers = g_string_new(NULL),
                     .done = done};
    g_array_append_val(self.common, nodes_glsl);

    bool sees_through = engine_flags & (graph->opacity == DRW_BLENDED ? GESSO_ENGINE_BLENDING : GESSO_ENGINE_CUT_OUTS);
    drw_material *material = &result->material;
    *result =
        (compiled_graph){.material = {sees_through ? graph->opacity : DRW_OPAQUE, .features = graph_features(graph)}};
    result->images = (void *)keep(&self, g_new(graph_image, graph->nodes->len));
    const char *texts[DRW_CODE_PARTS] = {0};
    bool whole = engine_flags & GESSO_ENGINE_MATERIALS;
    if (whole || engine_flags & GESSO_ENGINE_BASE_COLOR)
        texts[DRW_SURFACE_CODE] = write_surface(&self, material->features, whole);
    if (whole && material->features & GESSO_MATERIAL_TRANSMISSION && !is_clear(graph))
        texts[DRW_GLASS_CODE] = write_glass(&self);
    if (material->opacity != DRW_OPAQUE)
        texts[DRW_OPACITY_CODE] = write_opacity(&self);

    g_array_append_vals(self.common,
                        &(gesso_source){"the material's images", keep(&self, g_string_free(self.samplers, false))}, 1);
    for (drw_code_part part = 0; part < DRW_CODE_PARTS; part++)
        if (texts[part])
            set_code(&self, texts[part], &material->code[part]);
    material->value_count = self.values->len;
    material->values = (const void *)keep(&self, g_array_free(self.values, false));
    material->common = (const void *)keep(&self, g_array_free(self.common, false));
}

static void mark_source(const graph_link *link, bool *needed)
{
    if (link->node != GRAPH_CONSTANT)
        needed[link->node] = true;
}

void graph_compile_extras(const material_graph *graph, compiled_graph *result, GPtrArray *memory)
{
    result->material.features |= graph_extra_features(graph);
    if (result->material.features & GESSO_MATERIAL_ANISOTROPY)
        result->reads |= READS_FIRST_TEXEL | READS_TANGENTS;
    result->extra_images = g_new(graph_image, graph->nodes->len);
    g_ptr_array_add(memory, result->extra_images);

    g_autofree bool *needed = g_new0(bool, graph->nodes->len);
    for (surface_input input = 0; input < SURFACE_INPUTS; input++)
        if (graph_extras_use(graph, input))
            mark_source(&graph->surface[input], needed);

    /* A node links only to earlier ones, so one pass from the last finds all that are needed. */
    for (int index = (int)graph->nodes->len - 1; index >= 0; index--) {
        const graph_node *node = &g_array_index(graph->nodes, graph_node, index);
        if (!needed[index])
            continue;
        note_reads(result, node);
        for (size_t i = 0; i < node->input_count; i++)
            mark_source(&node->inputs[i], needed);
        if (node->kind == NODE_IMAGE)
            result->extra_images[result->extra_image_count++] = node->image;
    }
}
