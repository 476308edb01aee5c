#include "drw/canvas.h"

#include "drw/cpu/visibility.h"
#include "drw/mattes.h"
#include "drw/visibility.h"

GESSO_EMBED(scale_frag, "drw/shaders/scale.frag");

static const gesso_shader_desc scale_shader = {
    .name = "scale",
    .fragment = &scale_frag,
    .inputs = (const gesso_variable[]){{.name = "source", .type = GESSO_IMAGE, .flags = GESSO_NEAREST},
                                       {.name = "factor", .type = GESSO_FLOAT},
                                       {0}},
};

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

static bool check_desc(const drw_device *device, const drw_canvas_desc *desc, GError **error)
{
    if (MAX(desc->width, desc->height) > device->max_texture_side)
        return FAIL(error, GESSO_ERROR_LIMIT, "%d x %d pixels is past %s's limit of %d a side", desc->width,
                    desc->height, device->name, device->max_texture_side);
    return desc->samples <= (desc->one_sample_per_round ? 1 : DRW_MAX_ROUND_SAMPLES) ||
           device->abilities & GESSO_NEEDS_FLOAT_BLENDING ||
           FAIL(error, GESSO_ERROR_LIMIT, "%d samples need blending of 32-bit floats, which %s lacks", desc->samples,
                device->name);
}

