#include "drw/visibility.h"

#include "drw/cpu/visibility.h"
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

static void make_tile(drw_canvas *canvas)
{
    drw_device *device = canvas->device;
    rect all = drw_pattern_texels(canvas->patterns, (rect){0, 0, canvas->desc.width, canvas->desc.height});
    int most = device->software ? SOFTWARE_TILE : HARDWARE_TILE;
    int width = MIN(rect_width(all) + 2 * DRW_TAP_REACH, most),
        height = MIN(rect_height(all) + 2 * DRW_TAP_REACH, most);
    canvas->hits = (drw_target){.colors = {drw_texture_new(device, GESSO_RG32UI, width, height)},
                                .depth = drw_texture_new(device, GESSO_DEPTH, width, height)};
}

bool drw_raster_hits(drw_canvas *canvas, const GArray *spans, drw_draw *draw, GError **error)
{
    drw_shader *shader = drw_host_shader(canvas, &hit_shader);
    drw_bindings lines = {0};
    if (canvas->world->has_lines &&
        !drw_shader_bind(shader, DRW_RUN_HIT_LINES, &canvas->desc.shape, NULL, &lines, error))
        return false;
    if (!drw_shader_bind(shader, DRW_RUN_HIT_TRIANGLES, &canvas->desc.shape, NULL, &draw->bindings, error))
        return false;
    draw->state |= GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE;
    drw_raster(canvas->world, spans, draw, lines.program);
    return true;
}

/* `texels` are those that the tile holds. */
static bool raster_tile(drw_canvas *canvas, const drw_pattern *pattern, rect texels, const GArray *spans,
                        GError **error)
{
    drw_warp warp = drw_pattern_warp(pattern, texels.x0, texels.y0);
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
        call.uniforms.quad_origin[axis] =
            (float)((row[0] * (owned.x0 - 0.5) + row[1] * (owned.y0 - 0.5) + 0.5) * to_clip - 1);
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
static bool draw_tile(drw_canvas *canvas, const drw_pattern *pattern, rect owned, const rect *span_texels,
                      GError **error)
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
    return spans->len == 0 ||
           (raster_tile(canvas, pattern, rect_grow(used, DRW_TAP_REACH, DRW_TAP_REACH), spans, error) &&
            gather_tile(canvas, pattern, used, pixels, error));
}

static bool find_on_device(drw_canvas *canvas, GError **error)
{
    const drw_pattern *pattern = &canvas->patterns[canvas->round];
    if (!canvas->hits.depth)
        make_tile(canvas);
    g_autofree rect *span_texels = g_new(rect, canvas->spans->len);
    rect all = {0};
    for (unsigned i = 0; i < canvas->spans->len; i++) {
        span_texels[i] = drw_pattern_texels(pattern, g_array_index(canvas->spans, drw_span, i).pixels);
        all = rect_union(all, span_texels[i]);
    }
    int across = canvas->hits.depth->width - 2 * DRW_TAP_REACH, down = canvas->hits.depth->height - 2 * DRW_TAP_REACH;
    for (int y = all.y0; y < all.y1; y += down)
        for (int x = all.x0; x < all.x1; x += across)
            if (!draw_tile(canvas, pattern, (rect){x, y, x + across, y + down}, span_texels, error))
                return false;
    return true;
}

bool drw_find_visibility(drw_canvas *canvas, GError **error)
{
    const drw_shape *shape = &canvas->desc.shape;
    drw_target results = {.colors = {canvas->gathered.colors[DRW_PREPASS]}, .depth = canvas->gathered.depth};
    canvas->device->backend->clear(canvas->device, &results, (const float[4]){DRW_FAR, 1});
    if (!canvas->world->keeps_meshes || shape->position || shape->coverage || shape->has_lines)
        return find_on_device(canvas, error);
    if (!canvas->cpu)
        canvas->cpu = cpu_visibility_new();
    cpu_find_visibility(canvas->cpu, canvas);
    return true;
}
