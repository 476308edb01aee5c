/* The functions of <gesso/fragments.h>. */
#include "framework/engine/instance.h"

#include "framework/prepare/triangles.h"
#include "framework/prepare/upload.h"

#include <half.h>
#include <string.h>

G_STATIC_ASSERT(DRW_MAX_FRAGMENTS == GESSO_MAX_FRAGMENTS);

static bool has_glsl_node(const prepared_scene *prepared, size_t material)
{
    const graph_program *program = prepared->materials->programs[material][GESSO_WHOLE_MATERIAL];
    return program && program->glsl_node;
}

static bool run_glsl_materials(gesso_frame *frame)
{
    engine *self = frame->engine;
    const prepared_scene *prepared = self->prepared;
    size_t count = self->settings->engine_flags & GESSO_ENGINE_MATERIALS ? prepared->scene->material_count : 0;
    g_autofree bool *wanted = g_new(bool, count);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        wanted[i] = has_glsl_node(prepared, i);
        any |= wanted[i];
        if (wanted[i] && !prepared_upload_material(prepared, i, self->canvas, &frame->error))
            return false;
    }
    drw_material_values_clear(&frame->glsl_values);
    return !any || drw_find_material_values(self->canvas, wanted, &frame->glsl_values, &frame->error);
}

static pixel_rays find_pixel_rays(const gesso_frame_info *info)
{
    quad axes[3];
    for (int i = 0; i < 3; i++)
        axes[i] = (quad){info->axes[i][0], info->axes[i][1], info->axes[i][2]};
    float pixel_size = (info->window[3] - info->window[2]) / (float)info->frame_size[1];
    quad across = axes[0] * ((info->window[1] - info->window[0]) / (float)info->frame_size[0]);
    quad down = axes[1] * -pixel_size;
    quad corner = axes[0] * info->window[0] + axes[1] * info->window[3] + across * (float)info->corner[0] +
                  down * (float)info->corner[1];
    return (pixel_rays){corner, across, down, -axes[2], pixel_size};
}

static bool fetch(gesso_frame *frame)
{
    if (!frame_begin(frame, __func__))
        return false;
    if (frame->given->film || !frame->scene.serial || !frame->engine->canvas->desc.shades_on_cpu)
        return MISUSE(frame, "it is for a realtime engine that has GESSO_ENGINE_SCENE and GESSO_ENGINE_FRAGMENTS");
    frame->pixel_rays = find_pixel_rays(&frame->info);
    frame->has_fragments = drw_fragments_read(frame->engine->canvas, &frame->error) && run_glsl_materials(frame);
    return frame->has_fragments;
}

/* False if the fragments have not been fetched, or there is no such pixel. */
static inline bool find_pixel(const gesso_frame *frame, uint32_t x, uint32_t y, size_t *pixel)
{
    if (!frame || !frame->open || !frame->has_fragments || x >= frame->info.width || y >= frame->info.height)
        return false;
    *pixel = (size_t)y * frame->info.width + x;
    return true;
}

/* Fragments whose hits are yet to be found, one in each lane. */
typedef struct {
    size_t count;
    gesso_fragment *results[LANES];
    floats x, y; /* Where in the framebuffer the surface was seen. */
    triangle_lanes triangles;
    placed_lanes placed;
    quad origins[LANES]; /* Of the instances, in render space. */
} fragment_lanes;

/*
 * The barycentric weights of the point where a ray meets a triangle's plane (Möller and Trumbore, "Fast, Minimum
 * Storage Ray/Triangle Intersection", 1997). The rasteriser rounds positions, so the ray may pass just outside, and the
 * weights are clamped. `corner` counts from the ray's origin.
 */
WIDE floats3 triangle_weights(floats3 corner, const floats3 edges[2], floats3 direction)
{
    floats3 across = cross3(direction, corner);
    floats inverse = 1 / dot3(cross3(edges[0], edges[1]), direction);
    floats second = -dot3(edges[1], across) * inverse;
    floats third = dot3(edges[0], across) * inverse;
    floats3 weights = {at_least(1 - second - third, 0), at_least(second, 0), at_least(third, 0)};
    floats sum = sum3(weights);
    return select3((sum > 0) & (sum < INFINITY), scale3(weights, 1 / sum), grey3(floats_of(1.0F / 3)));
}

/* Likewise, of the point on a line that is nearest to the ray. */
WIDE floats3 line_weights(floats3 start, floats3 edge, floats3 direction)
{
    floats3 across = cross3(edge, direction);
    floats along = saturate(-dot3(cross3(start, direction), across) / dot3(across, across));
    return (floats3){1 - along, along};
}

WIDE void find_hits(const gesso_frame *frame, const fragment_lanes *self)
{
    /* The rays are in render space. A direction is 1 long along the view axis. */
    const pixel_rays *rays = &frame->pixel_rays;
    bool has_perspective = frame->info.perspective;
    floats3 aside =
        step3(step3(floats3_of(rays->corner), floats3_of(rays->across), self->x), floats3_of(rays->down), self->y);
    floats3 direction = has_perspective ? add3(floats3_of(rays->forward), aside) : floats3_of(rays->forward);

    floats3 axes[3];
    placed_axes(&self->placed, axes);
    floats3 first = gather4(self->placed.vertices[0], 0).xyz;
    floats3 edges[2] = {mix3(axes, sub3(gather4(self->placed.vertices[1], 0).xyz, first)),
                        mix3(axes, sub3(gather4(self->placed.vertices[2], 0).xyz, first))};
    floats3 corner = add3(load4(self->origins).xyz, mix3(axes, first));
    if (!has_perspective)
        corner = sub3(corner, aside);
    floats3 weights = triangle_weights(corner, edges, direction);
    if (any_lane(self->triangles.is_line))
        weights = select3(self->triangles.is_line, line_weights(corner, edges[0], direction), weights);

    floats inverse_length = 1 / length3(direction);
    direction = scale3(direction, inverse_length);
    floats distance = dot3(step3(step3(corner, edges[0], weights.y), edges[1], weights.z), direction);
    floats width = floats_of(rays->pixel_size);
    if (has_perspective)
        width *= floats_abs(distance) * inverse_length;
    quad directions_and_widths[LANES];
    store4(directions_and_widths, (floats4){direction, width});
    for (size_t lane = 0; lane < self->count; lane++) {
        gesso_hit *hit = &self->results[lane]->hit;
        hit->weights[0] = weights.y[lane];
        hit->weights[1] = weights.z[lane];
        memcpy((char *)hit + offsetof(gesso_hit, direction), &directions_and_widths[lane], sizeof(quad));
    }
}

