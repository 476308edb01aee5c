/*
 * Tangents for a triangle mesh that has none, as MikkTSpace finds them (Mikkelsen, "Simulation of Wrinkled Surfaces
 * Revisited", 2008). Equal vertices are welded. Each then sums its triangles' tangents, weighted by the angle at its
 * corner, with a separate sum for triangles whose texture is mirrored.
 */
#ifndef DRW_TANGENTS_H
#define DRW_TANGENTS_H

#include "drw/mesh.h"

/*
 * A tangent for each vertex, along u of one set of texture coordinates. The mesh needs normals. The caller frees them.
 */
drw_tangent *drw_find_tangents(const drw_mesh_desc *desc, int uv_set);

#endif
