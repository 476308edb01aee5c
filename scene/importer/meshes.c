/*
 * Translates Assimp's meshes into glTF's. All meshes of a node become the primitives of one glTF mesh, and share one
 * skin. Morph targets become differences from the rest shape.
 */
#include "scene/importer/importer.h"

#include "scene/polygon.h"

#include <assimp/cimport.h>
#include <math.h>
#include <string.h>

enum { INFLUENCES = 8 };     /* Joints for each vertex: two of glTF's sets of four. */
enum { MODE_TRIANGLES = 4 }; /* glTF's mode. Those of points and lines are 0 and 1. */

typedef struct {
    importer *importer;
    json_t *primitives, *joints;
    GArray *inverse_binds;
} builder;

static void set_floats(const builder *self, json_t *attributes, const char *name, const float *values, size_t count,
                       int width)
{
    json_object_set_new(attributes, name, json_integer(glb_floats(self->importer, values, count, width)));
}

/* Collada's colours are linear, like glTF's. The other formats have sRGB. */
static void add_colors(const builder *self, const struct aiMesh *mesh, json_t *attributes)
{
    g_autofree struct aiColor4D *colors = g_memdup2(mesh->mColors[0], mesh->mNumVertices * sizeof *colors);
    if (!files_scene_matches(self->importer, "*.?ae"))
        materials_decode_colors(colors, mesh->mNumVertices);
    float *numbers = (float *)colors;
    for (size_t i = 0; i < 4 * (size_t)mesh->mNumVertices; i++)
        numbers[i] = numbers[i] > 0 ? MIN(numbers[i], 1) : 0;
    set_floats(self, attributes, "COLOR_0", numbers, mesh->mNumVertices, 4);
}

/* A set that the mesh lacks is its first, because a material may count sets as another mesh has them. */
static void add_uvs(const builder *self, const struct aiMesh *mesh, json_t *attributes)
{
    g_autofree float *uvs = g_new(float, 2 * (size_t)mesh->mNumVertices);
    for (int set = 0; mesh->mTextureCoords[0] && set < AI_MAX_NUMBER_OF_TEXTURECOORDS; set++) {
        g_autofree char *name = g_strdup_printf("TEXCOORD_%d", set);
        for (size_t v = 0; mesh->mTextureCoords[set] && v < mesh->mNumVertices; v++) {
            uvs[2 * v] = mesh->mTextureCoords[set][v].x;
            uvs[2 * v + 1] = 1 - mesh->mTextureCoords[set][v].y;
        }
        if (mesh->mTextureCoords[set])
            set_floats(self, attributes, name, uvs, mesh->mNumVertices, 2);
        else
            json_object_set(attributes, name, json_object_get(attributes, "TEXCOORD_0"));
    }
}

static float add_joint(const builder *self, int node, struct aiMatrix4x4 inverse_bind)
{
    aiTransposeMatrix4(&inverse_bind);
    g_array_append_val(self->inverse_binds, inverse_bind);
    json_array_append_new(self->joints, json_integer(node));
    return (float)self->inverse_binds->len - 1;
}

/* A vertex keeps its strongest bones. One that has none follows joint 0, which is the node itself. */
static void add_weights(const builder *self, const struct aiMesh *mesh, json_t *attributes)
{
    size_t count = mesh->mNumVertices;
    g_autofree float *joints = g_new0(float, INFLUENCES *count);
    g_autofree float *weights = g_new0(float, INFLUENCES *count);
#define SLOT(vertex, i) ((size_t)(i) / 4 * 4 * count + 4 * (size_t)(vertex) + (i) % 4)
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        int node = glb_find_node(self->importer, bone->mName.data);
        float joint = node < 0 ? 0 : add_joint(self, node, bone->mOffsetMatrix);
        for (const struct aiVertexWeight *each = bone->mWeights; each < bone->mWeights + bone->mNumWeights; each++) {
            size_t weakest = SLOT(MIN(each->mVertexId, count - 1), 0U);
            for (size_t i = 1; i < INFLUENCES && each->mVertexId < count; i++)
                weakest = weights[SLOT(each->mVertexId, i)] < weights[weakest] ? SLOT(each->mVertexId, i) : weakest;
            if (each->mVertexId < count && each->mWeight > weights[weakest]) {
                weights[weakest] = each->mWeight;
                joints[weakest] = joint;
            }
        }
    }
    for (size_t v = 0; v < count; v++) {
        float sum = 0;
        for (size_t i = 0; i < INFLUENCES; i++)
            sum += weights[SLOT(v, i)];
        for (size_t i = 0; i < INFLUENCES; i++)
            weights[SLOT(v, i)] = sum > 0 ? weights[SLOT(v, i)] / sum : (float)(i == 0);
    }
    for (size_t set = 0; set < INFLUENCES / 4; set++) {
        set_floats(self, attributes, set ? "JOINTS_1" : "JOINTS_0", joints + 4 * count * set, count, 4);
        set_floats(self, attributes, set ? "WEIGHTS_1" : "WEIGHTS_0", weights + 4 * count * set, count, 4);
    }
}

static void add_difference(const builder *self, json_t *target, const char *name, const struct aiVector3D *shape,
                           const struct aiVector3D *rest, size_t count)
{
    if (!shape || !rest)
        return;
    g_autofree struct aiVector3D *moves = g_memdup2(shape, count * sizeof *shape);
    for (size_t v = 0; v < count; v++)
        aiVector3Subtract(&moves[v], &rest[v]);
    set_floats(self, target, name, &moves->x, count, 3);
}

