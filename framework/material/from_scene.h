/* Turns a scene's material into a graph: each input is its factor times its image, as glTF 2.0 defines it. */
#ifndef MATERIAL_FROM_SCENE_H
#define MATERIAL_FROM_SCENE_H

#include "colormgmt/gamut.h"
#include "framework/material/graph.h"
#include "scene/scene.h"

/* Shaders get two sets of texture coordinates from a mesh. These are the sets that a material needs there. */
typedef struct {
    int sets[2];
    bool has_more; /* It names further sets, and gets the second in their place. */
} material_uv_slots;

material_uv_slots material_find_uv_slots(const scene_material *material);

material_graph *graph_from_scene(const scene *source, const scene_material *material, bool with_vertex_colors,
                                 color_matrix from_rec709);

#endif
