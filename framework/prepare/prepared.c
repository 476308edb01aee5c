#include "framework/prepare/prepared.h"

#include "framework/prepare/animated.h"
#include "framework/prepare/lights.h"
#include "framework/prepare/meshes.h"
#include "framework/prepare/names.h"
#include "framework/profile/nearest.h"
#include "scene/playback.h"

#include <string.h>

/* The place in `names`, which end with NULL, that a setting gives by name or by number. */
static int choose(const prepared_scene *self, const setting *choice, const char *key, const char *const *names,
                  GError **error)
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

static int choose_set(const prepared_scene *self, GError **error)
{
    g_autofree const char **names = g_new0(const char *, self->scene->set_count + 1);
    for (size_t i = 0; i < self->scene->set_count; i++)
        names[i] = self->scene->sets[i].name;
    const setting *name = &self->keys->scene.name;
    return name->node ? choose(self, name, "scene.name", names, error) : self->scene->default_set;
}

static GArray *choose_clips(const prepared_scene *self, GError **error)
{
    const setting *wanted = &self->keys->scene.animation;
    if (!wanted->node)
        return playback_default_clips(self->scene);
    g_autoptr(GArray) clips = g_array_new(false, false, sizeof(int));
    g_autofree const char **names = g_new0(const char *, self->scene->animation_count + 1);
    for (size_t i = 0; i < self->scene->animation_count; i++)
        names[i] = self->scene->animations[i].name;
    for (size_t i = 0; g_strcmp0(wanted->text, "none") != 0 && i < setting_text_count(wanted); i++) {
        const tree *name = setting_text_at(wanted, i);
        int index = choose(self, &(setting){name, .text = name->text}, "scene.animation", names, error);
        if (index < 0)
            return NULL;
        g_array_append_val(clips, index);
    }
    return g_steal_pointer(&clips);
}

static bool choose_animation(prepared_scene *self, GError **error)
{
    g_autoptr(GArray) clips = choose_clips(self, error);
    self->animation = clips ? playback_merge(self->scene, clips) : NULL;
    return clips != NULL;
}

bool prepared_choose_camera(prepared_scene *self, const profile_keys *keys, GError **error)
{
    const scene *source = self->scene;
    const setting *name = &keys->camera.name;
    g_autofree const char **names = g_new0(const char *, source->node_count + 1);
    g_autofree int *nodes = g_new(int, source->node_count);
    size_t count = 0;
    for (size_t i = 0; i < source->node_count; i++) {
        const scene_node *node = &source->nodes[i];
        if (node->camera < 0 || !self->members[i])
            continue;
        bool by_lens = name->node && strcmp(source->cameras[node->camera].name, name->text) == 0;
        names[count] = by_lens ? name->text : node->name;
        nodes[count++] = (int)i;
    }
    bool wanted = count && !keys->camera.automatic.number && !keys->camera.position.node;
    self->camera_count = count;
    int index = name->node ? choose(self, name, "camera.name", names, error) : wanted ? 0 : -1;
    self->camera = index < 0 ? -1 : nodes[index];
    return index >= 0 || !name->node;
}

static bool choose_variant(prepared_scene *self, GError **error)
{
    const setting *name = &self->keys->scene.variant;
    g_autofree const char **names = g_new0(const char *, self->scene->variant_count + 1);
    for (size_t i = 0; i < self->scene->variant_count; i++)
        names[i] = self->scene->variants[i];
    self->variant = name->node ? choose(self, name, "scene.variant", names, error) : -1;
    return self->variant >= 0 || !name->node;
}

static int material_of(const prepared_scene *self, const scene_primitive *primitive)
{
    for (size_t i = 0; i < primitive->variant_count; i++)
        if (primitive->variants[i].variant == self->variant)
            return primitive->variants[i].material;
    return primitive->material;
}

static mesh_needs needs_of(const prepared_scene *self, const scene_primitive *primitive)
{
    int material = material_of(self, primitive);
    return (mesh_needs){self->reads | (self->materials ? self->materials->reads[material] : 0),
                        self->scene->materials[material].inputs[MATERIAL_NORMAL].uv_set > 0 &&
                            !overrides_graph(self->overrides, material),
                        self->from_rec709};
}

static const scene_placement *placement_at(const prepared_scene *self, size_t index)
{
    return &g_array_index(self->placements, scene_placement, index);
}

static bool deforms(const prepared_scene *self, const scene_placement *placement)
{
    return scene_deforms(&self->scene->nodes[placement->node], placement->primitive);
}

/* A primitive's placements share one mesh, except that a node which deforms it needs its own. */
static bool needs_new_mesh(const prepared_scene *self, size_t index)
{
    const scene_placement *placement = placement_at(self, index), *previous = index ? placement - 1 : NULL;
    return !previous || previous->primitive != placement->primitive ||
           (previous->node != placement->node && (deforms(self, placement) || deforms(self, previous)));
}

