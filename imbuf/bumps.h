/* Turns a height map into a tangent-space normal map, by central differences that wrap around its edges. */
#ifndef IMBUF_BUMPS_H
#define IMBUF_BUMPS_H

#include "imbuf/imbuf.h"

/* Whether an RGBA image lacks the blue cast of a normal map. Exporters put both kinds into a material's
 * slot for bumps. */
bool imbuf_is_height_map(const imbuf *image);

/* White is `height` texels above black. The result is RGBA bytes. */
imbuf *imbuf_normals_of_heights(const imbuf *heights, float height, GError **error);

#endif
