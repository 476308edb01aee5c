#include "drw/tangents.h"

#include <string.h>

typedef struct {
    float position[3], normal[3], uv[2];
} corner;

/* The multiplier of Knuth's multiplicative hashing: a prime near 2^32 over the golden ratio. */
#define HASH_MULTIPLIER 2654435761U

static unsigned hash_corner(const void *key)
{
    uint32_t words[8], hash = 0;
    memcpy(words, key, sizeof words);
    for (int i = 0; i < 8; i++)
        hash = (hash ^ words[i] ^ words[i] >> 15) * HASH_MULTIPLIER;
    return hash ^ hash >> 16;
}

static gboolean same_corner(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(corner)) == 0;
}

/* For each vertex, the first that equals it. */
static uint32_t *weld(const drw_mesh_desc *desc, const float *uvs)
{
    g_autofree corner *corners = g_new(corner, desc->vertex_count);
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_corner, same_corner);
    uint32_t *firsts = g_new(uint32_t, desc->vertex_count);
    for (size_t v = 0; v < desc->vertex_count; v++) {
        memcpy(corners[v].position, desc->positions + 3 * v, sizeof corners[v].position);
        memcpy(corners[v].normal, desc->normals + 3 * v, sizeof corners[v].normal);
        memcpy(corners[v].uv, uvs + 2 * v, sizeof corners[v].uv);
        const corner *first = g_hash_table_lookup(seen, &corners[v]);
        if (!first)
            g_hash_table_add(seen, &corners[v]);
        firsts[v] = (uint32_t)(first ? (size_t)(first - corners) : v);
    }
    return firsts;
}

static float uv_step(const float *uvs, const uint32_t *corners, int to, size_t axis)
{
    return uvs[2 * (size_t)corners[to] + axis] - uvs[2 * (size_t)corners[0] + axis];
}

/* This must agree with gesso_find_tangent in surface.glsl. */
static bool is_mirrored(const float *uvs, const uint32_t *corners)
{
    return uvs && uv_step(uvs, corners, 1, 0) * uv_step(uvs, corners, 2, 1) >
                      uv_step(uvs, corners, 1, 1) * uv_step(uvs, corners, 2, 0);
}

/* The direction of `v` within the plane of `normal`. */
static vec3 in_tangent_plane(vec3 v, vec3 normal)
{
    return vec3_unit(vec3_step(v, normal, -vec3_dot(v, normal)));
}

static void add_triangle(const drw_mesh_desc *desc, const float *uvs, const uint32_t *corners, const uint32_t *firsts,
                         drw_tangent *sums)
{
    vec3 points[3];
    for (int i = 0; i < 3; i++)
        points[i] = vec3_from_floats(desc->positions + 3 * (size_t)corners[i]);
    float sign = is_mirrored(uvs, corners) ? -1 : 1;
    vec3 along = vec3_step(vec3_scale(vec3_sub(points[2], points[0]), uv_step(uvs, corners, 1, 1)),
                           vec3_sub(points[1], points[0]), -uv_step(uvs, corners, 2, 1));
    for (int i = 0; i < 3; i++) {
        vec3 normal = vec3_unit(vec3_from_floats(desc->normals + 3 * (size_t)corners[i]));
        double cosine = vec3_dot(in_tangent_plane(vec3_sub(points[(i + 1) % 3], points[i]), normal),
                                 in_tangent_plane(vec3_sub(points[(i + 2) % 3], points[i]), normal));
        float *sum = sums[firsts[corners[i]]].sides[is_mirrored(desc->uvs[0], corners)];
        vec3_to_floats(
            vec3_step(vec3_from_floats(sum), in_tangent_plane(along, normal), sign * acos(CLAMP(cosine, -1, 1))), sum);
        sum[3] = sign;
    }
}

drw_tangent *drw_find_tangents(const drw_mesh_desc *desc, int uv_set)
{
    g_autofree uint32_t *firsts = weld(desc, desc->uvs[uv_set]);
    drw_tangent *tangents = g_new0(drw_tangent, desc->vertex_count);
    for (size_t t = 0; t < desc->element_count; t++)
        add_triangle(desc, desc->uvs[uv_set], desc->indices + 3 * t, firsts, tangents);
    for (size_t v = 0; v < desc->vertex_count; v++)
        tangents[v] = tangents[firsts[v]];
    return tangents;
}
