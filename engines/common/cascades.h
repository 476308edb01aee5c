/* The views through which a directional light's shadow maps are drawn. */
#ifndef COMMON_CASCADES_H
#define COMMON_CASCADES_H

#include "engines/common/context.h"

enum { MOST_CASCADES = 4 };

/* A tile sees this many texels more than it must on each side, for the filter. */
#define SHADOW_GUARD 3.0F

/* From a point, counted from the anchor and along basis_around the light's direction, to its tile. */
typedef struct {
    vec offset; /* To texels and depth. Then whether it is the last. */
    float scale, depth_scale, corner[2];
} cascade;

/* It looks along the third axis, and its texels count along the other two. */
gesso_view view_along(vec position, const basis *axes);

/*
 * Returns how many it made, for tiles of this side, which the caller places. The last holds the whole scene. Finer ones
 * come where the camera is near enough to need them.
 */
uint32_t cascades_fit(const context *ctx, vec direction, uint32_t side, gesso_view *views, cascade *cascades);

#endif
