/* Gives each placement an instance to draw, and finds or builds its mesh. */
#ifndef PREPARE_INSTANCES_H
#define PREPARE_INSTANCES_H

#include "framework/prepare/meshes.h"
#include "framework/prepare/prepared.h"

/* Sets the prepared scene's `instances`, `instance_groups` and `meshes`. It needs the materials. */
bool prepared_make_instances(prepared_scene *self, resource_cache *mesh_cache, GError **error);

/* What the engine, the passes and its material read of a primitive. */
mesh_needs prepared_mesh_needs(const prepared_scene *self, const scene_primitive *primitive);

static inline bool prepared_deforms(const prepared_scene *self, const scene_placement *placement)
{
    return scene_deforms(&self->scene->nodes[placement->node], placement->primitive);
}

#endif
