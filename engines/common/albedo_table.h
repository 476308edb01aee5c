/* How much of uniform light each lobe reflects, by the cosine of the view across and the roughness down. */
#ifndef COMMON_ALBEDO_TABLE_H
#define COMMON_ALBEDO_TABLE_H

#include "engines/common/vector.h"

enum { ALBEDO_SIDE = 32 };

/* GGX's factors of the reflectance head on and at the edge, then the sheen's. Rows are `stride` elements apart. */
void albedo_table_write(vec *table, int stride);

#endif
