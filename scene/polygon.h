/*
 * Cuts a polygon into triangles, by clipping ears in the plane that fits it best: Meisters, "Polygons Have Ears", 1975.
 * It may be concave, and may touch itself, as one does whose holes are joined to its outline.
 */
#ifndef SCENE_POLYGON_H
#define SCENE_POLYGON_H

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

G_BEGIN_DECLS

/*
 * `corners` has three floats for each of `count` corners, of which there are at least 3. `triangles` gets 3 * (count -
 * 2) numbers of corners, which wind as the polygon does. A convex polygon becomes a fan around its first corner.
 */
void polygon_triangulate(const float *corners, size_t count, uint32_t *triangles);

G_END_DECLS

#endif