WIDE void fill_lane(const gesso_frame *frame, fragment_lanes *self, size_t lane, const gesso_fragment *fragment)
{
    const prepared_scene *prepared = frame->engine->prepared;
    const placed_instance *placed = &prepared->now.instances[fragment->hit.instance];
    triangles_choose(&self->triangles, lane, prepared->instances[fragment->hit.instance].mesh, fragment->hit.triangle);
    triangles_place(&self->triangles, lane, placed, &self->placed);
    self->origins[lane] = quad_from_vec3(vec3_sub(placed->origin, vec3_from_doubles(frame->info.origin)));
    self->x[lane] = fragment->hit.weights[0];
    self->y[lane] = fragment->hit.weights[1];
}

/* Lists a pixel's fragments. Until find_hits, a hit's weights hold the place in the framebuffer where it was seen. */
static inline size_t list_pixel(const gesso_frame *frame, uint32_t x, uint32_t y, gesso_fragment *results)
{
    const drw_canvas *canvas = frame->engine->canvas;
    drw_fragment found[DRW_MAX_FRAGMENTS];
    size_t count = drw_fragments_at(&canvas->fragments, (size_t)y * frame->info.width + x, found);
    for (size_t i = 0; i < count; i++) {
        const drw_mesh *mesh = frame->engine->prepared->instances[found[i].instance].mesh;
        const float *offset = canvas->uniforms.taps[found[i].tap];
        uint32_t element = (found[i].vertex - mesh->first_vertex) >> (mesh->indices ? 0 : 1);
        if (mesh->indices)
            __builtin_prefetch(mesh->indices + 3 * (size_t)element);
        results[i] = (gesso_fragment){{.instance = found[i].instance,
                                       .triangle = element,
                                       .weights = {(float)x + 0.5F + offset[0], (float)y + 0.5F + offset[1]},
                                       .shutter = 0.5F,
                                       .time = (float)frame->info.time},
                                      found[i].weight,
                                      x,
                                      y};
    }
    return count;
}

VECTORIZED_WITH_FMA static uint32_t list(gesso_frame *frame, const uint32_t (*pixels)[2], uint32_t pixel_count,
                                         gesso_fragment *results)
{
    size_t count = 0;
    size_t unused;
    for (uint32_t i = 0; pixels && results && i < pixel_count; i++)
        if (find_pixel(frame, pixels[i][0], pixels[i][1], &unused))
            count += list_pixel(frame, pixels[i][0], pixels[i][1], results + count);
    fragment_lanes lanes;
    for (size_t first = 0; first < count; first += LANES) {
        lanes.count = MIN(count - first, LANES);
        for (size_t lane = 0; lane < LANES; lane++) {
            lanes.results[lane] = &results[first + MIN(lane, lanes.count - 1)];
            fill_lane(frame, &lanes, lane, lanes.results[lane]);
        }
        find_hits(frame, &lanes);
    }
    return (uint32_t)count;
}

static float depth(gesso_frame *frame, uint32_t x, uint32_t y)
{
    size_t pixel;
    return find_pixel(frame, x, y, &pixel) ? frame->engine->canvas->fragments.prepass[pixel][0] : DRW_FAR;
}

/* The part of a pixel that materials with GLSL nodes have. */
static float glsl_weight(const gesso_frame *frame, size_t pixel)
{
    const prepared_scene *prepared = frame->engine->prepared;
    drw_fragment found[DRW_MAX_FRAGMENTS];
    float sum = 0;
    for (size_t i = drw_fragments_at(&frame->engine->canvas->fragments, pixel, found); i-- > 0;)
        if (has_glsl_node(prepared, prepared->instances[found[i].instance].material))
            sum += found[i].weight;
    return sum;
}

static bool has_glsl(gesso_frame *frame)
{
    return frame && frame->open && frame->glsl_values.planes[0];
}

static void apply_glsl(gesso_frame *frame, uint32_t x, uint32_t y, uint32_t instance, gesso_material *material)
{
    size_t pixel;
    if (!find_pixel(frame, x, y, &pixel) || !has_glsl(frame) || !material || instance >= frame->scene.instance_count ||
        !has_glsl_node(frame->engine->prepared, frame->engine->prepared->instances[instance].material))
        return;
    float weight = glsl_weight(frame, pixel);
    float values[4 * DRW_MATERIAL_PLANES];
    G_STATIC_ASSERT(sizeof values == offsetof(gesso_material, alpha));
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        values[i] = imath_half_to_float(frame->glsl_values.planes[i / 4][pixel][i % 4]) / weight;
    if (weight > 0)
        memcpy(material, values, sizeof values);
}

const gesso_fragments engine_fragments_table = {
    .fetch = fetch, .list = list, .depth = depth, .has_glsl = has_glsl, .apply_glsl = apply_glsl};
