#include "scene/normals.h"

#include "scene/builder.h"
#include "scene/formats/soup.h"

#include <string.h>

/* `shared` has, for each vertex, the one whose normal it shares. With NULL each has its own. */
static float *average_normals(const scene_primitive *primitive, const float *positions, const uint32_t *shared)
{
    g_autofree vec3 *sums = g_new0(vec3, primitive->vertex_count);
    for (size_t t = 0; t < primitive->element_count; t++) {
        const uint32_t *indices = primitive->indices + 3 * t;
        vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = vec3_from_floats(positions + 3 * (size_t)indices[i]);
        vec3 doubled_area = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        for (int i = 0; i < 3; i++) {
            vec3 *sum = &sums[shared ? shared[indices[i]] : indices[i]];
            *sum = vec3_add(*sum, doubled_area);
        }
    }
    float *normals = g_new(float, 3 * (size_t)primitive->vertex_count);
    for (size_t v = 0; v < primitive->vertex_count; v++)
        vec3_to_floats(vec3_unit(sums[shared ? shared[v] : v]), normals + 3 * v);
    return normals;
}

float *scene_smooth_normals(const scene_primitive *primitive, const float *positions)
{
    return average_normals(primitive, positions, NULL);
}

static guint hash_position(const void *position)
{
    return (guint)soup_hash_position(position);
}

static gboolean positions_are_equal(const void *a, const void *b)
{
    const float *one = a, *other = b;
    return one[0] == other[0] && one[1] == other[1] && one[2] == other[2];
}

float *scene_welded_normals(const scene_primitive *primitive, const float *positions)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_position, positions_are_equal);
    g_autofree uint32_t *shared = g_new(uint32_t, primitive->vertex_count);
    for (uint32_t v = 0; v < primitive->vertex_count; v++) {
        const float *rest = primitive->positions + 3 * (size_t)v, *first = g_hash_table_lookup(firsts, rest);
        shared[v] = first ? (uint32_t)((first - primitive->positions) / 3) : v;
        if (!first)
            g_hash_table_add(firsts, (void *)rest);
    }
    return average_normals(primitive, positions, shared);
}

void scene_set_smooth_normals(scene *self, scene_primitive *primitive)
{
    g_autofree float *normals = scene_smooth_normals(primitive, primitive->positions);
    float *stream = SCENE_NEW(self, float, 3 * (size_t)primitive->source_vertex_count);
    for (size_t v = 0; v < primitive->vertex_count; v++)
        memcpy(stream + 3 * (size_t)primitive->vertices[v], normals + 3 * v, sizeof(float[3]));
    primitive->normal = scene_stream_of_floats(stream, primitive->source_vertex_count, 3);
}
