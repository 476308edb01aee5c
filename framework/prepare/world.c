#include "framework/prepare/world.h"

/* The node of the first dome that is shown, or -1. */
static int find_dome(prepared_scene *self)
{
    const scene *source = self->scene;
    int first = -1;
    for (size_t i = 0; source->light_count && i < source->node_count; i++) {
        const scene_node *node = &source->nodes[i];
        if (!self->shown[i] || node->light < 0 || source->lights[node->light].kind != SCENE_DOME)
            continue;
        if (first < 0)
            first = (int)i;
        else
            g_ptr_array_add(self->warnings, g_strdup_printf("%s: the dome '%s' is left out, because '%s' is the world",
                                                            source->path, node->name, source->nodes[first].name));
    }
    return first;
}

static void take_dome(prepared_scene *self, int node)
{
    const scene_light *dome = &self->scene->lights[self->scene->nodes[node].light];
    prepared_world *world = &self->world;
    world->is_given = true;
    world->embedded = dome->image < 0 ? NULL : &self->scene->images[dome->image];
    for (int c = 0; c < 3; c++)
        world->color[c] = dome->color[c];
    color_apply(&self->from_rec709, world->color);

    scene_pose_set(self->pose, self->topology_time);
    const affine *pose = &self->pose->world[node];
    affine axes = {vec3_unit(pose->x), vec3_unit(pose->y), vec3_unit(pose->z), {0, 0, 0}};
    world->is_tilted = axes.y.y < 1 - 1e-9 || affine_determinant(&axes) < 0;
    if (world->is_tilted)
        world->tilt = axes;
    else
        world->rotation += atan2(axes.z.x, axes.z.z);
}

void prepared_choose_world(prepared_scene *self)
{
    const profile_keys *keys = self->keys;
    prepared_world *world = &self->world;
    *world = (prepared_world){.is_given = keys->world.color.node || keys->world.hdri.node,
                              .path = keys->world.hdri.text,
                              .rotation = fmod(keys->world.rotation.number, 360) * G_PI / 180};
    for (int c = 0; c < 3; c++)
        world->color[c] = world->path ? 1 : keys->world.color.numbers[c];
    int dome = world->is_given ? -1 : find_dome(self);
    if (dome >= 0)
        take_dome(self, dome);
    for (int c = 0; c < 3; c++)
        world->color[c] *= keys->world.strength.number;
}
