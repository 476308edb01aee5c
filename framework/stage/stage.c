#include "framework/stage/stage.h"

#include "framework/profile/nearest.h"

#include <string.h>

/* The place in `names`, which end with NULL, that a setting gives by name or by number. */
static int choose(const stage *self, const setting *choice, const char *key, const char *const *names, GError **error)
{
    guint64 count = 0, index;
    for (; names[count]; count++)
        if (strcmp(names[count], choice->text) == 0)
            return (int)count;
    if (count && g_ascii_string_to_unsigned(choice->text, 10, 0, count - 1, &index, NULL))
        return (int)index;
    if (count)
        tree_fail(choice->node, error, "%s: %s has no '%s'; the nearest is '%s'", key, self->scene->path, choice->text,
                  nearest_name(choice->text, names));
    else
        tree_fail(choice->node, error, "%s: %s has none", key, self->scene->path);
    return -1;
}

static int choose_set(const stage *self, GError **error)
{
    g_autofree const char **names = g_new0(const char *, self->scene->set_count + 1);
    for (size_t i = 0; i < self->scene->set_count; i++)
        names[i] = self->scene->sets[i].name;
    const setting *name = &self->keys->scene.name;
    return name->node ? choose(self, name, "scene.name", names, error) : self->scene->default_set;
}

static bool choose_animation(stage *self, GError **error)
{
    const setting *name = &self->keys->scene.animation;
    if (name->node ? strcmp(name->text, "none") == 0 : self->scene->animation_count == 0)
        return true;
    g_autofree const char **names = g_new0(const char *, self->scene->animation_count + 1);
    for (size_t i = 0; i < self->scene->animation_count; i++)
        names[i] = self->scene->animations[i].name;
    int index = name->node ? choose(self, name, "scene.animation", names, error) : 0;
    self->animation = index < 0 ? NULL : &self->scene->animations[index];
    return index >= 0;
}

static bool choose_camera(stage *self, const bool *members, GError **error)
{
    const scene *source = self->scene;
    const setting *name = &self->keys->camera.name;
    g_autofree const char **names = g_new0(const char *, source->node_count + 1);
    g_autofree int *nodes = g_new(int, source->node_count);
    size_t count = 0;
    for (size_t i = 0; i < source->node_count; i++) {
        const scene_node *node = &source->nodes[i];
        if (node->camera < 0 || !members[i])
            continue;
        bool by_lens = name->node && strcmp(source->cameras[node->camera].name, name->text) == 0;
        names[count] = by_lens ? name->text : node->name;
        nodes[count++] = (int)i;
    }
    bool wanted = count && !self->keys->camera.automatic.number && !self->keys->camera.position.node;
    int index = name->node ? choose(self, name, "camera.name", names, error) : wanted ? 0 : -1;
    self->camera = index < 0 ? -1 : nodes[index];
    return index >= 0 || !name->node;
}

/* glTF's colours are linear Rec. 709. */
static void to_working_space(const stage *self, float (*colors)[4], size_t count)
{
    g_auto(color_chain) chain = {0};
    color_chain_add_matrix(&chain, self->from_rec709);
    color_steps_apply(chain.steps, chain.count, colors, count);
}

static drw_mesh *build_mesh(const stage *self, const scene_primitive *primitive, bool deforms, bool with_attributes)
{
    const uint32_t *vertices = primitive->vertices;
    size_t count = primitive->vertex_count;
    g_autofree float *normals = scene_stream_gather(&primitive->normal, vertices, count, 3);
    g_autofree float *uvs = with_attributes ? scene_stream_gather(&primitive->uv[0], vertices, count, 2) : NULL;
    g_autofree float *colors = with_attributes ? scene_stream_gather(&primitive->color, vertices, count, 4) : NULL;
    if (colors)
        to_working_space(self, (float(*)[4])colors, count);
    return drw_mesh_new(&(drw_mesh_desc){.corners = primitive->corners,
                                         .vertex_count = primitive->vertex_count,
                                         .element_count = primitive->element_count,
                                         .indices = primitive->indices,
                                         .positions = primitive->positions,
                                         .normals = normals,
                                         .uvs = uvs,
                                         .colors = colors,
                                         .has_attributes = with_attributes,
                                         .deforms = deforms});
}

static const scene_placement *placement_at(const stage *self, size_t index)
{
    return &g_array_index(self->placements, scene_placement, index);
}

static bool deforms(const stage *self, const scene_placement *placement)
{
    return scene_deforms(&self->scene->nodes[placement->node], placement->primitive);
}

/* A primitive's placements share one mesh, except that a node which deforms it needs its own. */
static bool needs_new_mesh(const stage *self, size_t index)
{
    const scene_placement *placement = placement_at(self, index), *previous = index ? placement - 1 : NULL;
    return !previous || previous->primitive != placement->primitive ||
           (previous->node != placement->node && (deforms(self, placement) || deforms(self, previous)));
}

