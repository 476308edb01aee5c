#include "engines/splats/occluders.h"

#include <math.h>
#include <stdlib.h>

/* A pixel at a mesh's edge may have the depth of what is beside that mesh, so it takes its neighbours'. */
static float base_depth(const gesso_frame_info *info, const float *depths, uint32_t x, uint32_t y, float alpha)
{
    const float opaque = 0.999F;
    uint32_t reach = alpha > 0 && alpha < opaque;
    float nearest = INFINITY;
    for (uint32_t row = y > reach ? y - reach : 0; row <= y + reach && row < info->height; row++)
        for (uint32_t column = x > reach ? x - reach : 0; column <= x + reach && column < info->width; column++)
            nearest = fminf(nearest, depths[4 * ((size_t)row * info->width + column)]);
    return nearest;
}

/* Holdouts leave nothing in the base's picture, so they are rasterised here, at these places in each pixel. */
static const float samples[][2] = {{0.375F, 0.125F}, {0.875F, 0.375F}, {0.625F, 0.875F}, {0.125F, 0.625F}};
enum { SAMPLES = sizeof samples / sizeof *samples };

typedef struct {
    const camera *lens;
    occluder *occluders;
    uint8_t *masks; /* For each pixel, a bit for each sample that a holdout covers. */
} holes;

/* The pixels along one axis that a triangle may cover. Its corners are homogeneous pixel coordinates. */
static void find_span(const float corners[3][3], int axis, uint32_t size, uint32_t span[2])
{
    float low = INFINITY;
    float high = -INFINITY;
    for (int i = 0; i < 3; i++) {
        bool is_behind = corners[i][2] <= 0;
        low = is_behind ? -INFINITY : fminf(low, corners[i][axis] / corners[i][2]);
        high = is_behind ? INFINITY : fmaxf(high, corners[i][axis] / corners[i][2]);
    }
    span[0] = (uint32_t)clamp(low, 0, (float)size);
    span[1] = (uint32_t)clamp(high + 1, 0, (float)size);
}

/* Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates", 1997, which needs no clipping. */
static void add_triangle(const holes *self, const float corners[3][3], const float depths[3])
{
    const gesso_frame_info *info = self->lens->info;
    float edges[3][3];
    for (int i = 0; i < 3; i++)
        cross(corners[(i + 1) % 3], corners[(i + 2) % 3], edges[i]);
    float facing = copysignf(1, dot(corners[0], edges[0]));
    uint32_t columns[2];
    uint32_t rows[2];
    find_span(corners, 0, info->width, columns);
    find_span(corners, 1, info->height, rows);
    for (uint32_t y = rows[0]; y < rows[1]; y++)
        for (uint32_t x = columns[0]; x < columns[1]; x++)
            for (int i = 0; i < SAMPLES; i++) {
                const float point[] = {facing * ((float)x + samples[i][0]), facing * ((float)y + samples[i][1]),
                                       facing};
                const float weights[] = {dot(edges[0], point), dot(edges[1], point), dot(edges[2], point)};
                float depth = dot(weights, depths) / (weights[0] + weights[1] + weights[2]);
                if (weights[0] < 0 || weights[1] < 0 || weights[2] < 0 || !(depth >= info->clip_start))
                    continue;
                size_t at = (size_t)y * info->width + x;
                self->masks[at] |= 1U << i;
                self->occluders[at].depth = fminf(self->occluders[at].depth, depth);
            }
}

static void add_holdout(const holes *self, const gesso_instance *instance, const gesso_mesh *mesh)
{
    const camera *lens = self->lens;
    affine view_from_mesh = camera_view_from(lens, instance->transform, (const double[3]){0});
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        float corners[3][3];
        float depths[3];
        for (int i = 0; i < 3; i++) {
            float view[3];
            affine_apply(&view_from_mesh, mesh->vertices[mesh->triangles[triangle][i]], view);
            depths[i] = view[2];
            corners[i][2] = lens->info->perspective ? view[2] : 1;
            for (int axis = 0; axis < 2; axis++)
                corners[i][axis] = lens->focal[axis] * view[axis] +
                                   (lens->principal[axis] - (float)lens->info->corner[axis]) * corners[i][2];
        }
        if (fmaxf(depths[0], fmaxf(depths[1], depths[2])) >= lens->info->clip_start)
            add_triangle(self, (const float(*)[3])corners, depths);
    }
}

occluder *find_occluders(const gesso_drw *drw, const gesso_scene *scene, gesso_frame *frame, const camera *lens)
{
    const gesso_frame_info *info = lens->info;
    const float *colors = drw->base_pixels(frame, "color");
    const float *depths = drw->base_pixels(frame, "depth");
    size_t count = (size_t)info->width * info->height;
    holes found = {lens, calloc(count, sizeof(occluder)), calloc(count, 1)};
    if (!colors || !depths || !found.occluders || !found.masks) {
        free(found.occluders);
        free(found.masks);
        return NULL;
    }
    for (uint32_t y = 0; y < info->height; y++)
        for (uint32_t x = 0; x < info->width; x++) {
            size_t at = (size_t)y * info->width + x;
            float alpha = clamp(colors[4 * at + 3], 0, 1);
            found.occluders[at] = (occluder){base_depth(info, depths, x, y, alpha), alpha};
        }
    gesso_instance instance;
    gesso_mesh mesh;
    for (uint32_t i = 0; scene->instance(frame, i, &instance); i++)
        if (instance.holdout && !instance.hidden_from_camera && scene->mesh(frame, instance.mesh, &mesh))
            add_holdout(&found, &instance, &mesh);
    for (size_t i = 0; i < count; i++)
        found.occluders[i].coverage =
            fminf(found.occluders[i].coverage + (float)__builtin_popcount(found.masks[i]) / SAMPLES, 1);
    free(found.masks);
    return found.occluders;
}
