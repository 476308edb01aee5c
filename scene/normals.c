#include "scene/normals.h"

#include "scene/builder.h"

#include <string.h>

float *scene_smooth_normals(const scene_primitive *primitive, const float *positions)
{
    g_autofree vec3 *sums = g_new0(vec3, primitive->vertex_count);
    for (size_t t = 0; t < primitive->element_count; t++) {
        const uint32_t *indices = primitive->indices + 3 * t;
        vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = vec3_from_floats(positions + 3 * (size_t)indices[i]);
        vec3 doubled_area = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        for (int i = 0; i < 3; i++)
            sums[indices[i]] = vec3_add(sums[indices[i]], doubled_area);
    }
    float *normals = g_new(float, 3 * (size_t)primitive->vertex_count);
    for (size_t v = 0; v < primitive->vertex_count; v++)
        vec3_to_floats(vec3_unit(sums[v]), normals + 3 * v);
    return normals;
}

void scene_set_smooth_normals(scene *self, scene_primitive *primitive)
{
    g_autofree float *normals = scene_smooth_normals(primitive, primitive->positions);
    float *stream = SCENE_NEW(self, float, 3 * (size_t)primitive->source_vertex_count);
    for (size_t v = 0; v < primitive->vertex_count; v++)
        memcpy(stream + 3 * (size_t)primitive->vertices[v], normals + 3 * v, sizeof(float[3]));
    primitive->normal = scene_stream_of_floats(stream, primitive->source_vertex_count, 3);
}
