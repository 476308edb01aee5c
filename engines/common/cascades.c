#include "engines/common/cascades.h"

#define CASCADE_RATIO 3.0F

gesso_view view_along(vec position, const basis *axes)
{
    return (gesso_view){{position[0], position[1], position[2]},
                        {axes->z[0], axes->z[1], axes->z[2]},
                        {-axes->y[0], -axes->y[1], -axes->y[2]}};
}

/* Around all instances, along the light's axes. */
static box seen_from(const context *ctx, const basis *axes)
{
    const basis sizes = {absolute(axes->x), absolute(axes->y), absolute(axes->z)};
    box all = ctx->instance_count ? NO_BOX : (box){0};
    for (const box *each = ctx->boxes; each < ctx->boxes + ctx->instance_count; each++) {
        vec center = into_basis(axes, (each->low + each->high) / 2),
            extent = into_basis(&sizes, (each->high - each->low) / 2);
        all = box_union(all, (box){center - extent, center + extent});
    }
    return all;
}

/* Sizes come in steps, and a map moves by whole texels, so that edges don't crawl. */
static float stepped(float size)
{
    return exp2f(ceilf(4 * log2f(most(size, 1e-6F))) / 4);
}

static cascade fit_one(const basis *axes, box casters, vec center, float width, float side, gesso_view *view)
{
    float texel = width / (side - 2 * SHADOW_GUARD - 2), half = side / 2;
    float step = stepped(most(casters.high[2] - casters.low[2], width / 16)) / 8,
          start = (floorf(casters.low[2] / step) - 1) * step, depth = 11 * step;
    vec cell = {roundf(center[0] / texel), roundf(center[1] / texel)};
    *view = view_along(out_of_basis(axes, cell * texel + (vec){0, 0, start}), axes);
    view->height = side * texel;
    view->clip_end = depth;
    return (cascade){{half - cell[0], half - cell[1], 1 + start / depth}, 1 / texel, -1 / depth};
}

/* Around what the camera sees up to a distance. Its last number is its diameter, which turning doesn't change. */
static vec view_sphere(const context *ctx, float distance)
{
    const gesso_frame_info *info = ctx->drw->info(ctx->frame);
    const float *window = info->window;
    float spread = info->perspective ? distance : 1,
          corner = spread * hypotf(window[1] - window[0], window[3] - window[2]) / 2;
    vec aside =
        (vec_from(info->axes[0]) * (window[0] + window[1]) + vec_from(info->axes[1]) * (window[2] + window[3])) *
        (spread / 2);
    vec end = aside - vec_from(info->axes[2]) * distance;
    if (!info->perspective)
        return with_last(ctx->eye + (aside + end) / 2, stepped(hypotf(2 * corner, distance)));
    float part = least(0.5F + 0.5F * corner * corner / (distance * distance), 1);
    return with_last(ctx->eye + end * part,
                     stepped(2 * most(hypotf(corner, length(end) * (1 - part)), length(end) * part)));
}

uint32_t cascades_fit(const context *ctx, vec direction, uint32_t side, gesso_view *views, cascade *cascades)
{
    basis axes = basis_around(direction);
    box casters = seen_from(ctx, &axes);
    float whole = stepped(most(casters.high[0] - casters.low[0], casters.high[1] - casters.low[1])), nearest = INFINITY;
    for (uint32_t i = 0; i < ctx->instance_count; i++)
        nearest = least(nearest, box_distance(ctx->boxes[i], ctx->eye));
    float distance = 4 * exp2f(floorf(log2f(clamp(nearest, 0.25F, 1e18F))));
    float ratio =
        most(CASCADE_RATIO, exp2f(roundf(log2f(whole / view_sphere(ctx, distance)[3]) / (MOST_CASCADES - 1))));
    uint32_t count = 0;
    for (float finer = 0; count < MOST_CASCADES - 1; count++) {
        vec sphere = view_sphere(ctx, distance);
        if (sphere[3] > whole / 2 || sphere[3] < 1.5F * finer)
            break;
        cascades[count] =
            fit_one(&axes, casters, into_basis(&axes, sphere), finer = sphere[3], (float)side, &views[count]);
        distance *= least(ratio, 6);
    }
    cascades[count] = fit_one(&axes, casters, (casters.low + casters.high) / 2, whole, (float)side, &views[count]);
    cascades[count].offset[3] = 1;
    return count + 1;
}
