/*
 * Recognises an alpha that is simple enough for the CPU rasteriser to compute without running a shader.
 *
 * Every glTF material's alpha has this form: a constant, times the vertex colour's alpha, times one image's alpha,
 * optionally compared with a cutoff. This file matches the nodes that feed a graph's alpha against that pattern.
 */
#ifndef MATERIAL_PLAIN_OPACITY_H
#define MATERIAL_PLAIN_OPACITY_H

#include "framework/material/graph.h"

/* The result's `known` is false if the alpha has another form. `*image` is set to the image that the alpha reads, or
 * NULL. The caller decodes that image, and stores it in the result's `image`. */
drw_plain_opacity graph_plain_opacity(const material_graph *graph, const graph_image **image);

#endif
