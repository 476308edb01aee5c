/* Reads one of a profile's `graphs`. */
#ifndef MATERIAL_FROM_YAML_H
#define MATERIAL_FROM_YAML_H

#include "colormgmt/working.h"
#include "framework/material/graph.h"
#include "framework/profile/tree.h"

/* The graph borrows from the tree. Errors have their line. */
material_graph *graph_from_yaml(tree *nodes, const color_working *space, GError **error);

#endif