static bool build_materials(prepared_scene *self, const profile_settings *settings, GError **error)
{
    g_autofree unsigned *uses = g_new0(unsigned, self->scene->material_count);
    for (size_t i = 0; i < self->placements->len; i++) {
        const scene_primitive *primitive = placement_at(self, i)->primitive;
        uses[material_of(self, primitive)] |=
            MATERIAL_IS_USED | (primitive->color.data ? MATERIAL_HAS_VERTEX_COLORS : 0);
    }
    return !(settings->engine_flags & (GESSO_ENGINE_CUT_OUTS | GESSO_ENGINE_BLENDING | GESSO_ENGINE_MATERIALS |
                                       GESSO_ENGINE_BASE_COLOR | GESSO_ENGINE_SCENE)) ||
           (self->materials = prepared_materials_new(self->scene, settings, self->overrides, uses, error));
}

static void warn_of_missing_uvs(prepared_scene *self)
{
    for (size_t i = 0; self->materials && i < self->placements->len; i++) {
        const scene_placement *placement = placement_at(self, i);
        int material = material_of(self, placement->primitive);
        const tree *graph = overrides_graph(self->overrides, material);
        if (graph && self->materials->reads[material] & READS_UV && !placement->primitive->uv[0].data) {
            g_ptr_array_add(self->warnings,
                            g_strdup_printf("%s: graph '%s' reads texture coordinates, and '%s' has none",
                                            self->scene->path, graph->key, self->scene->nodes[placement->node].name));
            return;
        }
    }
}

static void warn_of_lines(prepared_scene *self)
{
    for (size_t i = 0; !self->settings->realtime && i < self->placements->len; i++) {
        if (placement_at(self, i)->primitive->corners == 3)
            continue;
        g_ptr_array_add(self->warnings,
                        g_strdup_printf("%s: '%s' has lines or points, which only a realtime engine draws",
                                        self->scene->path, self->scene->nodes[placement_at(self, i)->node].name));
        return;
    }
}

static drw_instance make_instance(const prepared_scene *self, const scene_placement *placement, drw_mesh *mesh)
{
    int index = material_of(self, placement->primitive);
    const scene_material *material = &self->scene->materials[index];
    const double *factor =
        material->inputs[material->specular_glossiness ? MATERIAL_LEGACY_DIFFUSE : MATERIAL_BASE_COLOR].factor;
    double color[] = {factor[0], factor[1], factor[2]};
    color_apply(&self->from_rec709, color);
    return (drw_instance){.mesh = mesh,
                          .color = {(float)color[0], (float)color[1], (float)color[2], (float)factor[3]},
                          .object = (uint32_t)placement->node,
                          .material = (uint32_t)index,
                          .two_sided = material->two_sided,
                          .animated = self->animated[placement->node],
                          .holdout = overrides_flag(self->overrides, placement->node, OVERRIDE_HOLDOUT, false)};
}

static bool build_instances(prepared_scene *self, GError **error)
{
    size_t count = self->placements->len, elements = 0;
    for (size_t i = 0; i < count; i++)
        elements += needs_new_mesh(self, i) ? placement_at(self, i)->primitive->element_count : 0;
    if (elements > SCENE_MAX_ELEMENTS)
        return FAIL(error, GESSO_ERROR_LIMIT,
                    "%s: with a copy for each node that deforms one, its meshes have more than %d triangles",
                    self->scene->path, SCENE_MAX_ELEMENTS);

    self->instances = g_new(drw_instance, count);
    self->instance_groups = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        const scene_placement *placement = placement_at(self, i);
        if (needs_new_mesh(self, i)) {
            mesh_needs needs = needs_of(self, placement->primitive);
            g_ptr_array_add(self->meshes, prepared_mesh_new(placement->primitive, &needs, deforms(self, placement)));
        }
        self->instances[i] = make_instance(self, placement, self->meshes->pdata[self->meshes->len - 1]);
        self->instances[i].mesh_index = self->meshes->len - 1;
        self->instance_groups[i] =
            overrides_find_group(self->overrides, placement->node, (int)self->instances[i].material);
    }
    return true;
}

static void name_mattes(prepared_scene *self, uint32_t passes)
{
    g_autoptr(matte_names) names =
        passes % (1U << DRW_MATTE_LAYERS) ? matte_names_new(self->scene, self->overrides) : NULL;
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        if (passes & 1U << layer)
            self->manifests[layer] =
                matte_names_assign(names, layer, self->instances, self->placements->len, self->warnings);
}

