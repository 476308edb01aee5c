/* Sorting in space. */
#ifndef DRW_MORTON_H
#define DRW_MORTON_H

#include "drw/mesh.h"

/* The indices of a mesh's elements along a Morton curve through their first corners. The caller frees them. */
uint32_t *drw_morton_order(const drw_mesh_desc *desc);

#endif
