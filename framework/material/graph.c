#include "framework/material/graph.h"

#include <math.h>
#include <string.h>

graph_link graph_float(double value)
{
    return graph_triple(SOCKET_FLOAT, (double[]){value, value, value});
}

graph_link graph_triple(socket_type type, const double value[3])
{
    graph_link link = {.node = GRAPH_CONSTANT, .type = type};
    for (int i = 0; i < 3; i++)
        link.value[i] = isnan(value[i]) ? 0 : CLAMP(value[i], -1e30, 1e30);
    return link;
}

graph_link graph_geometry(material_graph *self, geometry_output which)
{
    return graph_add(self, &(graph_node){.kind = NODE_GEOMETRY, .mode = which}, which);
}

graph_link graph_default(material_graph *self, const node_input *input)
{
    return input->implied == GEOMETRY_NONE ? graph_float(input->initial) : graph_geometry(self, input->implied);
}

material_graph *graph_new(void)
{
    material_graph *self = g_new0(material_graph, 1);
    self->nodes = g_array_new(false, false, sizeof(graph_node));
    for (int i = 0; i < SURFACE_INPUTS; i++)
        self->surface[i] = graph_default(self, &surface_inputs[i]);
    return self;
}

material_graph *graph_copy(const material_graph *self)
{
    material_graph *copy = g_memdup2(self, sizeof *self);
    copy->nodes = g_array_copy(self->nodes);
    return copy;
}

void graph_free(material_graph *self)
{
    g_array_unref(self->nodes);
    g_free(self);
}

graph_node graph_node_of(material_graph *self, node_kind kind, int mode)
{
    graph_node node = {.kind = kind, .mode = mode};
    for (const node_input *input = node_types[kind].inputs; input->name; input++)
        node.inputs[node.input_count++] = graph_default(self, input);
    return node;
}

static bool same_link(const graph_link *a, const graph_link *b)
{
    return a->node == b->node && a->type == b->type && a->first == b->first && a->value[0] == b->value[0] &&
           a->value[1] == b->value[1] && a->value[2] == b->value[2];
}

static bool same_node(const graph_node *a, const graph_node *b)
{
    bool same = a->kind == b->kind && a->mode == b->mode && a->code.text == b->code.text &&
                a->image.embedded == b->image.embedded && g_strcmp0(a->image.path, b->image.path) == 0 &&
                a->image.is_color == b->image.is_color && a->image.flags == b->image.flags &&
                a->image.treatment == b->image.treatment;
    for (size_t i = 0; same && i < a->input_count; i++)
        same = same_link(&a->inputs[i], &b->inputs[i]);
    return same;
}

static bool fold(const graph_node *node, const node_output *output, graph_link *result)
{
    double inputs[NODE_MAX_INPUTS][3] = {0}, numbers[4] = {0};
    bool constant = node_types[node->kind].compute != NULL;
    for (size_t i = 0; i < node->input_count; i++) {
        constant &= node->inputs[i].node == GRAPH_CONSTANT;
        memcpy(inputs[i], node->inputs[i].value, sizeof inputs[i]);
    }
    if (constant) {
        node_types[node->kind].compute(node->mode, (const double(*)[3])inputs, numbers);
        *result =
            output->type == SOCKET_FLOAT ? graph_float(numbers[output->first]) : graph_triple(output->type, numbers);
    }
    return constant;
}

/* A mix whose factor is at one end is just that input. */
static bool bypass(const graph_node *node, const node_output *output, graph_link *result)
{
    const graph_link *factor = &node->inputs[2];
    if (node->kind != NODE_MIX || output->type == SOCKET_FLOAT || factor->node != GRAPH_CONSTANT ||
        !(factor->value[0] <= 0 || (factor->value[0] >= 1 && node->mode == MIX_PLAIN)))
        return false;
    *result = node->inputs[factor->value[0] > 0];
    return true;
}

graph_link graph_add(material_graph *self, const graph_node *node, int output)
{
    const node_output *picked = &node_types[node->kind].outputs[output];
    graph_link link = {.type = picked->type, .first = picked->first};
    if (fold(node, picked, &link) || bypass(node, picked, &link))
        return link;
    while (link.node < (int)self->nodes->len && !same_node(node, &g_array_index(self->nodes, graph_node, link.node)))
        link.node++;
    if (link.node == (int)self->nodes->len)
        g_array_append_vals(self->nodes, node, 1);
    return link;
}

graph_link graph_math(material_graph *self, int mode, graph_link a, graph_link b)
{
    graph_node node =
        graph_node_of(self, a.type == SOCKET_FLOAT && b.type == SOCKET_FLOAT ? NODE_MATH : NODE_VECTOR_MATH, mode);
    node.inputs[0] = a;
    node.inputs[1] = b;
    return graph_add(self, &node, 0);
}

