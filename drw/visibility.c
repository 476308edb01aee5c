#include "drw/visibility.h"

#include "drw/call.h"
#include "drw/cpu/visibility.h"
#include "drw/fragments.h"
#include "drw/mattes.h"
#include "drw/raster.h"

GESSO_EMBED(samples_glsl, "drw/shaders/samples.glsl");
GESSO_EMBED(gather_frag, "drw/shaders/gather.frag");
GESSO_EMBED(matte_ranks_frag, "drw/shaders/matte_ranks.frag");
GESSO_EMBED(start_layer_frag, "drw/shaders/start_layer.frag");

/*
 * The sides of tiles, in texels. Tiles bound the memory, whatever the size and the samples, and in software they stay
 * in the CPU's cache. The viewport reaches GUARD_BAND texels beyond a tile, because llvmpipe has no guard band of its
 * own and clips slowly.
 */
enum { SOFTWARE_TILE = 1024, HARDWARE_TILE = 4096, GUARD_BAND = 2048 };

/* The inputs that samples.glsl reads. */
#define SAMPLE_INPUTS                                                                                                  \
    {"hits", GESSO_IMAGE_UINT}, {"hit_depths", GESSO_IMAGE, GESSO_NEAREST}, {"peeled", GESSO_IMAGE_UINT},              \
    {                                                                                                                  \
        "has_transparency", GESSO_BOOL, GESSO_CONSTANT                                                                 \
    }

/* For a shader whose source declares its outputs itself. */
#define OWN_OUTPUTS ((const gesso_variable[]){{0}})

static const gesso_shader_desc gather_shader = {
    .name = "gather",
    .common = GESSO_SOURCES(&samples_glsl),
    .fragment = &gather_frag,
    .inputs = (const gesso_variable[]){SAMPLE_INPUTS, {0}},
    .outputs = OWN_OUTPUTS,
};

static const gesso_shader_desc matte_ranks_shader = {
    .name = "matte_ranks",
    .common = GESSO_SOURCES(&samples_glsl),
    .fragment = &matte_ranks_frag,
    .inputs =
        (const gesso_variable[]){
            SAMPLE_INPUTS, {"capacity", GESSO_INT, GESSO_CONSTANT}, {"layer", GESSO_INT}, {"corner", GESSO_VEC2}, {0}},
    .outputs = OWN_OUTPUTS,
};

static const gesso_shader_desc start_layer_shader = {
    .name = "start_layer",
    .fragment = &start_layer_frag,
    .inputs =
        (const gesso_variable[]){
            {"previous", GESSO_IMAGE_UINT}, {"hit_depths", GESSO_IMAGE, GESSO_NEAREST}, {"is_first", GESSO_BOOL}, {0}},
    .outputs = OWN_OUTPUTS,
};

typedef struct {
    drw_canvas *canvas;
    const drw_pattern *pattern;
    rect owned;  /* Its texels at pixels' centres. The targets hold these, and DRW_TAP_REACH more on each side. */
    rect pixels; /* A rectangle around those pixels, which make a parallelogram. */
    int peeled;  /* Which of the canvas's two `peeled` targets has the latest layer. */
} tile;

static void make_hit_target(drw_canvas *canvas)
{
    drw_device *device = canvas->device;
    rect all = drw_pattern_texels(canvas->patterns, (rect){0, 0, canvas->desc.width, canvas->desc.height});
    int max_side = device->software ? SOFTWARE_TILE : HARDWARE_TILE;
    int width = MIN(rect_width(all) + 2 * DRW_TAP_REACH, max_side);
    int height = MIN(rect_height(all) + 2 * DRW_TAP_REACH, max_side);
    canvas->hits = (drw_target){.colors = {drw_texture_new(device, GESSO_RG32UI, width, height)},
                                .depth = drw_texture_new(device, GESSO_DEPTH, width, height)};
}

