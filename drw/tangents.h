/* Tangents for a mesh that has none, as MikkTSpace finds them for triangles. */
#ifndef DRW_TANGENTS_H
#define DRW_TANGENTS_H

#include "drw/mesh.h"

/* For each vertex, along the u of one set of texture coordinates. It needs normals. The caller frees them. */
drw_tangent *drw_find_tangents(const drw_mesh_desc *desc, int uv_set);

#endif
