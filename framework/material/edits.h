/* Applies the inputs of the principled surface that a profile sets under `materials`. */
#ifndef MATERIAL_EDITS_H
#define MATERIAL_EDITS_H

#include "colormgmt/gamut.h"
#include "framework/material/graph.h"
#include "framework/profile/keys.h"

/* The input of a scene's material that one of the principled surface's is, unless that is the alpha. */
material_input_kind material_input_of(surface_input input);

/* Each input replaces the material's factor, so an image still multiplies it. `to_rec709` is from the keys' colours. */
void material_edit(scene_material *material, const surface_keys *keys, color_matrix to_rec709);

/* In a graph, each input replaces whatever was linked to it. The strengths of normal maps don't apply. */
void material_edit_graph(material_graph *graph, const surface_keys *keys);

/* The numbers that would leave a material as it is. None of the keys has a node. */
surface_keys material_describe(const scene_material *source, color_matrix from_rec709);

#endif