static bool build_instances(stage *self, bool with_attributes, GError **error)
{
    size_t count = self->placements->len, elements = 0;
    for (size_t i = 0; i < count; i++)
        elements += needs_new_mesh(self, i) ? placement_at(self, i)->primitive->element_count : 0;
    if (elements > SCENE_MAX_ELEMENTS)
        return FAIL(error, GESSO_ERROR_LIMIT,
                    "%s: with a copy for each node that deforms one, its meshes have more than %d triangles",
                    self->scene->path, SCENE_MAX_ELEMENTS);

    self->instances = g_new(drw_instance, count);
    self->instance_looks = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        const scene_placement *placement = placement_at(self, i);
        int index = placement->primitive->material;
        const scene_material *material = &self->scene->materials[index];
        const double *color =
            material->inputs[material->specular_glossiness ? MATERIAL_LEGACY_DIFFUSE : MATERIAL_BASE_COLOR].factor;
        if (needs_new_mesh(self, i))
            g_ptr_array_add(self->meshes,
                            build_mesh(self, placement->primitive, deforms(self, placement), with_attributes));
        self->instances[i] =
            (drw_instance){.mesh = self->meshes->pdata[self->meshes->len - 1],
                           .color = {(float)color[0], (float)color[1], (float)color[2], (float)color[3]},
                           .object = (uint32_t)placement->node,
                           .material = (uint32_t)index,
                           .two_sided = material->two_sided,
                           .holdout = looks_hold_out(self->looks, placement->node)};
        to_working_space(self, &self->instances[i].color, 1);
        self->instance_looks[i] = looks_find(self->looks, placement->node, index);
    }
    return true;
}

static bool populate(stage *self, bool with_attributes, GError **error)
{
    int set = choose_set(self, error);
    g_autofree bool *shown = set < 0 ? NULL : scene_set_members(self->scene, set);
    if (set < 0 || !choose_animation(self, error) || !choose_camera(self, shown, error))
        return false;
    for (size_t i = 0; i < self->scene->node_count; i++)
        shown[i] &= !looks_hide(self->looks, (int)i);
    self->placements = scene_placements(self->scene, shown, error);
    if (self->placements && self->placements->len == 0)
        g_ptr_array_add(self->warnings, g_strdup_printf("%s: there is nothing to draw", self->scene->path));
    return self->placements && build_instances(self, with_attributes, error);
}

stage *stage_new(const char *path, const profile_settings *settings, bool with_attributes, GError **error)
{
    scene *source = scene_load(path, error);
    if (!source)
        return NULL;
    g_autoptr(stage) self = g_new(stage, 1);
    *self = (stage){.scene = source,
                    .keys = &settings->keys,
                    .from_rec709 = color_working_from_rec709(&settings->spaces.materials),
                    .pose = scene_pose_new(source),
                    .meshes = g_ptr_array_new_with_free_func((GDestroyNotify)drw_mesh_free),
                    .changed_meshes = g_ptr_array_new(),
                    .warnings = g_ptr_array_copy(source->warnings, (GCopyFunc)(void (*)(void))g_strdup, NULL)};
    self->looks = looks_new(source, settings, self->warnings);
    return populate(self, with_attributes, error) ? g_steal_pointer(&self) : NULL;
}

void stage_free(stage *self)
{
    g_clear_pointer(&self->placements, g_array_unref);
    g_free(self->instances);
    g_free(self->instance_looks);
    g_ptr_array_unref(self->meshes);
    g_ptr_array_unref(self->changed_meshes);
    g_ptr_array_unref(self->warnings);
    looks_free(self->looks);
    scene_pose_free(self->pose);
    scene_free(self->scene);
    g_free(self);
}

static affine deform_mesh(stage *self, const scene_placement *placement, drw_mesh *mesh)
{
    const scene_primitive *primitive = placement->primitive;
    g_autofree float *positions = g_new(float, 3 * (size_t)primitive->vertex_count);
    g_autofree float *normals = primitive->normal.data ? g_new(float, 3 * (size_t)primitive->vertex_count) : NULL;
    affine world = scene_deform(self->pose, placement->node, primitive, positions, normals);
    drw_mesh_deform(mesh, positions, normals);
    g_ptr_array_add(self->changed_meshes, mesh);
    return world;
}

bool stage_pose(stage *self, double time, box *bounds, GError **error)
{
    scene_pose_set(self->pose, self->animation, time);
    g_ptr_array_set_size(self->changed_meshes, 0);
    *bounds = BOX_EMPTY;
    affine node_world = AFFINE_IDENTITY;
    for (size_t i = 0; i < self->placements->len; i++) {
        const scene_placement *placement = placement_at(self, i);
        drw_instance *instance = &self->instances[i];
        drw_mesh *mesh = instance->mesh;
        if (!deforms(self, placement))
            node_world = self->pose->world[placement->node];
        else if (needs_new_mesh(self, i))
            node_world = deform_mesh(self, placement, mesh);
        instance->world = scene_placement_world(placement, &node_world);

        box own = BOX_EMPTY;
        box_add_box(&own, &instance->world,
                    &(box){vec3_sub(mesh->center, mesh->extent), vec3_add(mesh->center, mesh->extent)});
        if (!(vec3_length(own.min) + vec3_length(own.max) < 1e18))
            return FAIL(error, GESSO_ERROR_LIMIT, "%s: '%s' is more than 1e18 m from the origin", self->scene->path,
                        self->scene->nodes[placement->node].name);
        box_add(bounds, own.min);
        box_add(bounds, own.max);
    }
    return true;
}
