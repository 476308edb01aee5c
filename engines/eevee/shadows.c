#include "engines/eevee/shadows.h"

#include <stdlib.h>

/* A tile sees this many texels more than it must on each side, for the filter. */
#define GUARD 3.0F
#define WIDEST_SPOT 0.5F /* The cosine of a half angle, past which a spot has six tiles. */
#define CASCADE_RATIO 3.0F

enum { LEAST_SIDE = 48, LEAST_WIDTH = 4096 };

typedef struct {
    const context *ctx;
    gesso_view *views;
    uint32_t count;
    uint32_t side, across, top, first; /* Of the tiles of the kind of light that is being placed. */
    uint32_t width, height;
} layout;

static gesso_view *add_view(layout *self, vec position, const basis *axes)
{
    uint32_t place = self->count - self->first, x = place % self->across * self->side,
             y = self->top + place / self->across * self->side;
    self->width = self->width > x + self->side ? self->width : x + self->side;
    self->height = y + self->side;
    gesso_view *view = &self->views[self->count++];
    *view = (gesso_view){{position[0], position[1], position[2]},
                         {axes->z[0], axes->z[1], axes->z[2]},
                         {-axes->y[0], -axes->y[1], -axes->y[2]},
                         .tile = {x, y, self->side}};
    return view;
}

/* Lamps ----------------------------------------------------------------------------------------------------------- */

static uint32_t lamp_tiles(const light *lamp)
{
    return lamp->direction[3] == GESSO_SPOT && -lamp->cone_offset / lamp->cone_scale >= WIDEST_SPOT ? 1 : 6;
}

static void place_lamp(layout *self, light *lamp)
{
    uint32_t tiles = lamp_tiles(lamp);
    float side = (float)self->side,
          cosine = tiles == 1 ? least(-lamp->cone_offset / lamp->cone_scale, 0.9999F) : sqrtf(0.5F);
    float guard = GUARD + (lamp->color[3] > 0 ? side / 6 : 0); /* For the widest penumbra of shadow.glsl. */
    float zoom = (side / 2 - guard) * cosine / sqrtf(1 - cosine * cosine);
    float far = least(light_range(lamp), 1e9F), near = clamp(lamp->color[3], least(1e-3F, 1e-4F * far), far / 2);
    lamp->shadow_side = side;
    lamp->shadow_zoom = tiles == 1 ? zoom : -zoom;
    lamp->first_tile = (float)self->count;
    lamp->tiles_across = (float)self->across;
    lamp->depth_terms[1] = -near / (far - near);
    lamp->depth_terms[0] = near - lamp->depth_terms[1] * near;
    for (int face = 0; face < (int)tiles; face++) {
        basis axes = basis_around(tiles == 1 ? lamp->direction : face_direction(face));
        gesso_view *view = add_view(self, lamp->position, &axes);
        view->fov = 2 * atanf(side / 2 / zoom);
        view->clip_start = near;
        view->clip_end = far;
    }
}

/* Suns ------------------------------------------------------------------------------------------------------------ */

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

