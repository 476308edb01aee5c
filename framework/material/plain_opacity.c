#include "framework/material/plain_opacity.h"

#include <math.h>

enum {
    ALPHA = 3,             /* Its place among a node's four numbers. */
    MAX_PRODUCT_DEPTH = 3, /* How many nested multiplications are followed. */
};

/* Returns the node that feeds a link, or NULL for a constant. */

static const graph_node *node_of(const material_graph *graph, const graph_link *link)
{
    return link->node == GRAPH_CONSTANT ? NULL : &g_array_index(graph->nodes, graph_node, link->node);
}

/* Matches an image's coordinates: one of the mesh's two sets, optionally through a constant uv_transform. */
static bool read_coordinates(const material_graph *graph, const graph_link *link, drw_plain_opacity *plain)
{
    enum { UV, OFFSET, ROTATION, SCALE };
    const graph_node *node = link->type == SOCKET_FLOAT ? NULL : node_of(graph, link);
    plain->uv_rows[0][0] = 1;
    plain->uv_rows[1][1] = 1;
    if (node && node->kind == NODE_UV_TRANSFORM) {
        const graph_link *in = node->inputs;
        bool varies = node_of(graph, &in[OFFSET]) || node_of(graph, &in[ROTATION]) || node_of(graph, &in[SCALE]);
        if (in[UV].type == SOCKET_FLOAT || varies)
            return false;
        const double *scale = in[SCALE].value, *offset = in[OFFSET].value;
        double angle = in[ROTATION].value[0] * G_PI / 180;
        double c = cos(angle), s = sin(angle);
        const double rows[] = {c * scale[0], s * scale[1], offset[0], -s * scale[0], c * scale[1], offset[1]};
        for (int i = 0; i < 6; i++)
            plain->uv_rows[i / 3][i % 3] = (float)rows[i];
        node = node_of(graph, &in[UV]);
    }
    plain->uv_set = node && node->mode == GEOMETRY_SECOND_UV;
    return node && node->kind == NODE_GEOMETRY && (node->mode == GEOMETRY_UV || node->mode == GEOMETRY_SECOND_UV);
}

/* Matches a product of constants, at most one vertex alpha, and at most one image's alpha. */
static bool read_product(const material_graph *graph, const graph_link *link, drw_plain_opacity *plain,
                         const graph_image **image, int depth)
{
    const graph_node *node = node_of(graph, link);
    if (!node) {
        plain->factor *= (float)link->value[0];
        return true;
    }
    if (node->kind == NODE_MATH && node->mode == MATH_MULTIPLY && depth > 0)
        return read_product(graph, &node->inputs[0], plain, image, depth - 1) &&
               read_product(graph, &node->inputs[1], plain, image, depth - 1);
    if (node->kind == NODE_VERTEX_COLOR && link->first == ALPHA && !plain->vertex_alpha) {
        plain->vertex_alpha = true;
        return true;
    }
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
    bool is_comparison = node && node->kind == NODE_MATH && node->mode == MATH_AT_LEAST;
    bool has_constant_cutoff = is_comparison && !node_of(graph, &node->inputs[1]) && node->inputs[1].value[0] >= 0;
    if (has_constant_cutoff) {
        plain.cutoff = (float)node->inputs[1].value[0];
        link = &node->inputs[0];
    }
    *image = NULL;
    plain.known = read_product(graph, link, &plain, image, MAX_PRODUCT_DEPTH);
    return plain;
}