static json_t *make_targets(const builder *self, const struct aiMesh *mesh)
{
    json_t *targets = json_array();
    for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
        const struct aiAnimMesh *shape = mesh->mAnimMeshes[i];
        json_t *target = json_object();
        if (shape->mNumVertices == mesh->mNumVertices) {
            add_difference(self, target, "POSITION", shape->mVertices, mesh->mVertices, mesh->mNumVertices);
            add_difference(self, target, "NORMAL", shape->mNormals, mesh->mNormals, mesh->mNumVertices);
        }
        json_array_append_new(targets, target);
    }
    return targets;
}

/* The indices of the faces that are points, lines, or polygons, which are cut into triangles. */
static GArray *list_elements(const struct aiMesh *mesh, unsigned corners)
{
    GArray *indices = g_array_new(false, false, sizeof(uint32_t));
    for (const struct aiFace *face = mesh->mFaces; face && face < mesh->mFaces + mesh->mNumFaces; face++) {
        size_t size = face->mNumIndices;
        if (size == corners)
            g_array_append_vals(indices, face->mIndices, corners);
        if (corners < 3 || size <= 3)
            continue;
        g_autofree struct aiVector3D *outline = g_new(struct aiVector3D, size);
        g_autofree uint32_t *triangles = g_new(uint32_t, 3 * (size - 2));
        for (size_t i = 0; i < size; i++)
            outline[i] = mesh->mVertices[MIN(face->mIndices[i], mesh->mNumVertices - 1)];
        polygon_triangulate((const float *)outline, size, triangles);
        for (size_t i = 0; i < 3 * (size - 2); i++)
            g_array_append_val(indices, face->mIndices[triangles[i]]);
    }
    return indices;
}

/* Of the mesh's morph targets, at rest. NULL if it has none. */
static json_t *make_weights(importer *self, const struct aiMesh *mesh)
{
    json_t *weights = mesh->mNumAnimMeshes ? json_array() : NULL;
    for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
        float weight = files_scene_matches(self, "*.fbx") ? fbx_shape_weight(self, mesh->mAnimMeshes[i])
                                                          : mesh->mAnimMeshes[i]->mWeight;
        json_array_append_new(weights, json_real(isfinite(weight) ? weight : 0));
    }
    return weights;
}

static void add_primitives(const builder *self, const struct aiMesh *mesh)
{
    json_t *attributes = json_object();
    json_t *targets = make_targets(self, mesh);
    set_floats(self, attributes, "POSITION", &mesh->mVertices->x, mesh->mNumVertices, 3);
    if (mesh->mNormals)
        set_floats(self, attributes, "NORMAL", &mesh->mNormals->x, mesh->mNumVertices, 3);
    add_uvs(self, mesh, attributes);
    bool takes_colors = materials_take_colors(self->importer, mesh);
    int material = takes_colors ? self->importer->white_materials[mesh->mMaterialIndex] : (int)mesh->mMaterialIndex;
    if (takes_colors)
        add_colors(self, mesh, attributes);
    if (self->inverse_binds->len)
        add_weights(self, mesh, attributes);

    for (unsigned corners = 1; corners <= 3; corners++) {
        g_autoptr(GArray) indices = list_elements(mesh, corners);
        if (!indices->len && (mesh->mNumFaces || corners > 1))
            continue;
        json_t *listed =
            indices->len
                ? json_integer(glb_indices(self->importer, (const uint32_t *)(void *)indices->data, indices->len))
                : NULL;
        json_array_append_new(self->primitives,
                              json_pack("{sO sO so* si si}", "attributes", attributes, "targets", targets, "indices",
                                        listed, "mode", corners == 3 ? MODE_TRIANGLES : (int)corners - 1, "material",
                                        material));
    }
}

/* Nodes with the same meshes share the result, unless it has bones. */
void meshes_add(importer *self, const struct aiNode *node, int index)
{
    if (!node->mNumMeshes)
        return;
    json_t *json = json_array_get(json_object_get(self->root, "nodes"), (size_t)index);
    GBytes *key = g_bytes_new_static(node->mMeshes, node->mNumMeshes * sizeof *node->mMeshes);
    if (json_object_set(json, "mesh", g_hash_table_lookup(self->meshes, key)) == 0)
        return;
    builder made = {self, json_array(), json_array(), g_array_new(false, false, sizeof(struct aiMatrix4x4))};
    for (unsigned i = 0; i < node->mNumMeshes && !made.inverse_binds->len; i++)
        if (self->scene->mMeshes[node->mMeshes[i]]->mNumBones)
            add_joint(&made, index, (struct aiMatrix4x4){.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1});
    const char *name = self->scene->mMeshes[node->mMeshes[0]]->mName.data;
    json_t *weights = make_weights(self, self->scene->mMeshes[node->mMeshes[0]]);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        struct aiMesh *part = self->scene->mMeshes[node->mMeshes[i]];
        if (part->mNumVertices)
            add_primitives(&made, part);
    }
    json_t *mesh = json_integer(
        glb_add(self, "meshes",
                json_pack("{so* so so*}", "name", glb_text(name), "primitives", made.primitives, "weights", weights)));
    json_object_set(json, "mesh", mesh);
    if (!made.inverse_binds->len) {
        g_hash_table_insert(self->meshes, key, mesh);
        return;
    }
    int binds = glb_floats(self, (const float *)(void *)made.inverse_binds->data, made.inverse_binds->len, 16);
    json_object_set_new(json, "skin",
                        json_integer(glb_add(
                            self, "skins", json_pack("{so si}", "joints", made.joints, "inverseBindMatrices", binds))));
}