static void make_peel_targets(drw_canvas *canvas)
{
    drw_device *device = canvas->device;
    int width = canvas->hits.depth->width, height = canvas->hits.depth->height;
    drw_texture *depth = drw_texture_new(device, GESSO_DEPTH, width, height);
    for (int i = 0; i < 2; i++)
        canvas->peeled[i] =
            (drw_target){.colors = {drw_texture_new(device, GESSO_RGBA32UI, width, height)}, .depth = depth};
}

static rect held_texels(const tile *self)
{
    return (rect){0, 0, rect_width(self->owned) + 2 * DRW_TAP_REACH, rect_height(self->owned) + 2 * DRW_TAP_REACH};
}

/* Prepares a draw of geometry into the tile's samples. */
static void init_raster(drw_call *call, const tile *self, drw_target target)
{
    drw_warp warp = drw_pattern_warp(self->pattern, self->owned.x0 - DRW_TAP_REACH, self->owned.y0 - DRW_TAP_REACH);
    drw_call_init(call, self->canvas, &(drw_pass){.target = target});
    call->draw.scissor = held_texels(self);
    call->draw.viewport = rect_grow(call->draw.viewport, GUARD_BAND, GUARD_BAND);
    call->draw.state = GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE;
    drw_view_set_uniforms(&self->canvas->view, &warp, call->draw.viewport, &call->uniforms);
}

/* Prepares a draw of the parallelogram of pixels that the tile owns. */
static void init_gather(drw_call *call, const tile *self, drw_target target)
{
    static const drw_command quad = {.count = 6, .placement_count = 1};
    const drw_canvas *canvas = self->canvas;
    rect owned = self->owned;
    drw_call_init(call, canvas, &(drw_pass){.target = target});
    call->draw.commands = &quad;
    call->draw.scissor = self->pixels;
    for (int axis = 0; axis < 2; axis++) {
        const double *row = self->pattern->pixels_per_texel[axis];
        double to_clip = 2.0 / (axis ? canvas->desc.height : canvas->desc.width);
        call->uniforms.quad_origin[axis] =
            (float)((row[0] * (owned.x0 - 0.5) + row[1] * (owned.y0 - 0.5) + 0.5) * to_clip - 1);
        call->uniforms.quad_edges[axis] = (float)(row[0] * rect_width(owned) * to_clip);
        call->uniforms.quad_edges[2 + axis] = (float)(row[1] * rect_height(owned) * to_clip);
        call->uniforms.texels_per_pixel[axis] = self->pattern->texels_per_pixel[axis][0];
        call->uniforms.texels_per_pixel[2 + axis] = self->pattern->texels_per_pixel[axis][1];
    }
    call->uniforms.first_texel[0] = owned.x0 - DRW_TAP_REACH;
    call->uniforms.first_texel[1] = owned.y0 - DRW_TAP_REACH;
}

/*
 * Turns the samples of the opaque surfaces or of the latest transparent layer into fragments and mattes.
 * gather_shader's inputs are the first four of matte_ranks_shader's, so one array serves both.
 */
static bool gather(const tile *self, drw_target target, bool is_transparent, GError **error)
{
    drw_canvas *canvas = self->canvas;
    drw_mattes *mattes = canvas->mattes;
    const drw_variant plain = {.run = DRW_RUN_FULLSCREEN};
    int32_t has_transparency = canvas->desc.shape.has_transparency;
    int32_t layer = 0; /* Of the mattes. */
    const float corner[] = {(float)canvas->on_device.x0, (float)canvas->on_device.y0};
    drw_input inputs[] = {{.texture = canvas->hits.colors[0]},
                          {.texture = canvas->hits.depth},
                          {.texture = canvas->peeled[self->peeled].colors[0]},
                          {.values = &has_transparency},
                          {.values = mattes ? &mattes->capacity : NULL},
                          {.values = &layer},
                          {.values = corner}};
    drw_call call;
    init_gather(&call, self, target);
    call.uniforms.is_transparent = is_transparent;
    call.draw.state = GESSO_DEPTH_WRITE;
    bool ok = drw_call_run(&call, canvas, drw_host_shader(canvas, &gather_shader), plain, inputs, error);

    call.draw.state = DRW_NO_COLOR;
    for (; ok && mattes && layer < DRW_MATTE_LAYERS; layer++) {
        call.draw.bindings.storage[0] = mattes->on_device[layer];
        call.draw.bindings.samplers[DRW_SLOT_BATCHES].texels = mattes->ids;
        ok = !mattes->lists[layer] ||
             drw_call_run(&call, canvas, drw_host_shader(canvas, &matte_ranks_shader), plain, inputs, error);
    }
    return ok;
}

