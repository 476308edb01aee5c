/* The functions of <gesso/fragments.h>. */
#include "framework/engine/instance.h"

#include "base/lanes.h"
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
    if (frame->given->film || !frame->scene.serial)
        return MISUSE(frame, "it is for a realtime engine that has GESSO_ENGINE_SCENE");
    frame->pixel_rays = find_pixel_rays(&frame->info);
    frame->has_fragments = drw_fragments_read(&frame->engine->fragments, frame->engine->canvas, &frame->error) &&
                           run_glsl_materials(frame);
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

/* In render space. The direction is 1 long along the view axis. */
typedef struct {
    quad origin, direction;

} camera_ray;

static inline camera_ray ray_through(const gesso_frame *frame, float x, float y)
{
    const pixel_rays *rays = &frame->pixel_rays;
    quad aside = rays->corner + rays->across * x + rays->down * y;
    return frame->info.perspective ? (camera_ray){{0}, rays->forward + aside} : (camera_ray){aside, rays->forward};
}

static inline quad stored_position(const drw_vertex *vertex)
{
    quad position;
    memcpy(&position, vertex, sizeof position);
    return quad_select((int_quad){-1, -1, -1}, position, quad_of(0));
}

/*
 * The barycentric weights of the point where a ray meets a triangle's plane (Möller and Trumbore, "Fast, Minimum
 * Storage Ray/Triangle Intersection", 1997). The rasteriser rounds positions, so the ray may pass just outside, and the
 * weights are clamped. `corner` counts from the ray's origin.
 */
static inline quad triangle_weights(quad corner, const quad edges[2], quad direction)
{
    quad across = quad_cross(direction, corner);
    float determinant = quad_dot(quad_cross(edges[0], edges[1]), direction);
    quad weights = (quad){0, quad_dot(edges[1], across), -quad_dot(edges[0], across)} * (-1 / determinant);
    weights[0] = 1 - weights[1] - weights[2];
    weights = quad_select(weights > 0, weights, quad_of(0));
    float sum = weights[0] + weights[1] + weights[2];
    return sum > 0 && sum < INFINITY ? weights * (1 / sum) : quad_of(1.0F / 3);
}

/* Likewise, of the point on a line that is nearest to the ray. */
static inline quad line_weights(quad start, quad edge, quad direction)
{
    quad across = quad_cross(edge, direction);
    float along = -quad_dot(quad_cross(start, direction), across) / quad_dot(across, across);
    along = along > 0 ? MIN(along, 1) : 0;
    return (quad){1 - along, along};
}

static inline gesso_hit make_hit(const gesso_frame *frame, const drw_fragment *fragment, camera_ray ray)
{
    const prepared_scene *prepared = frame->engine->prepared;
    const drw_mesh *mesh = prepared->instances[fragment->instance].mesh;
    const placed_instance *placed = &prepared->now.instances[fragment->instance];
    uint32_t element = (fragment->vertex - mesh->first_vertex) / (mesh->indices ? 1 : 2);
    const uint32_t line[3] = {2 * element, 2 * element + 1, 2 * element + 1};
    const uint32_t *indices = mesh->indices ? mesh->indices + 3 * (size_t)element : line;

    quad first = stored_position(&placed->vertices[indices[0]]);
    quad edges[2];
    for (int i = 0; i < 2; i++)
        edges[i] = quad_mix(placed->axes, stored_position(&placed->vertices[indices[i + 1]]) - first);
    quad corner = quad_from_vec3(vec3_sub(placed->origin, vec3_from_doubles(frame->info.origin))) +
                  quad_mix(placed->axes, first) - ray.origin;
    quad weights =
        mesh->indices ? triangle_weights(corner, edges, ray.direction) : line_weights(corner, edges[0], ray.direction);

    float inverse_length = 1 / sqrtf(quad_dot(ray.direction, ray.direction));
    quad direction = ray.direction * inverse_length;
    float distance = quad_dot(corner + edges[0] * weights[1] + edges[1] * weights[2], direction);
    return (gesso_hit){.instance = fragment->instance,
                       .triangle = element,
                       .weights = {weights[1], weights[2]},
                       .direction = {direction[0], direction[1], direction[2]},
                       .width = frame->pixel_rays.pixel_size *
                                (frame->info.perspective ? fabsf(distance) * inverse_length : 1),
                       .shutter = 0.5F,
                       .time = (float)frame->info.time};
}

VECTORIZED static uint32_t at(gesso_frame *frame, uint32_t x, uint32_t y, gesso_hit *hits, float *weights)
{
    size_t pixel;
    if (!find_pixel(frame, x, y, &pixel) || !hits || !weights)
        return 0;
    const drw_canvas *canvas = frame->engine->canvas;
    drw_fragment found[DRW_MAX_FRAGMENTS];
    size_t count = drw_fragments_at(&frame->engine->fragments, pixel, found);
    for (size_t i = 0; i < count; i++) {
        const float *offset = canvas->uniforms.taps[found[i].tap];
        hits[i] =
            make_hit(frame, &found[i], ray_through(frame, (float)x + 0.5F + offset[0], (float)y + 0.5F + offset[1]));
        weights[i] = found[i].weight;
    }
    return (uint32_t)count;
}

static float depth(gesso_frame *frame, uint32_t x, uint32_t y)
{
    size_t pixel;
    return find_pixel(frame, x, y, &pixel) ? frame->engine->fragments.prepass[pixel][0] : DRW_FAR;
}

/* The part of a pixel that materials with GLSL nodes have. */
static float glsl_weight(const gesso_frame *frame, size_t pixel)
{
    const prepared_scene *prepared = frame->engine->prepared;
    drw_fragment found[DRW_MAX_FRAGMENTS];
    float sum = 0;
    for (size_t i = drw_fragments_at(&frame->engine->fragments, pixel, found); i-- > 0;)
        if (has_glsl_node(prepared, prepared->instances[found[i].instance].material))
            sum += found[i].weight;
    return sum;
}

static void apply_glsl(gesso_frame *frame, uint32_t x, uint32_t y, uint32_t instance, gesso_material *material)
{
    size_t pixel;
    if (!find_pixel(frame, x, y, &pixel) || !frame->glsl_values.planes[0] || !material ||
        instance >= frame->scene.instance_count ||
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

const gesso_fragments engine_fragments_table = {.fetch = fetch, .at = at, .depth = depth, .apply_glsl = apply_glsl};