/* Keeps only the shaders. */
static void free_buffers(drw_canvas *canvas)
{
    drw_target targets[] = {canvas->target,
                            canvas->hits,
                            canvas->gathered,
                            canvas->peeled[0],
                            {.colors = {canvas->sum, canvas->peeled[1].colors[0]}, .depth = canvas->marks}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        drw_target_free(canvas->device, &targets[i]);
    for (int i = 0; i < DRW_VEILS; i++)
        drw_target_free(canvas->device, &canvas->veils[i]);
    g_clear_pointer(&canvas->mattes, drw_mattes_free);
    g_clear_pointer(&canvas->cpu, cpu_visibility_free);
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
    canvas->patterns =
        drw_patterns_new(desc->samples, desc->one_sample_per_round ? 1 : DRW_MAX_ROUND_SAMPLES, &canvas->rounds);
    canvas->target.colors[0] = drw_texture_new(device, GESSO_RGBA16F, desc->width, desc->height);
    canvas->target.depth = drw_texture_new(device, GESSO_DEPTH, desc->width, desc->height);
    canvas->gathered = (drw_target){
        .colors = {[DRW_FRAGMENTS] = drw_texture_new(device, GESSO_RGBA32UI, desc->width, desc->height),
                   [DRW_PREPASS] = drw_texture_new(device, GESSO_RG32F, desc->width, desc->height),
                   [DRW_MORE_FRAGMENTS] = drw_texture_new(device, GESSO_RGBA32UI, desc->width, desc->height)},
        .depth = drw_texture_new(device, GESSO_DEPTH, desc->width, desc->height)};
    set_constant_uniforms(canvas);
    if (device->backend->check(device, error) &&
        (!desc->matte_layers || (canvas->mattes = drw_mattes_new(canvas, error))))
        return true;
    free_buffers(canvas);
    return false;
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

static void cull(drw_canvas *canvas, uint32_t ignored)
{
    canvas->ignored = ignored;
    drw_cull_rules rules = drw_canvas_cull_rules(canvas);
    drw_cull(canvas->world, &canvas->view, &rules, canvas->spans);
    g_free(canvas->instance_pixels);
    canvas->instance_pixels = g_new0(rect, canvas->world->instance_count);
    for (unsigned i = 0; i < canvas->spans->len; i++) {
        const drw_span *span = &g_array_index(canvas->spans, drw_span, i);
        canvas->instance_pixels[span->instance] = rect_union(canvas->instance_pixels[span->instance], span->pixels);
    }
    drw_plan_visibility(canvas);
}

void drw_begin_frame(drw_canvas *canvas, drw_world *world, const drw_shot *shot)
{
    drw_camera camera = shot->camera;
    camera.pose.origin = (vec3){0, 0, 0};
    drw_world_place(world, canvas->origin = shot->camera.pose.origin);
    canvas->world = world;
    canvas->desc.shape.has_lines = world->has_lines;
    canvas->desc.shape.has_veils = world->has_blending;
    canvas->view = drw_view_new(&camera, canvas->desc.width, canvas->desc.height);
    vec3_to_floats(shot->camera.pose.origin, canvas->uniforms.origin);
    canvas->uniforms.time = (float)shot->time;
    canvas->uniforms.aperture = (float)shot->aperture;
    canvas->uniforms.focus_distance = (float)shot->focus_distance;
    cull(canvas, 0);
    if (canvas->mattes)
        drw_mattes_begin(canvas->mattes);
}

bool drw_begin_round(drw_canvas *canvas, int round, GError **error)
{
    const drw_pattern *pattern = &canvas->patterns[round];
    canvas->round = round;
    canvas->uniforms.round = (float)round;
    canvas->uniforms.tap_count = pattern->tap_count;
    for (int i = 0; i < pattern->tap_count; i++) {
        const drw_tap *tap = &pattern->taps[i];
        canvas->uniforms.taps[i][0] = (float)tap->offset[0];
        canvas->uniforms.taps[i][1] = (float)tap->offset[1];
        canvas->uniforms.taps[i][2] = (float)((tap->texel[0] + 16) | (tap->texel[1] + 16) << 5 | tap->weight << 10);
    }
    drw_clear(canvas->device, canvas->target);
    return drw_find_visibility(canvas, error);
}

bool drw_look_past(drw_canvas *canvas, uint32_t features, GError **error)
{
    if (features == canvas->ignored)
        return true;
    drw_mattes *mattes = g_steal_pointer(&canvas->mattes);
    cull(canvas, features);
    bool fine = drw_find_visibility(canvas, error);
    canvas->mattes = mattes;
    return fine;
}

static bool scale_into(drw_canvas *canvas, drw_texture *target, drw_texture *source, float factor, uint32_t state,
                       GError **error)
{
    return drw_fullscreen(canvas, &(drw_pass){.target.colors = {target}}, drw_host_shader(canvas, &scale_shader), state,
                          (drw_input[]){{.texture = source}, {.values = &factor}}, error);
}

bool drw_average(drw_canvas *canvas, drw_texture *texture, drw_texture **sum, GError **error)
{
    if (canvas->rounds == 1)
        return true;
    if (!*sum)
        *sum = drw_texture_new(canvas->device, GESSO_RGBA32F, canvas->desc.width, canvas->desc.height);

    /* Rounding to half may truncate, so the factor errs upwards: an alpha of 1 must stay 1. */
    float average = nextafterf(1.0F / (float)canvas->rounds, 1);
    return scale_into(canvas, *sum, texture, 1, canvas->round ? GESSO_BLEND_ADD : 0, error) &&
           (canvas->round < canvas->rounds - 1 || scale_into(canvas, texture, *sum, average, 0, error));
}

bool drw_end_round(drw_canvas *canvas, GError **error)
{
    if (canvas->mattes && canvas->round == canvas->rounds - 1)
        drw_mattes_end(canvas->mattes);
    return drw_average(canvas, canvas->target.colors[0], &canvas->sum, error) &&
           canvas->device->backend->check(canvas->device, error);
}

bool drw_pass_is_resolved(const drw_canvas *canvas, const drw_pass *pass)
{
    const drw_texture *texture = drw_target_texture(&pass->target);
    return !pass->has_camera && texture->width == canvas->desc.width && texture->height == canvas->desc.height &&
           !texture->layers && !texture->cube;
}

drw_view drw_pass_view(const drw_canvas *canvas, const drw_pass *pass)
{
    const drw_texture *texture = drw_target_texture(&pass->target);
    return drw_view_new(pass->has_camera ? &pass->camera : &canvas->view.camera,
                        drw_level_side(texture->width, pass->target.level),
                        drw_level_side(texture->height, pass->target.level));
}

void drw_call_init(drw_call *call, const drw_canvas *canvas, const drw_pass *pass)
{
    static const drw_command triangle = {.count = 3, .placement_count = 1};
    drw_view view = drw_pass_view(canvas, pass);
    rect whole = {0, 0, view.width, view.height};
    call->uniforms = canvas->uniforms;
    drw_view_set_uniforms(&view, &DRW_NO_WARP, whole, &call->uniforms);
    call->draw = (drw_draw){.bindings.blocks = {{&call->uniforms, sizeof call->uniforms}},
                            .target = pass->target,
                            .viewport = whole,
                            .scissor = whole,
                            .commands = &triangle,
                            .command_count = 1};
}

bool drw_call_run(drw_call *call, drw_canvas *canvas, drw_shader *shader, drw_variant variant, const drw_input *inputs,
                  GError **error)
{
    if (!drw_shader_bind(shader, variant, &canvas->desc.shape, inputs, &call->draw.bindings, error))
        return false;
    canvas->device->draw_calls += call->draw.command_count;
    canvas->device->backend->draw(canvas->device, &call->draw);
    return true;
}

bool drw_fullscreen(drw_canvas *canvas, const drw_pass *pass, drw_shader *shader, uint32_t state,
                    const drw_input *inputs, GError **error)
{
    drw_call call;
    drw_call_init(&call, canvas, pass);
    call.draw.state = state & ~(uint32_t)GESSO_CULL_FRONT;
    if (state & GESSO_ONLY_SURFACES && drw_pass_is_resolved(canvas, pass)) {
        call.draw.target.depth = canvas->gathered.depth;
        call.draw.state = (call.draw.state & ~(uint32_t)GESSO_DEPTH_WRITE) | DRW_DEPTH_EQUAL;
        call.uniforms.quad_origin[2] = DRW_COVERED;
    }
    return drw_call_run(&call, canvas, shader, (drw_variant){.run = DRW_RUN_FULLSCREEN}, inputs, error);
}

bool drw_dispatch(drw_canvas *canvas, const drw_pass *pass, drw_shader *shader, const uint32_t groups[3],
                  const drw_input *inputs, GError **error)
{
    drw_call call;
    drw_call_init(&call, canvas, pass);
    if (!drw_shader_bind(shader, (drw_variant){.run = DRW_RUN_COMPUTE}, &canvas->desc.shape, inputs,
                         &call.draw.bindings, error))
        return false;
    canvas->device->draw_calls++;
    canvas->device->backend->dispatch(canvas->device, &call.draw.bindings, groups);
    return true;
}

drw_shader *drw_host_shader(drw_canvas *canvas, const gesso_shader_desc *desc)
{
    drw_shader *shader = g_hash_table_lookup(canvas->shaders, desc);
    if (!shader)
        g_hash_table_insert(canvas->shaders, (void *)desc, shader = drw_shader_new(canvas->device, desc));
    return shader;
}