static bool start_layer(tile *self, int32_t is_first, GError **error)
{
    drw_canvas *canvas = self->canvas;
    drw_input inputs[] = {
        {.texture = canvas->peeled[self->peeled].colors[0]}, {.texture = canvas->hits.depth}, {.values = &is_first}};
    drw_call call;
    self->peeled = !self->peeled;
    drw_call_init(&call, canvas, &(drw_pass){.target = canvas->peeled[self->peeled]});
    call.draw.scissor = held_texels(self);
    call.draw.state = GESSO_DEPTH_WRITE;
    return drw_call_run(&call, canvas, drw_host_shader(canvas, &start_layer_shader),
                        (drw_variant){.run = DRW_RUN_FULLSCREEN}, inputs, error);
}

/*
 * Peels and gathers the transparent layers from the front (Everitt, "Interactive Order-Independent Transparency",
 * 2001). The first start_layer stands for an empty layer before the near plane, which lets all light through.
 */
static bool peel_layers(tile *self, const GArray *spans, GError **error)
{
    drw_canvas *canvas = self->canvas;
    g_autoptr(GArray) blended = g_array_new(false, false, sizeof(drw_span));
    for (unsigned i = 0; i < spans->len; i++)
        if (drw_opacity_of(canvas->geometry, g_array_index(spans, drw_span, i).instance) == DRW_BLENDED)
            g_array_append_val(blended, g_array_index(spans, drw_span, i));
    drw_use_transparent_layers(canvas, blended->len ? DRW_TRANSPARENT_LAYERS : 0);
    bool ok = start_layer(self, true, error);
    for (int i = 0; ok && blended->len && i < DRW_TRANSPARENT_LAYERS; i++) {
        drw_call call;
        init_raster(&call, self, canvas->peeled[!self->peeled]);
        call.draw.bindings.samplers[DRW_SLOT_FRAGMENTS].texture = canvas->peeled[self->peeled].colors[0];
        call.uniforms.is_last_layer = i == DRW_TRANSPARENT_LAYERS - 1;
        ok = start_layer(self, false, error) &&
             drw_raster(canvas, blended, &call.draw, NULL, DRW_RUN_PEEL, NULL, error) &&
             gather(self, canvas->transparent_layers[i], true, error);
    }
    return ok;
}

/*
 * A span's pixels include all whose filter may see it, so a tile needs only the spans that have a pixel which it owns.
 */
static bool draw_tile(drw_canvas *canvas, rect bounds, const rect *span_texels, GError **error)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(drw_span));
    tile self = {.canvas = canvas, .pattern = &canvas->patterns[canvas->round]};
    for (unsigned i = 0; i < canvas->spans->len; i++) {
        rect overlap = rect_intersect(span_texels[i], bounds);
        if (rect_is_empty(overlap))
            continue;
        const drw_span *span = &g_array_index(canvas->spans, drw_span, i);
        g_array_append_vals(spans, span, 1);
        self.pixels = rect_union(self.pixels, rect_intersect(span->pixels, canvas->on_device));
        self.owned = rect_union(self.owned, overlap);
    }
    if (spans->len == 0)
        return true;
    drw_call call;
    init_raster(&call, &self, canvas->hits);
    drw_clear(canvas->device, (drw_target){.depth = canvas->hits.depth});
    if (!drw_raster(canvas, spans, &call.draw, NULL, DRW_RUN_SOLID_HITS, NULL, error))
        return false;
    if (canvas->desc.shape.has_transparency && !peel_layers(&self, spans, error))
        return false;
    return gather(&self, canvas->gathered, false, error);
}

