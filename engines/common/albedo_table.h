/*
 * A table of directional albedos: how much of uniform light each lobe of the BRDF reflects. The view's cosine runs
 * across it from 0 to 1, and the roughness down. It is integrated numerically, like the second half of the split sum in
 * Karis, "Real Shading in Unreal Engine 4", 2013.
 */
#ifndef COMMON_ALBEDO_TABLE_H
#define COMMON_ALBEDO_TABLE_H

#include "engines/common/vector.h"

enum { ALBEDO_SIDE = 32 };

/* An entry (a, b, c) says that GGX's albedo is a f0 + b f90, and the sheen's is c. Rows are `stride` entries apart. */
void albedo_table_write(vec *table, int stride);

#endif
