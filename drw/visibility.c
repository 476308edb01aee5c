#include "drw/visibility.h"

#include "drw/raster.h"

GESSO_EMBED(gather_frag, "drw/shaders/gather.frag");

/*
 * Tiles bound the memory, whatever the size and the samples, and in software they stay in the processor's cache. The
 * viewport reaches beyond a tile, because llvmpipe has no guard band and clips slowly.
 */
enum { SOFTWARE_TILE = 1024, HARDWARE_TILE = 4096, GUARD_BAND = 2048 };

static const gesso_shader_desc hit_shader = {.name = "visibility"};

static const gesso_shader_desc gather_shader = {
    .name = "gather",
    .fragment = &gather_frag,
    .inputs = (const gesso_variable[]){{.name = "hits", .type = GESSO_IMAGE_UINT},
                                       {.name = "hit_depths", .type = GESSO_IMAGE, .flags = GESSO_NEAREST},
                                       {0}},
    .outputs = (const gesso_variable[]){{0}},
};

/* The least rectangle around the own texels of some pixels. */
static rect own_texels(const drw_pattern *pattern, rect pixels)
{
    int from[2], to[2];
    for (int axis = 0; axis < 2; axis++) {
        const int *row = pattern->texels_per_pixel[axis];
        int x0 = row[0] * pixels.x0, x1 = row[0] * (pixels.x1 - 1), y0 = row[1] * pixels.y0, y1 = row[1] * (pixels.y1 - 1);
        from[axis] = MIN(x0, x1) + MIN(y0, y1);
        to[axis] = MAX(x0, x1) + MAX(y0, y1) + 1;
    }
    return (rect){from[0], from[1], to[0], to[1]};
}

void drw_visibility_init(drw_canvas *canvas)
{
    drw_device *device = canvas->device;
    int width = canvas->desc.width, height = canvas->desc.height, most = device->software ? SOFTWARE_TILE : HARDWARE_TILE;
    rect all = rect_grow(own_texels(canvas->patterns, (rect){0, 0, width, height}), DRW_TAP_REACH, DRW_TAP_REACH);
    int tile_width = MIN(rect_width(all), most), tile_height = MIN(rect_height(all), most);
    canvas->hits = (drw_target){.colors = {drw_texture_new(device, GESSO_RG32UI, tile_width, tile_height)},
                                .depth = drw_texture_new(device, GESSO_DEPTH, tile_width, tile_height)};
    canvas->gathered = (drw_target){.colors = {drw_texture_new(device, GESSO_RGBA32UI, width, height),
                                               drw_texture_new(device, GESSO_RGBA32UI, width, height),
                                               drw_texture_new(device, GESSO_RG32F, width, height)},
                                    .depth = drw_texture_new(device, GESSO_DEPTH, width, height)};
}

bool drw_raster_hits(drw_canvas *canvas, const GArray *spans, drw_draw *draw, GError **error)
{
    drw_shader *shader = drw_host_shader(canvas, &hit_shader);
    drw_bindings lines = {0};
    if (canvas->world->has_lines && !drw_shader_bind(shader, DRW_RUN_HIT_LINES, &canvas->desc.shape, NULL, &lines, error))
        return false;
    if (!drw_shader_bind(shader, DRW_RUN_HIT_TRIANGLES, &canvas->desc.shape, NULL, &draw->bindings, error))
        return false;
    draw->state |= GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE;
    drw_raster(canvas->world, spans, draw, lines.program);
    return true;
}

/* `texels` are those that the tile holds. */
static bool raster_tile(drw_canvas *canvas, const drw_pattern *pattern, rect texels, const GArray *spans, GError **error)
{
    /* The centre of a pixel goes to the centre of its own texel, less the round's shift. */
    drw_warp warp = {.offset = {-texels.x0, -texels.y0}};
    for (int axis = 0; axis < 2; axis++) {
        const int *row = pattern->texels_per_pixel[axis];
        warp.matrix[axis][0] = row[0];
        warp.matrix[axis][1] = row[1];
        warp.offset[axis] += 0.5 * (1 - row[0] - row[1]) - pattern->shift[axis];
    }
    drw_call call;
    drw_call_init(&call, canvas, &(drw_pass){.target = canvas->hits});
    call.draw.scissor = (rect){0, 0, rect_width(texels), rect_height(texels)};
    call.draw.viewport = rect_grow(call.draw.viewport, GUARD_BAND, GUARD_BAND);
    drw_view_set_uniforms(&canvas->view, &warp, call.draw.viewport, &call.uniforms);
    canvas->device->backend->clear(canvas->device, &(drw_target){.depth = canvas->hits.depth}, NULL);
    return drw_raster_hits(canvas, spans, &call.draw, error);
}

