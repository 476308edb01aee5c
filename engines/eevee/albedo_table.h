/* How much of uniform light each lobe reflects, by the cosine of the view across and the roughness down. */
#ifndef EEVEE_ALBEDO_TABLE_H
#define EEVEE_ALBEDO_TABLE_H

#include "engines/eevee/reflection_map.h"

/* Puts it into the atlas: GGX's factors of the reflectance head on and at the edge, then the sheen's. */
void albedo_table_write(vec *atlas);

#endif
