#include "engines/eevee/shadows.h"

#include <stdlib.h>

#define WIDEST_SPOT 0.5F /* The cosine of a half angle, past which a spot has six tiles. */

enum { LEAST_SIDE = 48, LEAST_WIDTH = 4096 };

typedef struct {
    const context *ctx;
    gesso_view *views;
    uint32_t count;
    uint32_t side, across, top, first; /* Of the tiles of the kind of light that is being placed. */
    uint32_t width, height;
} layout;

/* Gives the next view its place in the atlas. */
static gesso_view *take_tile(layout *self)
{
    uint32_t place = self->count - self->first, x = place % self->across * self->side,
             y = self->top + place / self->across * self->side;
    self->width = self->width > x + self->side ? self->width : x + self->side;
    self->height = y + self->side;
    gesso_view *view = &self->views[self->count++];
    view->tile[0] = x, view->tile[1] = y, view->tile[2] = self->side;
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
    float guard = SHADOW_GUARD + (lamp->color[3] > 0 ? side / 6 : 0); /* For the widest penumbra of shadow.glsl. */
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
        self->views[self->count] = view_along(lamp->position, &axes);
        gesso_view *view = take_tile(self);
        view->fov = 2 * atanf(side / 2 / zoom);
        view->clip_start = near;
        view->clip_end = far;
    }
}

/* Suns ------------------------------------------------------------------------------------------------------------ */

static void place_sun(layout *self, light *sun)
{
    uint32_t count = cascades_fit(self->ctx, sun->direction, self->side, self->views + self->count, sun->cascades);
    for (uint32_t i = 0; i < count; i++) {
        const gesso_view *view = take_tile(self);
        sun->cascades[i].corner[0] = (float)view->tile[0];
        sun->cascades[i].corner[1] = (float)view->tile[1];
    }
    sun->shadow_side = (float)self->side;
}

/* A sun's texels are about as fine as pixels, so that its filter also smooths the edge on the screen. */
static void place_all(layout *self, lights *lit)
{
    const gesso_frame_info *info = self->ctx->drw->info(self->ctx->frame);
    float detail = (float)context_param(self->ctx, "shadow_detail"), tiles = 0, suns = 0;
    const float sizes[] = {least(2048 * detail, 8192),
                           clamp(detail * (float)(info->frame_size[0] + info->frame_size[1]), 512 * detail, 6144)};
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
