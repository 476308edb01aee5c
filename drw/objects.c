#include "drw/objects.h"

#include "drw/fragments.h"
#include "drw/raster.h"

GESSO_EMBED(batch_mask_frag, "drw/shaders/batch_mask.frag");
GESSO_EMBED(copy_depth_frag, "drw/shaders/copy_depth.frag");

static const gesso_shader_desc batch_mask_shader = {
    .name = "batch_mask",
    .fragment = &batch_mask_frag,
    .inputs = (const gesso_variable[]){{.name = "covered", .type = GESSO_IMAGE, .flags = GESSO_NEAREST}, {0}},
};

static const gesso_shader_desc copy_depth_shader = {
    .name = "copy_depth",
    .fragment = &copy_depth_frag,
    .inputs = (const gesso_variable[]){{.name = "prepass", .type = GESSO_IMAGE, .flags = GESSO_NEAREST}, {0}},
    .outputs = (const gesso_variable[]){{0}},
};

struct drw_partition {
    drw_device *device;
    uint32_t batch_count;
    uint32_t *members; /* Instances, batch after batch. */
    uint32_t *starts;  /* Where each batch starts in `members`, and then where the last one ends. */
    drw_buffer *batch_of_instance;
};

/* A counting sort. Counts go two places up, so that `starts` is right once the members have been placed. */
drw_partition *drw_partition_new(const drw_geometry *geometry, uint32_t *batch_of_instance, uint32_t batch_count)
{
    drw_partition *partition = g_new(drw_partition, 1);
    *partition = (drw_partition){.device = geometry->device,
                                 .batch_count = batch_count,
                                 .members = g_new(uint32_t, geometry->instance_count),
                                 .starts = g_new0(uint32_t, batch_count + 2)};
    for (uint32_t i = 0; i < geometry->instance_count; i++)
        partition->starts[batch_of_instance[i] + 2]++;
    for (uint32_t batch = 2; batch < batch_count + 2; batch++)
        partition->starts[batch] += partition->starts[batch - 1];
    for (uint32_t i = 0; i < geometry->instance_count; i++)
        partition->members[partition->starts[batch_of_instance[i] + 1]++] = i;
    if (batch_count > 0)
        partition->batch_of_instance = geometry->device->backend->buffer_new(
            geometry->device, &(drw_buffer){geometry->instance_count * sizeof(uint32_t), GESSO_R32UI},
            batch_of_instance);
    g_free(batch_of_instance);
    return partition;
}

drw_partition *drw_partition_by_keys(const drw_geometry *geometry, uint32_t *keys, uint32_t *batch_count)
{
    g_autoptr(GHashTable) batches = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < geometry->instance_count; i++) {
        void *key = GUINT_TO_POINTER(keys[i]);
        if (!g_hash_table_contains(batches, key))
            g_hash_table_insert(batches, key, GUINT_TO_POINTER(g_hash_table_size(batches)));
        keys[i] = GPOINTER_TO_UINT(g_hash_table_lookup(batches, key));
    }
    *batch_count = g_hash_table_size(batches);
    return drw_partition_new(geometry, keys, *batch_count);
}

void drw_partition_free(drw_partition *partition)
{
    drw_buffer_free(partition->device, partition->batch_of_instance);
    g_free(partition->members);
    g_free(partition->starts);
    g_free(partition);
}

uint32_t drw_partition_member(const drw_partition *partition, uint32_t batch)
{
    return partition->members[partition->starts[batch]];
}

/* A rectangle around the pixels that a batch may touch. With `blended`, only its blended instances count. */
static rect batch_pixels(const drw_canvas *canvas, const drw_batch *batch, bool blended)
{
    const drw_partition *partition = batch->partition;
    rect pixels = {0};
    for (uint32_t i = partition->starts[batch->index]; i < partition->starts[batch->index + 1]; i++)
        if (!blended || drw_opacity_of(canvas->geometry, partition->members[i]) == DRW_BLENDED)
            pixels = rect_union(pixels, canvas->instance_pixels[partition->members[i]]);
    return pixels;
}