void graph_set_alpha(material_graph *self, graph_link alpha, double cutoff)
{
    if (cutoff >= 0)
        alpha = graph_math(self, MATH_AT_LEAST, alpha, graph_float(cutoff));
    self->surface[SURFACE_ALPHA] = alpha;
    self->opacity = alpha.node == GRAPH_CONSTANT && alpha.value[0] >= 1 ? DRW_OPAQUE
                    : cutoff >= 0                                       ? DRW_CUT_OUT
                                                                        : DRW_BLENDED;
}

static bool may_be_positive(const graph_link *link)
{
    return link->node != GRAPH_CONSTANT || link->value[0] > 0 || link->value[1] > 0 || link->value[2] > 0;
}

uint32_t graph_features(const material_graph *self)
{
    if (self->unlit)
        return GESSO_MATERIAL_UNLIT;
    return (may_be_positive(&self->surface[SURFACE_CLEARCOAT]) ? GESSO_MATERIAL_CLEARCOAT : 0) |
           (may_be_positive(&self->surface[SURFACE_SHEEN_COLOR]) ? GESSO_MATERIAL_SHEEN : 0) |
           (may_be_positive(&self->surface[SURFACE_TRANSMISSION]) ? GESSO_MATERIAL_TRANSMISSION : 0);
}

uint32_t graph_extra_features(const material_graph *self)
{
    if (self->unlit)
        return 0;
    const graph_link *surface = self->surface;
    bool refracts = may_be_positive(&surface[SURFACE_TRANSMISSION]) && may_be_positive(&surface[SURFACE_THICKNESS]);
    return (may_be_positive(&surface[SURFACE_ANISOTROPY]) ? GESSO_MATERIAL_ANISOTROPY : 0) |
           (may_be_positive(&surface[SURFACE_IRIDESCENCE]) ? GESSO_MATERIAL_IRIDESCENCE : 0) |
           (may_be_positive(&surface[SURFACE_DISPERSION]) && refracts ? GESSO_MATERIAL_DISPERSION : 0) |
           (may_be_positive(&surface[SURFACE_DIFFUSE_TRANSMISSION]) ? GESSO_MATERIAL_DIFFUSE_TRANSMISSION : 0);
}

bool graph_extras_use(const material_graph *self, surface_input input)
{
    static const uint32_t users[SURFACE_INPUTS] = {
        [SURFACE_ANISOTROPY] = GESSO_MATERIAL_ANISOTROPY,
        [SURFACE_ANISOTROPY_DIRECTION] = GESSO_MATERIAL_ANISOTROPY,
        [SURFACE_ANISOTROPY_ROTATION] = GESSO_MATERIAL_ANISOTROPY,
        [SURFACE_IRIDESCENCE] = GESSO_MATERIAL_IRIDESCENCE,
        [SURFACE_IRIDESCENCE_IOR] = GESSO_MATERIAL_IRIDESCENCE,
        [SURFACE_IRIDESCENCE_THICKNESS] = GESSO_MATERIAL_IRIDESCENCE,
        [SURFACE_DISPERSION] = GESSO_MATERIAL_DISPERSION,
        [SURFACE_DIFFUSE_TRANSMISSION] = GESSO_MATERIAL_DIFFUSE_TRANSMISSION,
        [SURFACE_DIFFUSE_TRANSMISSION_COLOR] = GESSO_MATERIAL_DIFFUSE_TRANSMISSION,

        /* Light that is transmitted diffusely may enter a volume, too. */
        [SURFACE_THICKNESS] = GESSO_MATERIAL_DIFFUSE_TRANSMISSION,
        [SURFACE_ATTENUATION_COLOR] = GESSO_MATERIAL_DIFFUSE_TRANSMISSION,
        [SURFACE_ATTENUATION_DISTANCE] = GESSO_MATERIAL_DIFFUSE_TRANSMISSION,
    };
    return graph_extra_features(self) & users[input];
}

bool graph_uses(const material_graph *self, surface_input input)
{
    if (self->unlit)
        return input == SURFACE_EMISSION;
    return input < SURFACE_CLEARCOAT ||
           graph_features(self) & (input < SURFACE_SHEEN_COLOR    ? GESSO_MATERIAL_CLEARCOAT
                                   : input < SURFACE_TRANSMISSION ? GESSO_MATERIAL_SHEEN
                                                                  : GESSO_MATERIAL_TRANSMISSION);
}

bool graph_emits(const material_graph *self)
{
    return !self->gives_no_light && may_be_positive(&self->surface[SURFACE_EMISSION]);
}
