/*
 * A mesh, rearranged for drawing. Any thread may build one.
 *
 * Its elements are sorted in space and cut into clusters that can be culled. Vertex n is the provoking corner of
 * triangle n and of no other, so a flat varying tells which triangle was hit; gl_PrimitiveID would double llvmpipe's
 * work on vertices. A line has vertices 2n and 2n + 1, and a point is a line of no length.
 */
#ifndef DRW_MESH_H
#define DRW_MESH_H

#include "base/affine.h"
#include "drw/backend.h"

enum { DRW_CLUSTER_SIZE = 64 };

#define DRW_NO_NORMAL 0x80008000U /* As in mesh.glsl. No direction encodes to it. */

/* A direction and the sign of the bitangent: for triangles whose texture runs one way round, and for the others. */
typedef struct {
    float sides[2][4];
} drw_tangent;

/* Tightly packed arrays, which drw_mesh_new only borrows. */
typedef struct {
    int corners; /* Of an element: 1, 2 or 3. */
    uint32_t vertex_count, element_count;
    const uint32_t *indices;
    const float *positions;
    const float *normals;         /* NULL, or a vector of no length, makes faces flat. */
    const float *uvs[2], *colors; /* Two and four floats. Optional. */
    const drw_tangent *tangents;  /* Optional. */
    int attribute_texels;         /* 1 keeps the first texture coordinates and the colours, or defaults; 2 all. */
    bool deforms;

    /* With more texels than those: see DRW_EXTRA_TEXEL. */
    const uint32_t *numbers;
    const float *smooth_normals;              /* NULL if it has `normals`. */
    const float *named[GESSO_MAX_ATTRIBUTES]; /* Four floats each, or NULL for zeros. */
} drw_mesh_desc;

/*
 * For an engine that asks, a vertex has a third texel: its smooth normal if its faces are flat, and its number in the
 * file. Each of the engine's named attributes follows, as four floats.
 */
enum { DRW_EXTRA_TEXEL = 2 };

typedef struct {
    float center[3], extent[3];
    float axis[3], spread; /* A cone around its normals: the sine of its half angle, or more than 1 if too wide. */
} drw_cluster;

typedef union {
    struct {
        float uv[2];
        union {
            uint16_t color[4];    /* In a vertex's first texel, */
            uint32_t tangents[2]; /* and in its second. */
        };
    };
    struct {
        float smooth_normal[3];
        uint32_t number;
    };
    float named[4];
} drw_attributes;

typedef struct {
    int corners;
    uint32_t vertex_count, element_count, cluster_count;
    vec3 center, extent; /* Positions are stored from the centre, where floats are finest. */
    drw_cluster *clusters;
    double uv_length; /* Over which its texture coordinates change by 1, on average. 0 if they never do. */

    drw_vertex *vertices;
    uint32_t *indices; /* Of triangles. */
    uint8_t *patches;  /* Differs, most likely, between triangles that don't share a smooth surface. Not 255. */
    drw_attributes *attributes;
    int attribute_texels; /* For each vertex. */
    uint32_t *sources;    /* Of a mesh that deforms: the vertex of the description that each one copies. */

    uint64_t serial; /* Its owner's number for it, which shadows and engines tell meshes apart by. */

    /* Its place in a drw_geometry's buffers, and the number of those buffers. */
    uint32_t first_vertex, first_index, first_attribute;
    uint64_t resident_in;
    bool has_stale_vertices, has_stale_indices; /* Those buffers have yet to get them. */
} drw_mesh;

static inline vec3 drw_mesh_position(const drw_mesh *mesh, size_t vertex)
{
    return vec3_add(mesh->center, vec3_from_floats(mesh->vertices[vertex].position));
}

/* A vertex's texels, or NULL if the mesh has none. */
static inline const drw_attributes *drw_mesh_attributes(const drw_mesh *mesh, size_t vertex)
{
    return mesh->attributes ? mesh->attributes + vertex * (size_t)mesh->attribute_texels : NULL;
}

/* The description has at least one element. */
drw_mesh *drw_mesh_new(const drw_mesh_desc *desc);
void drw_mesh_free(drw_mesh *mesh);

/* About how many bytes it holds. */
size_t drw_mesh_size(const drw_mesh *mesh);

/* Takes new positions, normals and tangents from a description that is otherwise the first one. */
void drw_mesh_deform(drw_mesh *mesh, const drw_mesh_desc *desc);

/* Frees the arrays that nothing reads once the device has a copy. */
void drw_mesh_trim(drw_mesh *mesh);

#endif
