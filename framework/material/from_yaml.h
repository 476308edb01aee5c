/*
 * Builds a material graph from one entry of a profile's `graphs`, in the syntax of docs/materials.md.
 *
 * node_map.c visits the YAML nodes and detects cycles. Each is parsed against its row of the table in nodes.c, and
 * joins the graph when another node links to it. The one surface node sets the graph's surface inputs.
 */
#ifndef MATERIAL_FROM_YAML_H
#define MATERIAL_FROM_YAML_H

#include "colormgmt/working.h"
#include "framework/material/graph.h"
#include "framework/profile/tree.h"

/* The graph borrows text from the tree. Hex colours are converted to `space`. An error gives the file and line. */
material_graph *graph_from_yaml(tree *nodes, const color_working *space, GError **error);

#endif
