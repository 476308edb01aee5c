/* Translates Assimp's node hierarchy into glTF's, breadth first, and then adds the nodes' meshes and cameras. */
#include "scene/importer/importer.h"

#include "base/file.h"

#include <assimp/cimport.h>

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
        if (glb_find_node(self, node->mName.data) <= 0)
            g_hash_table_insert(self->node_indices, node->mName.data, GUINT_TO_POINTER(i + 1));
    }
    for (unsigned i = 0; i < self->nodes->len; i++)
        meshes_add(self, self->nodes->pdata[i], (int)i);
    cameras_add(self, aiVector3Length(&(struct aiVector3D){root.a1, root.a2, root.a3}));
}
