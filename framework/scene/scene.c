#include "framework/scene/scene.h"

#include "framework/scene/gltf.h"

const char *const scene_light_kinds[] = {"directional", "point", "spot", NULL};

scene *scene_load(const char *path, GError **error)
{
    g_autoptr(scene) self = g_new0(scene, 1);
    self->extensions = g_ptr_array_new_with_free_func(g_free);
    self->warnings = g_ptr_array_new_with_free_func(g_free);
    self->memory = g_ptr_array_new_with_free_func(g_free);
    self->paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(self->paths, g_strdup(path));
    self->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    self->path = scene_keep(self, g_strdup(path));
    return gltf_load(self, error) ? g_steal_pointer(&self) : NULL;
}

void scene_free(scene *self)
{
    g_ptr_array_unref(self->extensions);
    g_ptr_array_unref(self->warnings);
    g_ptr_array_unref(self->memory);
    g_ptr_array_unref(self->paths);
    g_ptr_array_unref(self->files);
    g_free(self);
}

void *scene_keep(scene *self, void *memory)
{
    g_ptr_array_add(self->memory, memory);
    return memory;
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
