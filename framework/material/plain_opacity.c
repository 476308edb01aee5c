#include "framework/material/plain_opacity.h"

#include <math.h>

enum { ALPHA = 3 };

static const graph_node *node_of(const material_graph *graph, const graph_link *link)
{
    return link->node == GRAPH_CONSTANT ? NULL : &g_array_index(graph->nodes, graph_node, link->node);
}

static bool read_coordinates(const material_graph *graph, const graph_link *link, drw_plain_opacity *plain)
{
    const graph_node *node = link->type == SOCKET_FLOAT ? NULL : node_of(graph, link);
    plain->uv_rows[0][0] = plain->uv_rows[1][1] = 1;
    if (node && node->kind == NODE_UV_TRANSFORM) {
        const graph_link *in = node->inputs;
        if (in[0].type == SOCKET_FLOAT || node_of(graph, &in[1]) || node_of(graph, &in[2]) || node_of(graph, &in[3]))
            return false;
        double c = cos(in[2].value[0] * G_PI / 180), s = sin(in[2].value[0] * G_PI / 180);
        const double rows[] = {c * in[3].value[0],  s * in[3].value[1], in[1].value[0],
                               -s * in[3].value[0], c * in[3].value[1], in[1].value[1]};
        for (int i = 0; i < 6; i++)
            plain->uv_rows[i / 3][i % 3] = (float)rows[i];
        node = node_of(graph, &in[0]);
    }
    plain->uv_set = node && node->mode == GEOMETRY_SECOND_UV;
    return node && node->kind == NODE_GEOMETRY && (node->mode == GEOMETRY_UV || node->mode == GEOMETRY_SECOND_UV);
}

static bool read_product(const material_graph *graph, const graph_link *link, drw_plain_opacity *plain,
                         const graph_image **image, int depth)
{
    const graph_node *node = node_of(graph, link);
    if (!node)
        return plain->factor *= (float)link->value[0], true;
    if (node->kind == NODE_MATH && node->mode == MATH_MULTIPLY && depth > 0)
        return read_product(graph, &node->inputs[0], plain, image, depth - 1) &&
               read_product(graph, &node->inputs[1], plain, image, depth - 1);
    if (node->kind == NODE_VERTEX_COLOR && link->first == ALPHA && !plain->vertex_alpha)
        return plain->vertex_alpha = true;
    if (node->kind != NODE_IMAGE || link->first != ALPHA || *image)
        return false;
    *image = &node->image;
    plain->flags = node->image.flags;
    return read_coordinates(graph, &node->inputs[0], plain);
}

drw_plain_opacity graph_plain_opacity(const material_graph *graph, const graph_image **image)
{
    drw_plain_opacity plain = {.factor = 1, .cutoff = -1};
    const graph_link *link = &graph->surface[SURFACE_ALPHA];
    const graph_node *node = node_of(graph, link);
    if (node && node->kind == NODE_MATH && node->mode == MATH_AT_LEAST && !node_of(graph, &node->inputs[1]) &&
        node->inputs[1].value[0] >= 0) {
        plain.cutoff = (float)node->inputs[1].value[0];
        link = &node->inputs[0];
    }
    *image = NULL;
    plain.known = read_product(graph, link, &plain, image, 3);
    return plain;
}
