#include "framework/prepare/prepared.h"

void prepared_free(prepared_scene *self)
{
    motion_sample_clear(&self->now);
    for (int i = 0; i < MOST_MOTION_STEPS; i++)
        motion_sample_clear(&self->steps[i]);
    g_ptr_array_unref(self->changed_meshes);
    g_ptr_array_unref(self->mesh_resources);
    g_ptr_array_unref(self->meshes);
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        g_free(self->manifests[layer]);
    g_clear_pointer(&self->materials, prepared_materials_free);
    g_free(self->instance_groups);
    g_free(self->instances);
    g_clear_pointer(&self->placements, g_array_unref);
    g_clear_pointer(&self->lifelong_placements, g_array_unref);
    g_clear_pointer(&self->object_placements, g_array_unref);
    g_free(self->light_links);
    g_array_unref(self->lights);
    g_free(self->whole_bounds);
    g_clear_pointer(&self->held, g_hash_table_unref);
    g_clear_pointer(&self->pose, scene_pose_free);
    g_free(self->animated);
    g_free(self->shown);
    g_free(self->members);
    overrides_free(self->overrides);
    g_clear_pointer(&self->playback, playback_free);
    g_ptr_array_unref(self->warnings);
    settings_free(self->settings);
    scene_unref(self->scene);
    g_free(self);
}

int prepared_material_of(const prepared_scene *self, const scene_primitive *primitive)
{
    for (size_t i = 0; i < primitive->variant_count; i++)
        if (primitive->variants[i].variant == self->variant)
            return primitive->variants[i].material;
    return primitive->material;
}

size_t prepared_count(const prepared_scene *self, size_t *triangles)
{
    g_autofree bool *seen = g_new0(bool, self->scene->node_count);
    size_t objects = 0;
    *triangles = 0;
    for (size_t i = 0; i < self->object_placements->len; i++) {
        const scene_placement *placement = prepared_placement(self, i);
        *triangles += placement->primitive->corners == 3 ? placement->primitive->element_count : 0;
        objects += !seen[placement->node];
        seen[placement->node] = true;
    }
    return objects;
}
