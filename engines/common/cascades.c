#include "engines/common/cascades.h"

/* Each cascade reaches between these many times as far as the one before it. */
#define MIN_DISTANCE_RATIO 3.0F
#define MAX_DISTANCE_RATIO 6.0F

/* A cascade is made only if it is at least this many times as wide as the one before it. */
#define MIN_WIDTH_RATIO 1.5F

typedef struct {
    vec center;
    float diameter;
} sphere;

gesso_view view_along(vec position, const basis *axes)
{
    return (gesso_view){{position[0], position[1], position[2]},
                        {axes->z[0], axes->z[1], axes->z[2]},
                        {-axes->y[0], -axes->y[1], -axes->y[2]}};
}

/* The box around all instances, along the light's axes. */
static box bounds_in_light_space(const context *ctx, const basis *axes)
{
    const basis absolute_axes = {absolute(axes->x), absolute(axes->y), absolute(axes->z)};
    box bounds = ctx->instance_count ? NO_BOX : (box){0};
    for (const box *each = ctx->boxes; each < ctx->boxes + ctx->instance_count; each++) {
        vec center = into_basis(axes, (each->low + each->high) / 2);
        vec extent = into_basis(&absolute_axes, (each->high - each->low) / 2);
        bounds = box_union(bounds, (box){center - extent, center + extent});
    }
    return bounds;
}

/* Rounds up to a quarter of an octave, so that a size stays the same from one frame to the next. */
static float quantize_size(float size)
{
    return exp2f(ceilf(4 * log2f(most(size, 1e-6F))) / 4);
}

/* Fits a tile of `side` texels over a square around `center`, in light space. Its depth range holds all `casters`. */
static cascade fit_cascade(const basis *axes, box casters, vec center, float width, float side, gesso_view *view)
{
    /* The tile moves by whole texels, so that edges do not crawl. That takes one more texel on each side. */
    float texel = width / (side - 2 * SHADOW_GUARD - 2);
    vec center_texel = {roundf(center[0] / texel), roundf(center[1] / texel)};

    /* The depth range moves by steps too. The casters take eight, and three more are for rounding and a margin. */
    float step = quantize_size(most(casters.high[2] - casters.low[2], width / 16)) / 8;
    float start = (floorf(casters.low[2] / step) - 1) * step;
    float depth = 11 * step;

    *view = view_along(out_of_basis(axes, center_texel * texel + (vec){0, 0, start}), axes);
    view->height = side * texel;
    view->clip_end = depth;
    return (cascade){.offset = {side / 2 - center_texel[0], side / 2 - center_texel[1], 1 + start / depth},
                     .scale = 1 / texel,
                     .depth_scale = -1 / depth};
}

/* A sphere around the camera's frustum up to a distance. Unlike a box, it keeps its size when the camera turns. */
static sphere frustum_sphere(const context *ctx, float distance)
{
    enum { LEFT, RIGHT, BOTTOM, TOP };
    const gesso_frame_info *info = ctx->drw->info(ctx->frame);
    const float *window = info->window;
    float scale = info->perspective ? distance : 1;
    float half_diagonal = scale * hypotf(window[RIGHT] - window[LEFT], window[TOP] - window[BOTTOM]) / 2;
    vec right = vec_from(info->axes[0]);
    vec up = vec_from(info->axes[1]);
    vec lens_shift = (right * (window[LEFT] + window[RIGHT]) + up * (window[BOTTOM] + window[TOP])) * (scale / 2);
    vec far_center = lens_shift - vec_from(info->axes[2]) * distance;
    if (!info->perspective)
        return (sphere){ctx->eye + (lens_shift + far_center) / 2, quantize_size(hypotf(2 * half_diagonal, distance))};

    /* The centre is as far from the eye as from the far corners, unless that would lie beyond the far plane. */
    float along = least(0.5F + 0.5F * half_diagonal * half_diagonal / (distance * distance), 1);
    float to_corner = hypotf(half_diagonal, length(far_center) * (1 - along));
    float to_eye = length(far_center) * along;
    return (sphere){ctx->eye + far_center * along, quantize_size(2 * most(to_corner, to_eye))};
}

/* How far the finest cascade reaches: a power of two, 2 to 4 times as far as the nearest instance, and at least 1 m. */
static float first_distance(const context *ctx)
{
    float nearest = INFINITY;
    for (uint32_t i = 0; i < ctx->instance_count; i++)
        nearest = least(nearest, box_distance(ctx->boxes[i], ctx->eye));
    return 4 * exp2f(floorf(log2f(clamp(nearest, 0.25F, 1e18F))));
}

uint32_t cascades_fit(const context *ctx, vec direction, uint32_t side, gesso_view *views, cascade *cascades)
{
    basis axes = basis_around(direction);
    box casters = bounds_in_light_space(ctx, &axes);
    float scene_width = quantize_size(most(casters.high[0] - casters.low[0], casters.high[1] - casters.low[1]));

    /* The splits are logarithmic, from the finest cascade to the whole scene. */
    float distance = first_distance(ctx);
    float octaves = log2f(scene_width / frustum_sphere(ctx, distance).diameter);
    float ratio = least(most(MIN_DISTANCE_RATIO, exp2f(roundf(octaves / (MOST_CASCADES - 1)))), MAX_DISTANCE_RATIO);

    uint32_t count = 0;
    float previous_width = 0;
    for (; count < MOST_CASCADES - 1; count++) {
        sphere seen = frustum_sphere(ctx, distance);
        if (seen.diameter > scene_width / 2 || seen.diameter < MIN_WIDTH_RATIO * previous_width)
            break;
        vec center = into_basis(&axes, seen.center);
        cascades[count] = fit_cascade(&axes, casters, center, seen.diameter, (float)side, &views[count]);
        previous_width = seen.diameter;
        distance *= ratio;
    }
    vec scene_center = (casters.low + casters.high) / 2;
    cascades[count] = fit_cascade(&axes, casters, scene_center, scene_width, (float)side, &views[count]);
    cascades[count].offset[3] = 1;
    return count + 1;
}
