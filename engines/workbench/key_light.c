#include "engines/workbench/key_light.h"

/* The texels of the input `cascades`. */
typedef struct {
    vec across; /* The light's x axis, and then the side of a tile. */
    vec down;   /* Its y axis. */
    cascade each[MOST_CASCADES];
} cascade_table;

/* The frame's width plus its height, which makes texels a little finer than pixels. */
static uint32_t tile_side(const context *ctx)
{
    enum { MIN_DEFAULT_SIDE = 512, MIN_SIDE = 64, MAX_SIDE = 4096 };
    const uint32_t *size = ctx->drw->info(ctx->frame)->frame_size;
    float default_side = most((float)(size[0] + size[1]), MIN_DEFAULT_SIDE);
    return (uint32_t)clamp((float)context_param(ctx, "shadow_detail") * default_side, MIN_SIDE, MAX_SIDE);
}

static void reserve_atlas(key_light *self, const context *ctx, uint32_t width, uint32_t height)
{
    if (width <= self->atlas_size[0] && height <= self->atlas_size[1])
        return;
    self->atlas_size[0] = width;
    self->atlas_size[1] = height;
    context_replace(ctx, &self->atlas, (gesso_texture_desc){GESSO_DEPTH, width, height});
}

static void draw_maps(key_light *self, const context *ctx, cascade_table *table)
{
    gesso_view views[MOST_CASCADES];
    basis axes = basis_around(-self->to_key);
    uint32_t side = tile_side(ctx);
    uint32_t count = cascades_fit(ctx, axes.z, side, views, table->each);
    table->across = with_last(axes.x, (float)side);
    table->down = axes.y;
    for (uint32_t i = 0; i < count; i++) {
        cascade *own = &table->each[i];
        uint32_t left = i % 2 * side;
        uint32_t top = i / 2 * side;
        views[i].tile[0] = left;
        views[i].tile[1] = top;
        views[i].tile[2] = side;
        own->corner[0] = (float)left;
        own->corner[1] = (float)top;

        /* The shaders' positions count from the camera, and not from the anchor. */
        own->offset += into_basis(&axes, ctx->eye) * (vec){own->scale, own->scale, own->depth_scale};
    }
    reserve_atlas(self, ctx, count > 1 ? 2 * side : side, count > 2 ? 2 * side : side);
    ctx->drw->draw_shadows(
        ctx->frame, &(gesso_shadows_desc){self->atlas, {ctx->anchor[0], ctx->anchor[1], ctx->anchor[2]}, views, count});
}

void key_light_update(key_light *self, const context *ctx)
{
    float azimuth = (float)fmod(context_param(ctx, "light_azimuth"), 360) * PI / 180;
    float elevation = (float)context_param(ctx, "light_elevation") * PI / 180;
    self->to_key = (vec){sinf(azimuth) * cosf(elevation), sinf(elevation), cosf(azimuth) * cosf(elevation)};

    cascade_table table = {0};
    if (context_param(ctx, "shadows"))
        draw_maps(self, ctx, &table);
    else
        reserve_atlas(self, ctx, 1, 1);
    context_replace(ctx, &self->cascades, (gesso_texture_desc){GESSO_RGBA32F, sizeof table / sizeof(vec), 1, &table});
}
