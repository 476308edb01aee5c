#include "drw/mesh.h"

#include "drw/morton.h"

#include <half.h>
#include <string.h>

#define NO_VERTEX UINT32_MAX

/* Cigolle and others, "A Survey of Efficient Representations for Independent Unit Vectors", 2014. */
static uint32_t pack_normal(const float *n)
{
    float size = fabsf(n[0]) + fabsf(n[1]) + fabsf(n[2]);
    if (!(size > 1e-30F && size < INFINITY))
        return DRW_NO_NORMAL;
    float x = n[0] / size, y = n[1] / size;
    if (n[2] < 0) {
        float folded_x = copysignf(1 - fabsf(y), x);
        y = copysignf(1 - fabsf(x), y);
        x = folded_x;
    }
    return (uint16_t)(int32_t)(x * 32767 + copysignf(0.5F, x)) |
           (uint32_t)(uint16_t)(int32_t)(y * 32767 + copysignf(0.5F, y)) << 16;
}

static uint32_t find_root(uint32_t *parents, uint32_t v)
{
    while (parents[v] != v)
        v = parents[v] = parents[parents[v]];
    return v;
}

/* Exporters split vertices along hard edges and seams, so triangles that share vertices share a smooth surface. */
static void find_patches(drw_mesh *mesh, const drw_mesh_desc *desc)
{
    g_autofree uint32_t *parents = g_new(uint32_t, desc->vertex_count);
    for (uint32_t v = 0; v < desc->vertex_count; v++)
        parents[v] = v;
    for (const uint32_t *corner = desc->indices; corner < desc->indices + 3 * (size_t)desc->element_count;
         corner += 3) {
        uint32_t a = find_root(parents, corner[0]), b = find_root(parents, corner[1]),
                 c = find_root(parents, corner[2]);
        parents[a] = parents[b] = parents[c] = MIN(a, MIN(b, c));
    }

    /* Numbered as they come, the patches that are near each other differ. */
    g_autofree uint8_t *numbers = g_malloc0(desc->vertex_count);
    uint32_t count = 0;
    for (uint32_t t = 0; t < mesh->element_count; t++) {
        uint8_t *number = &numbers[find_root(parents, mesh->sources[t])];
        if (!*number || !desc->normals)
            *number = (uint8_t)(count++ % 254 + 1);
        mesh->patches[t] = *number;
    }
}

static void arrange_triangles(drw_mesh *mesh, const drw_mesh_desc *desc, const uint32_t *order)
{
    size_t count = desc->element_count;
    g_autofree uint32_t *copies = g_new(uint32_t, desc->vertex_count);
    memset(copies, 0xFF, desc->vertex_count * sizeof *copies);
    mesh->sources = g_new(uint32_t, count + desc->vertex_count);
    mesh->indices = g_new0(uint32_t, 3 * count);

    /* Turn each triangle to end on a corner that has no copy yet, so that few are left to append. */
    for (uint32_t t = 0; t < count; t++) {
        const uint32_t *corner = desc->indices + 3 * (size_t)order[t];
        int last = copies[corner[0]] == NO_VERTEX ? 0 : copies[corner[1]] == NO_VERTEX ? 1 : 2;
        if (copies[corner[last]] == NO_VERTEX)
            copies[corner[last]] = t;
        mesh->sources[t] = corner[last];
        uint32_t *indices = mesh->indices + 3 * (size_t)t;
        indices[0] = corner[(last + 1) % 3];
        indices[1] = corner[(last + 2) % 3];
        indices[2] = t;
    }
    mesh->vertex_count = (uint32_t)count;
    for (size_t t = 0; t < count; t++) {
        for (uint32_t *index = mesh->indices + 3 * t; index < mesh->indices + 3 * t + 2; index++) {
            if (copies[*index] == NO_VERTEX) {
                copies[*index] = mesh->vertex_count++;
                mesh->sources[copies[*index]] = *index;
            }
            *index = copies[*index];
        }
        copies[mesh->sources[t]] = (uint32_t)t; /* The latest copy is the one that the vertex cache holds. */
    }
}

static void arrange_lines(drw_mesh *mesh, const drw_mesh_desc *desc, const uint32_t *order)
{
    mesh->vertex_count = 2 * desc->element_count;
    mesh->sources = g_new0(uint32_t, mesh->vertex_count);
    for (size_t i = 0; i < desc->element_count; i++) {
        const uint32_t *ends = desc->indices + (size_t)desc->corners * order[i];
        mesh->sources[2 * i] = ends[0];
        mesh->sources[2 * i + 1] = ends[desc->corners - 1];
    }
}