/* Draws over the pixels whose own texel is in `owned`, which on the screen is a parallelogram. */
static bool gather_tile(drw_canvas *canvas, const drw_pattern *pattern, rect owned, rect pixels, GError **error)
{
    static const drw_command quad = {.count = 6, .placement_count = 1};
    drw_call call;
    drw_call_init(&call, canvas, &(drw_pass){.target = canvas->gathered});
    call.draw.commands = &quad;
    call.draw.scissor = pixels;
    call.draw.state = GESSO_DEPTH_WRITE;
    for (int axis = 0; axis < 2; axis++) {
        const double *row = pattern->pixels_per_texel[axis];
        double to_clip = 2.0 / (axis ? canvas->desc.height : canvas->desc.width);
        call.uniforms.quad_origin[axis] = (float)((row[0] * (owned.x0 - 0.5) + row[1] * (owned.y0 - 0.5) + 0.5) * to_clip - 1);
        call.uniforms.quad_edges[axis] = (float)(row[0] * rect_width(owned) * to_clip);
        call.uniforms.quad_edges[2 + axis] = (float)(row[1] * rect_height(owned) * to_clip);
        call.uniforms.texels_per_pixel[axis] = pattern->texels_per_pixel[axis][0];
        call.uniforms.texels_per_pixel[2 + axis] = pattern->texels_per_pixel[axis][1];
    }
    call.uniforms.first_texel[0] = owned.x0 - DRW_TAP_REACH;
    call.uniforms.first_texel[1] = owned.y0 - DRW_TAP_REACH;
    return drw_call_run(&call, canvas, drw_host_shader(canvas, &gather_shader), DRW_RUN_FULLSCREEN,
                        (drw_input[]){{.texture = canvas->hits.colors[0]}, {.texture = canvas->hits.depth}}, error);
}

/* A span's pixels include all whose filter may see it, so it matters to just the tiles that own one of those. */
static bool draw_tile(drw_canvas *canvas, const drw_pattern *pattern, rect owned, const rect *span_texels, GError **error)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(drw_span));
    rect pixels = {0}, used = {0};
    for (unsigned i = 0; i < canvas->spans->len; i++) {
        rect overlap = rect_intersect(span_texels[i], owned);
        if (rect_is_empty(overlap))
            continue;
        const drw_span *span = &g_array_index(canvas->spans, drw_span, i);
        g_array_append_vals(spans, span, 1);
        pixels = rect_union(pixels, span->pixels);
        used = rect_union(used, overlap);
    }
    return spans->len == 0 || (raster_tile(canvas, pattern, rect_grow(used, DRW_TAP_REACH, DRW_TAP_REACH), spans, error) &&
                               gather_tile(canvas, pattern, used, pixels, error));
}

bool drw_find_visibility(drw_canvas *canvas, GError **error)
{
    const drw_pattern *pattern = &canvas->patterns[canvas->round];
    drw_target results = {.colors = {canvas->gathered.colors[DRW_PREPASS]}, .depth = canvas->gathered.depth};
    canvas->device->backend->clear(canvas->device, &results, (const float[4]){1e10F, 1});

    g_autofree rect *span_texels = g_new(rect, canvas->spans->len);
    rect all = {0};
    for (unsigned i = 0; i < canvas->spans->len; i++) {
        span_texels[i] = own_texels(pattern, g_array_index(canvas->spans, drw_span, i).pixels);
        all = rect_union(all, span_texels[i]);
    }
    int across = canvas->hits.depth->width - 2 * DRW_TAP_REACH, down = canvas->hits.depth->height - 2 * DRW_TAP_REACH;
    for (int y = all.y0; y < all.y1; y += down)
        for (int x = all.x0; x < all.x1; x += across)
            if (!draw_tile(canvas, pattern, (rect){x, y, x + across, y + down}, span_texels, error))
                return false;
    return true;
}