static bool populate(prepared_scene *self, const profile_settings *settings, GError **error)
{
    int set = choose_set(self, error);
    self->members = set < 0 ? NULL : scene_set_members(self->scene, set);
    if (set < 0 || !choose_animation(self, error) || !prepared_choose_camera(self, self->keys, error) ||
        !choose_variant(self, error))
        return false;
    prepared_find_animated(self);
    bool *shown = self->shown = g_new(bool, self->scene->node_count);
    for (size_t i = 0; i < self->scene->node_count; i++)
        shown[i] = self->members[i] && !overrides_flag(self->overrides, (int)i, OVERRIDE_HIDE, false);
    self->placements = scene_placements(self->scene, shown, error);
    return self->placements && (!(settings->engine_flags & GESSO_ENGINE_SCENE || settings->ready_lights) ||
                                prepared_find_lights(self, error));
}

scene_options prepared_scene_options(const profile_settings *settings)
{
    const profile_keys *keys = &settings->keys;
    return (scene_options){settings->home, (const char *const *)settings->roots, keys->scene.up.text,
                           keys->scene.unit.number};
}

prepared_scene *prepared_new_outline(scene *source, const profile_settings *settings, GError **error)
{
    g_autoptr(prepared_scene) self = g_new(prepared_scene, 1);
    *self = (prepared_scene){.scene = source,
                             .settings = settings,
                             .keys = &settings->keys,
                             .from_rec709 = color_working_from_rec709(&settings->spaces.materials),
                             .reads = settings->engine_flags & (GESSO_ENGINE_UV | GESSO_ENGINE_VERTEX_COLOR) ||
                                              settings->ready_passes & 1U << PASS_UV
                                          ? READS_FIRST_TEXEL
                                          : 0,
                             .pose = scene_pose_new(source),
                             .whole_bounds = g_memdup2(&BOX_EMPTY, sizeof(box)),
                             .meshes = g_ptr_array_new_with_free_func((GDestroyNotify)drw_mesh_free),
                             .changed_meshes = g_ptr_array_new(),
                             .lights = g_array_new(false, false, sizeof(prepared_light)),
                             .warnings = g_ptr_array_copy(source->warnings, (GCopyFunc)(void (*)(void))g_strdup, NULL)};
    self->overrides = overrides_new(source, settings, self->warnings);
    if (settings->digests_scenes)
        self->contents = digest_files(source->named.read);
    return populate(self, settings, error) ? g_steal_pointer(&self) : NULL;
}

prepared_scene *prepared_new(const char *path, const profile_settings *settings, GError **error)
{
    scene_options options = prepared_scene_options(settings);
    scene *source = scene_load(path, &options, error);
    g_autoptr(prepared_scene) self = source ? prepared_new_outline(source, settings, error) : NULL;
    if (!self || !build_materials(self, settings, error) || !build_instances(self, error))
        return NULL;
    if (self->placements->len == 0)
        g_ptr_array_add(self->warnings, g_strdup_printf("%s: there is nothing to draw", path));
    warn_of_missing_uvs(self);
    warn_of_lines(self);
    name_mattes(self, settings->ready_passes);
    return g_steal_pointer(&self);
}

void prepared_free(prepared_scene *self)
{
    g_clear_pointer(&self->placements, g_array_unref);
    g_free(self->instances);
    g_free(self->instance_groups);
    motion_sample_clear(&self->now);
    for (int i = 0; i < MOST_MOTION_STEPS; i++)
        motion_sample_clear(&self->steps[i]);
    g_ptr_array_unref(self->meshes);
    g_ptr_array_unref(self->changed_meshes);
    g_ptr_array_unref(self->warnings);
    g_array_unref(self->lights);
    g_clear_pointer(&self->materials, prepared_materials_free);
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        g_free(self->manifests[layer]);
    g_clear_pointer(&self->nodes_by_name, g_hash_table_unref);
    g_free(self->members);
    g_free(self->shown);
    g_free(self->animated);
    g_free(self->whole_bounds);
    overrides_free(self->overrides);
    scene_pose_free(self->pose);
    scene_free(self->scene);
    g_free(self);
}

static affine deform_mesh(prepared_scene *self, const scene_placement *placement, drw_mesh *mesh)
{
    mesh_needs needs = needs_of(self, placement->primitive);
    g_ptr_array_add(self->changed_meshes, mesh);
    return prepared_mesh_deform(mesh, self->pose, placement, &needs);
}

size_t prepared_count(const prepared_scene *self, size_t *triangles)
{
    g_autofree bool *seen = g_new0(bool, self->scene->node_count);
    size_t objects = *triangles = 0;
    for (size_t i = 0; i < self->placements->len; i++) {
        const scene_placement *placement = placement_at(self, i);
        *triangles += placement->primitive->corners == 3 ? placement->primitive->element_count : 0;
        objects += !seen[placement->node];
        seen[placement->node] = true;
    }
    return objects;
}

bool prepared_pose(prepared_scene *self, double time, box *bounds, GError **error)
{
    scene_pose_set(self->pose, self->animation, time);
    prepared_pose_lights(self);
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
    if (self->settings->engine_flags & GESSO_ENGINE_SCENE)
        motion_sample_take(&self->now, self->instances, self->placements->len, false);
    return true;
}