static vec3 corner_position(const drw_mesh *mesh, size_t corner)
{
    return vec3_from_floats(mesh->vertices[mesh->indices ? mesh->indices[corner] : corner].position);
}

static void find_cone(const drw_mesh *mesh, size_t first, size_t count, drw_cluster *cluster)
{
    vec3 normals[DRW_CLUSTER_SIZE], axis = {0, 0, 0};
    size_t faces = 0;
    for (size_t t = first; t < first + count; t++) {
        vec3 a = corner_position(mesh, 3 * t);
        vec3 normal =
            vec3_cross(vec3_sub(corner_position(mesh, 3 * t + 1), a), vec3_sub(corner_position(mesh, 3 * t + 2), a));
        float length = sqrtf((float)vec3_dot(normal, normal));
        if (normal.x != 0 || normal.y != 0 || normal.z != 0)
            axis = vec3_add(axis,
                            normals[faces++] = isnormal(length) ? vec3_scale(normal, 1 / length) : vec3_unit(normal));
    }
    axis = vec3_unit(axis);
    double cosine = 1;
    for (size_t i = 0; i < faces; i++)
        cosine = MIN(cosine, vec3_dot(axis, normals[i]));
    vec3_to_floats(axis, cluster->axis);
    if (cosine > 0.05)
        cluster->spread = (float)sqrt(1.001 - cosine * cosine);
}

static void find_clusters(drw_mesh *mesh)
{
    size_t corners = mesh->indices ? 3 : 2;
    for (size_t i = 0; i < mesh->cluster_count; i++) {
        size_t first = i * DRW_CLUSTER_SIZE, count = MIN(DRW_CLUSTER_SIZE, mesh->element_count - first);
        box bounds = BOX_EMPTY;
        for (size_t corner = first * corners; corner < (first + count) * corners; corner++)
            box_add(&bounds, corner_position(mesh, corner));
        drw_cluster *cluster = &mesh->clusters[i];
        *cluster = (drw_cluster){.spread = 2};
        vec3_to_floats(box_center(&bounds), cluster->center);
        vec3_to_floats(box_extent(&bounds), cluster->extent);
        if (mesh->indices)
            find_cone(mesh, first, count, cluster);
    }
}

/* The lowest bit is the sign. */
static uint32_t pack_tangent(const float tangent[4])
{
    uint32_t bits = pack_normal(tangent);
    return bits == DRW_NO_NORMAL ? bits : (bits & ~1U) | (tangent[3] < 0);
}

void drw_mesh_deform(drw_mesh *mesh, const drw_mesh_desc *desc)
{
    const float *positions = desc->positions, *normals = desc->normals;
    box bounds = BOX_EMPTY;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        box_add(&bounds, vec3_from_floats(positions + 3 * (size_t)mesh->sources[v]));
    mesh->center = box_center(&bounds);
    mesh->extent = box_extent(&bounds);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        size_t source = 3 * (size_t)mesh->sources[v];
        vec3_to_floats(vec3_sub(vec3_from_floats(positions + source), mesh->center), mesh->vertices[v].position);
        mesh->vertices[v].normal = normals ? pack_normal(normals + source) : DRW_NO_NORMAL;
    }
    size_t texels = (size_t)mesh->attribute_texels;
    for (size_t v = 0; texels >= 2 && v < mesh->vertex_count; v++)
        for (int side = 0; side < 2; side++)
            mesh->attributes[texels * v + 1].tangents[side] =
                desc->tangents ? pack_tangent(desc->tangents[mesh->sources[v]].sides[side]) : DRW_NO_NORMAL;
    for (size_t v = 0; texels > DRW_EXTRA_TEXEL && desc->smooth_normals && v < mesh->vertex_count; v++)
        memcpy(mesh->attributes[texels * v + DRW_EXTRA_TEXEL].smooth_normal,
               desc->smooth_normals + 3 * (size_t)mesh->sources[v], sizeof(float[3]));
    find_clusters(mesh);
}