/* Draws the batch mask, and makes it the call's depth attachment, so that the call shades only one batch's pixels. */
static bool mask_batch(drw_call *call, drw_canvas *canvas, GError **error)
{
    if (!canvas->batch_mask)
        canvas->batch_mask = drw_texture_new(canvas->device, GESSO_DEPTH, canvas->desc.width, canvas->desc.height);
    drw_input covered = {.texture = call->draw.target.depth};
    drw_call mask = *call;
    mask.draw.target = (drw_target){.depth = canvas->batch_mask};
    mask.draw.state = GESSO_DEPTH_WRITE;
    call->draw.target.depth = canvas->batch_mask;
    return drw_call_run(&mask, canvas, drw_host_shader(canvas, &batch_mask_shader),
                        (drw_variant){.run = DRW_RUN_ON_FRAGMENTS}, &covered, error);
}

static drw_variant variant_of(const drw_canvas *canvas, const drw_batch *batch, drw_run run)
{
    return (drw_variant){.run = run,
                         .material =
                             drw_material_of(canvas->geometry, drw_partition_member(batch->partition, batch->index))};
}

/* Draws over a batch's fragments in `found`: the canvas's `gathered`, or one of its transparent layers. */
static bool draw_fragments(drw_canvas *canvas, drw_target target, const drw_batch *batch, const drw_target *found,
                           drw_run run, GError **error)
{
    bool is_transparent = found != &canvas->gathered;
    drw_call call;
    target.depth = found->depth;
    drw_call_init(&call, canvas, &(drw_pass){.target = target});
    call.draw.scissor = batch_pixels(canvas, batch, is_transparent);
    call.draw.state = DRW_DEPTH_EQUAL | (run == DRW_RUN_ON_SURFACES ? 0 : GESSO_BLEND_ADD);
    call.uniforms.quad_origin[2] = DRW_COVERED;
    call.uniforms.batch = batch->index;
    call.uniforms.is_transparent = is_transparent;

    drw_fragments_upload(canvas);
    drw_sampler *samplers = call.draw.bindings.samplers;
    drw_geometry_bind(canvas->geometry, &call.draw.bindings);
    samplers[DRW_SLOT_FRAGMENTS].texture = found->colors[DRW_FRAGMENTS];
    samplers[DRW_SLOT_MORE_FRAGMENTS].texture = canvas->gathered.colors[DRW_MORE_FRAGMENTS];
    samplers[DRW_SLOT_BLEND_LOSSES].texture = found->colors[is_transparent ? DRW_LAYER_BLEND_LOSSES : DRW_BLEND_LOSSES];
    samplers[DRW_SLOT_BATCHES].texels = batch->partition->batch_of_instance;
    if (rect_is_empty(call.draw.scissor))
        return true;
    if (run == DRW_RUN_RESOLVED_BATCH && !mask_batch(&call, canvas, error))
        return false;
    return drw_call_run(&call, canvas, batch->shader, variant_of(canvas, batch, run), batch->inputs, error);
}

static drw_run shading_run(const drw_batch *batch)
{
    return batch->partition->batch_count > 1 ? DRW_RUN_RESOLVED_BATCH : DRW_RUN_RESOLVED;
}

static bool shade_fragments(drw_canvas *canvas, const drw_pass *pass, const drw_batch *batch, GError **error)
{
    drw_run run = shading_run(batch);
    bool ok = draw_fragments(canvas, pass->target, batch, &canvas->gathered, run, error);
    for (int i = 0; ok && i < canvas->transparent_layer_count; i++)
        ok = draw_fragments(canvas, pass->target, batch, &canvas->transparent_layers[i], run, error);
    return ok;
}

bool drw_expect_batch(const drw_canvas *canvas, const drw_pass *pass, const drw_batch *batch, bool start)
{
    if (batch->kind != GESSO_SHADER_SURFACE || !drw_pass_is_resolved(canvas, pass) ||
        rect_is_empty(batch_pixels(canvas, batch, false)))
        return false;
    return drw_shader_expect(batch->shader, variant_of(canvas, batch, shading_run(batch)), &canvas->desc.shape,
                             batch->inputs, start);
}

