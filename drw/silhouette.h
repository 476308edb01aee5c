/* The area that some instances cover in a view, whatever lies before them. */
#ifndef DRW_SILHOUETTE_H
#define DRW_SILHOUETTE_H

#include "drw/geometry.h"
#include "drw/view.h"

/*
 * In pixels, for a view in the world. What is outside the view counts too, up to one frame's size away. Every triangle
 * is taken for opaque and two-sided.
 */
double drw_silhouette_area(const drw_view *view, const drw_instance *const *instances, size_t count);

#endif
