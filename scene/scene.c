#include "scene/scene.h"

#include <string.h>

const char *const scene_light_kinds[] = {"directional", "point", "spot", "rect", "disk", "dome", NULL};

scene *scene_ref(scene *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear_scene(void *data)
{
    scene *self = data;
    void *arrays[] = {self->nodes,   self->meshes, self->materials,  self->textures, self->images,   self->skins,
                      self->cameras, self->lights, self->animations, self->sets,     self->variants, self->order};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    if (self->timeline)
        self->timeline->free(self->timeline);
    scene_files_clear(&self->named);
    g_ptr_array_unref(self->extensions);
    g_ptr_array_unref(self->warnings);
    g_ptr_array_unref(self->memory);
    g_ptr_array_unref(self->files);
    g_ptr_array_unref(self->sources);
}

void scene_unref(scene *self)
{
    g_atomic_rc_box_release_full(self, clear_scene);
}

bool *scene_find_visible(const scene *self)
{
    bool *is_visible = g_new(bool, self->node_count);
    for (size_t i = 0; i < self->node_count; i++) {
        const scene_node *node = &self->nodes[self->order[i]];
        is_visible[self->order[i]] = !node->is_invisible && (node->parent < 0 || is_visible[node->parent]);
    }
    return is_visible;
}

bool *scene_set_members(const scene *self, int set)
{
    bool *members = g_new0(bool, self->node_count);
    for (size_t i = 0; i < self->sets[set].root_count; i++)
        members[self->sets[set].roots[i]] = true;
    for (size_t i = 0; i < self->node_count; i++) {
        int node = self->order[i], parent = self->nodes[node].parent;
        members[node] |= parent >= 0 && members[parent];
    }
    return members;
}

scene_stream scene_primitive_uv(const scene_primitive *primitive, int set)
{
    char name[32];
    g_snprintf(name, sizeof name, "TEXCOORD_%d", set);
    for (size_t i = 0; i < primitive->attribute_count; i++)
        if (strcmp(primitive->attributes[i].name, name) == 0)
            return primitive->attributes[i].values;
    return (scene_stream){0};
}

int scene_find_node(const scene *self, const char *name)
{
    for (size_t i = 0; i < self->node_count; i++)
        if (strcmp(self->nodes[i].name, name) == 0)
            return (int)i;
    return -1;
}

GHashTable *scene_index_nodes(const scene *self)
{
    GHashTable *nodes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = self->node_count; i > 0; i--)
        g_hash_table_insert(nodes, (void *)self->nodes[i - 1].name, GSIZE_TO_POINTER(i));
    return nodes;
}
