/*
 * Cascaded shadow maps for a directional light: orthographic views that cover ever more of the camera's frustum. They
 * are fitted to spheres and snapped to texels, after Valient, "Stable Rendering of Cascaded Shadow Maps", 2008.
 */
#ifndef COMMON_CASCADES_H
#define COMMON_CASCADES_H

#include "engines/common/context.h"

enum { MOST_CASCADES = 4 };

/* A tile sees this many texels more than it must on each side, for the filter. */
#define SHADOW_GUARD 3.0F

/*
 * Takes a point in light space to its texel and depth in a tile: scale it, and add the offset. Light space counts from
 * the context's anchor, along basis_around(direction). Shaders read this as two vec4.
 */
typedef struct {
    vec offset;               /* Its last number is 1 in the last cascade, and else 0. */
    float scale, depth_scale; /* For x and y, and for z. */
    float corner[2];          /* Of the tile in the atlas. The caller sets it. */
} cascade;

/* A view that looks along `axes->z`. Its columns and rows count along x and y. */
gesso_view view_along(vec position, const basis *axes);

/*
 * Fills in up to MOST_CASCADES views and cascades for tiles of `side` texels, and returns their number. The last holds
 * the whole scene. Finer ones come before it if the camera is near enough to need them. The caller places the tiles.
 */
uint32_t cascades_fit(const context *ctx, vec direction, uint32_t side, gesso_view *views, cascade *cascades);

#endif