static bool find_on_device(drw_canvas *canvas, GError **error)
{
    g_autofree rect *span_texels = g_new0(rect, canvas->spans->len);
    rect all = {0};
    for (unsigned i = 0; i < canvas->spans->len; i++) {
        rect pixels = rect_intersect(g_array_index(canvas->spans, drw_span, i).pixels, canvas->on_device);
        if (rect_is_empty(pixels))
            continue;
        span_texels[i] = drw_pattern_texels(&canvas->patterns[canvas->round], pixels);
        all = rect_union(all, span_texels[i]);
    }
    int across = canvas->hits.depth->width - 2 * DRW_TAP_REACH;
    int down = canvas->hits.depth->height - 2 * DRW_TAP_REACH;
    for (int y = all.y0; y < all.y1; y += down)
        for (int x = all.x0; x < all.x1; x += across)
            if (!draw_tile(canvas, (rect){x, y, x + across, y + down}, span_texels, error))
                return false;
    return true;
}

bool drw_processor_may_raster(const drw_canvas *canvas)
{
    const drw_canvas_desc *desc = &canvas->desc;
    return canvas->device->software && !desc->visibility_on_device && !desc->shape.position && !desc->shape.coverage;
}

void drw_plan_visibility(drw_canvas *canvas)
{
    const drw_geometry *geometry = canvas->geometry;
    const drw_shape *shape = &canvas->desc.shape;
    bool all = !drw_processor_may_raster(canvas);
    canvas->on_device = all ? (rect){0, 0, canvas->desc.width, canvas->desc.height} : (rect){0};
    for (uint32_t i = 0; !all && i < geometry->instance_count; i++)
        if (!drw_is_plain(geometry, i))
            canvas->on_device = rect_union(canvas->on_device, canvas->instance_pixels[i]);
    if (!canvas->hits.depth && !rect_is_empty(canvas->on_device))
        make_hit_target(canvas);
    if (shape->has_transparency && canvas->hits.depth && !canvas->peeled[0].depth)
        make_peel_targets(canvas);
    if (shape->has_transparency && !canvas->gathered.colors[DRW_BLEND_LOSSES])
        canvas->gathered.colors[DRW_BLEND_LOSSES] =
            drw_texture_new(canvas->device, GESSO_RGBA16F, canvas->desc.width, canvas->desc.height);
}

bool drw_find_visibility(drw_canvas *canvas, GError **error)
{
    drw_device *device = canvas->device;
    drw_target results = {.colors = {canvas->gathered.colors[DRW_PREPASS]}, .depth = canvas->gathered.depth};
    const float only_background[4] = {DRW_FAR, 1};
    device->backend->clear(device, &results, NULL, only_background);
    canvas->transparent_layer_count = 0;
    if (canvas->desc.shape.has_transparency)
        drw_clear(device, (drw_target){.colors = {canvas->gathered.colors[DRW_BLEND_LOSSES]}});

    drw_fragments_prepare(canvas);
    bool uses_cpu = !rect_equal(canvas->on_device, (rect){0, 0, canvas->desc.width, canvas->desc.height});
    if (uses_cpu && !canvas->cpu)
        canvas->cpu = cpu_visibility_new();
    if (uses_cpu)
        cpu_find_visibility(canvas->cpu, canvas);
    return rect_is_empty(canvas->on_device) || find_on_device(canvas, error);
}
