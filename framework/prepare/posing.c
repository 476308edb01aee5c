#include "framework/prepare/posing.h"

#include "framework/prepare/instances.h"
#include "framework/prepare/lights.h"

/* Squares of floats overflow not far beyond this, in metres. */
#define FARTHEST 1e18

static affine deform_mesh(prepared_scene *self, const scene_placement *placement, drw_mesh *mesh)
{
    mesh_needs needs = prepared_mesh_needs(self, placement->primitive);
    g_ptr_array_add(self->changed_meshes, mesh);
    return prepared_mesh_deform(mesh, self->pose, placement, &needs);
}

bool prepared_pose(prepared_scene *self, double time, box *bounds, GError **error)
{
    scene_pose_set(self->pose, time);
    prepared_pose_lights(self);
    g_ptr_array_set_size(self->changed_meshes, 0);
    *bounds = BOX_EMPTY;
    affine node_world = AFFINE_IDENTITY;
    for (size_t i = 0; i < self->placements->len; i++) {
        const scene_placement *placement = prepared_placement(self, i);
        drw_instance *instance = &self->instances[i];
        drw_mesh *mesh = instance->mesh;
        if (!prepared_deforms(self, placement))
            node_world = self->pose->world[placement->node];
        else if (i == 0 || instance[-1].mesh != mesh)
            node_world = deform_mesh(self, placement, mesh);
        instance->world = scene_placement_world(placement, &node_world);

        if (scene_node_is_ground(self->scene, placement->node))
            continue;

        box own = BOX_EMPTY;
        box_add_box(&own, &instance->world,
                    &(box){vec3_sub(mesh->center, mesh->extent), vec3_add(mesh->center, mesh->extent)});
        if (!(vec3_length(own.min) + vec3_length(own.max) < FARTHEST))
            return FAIL(error, GESSO_ERROR_LIMIT, "%s: '%s' is more than 1e18 m from the origin", self->scene->path,
                        self->scene->nodes[placement->node].name);
        box_add(bounds, own.min);
        box_add(bounds, own.max);
    }
    if (self->settings->engine_flags & GESSO_ENGINE_SCENE)
        motion_sample_take(&self->now, self->instances, self->placements->len, false);
    return true;
}

void prepared_keep_step(prepared_scene *self, int index, const affine *camera)
{
    motion_sample *step = &self->steps[index];
    motion_sample_take(step, self->instances, self->placements->len, true);
    step->camera = *camera;
    step->lights = g_new(gesso_light, self->lights->len);
    for (unsigned i = 0; i < self->lights->len; i++)
        step->lights[i] = g_array_index(self->lights, prepared_light, i).light;
}

bool prepared_has_topology_of(const prepared_scene *self, double time)
{
    const GArray *all = self->lifelong_placements;
    for (unsigned i = 0; all != self->object_placements && i < all->len; i++) {
        const scene_placement *placement = &g_array_index(all, scene_placement, i);
        if (scene_placement_exists(placement, self->pose, time) !=
            scene_placement_exists(placement, self->pose, self->topology_time))
            return false;
    }
    return true;
}
