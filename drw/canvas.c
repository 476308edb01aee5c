#include "drw/canvas.h"

#include "drw/cpu/visibility.h"
#include "drw/fragments.h"
#include "drw/mattes.h"

/* The quad starts as one triangle that covers all of clip space: see quad.vert. */
static void set_constant_uniforms(drw_canvas *canvas)
{
    const drw_canvas_desc *desc = &canvas->desc;
    canvas->uniforms = (drw_uniforms){
        .region = {(float)-desc->frame.x0, (float)-desc->frame.y0, (float)rect_width(desc->frame),
                   (float)rect_height(desc->frame)},
        .line_width = (float)desc->line_width,
        .point_size = (float)desc->point_size,
        .quad_origin = {-1, -1, 0},
        .quad_edges = {4, 0, 0, 4},
    };
}

static int count_rounds(const drw_canvas_desc *desc)
{
    int most_per_round = desc->one_sample_per_round ? 1 : DRW_MAX_ROUND_SAMPLES;
    return MAX((desc->samples + most_per_round - 1) / most_per_round, desc->least_rounds);
}

static bool check_desc(const drw_device *device, const drw_canvas_desc *desc, GError **error)
{
    if (MAX(desc->width, desc->height) > device->max_texture_side)
        return FAIL(error, GESSO_ERROR_LIMIT, "%d x %d pixels is past %s's limit of %d a side", desc->width,
                    desc->height, device->name, device->max_texture_side);
    if (count_rounds(desc) > 1 && !(device->abilities & GESSO_NEEDS_FLOAT_BLENDING))
        return FAIL(error, GESSO_ERROR_LIMIT, "%d samples need blending of 32-bit floats, which %s lacks",
                    desc->samples, device->name);
    return true;
}

static void clear_target(const drw_canvas *canvas, drw_target *target)
{
    drw_target_free(canvas->device, target);
    *target = (drw_target){0};
}

/* The visibility pass makes these again when it needs them. */
static void free_visibility_buffers(drw_canvas *canvas)
{
    canvas->peeled[1].depth = NULL; /* The two share it. */
    clear_target(canvas, &canvas->peeled[0]);
    clear_target(canvas, &canvas->peeled[1]);
    clear_target(canvas, &canvas->hits);
    for (int i = 0; i < DRW_TRANSPARENT_LAYERS; i++)
        clear_target(canvas, &canvas->transparent_layers[i]);
    canvas->transparent_layer_count = 0;
    g_clear_pointer(&canvas->cpu, cpu_visibility_free);
    drw_fragments_clear(&canvas->fragments);
}

void drw_canvas_trim(drw_canvas *canvas)
{
    bool has_blended = canvas->transparent_layers[0].depth != NULL;
    bool has_rasterised_on_both = canvas->cpu && canvas->hits.depth;
    if (has_blended || has_rasterised_on_both)
        free_visibility_buffers(canvas);
}

/* Resets the canvas, but for its device, its shaders and its array of spans. */
static void free_buffers(drw_canvas *canvas)
{
    drw_target targets[] = {canvas->target, canvas->gathered, {.colors = {canvas->sum}, .depth = canvas->batch_mask}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        drw_target_free(canvas->device, &targets[i]);
    free_visibility_buffers(canvas);
    g_clear_pointer(&canvas->mattes, drw_mattes_free);
    g_free(canvas->instance_pixels);
    g_free(canvas->patterns);
    *canvas = (drw_canvas){canvas->device, .shaders = canvas->shaders, .spans = canvas->spans};
}

bool drw_canvas_reshape(drw_canvas *canvas, const drw_canvas_desc *desc, GError **error)
{
    drw_device *device = canvas->device;
    free_buffers(canvas);
    if (!check_desc(device, desc, error))
        return false;
    canvas->desc = *desc;
    canvas->rounds = count_rounds(desc);
    canvas->patterns = drw_patterns_new(desc->samples, canvas->rounds);
    canvas->target.colors[0] = drw_texture_new(device, GESSO_RGBA16F, desc->width, desc->height);
    canvas->target.depth = drw_texture_new(device, GESSO_DEPTH, desc->width, desc->height);
    canvas->gathered.colors[DRW_PREPASS] = drw_texture_new(device, GESSO_RG32F, desc->width, desc->height);
    canvas->gathered.depth = drw_texture_new(device, GESSO_DEPTH, desc->width, desc->height);
    set_constant_uniforms(canvas);
    bool ok = device->backend->check(device, error);
    if (ok && desc->matte_layers) {
        canvas->mattes = drw_mattes_new(canvas, error);
        ok = canvas->mattes != NULL;
    }
    if (!ok)
        free_buffers(canvas);
    return ok;
}

drw_canvas *drw_canvas_new(drw_device *device, const drw_canvas_desc *desc, GError **error)
{
    drw_canvas *canvas = g_new(drw_canvas, 1);
    *canvas = (drw_canvas){device, .shaders = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)drw_shader_free),
                           .spans = g_array_new(false, false, sizeof(drw_span))};
    if (!drw_canvas_reshape(canvas, desc, error))
        g_clear_pointer(&canvas, drw_canvas_free);
    return canvas;
}

void drw_canvas_free(drw_canvas *canvas)
{
    free_buffers(canvas);
    g_hash_table_unref(canvas->shaders);
    g_array_unref(canvas->spans);
    g_free(canvas);
}

drw_cull_rules drw_canvas_cull_rules(const drw_canvas *canvas)
{
    return (drw_cull_rules){.margin = 1, /* The filter's radius, less the half pixel to a centre. */
                            .line_margin = (int)ceil(MAX(canvas->desc.line_width, canvas->desc.point_size)),
                            .keep_all = canvas->desc.shape.position != NULL,
                            .ignored = canvas->ignored};
}

void drw_use_transparent_layers(drw_canvas *canvas, int count)
{
    drw_device *device = canvas->device;
    int width = canvas->desc.width, height = canvas->desc.height;
    for (; canvas->transparent_layer_count < count; canvas->transparent_layer_count++) {
        drw_target *layer = &canvas->transparent_layers[canvas->transparent_layer_count];
        if (!layer->depth)
            *layer = (drw_target){.colors = {drw_texture_new(device, GESSO_RGBA32UI, width, height),
                                             drw_texture_new(device, GESSO_RGBA16F, width, height)},
                                  .depth = drw_texture_new(device, GESSO_DEPTH, width, height)};
        drw_clear(device, (drw_target){.colors = {layer->colors[DRW_FRAGMENTS]}, .depth = layer->depth});
    }
}