bool drw_draw_on_surfaces(drw_canvas *canvas, drw_target target, const drw_batch *batch, GError **error)
{
    return draw_fragments(canvas, target, batch, &canvas->gathered, DRW_RUN_ON_SURFACES, error);
}

/* Prepares a call, and returns the spans that survive culling. */
static GArray *init_raster(drw_call *call, drw_canvas *canvas, const drw_pass *pass, const drw_cull_rules *rules)
{
    drw_view view = drw_pass_view(canvas, pass);
    drw_call_init_jittered(call, canvas, pass);
    GArray *spans = g_array_new(false, false, sizeof(drw_span));
    drw_cull(canvas->geometry, &view, rules, spans);
    return spans;
}

/* Drops holdouts and, unless `corners` is 0, the meshes whose elements have another number of them. */
static void drop_undrawn(const drw_geometry *geometry, GArray *spans, int corners)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < spans->len; i++) {
        const drw_instance *instance = &geometry->instances[g_array_index(spans, drw_span, i).instance];
        if (!instance->holdout && (corners == 0 || instance->mesh->corners == corners))
            g_array_index(spans, drw_span, kept++) = g_array_index(spans, drw_span, i);
    }
    g_array_set_size(spans, kept);
}

static bool raster_batch(drw_canvas *canvas, const drw_pass *pass, const drw_batch *batch, GError **error)
{
    const uint32_t *starts = batch->partition->starts + batch->index;
    bool is_surface = batch->kind == GESSO_SHADER_SURFACE;
    drw_cull_rules rules = drw_canvas_cull_rules(canvas);
    rules.instances = batch->partition->members + starts[0];
    rules.instance_count = starts[1] - starts[0];
    rules.viewer = pass->has_camera ? DRW_OTHER_VIEW : DRW_CAMERA_VIEW;
    rules.keep_claimed = !is_surface;
    rules.keep_all |= !is_surface; /* A mesh shader puts vertices where it likes. */
    rules.keep_backfaces |= batch->state & (GESSO_CULL_FRONT | GESSO_CULL_NONE);

    drw_call call;
    g_autoptr(GArray) spans = init_raster(&call, canvas, pass, &rules);
    int corners = is_surface ? 0 : drw_shader_corners(batch->shader);
    drop_undrawn(canvas->geometry, spans, corners);
    call.draw.state = batch->state | (corners == 1 || corners == 2 ? DRW_LINE_LIST : 0);
    return drw_raster(canvas, spans, &call.draw, batch->shader, is_surface ? DRW_RUN_RASTERISED : DRW_RUN_MESH,
                      batch->inputs, error);
}

bool drw_draw_batch(drw_canvas *canvas, const drw_pass *pass, const drw_batch *batch, GError **error)
{
    if (batch->kind == GESSO_SHADER_SURFACE && drw_pass_is_resolved(canvas, pass))
        return shade_fragments(canvas, pass, batch, error);
    return raster_batch(canvas, pass, batch, error);
}

bool drw_draw_depth(drw_canvas *canvas, const drw_pass *pass, GError **error)
{
    drw_pass depth_only = *pass;
    depth_only.target = (drw_target){.depth = pass->target.depth, .layer = pass->target.layer};
    if (drw_pass_is_resolved(canvas, pass))
        return drw_fullscreen(canvas, &depth_only, drw_host_shader(canvas, &copy_depth_shader),
                              GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE,
                              &(drw_input){.texture = canvas->gathered.colors[DRW_PREPASS]}, error);

    /* A light is stopped by the back of a one-sided surface too. */
    drw_cull_rules rules = drw_canvas_cull_rules(canvas);
    rules.viewer = pass->has_camera ? DRW_LIGHT_VIEW : DRW_CAMERA_VIEW;
    rules.keep_backfaces = pass->has_camera;
    drw_call call;
    g_autoptr(GArray) spans = init_raster(&call, canvas, &depth_only, &rules);
    call.draw.state = GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE | (rules.keep_backfaces ? DRW_BOTH_SIDES : 0);
    return drw_raster(canvas, spans, &call.draw, NULL, DRW_RUN_HITS, NULL, error);
}
