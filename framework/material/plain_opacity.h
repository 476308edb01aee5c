/* Recognises the form of opacity that every glTF material has. */
#ifndef MATERIAL_PLAIN_OPACITY_H
#define MATERIAL_PLAIN_OPACITY_H

#include "framework/material/graph.h"

/* It leaves the image for the caller to find, from `image`, which may become NULL. */
drw_plain_opacity graph_plain_opacity(const material_graph *graph, const graph_image **image);

#endif
