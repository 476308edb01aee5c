#include "drw/rounds.h"

#include "drw/call.h"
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

static void cull(drw_canvas *canvas, uint32_t ignored)
{
    canvas->ignored = ignored;
    drw_cull_rules rules = drw_canvas_cull_rules(canvas);
    drw_cull(canvas->geometry, &canvas->view, &rules, canvas->spans);
    g_free(canvas->instance_pixels);
    canvas->instance_pixels = g_new0(rect, canvas->geometry->instance_count);
    for (unsigned i = 0; i < canvas->spans->len; i++) {
        const drw_span *span = &g_array_index(canvas->spans, drw_span, i);
        canvas->instance_pixels[span->instance] = rect_union(canvas->instance_pixels[span->instance], span->pixels);
    }
    drw_plan_visibility(canvas);
}

static void place_and_cull(drw_canvas *canvas, drw_geometry *geometry, const drw_shot *shot)
{
    drw_camera camera = shot->camera;
    camera.pose.origin = (vec3){0, 0, 0};
    canvas->origin = shot->camera.pose.origin;
    drw_geometry_place(geometry, canvas->origin);
    canvas->geometry = geometry;
    canvas->desc.shape.has_lines = geometry->has_lines;
    canvas->desc.shape.has_transparency = geometry->has_blending;
    canvas->view = drw_view_new(&camera, canvas->desc.width, canvas->desc.height);
    vec3_to_floats(shot->camera.pose.origin, canvas->uniforms.origin);
    canvas->uniforms.time = (float)shot->time;
    canvas->uniforms.aperture = (float)shot->aperture;
    canvas->uniforms.focus_distance = (float)shot->focus_distance;
    cull(canvas, 0);
}

void drw_begin_frame(drw_canvas *canvas, drw_geometry *geometry, const drw_shot *shot)
{
    place_and_cull(canvas, geometry, shot);
    if (canvas->mattes)
        drw_mattes_begin(canvas->mattes);
}

/* Culling chooses anew which pixels the device ranks, so what it has ranked so far is read back first. */
void drw_move_frame(drw_canvas *canvas, const drw_shot *shot)
{
    if (canvas->mattes)
        drw_mattes_end(canvas->mattes);
    place_and_cull(canvas, canvas->geometry, shot);
    if (canvas->mattes)
        drw_mattes_resume(canvas->mattes);
}

void drw_shorten_frame(drw_canvas *canvas, int round)
{
    if (canvas->mattes)
        drw_mattes_scale(canvas->mattes, (float)canvas->rounds / (float)(round + 1));
    canvas->rounds = round + 1;
}

/* A tap's offset in texels and its weight, as a whole number that load_sample in samples.glsl unpacks. */
static float pack_tap(const drw_tap *tap)
{
    enum { OFFSET_BITS = 5, OFFSET_BIAS = 1 << (OFFSET_BITS - 1) };
    int x = tap->texel[0] + OFFSET_BIAS, y = tap->texel[1] + OFFSET_BIAS;
    return (float)(x | y << OFFSET_BITS | tap->weight << 2 * OFFSET_BITS);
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
        canvas->uniforms.taps[i][2] = pack_tap(tap);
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
    bool ok = drw_find_visibility(canvas, error);
    canvas->mattes = mattes;
    return ok;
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

    if (!scale_into(canvas, *sum, texture, 1, canvas->round ? GESSO_BLEND_ADD : 0, error))
        return false;
    if (canvas->round < canvas->rounds - 1)
        return true;

    /* Rounding to half may truncate, so the factor errs upwards: an alpha of 1 must stay 1. */
    float factor = nextafterf(1.0F / (float)canvas->rounds, 1);
    return scale_into(canvas, texture, *sum, factor, 0, error);
}

bool drw_end_round(drw_canvas *canvas, GError **error)
{
    if (canvas->mattes && canvas->round == canvas->rounds - 1)
        drw_mattes_end(canvas->mattes);
    return drw_average(canvas, canvas->target.colors[0], &canvas->sum, error) &&
           canvas->device->backend->check(canvas->device, error);
}
