/* Turns a scene file's material into a graph. */
#ifndef MATERIAL_FROM_SCENE_H
#define MATERIAL_FROM_SCENE_H

#include "colormgmt/gamut.h"
#include "framework/material/graph.h"
#include "scene/scene.h"

material_graph *graph_from_scene(const scene *source, const scene_material *material, bool with_vertex_colors,
                                 color_matrix from_rec709);

#endif