static struct cascade add_cascade(layout *self, const basis *axes, box casters, vec center, float width)
{
    float texel = width / ((float)self->side - 2 * GUARD - 2), half = (float)self->side / 2;
    float step = stepped(most(casters.high[2] - casters.low[2], width / 16)) / 8,
          start = (floorf(casters.low[2] / step) - 1) * step, depth = 11 * step;
    vec cell = {roundf(center[0] / texel), roundf(center[1] / texel)};
    gesso_view *view = add_view(self, out_of_basis(axes, cell * texel + (vec){0, 0, start}), axes);
    view->height = (float)self->side * texel;
    view->clip_end = depth;
    return (struct cascade){{half - cell[0], half - cell[1], 1 + start / depth},
                            1 / texel,
                            -1 / depth,
                            {(float)view->tile[0], (float)view->tile[1]}};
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

/* The last cascade holds the whole scene. Finer ones come where the camera is near enough to need them. */
static void place_sun(layout *self, light *sun)
{
    const context *ctx = self->ctx;
    basis axes = basis_around(sun->direction);
    box casters = seen_from(ctx, &axes);
    float whole = stepped(most(casters.high[0] - casters.low[0], casters.high[1] - casters.low[1])), nearest = INFINITY;
    for (uint32_t i = 0; i < ctx->instance_count; i++)
        nearest = least(nearest, box_distance(ctx->boxes[i], ctx->eye));
    float distance = 4 * exp2f(floorf(log2f(clamp(nearest, 0.25F, 1e18F))));
    float ratio =
        most(CASCADE_RATIO, exp2f(roundf(log2f(whole / view_sphere(ctx, distance)[3]) / (MOST_CASCADES - 1))));
    int count = 0;
    for (float finer = 0; count < MOST_CASCADES - 1; count++) {
        vec sphere = view_sphere(ctx, distance);
        if (sphere[3] > whole / 2 || sphere[3] < 1.5F * finer)
            break;
        sun->cascades[count] = add_cascade(self, &axes, casters, into_basis(&axes, sphere), finer = sphere[3]);
        distance *= least(ratio, 6);
    }
    sun->cascades[count] = add_cascade(self, &axes, casters, (casters.low + casters.high) / 2, whole);
    sun->cascades[count].offset[3] = 1;
    sun->shadow_side = (float)self->side;
}

/* A sun's texels are about as fine as pixels, so that its filter also smooths the edge on the screen. */
static void place_all(layout *self, lights *lit)
{
    const gesso_frame_info *info = self->ctx->drw->info(self->ctx->frame);
    float detail = (float)context_param(self->ctx, "shadow_detail"), tiles = 0, suns = 0;
    const float sizes[] = {least(2048 * detail, 8192),
                           clamp(detail * (float)(info->width + info->height), 512 * detail, 6144)};
    for (const light *each = lit->all; each < lit->all + lit->count; each++) {
        suns += each->direction[3] == GESSO_DIRECTIONAL ? each->shadow_side : 0;
        tiles += each->direction[3] == GESSO_DIRECTIONAL ? 0 : each->shadow_side * (float)lamp_tiles(each);
    }
    for (int is_sun = 0; is_sun < 2; is_sun++) {
        float size = sizes[is_sun];
        self->side = (uint32_t)most(is_sun ? size / ceilf(sqrtf(most(suns, 2) / 2)) : size / sqrtf(most(tiles, 8) / 2),
                                    LEAST_SIDE);
        self->across = (uint32_t)most(2 * size, LEAST_WIDTH) / self->side;
        self->top = self->height;
        self->first = self->count;
        for (light *each = lit->all; each < lit->all + lit->count; each++)
            if (each->shadow_side > 0 && (each->direction[3] == GESSO_DIRECTIONAL) == is_sun)
                (is_sun ? place_sun : place_lamp)(self, each);
    }
}

void shadows_update(shadows *self, const context *ctx, lights *lit)
{
    layout plan = {ctx, context_allocate(ctx, 6 * (size_t)lit->count, sizeof(gesso_view)), .width = 1};
    if (!plan.views)
        return;
    place_all(&plan, lit);
    if (!self->atlas.id || plan.width > self->width || plan.height > self->height) {
        *self = (shadows){self->atlas, plan.width, plan.height ? plan.height : 1};
        context_replace(ctx, &self->atlas, (gesso_texture_desc){GESSO_DEPTH, self->width, self->height});
    }
    ctx->drw->draw_shadows(ctx->frame, &(gesso_shadows_desc){self->atlas,
                                                             {ctx->anchor[0], ctx->anchor[1], ctx->anchor[2]},
                                                             plan.views,
                                                             plan.count,
                                                             GESSO_SHADOWS_THROUGH_GLASS});
    free(plan.views);
}
