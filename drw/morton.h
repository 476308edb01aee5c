/*
 * Sorts a mesh's elements along a Morton (Z-order) curve, so that neighbours in the order are near in space. It is a
 * radix sort of 30-bit codes, in three digits.
 */
#ifndef DRW_MORTON_H
#define DRW_MORTON_H

#include "drw/mesh.h"

/* The indices of a mesh's elements along a Morton curve through their first corners. The caller frees them. */
uint32_t *drw_morton_order(const drw_mesh_desc *desc);

#endif
