/* Translates Assimp's node hierarchy into glTF's, breadth first, and then adds the nodes' meshes,
 * cameras and lights. */
#include "scene/importer/importer.h"

#include "base/file.h"

#include <assimp/cimport.h>
#include <string.h>

/* An FBX's Visibility is a number, and its Show a flag. */
static bool is_hidden(const struct aiNode *node)
{
    return source_metadata(node->mMetaData, "Visibility", 1) == 0 || source_metadata(node->mMetaData, "Show", 1) == 0;
}

void nodes_add_aimed(importer *self, int parent, struct aiVector3D direction, json_t *fields)
{
    /* The shortest turn from -z, or half a turn about y if that is the other way. */
    aiVector3NormalizeSafe(&direction);
    float turn[4] = {direction.y, -direction.x, 0, 1 - direction.z};
    if (turn[3] < 1e-6F)
        memcpy(turn, (const float[]){0, 1, 0, 0}, sizeof turn);
    json_object_set_new(fields, "rotation", glb_numbers(turn, 4));
    int child = glb_add(self, "nodes", fields);
    json_array_append_new(
        json_object_get(json_array_get(json_object_get(self->root, "nodes"), (size_t)parent), "children"),
        json_integer(child));
}

/* The root is named after the file, which so becomes the name of the asset. */
void nodes_add(importer *self, struct aiMatrix4x4 root)
{
    g_ptr_array_add(self->nodes, self->scene->mRootNode);
    for (unsigned i = 0; i < self->nodes->len; i++) {
        struct aiNode *node = self->nodes->pdata[i];
        json_t *children = json_array();
        for (unsigned n = 0; n < node->mNumChildren; n++) {
            json_array_append_new(children, json_integer(self->nodes->len));
            g_ptr_array_add(self->nodes, node->mChildren[n]);
        }
        struct aiMatrix4x4 columns = i ? node->mTransformation : root;
        aiTransposeMatrix4(&columns);
        glb_add(self, "nodes",
                json_pack("{so* so so}", "name", glb_text(i ? node->mName.data : file_stem(self->path)), "matrix",
                          glb_numbers(&columns.a1, 16), "children", children));
        if (is_hidden(node))
            json_object_set_new(json_array_get(json_object_get(self->root, "nodes"), i), "extensions",
                                json_pack("{s{sb}}", "KHR_node_visibility", "visible", false));
        if (glb_find_node(self, node->mName.data) <= 0)
            g_hash_table_insert(self->node_indices, node->mName.data, GUINT_TO_POINTER(i + 1));
    }
    for (unsigned i = 0; i < self->nodes->len; i++)
        meshes_add(self, self->nodes->pdata[i], (int)i);
    float unit = aiVector3Length(&(struct aiVector3D){root.a1, root.a2, root.a3});
    cameras_add(self, unit);
    lights_add(self, unit);
}