static void copy_attributes(drw_mesh *mesh, const drw_mesh_desc *desc)
{
    size_t texels = (size_t)desc->attribute_texels;
    mesh->attribute_texels = desc->attribute_texels;
    mesh->attributes = g_new0(drw_attributes, texels * mesh->vertex_count);
    for (size_t v = 0; texels && v < mesh->vertex_count; v++) {
        size_t source = mesh->sources[v];
        for (size_t i = 0; i < 2 * MIN(texels, DRW_EXTRA_TEXEL); i++)
            mesh->attributes[texels * v + i / 2].uv[i % 2] =
                desc->uvs[i / 2] ? desc->uvs[i / 2][2 * source + i % 2] : 0;
        for (size_t c = 0; c < 4; c++)
            mesh->attributes[texels * v].color[c] =
                imath_float_to_half(desc->colors ? desc->colors[4 * source + c] : 1);
        if (texels > DRW_EXTRA_TEXEL)
            mesh->attributes[texels * v + DRW_EXTRA_TEXEL].number = desc->numbers[source];
        for (size_t i = 0; DRW_EXTRA_TEXEL + 1 + i < texels; i++)
            if (desc->named[i])
                memcpy(mesh->attributes[texels * v + DRW_EXTRA_TEXEL + 1 + i].named, desc->named[i] + 4 * source,
                       sizeof(float[4]));
    }
}

/* The root mean square of some triangles' edges, over that of their texture coordinates. */
static double measure_uv_length(const drw_mesh *mesh, int set)
{
    const size_t most_triangles = 1024;
    if (!mesh->attributes)
        return 0;
    double in_space = 0, in_texture = 0;
    for (size_t triangle = 0; triangle < mesh->element_count; triangle += mesh->element_count / most_triangles + 1) {
        for (size_t i = 0; i < 3; i++) {
            uint32_t from = mesh->indices[3 * triangle + i], to = mesh->indices[3 * triangle + (i + 1) % 3];
            vec3 edge = vec3_sub(vec3_from_floats(mesh->vertices[to].position),
                                 vec3_from_floats(mesh->vertices[from].position));
            const float *start = drw_mesh_attributes(mesh, from)[set].uv, *end = drw_mesh_attributes(mesh, to)[set].uv;
            in_space += vec3_dot(edge, edge);
            in_texture += pow(end[0] - start[0], 2) + pow(end[1] - start[1], 2);
        }
    }
    return in_texture > 0 ? sqrt(in_space / in_texture) : 0;
}

drw_mesh *drw_mesh_new(const drw_mesh_desc *desc)
{
    drw_mesh *mesh = g_new0(drw_mesh, 1);
    mesh->corners = desc->corners;
    mesh->element_count = desc->element_count;
    mesh->cluster_count = (desc->element_count + DRW_CLUSTER_SIZE - 1) / DRW_CLUSTER_SIZE;

    uint32_t *order = drw_morton_order(desc);
    (desc->corners == 3 ? arrange_triangles : arrange_lines)(mesh, desc, order);
    g_free(order);

    mesh->patches = g_malloc0(mesh->vertex_count);
    if (desc->corners == 3)
        find_patches(mesh, desc);
    copy_attributes(mesh, desc);
    mesh->vertices = g_new(drw_vertex, mesh->vertex_count);
    mesh->clusters = g_new(drw_cluster, mesh->cluster_count);
    drw_mesh_deform(mesh, desc);
    for (int set = 0; desc->corners == 3 && set < MIN(mesh->attribute_texels, DRW_EXTRA_TEXEL); set++)
        mesh->uv_length = fmax(mesh->uv_length, measure_uv_length(mesh, set));
    if (!desc->deforms)
        g_clear_pointer(&mesh->sources, g_free);
    return mesh;
}

size_t drw_mesh_size(const drw_mesh *mesh)
{
    size_t for_vertex = sizeof(drw_vertex) + 1 + (size_t)mesh->attribute_texels * sizeof(drw_attributes);
    return mesh->vertex_count * for_vertex + mesh->element_count * sizeof(uint32_t[3]) +
           mesh->cluster_count * sizeof(drw_cluster);
}

void drw_mesh_trim(drw_mesh *mesh)
{
    g_clear_pointer(&mesh->patches, g_free);
    if (!mesh->sources) {
        g_clear_pointer(&mesh->attributes, g_free);
        g_clear_pointer(&mesh->vertices, g_free);
        g_clear_pointer(&mesh->indices, g_free);
    }
}

void drw_mesh_free(drw_mesh *mesh)
{
    g_clear_pointer(&mesh->sources, g_free);
    drw_mesh_trim(mesh);
    g_free(mesh->clusters);
    g_free(mesh);
}
