#include "framework/prepare/instances.h"

#include "framework/material/from_scene.h"
#include "scene/attributes.h"
#include "scene/builder.h"

static bool has_attribute(const scene_primitive *primitive, const char *name)
{
    return name && primitive->corners == 1 && scene_find_attribute(primitive, name).data;
}

static bool is_claimed(const prepared_scene *self, const scene_primitive *primitive)
{
    bool is = has_attribute(primitive, self->settings->claims);
    for (unsigned i = 0; i < self->settings->claimed_by_others->len; i++)
        is |= has_attribute(primitive, self->settings->claimed_by_others->pdata[i]);
    return is;
}

mesh_needs prepared_mesh_needs(const prepared_scene *self, const scene_primitive *primitive)
{
    const profile_settings *settings = self->settings;
    int index = prepared_material_of(self, primitive);
    mesh_needs needs = {.uv_sets = {0, 1}, .from_rec709 = self->from_rec709};
    needs.extras = settings->has_vertex_extras ? settings->attributes : NULL;
    needs.is_stand_in =
        is_claimed(self, primitive) && !(settings->has_mesh_shader && has_attribute(primitive, settings->claims));
    if (settings->engine_flags & (GESSO_ENGINE_UV | GESSO_ENGINE_VERTEX_COLOR) ||
        pass_set_has_host(settings->ready_passes, PASS_UV))
        needs.reads = READS_FIRST_TEXEL;
    if (self->materials)
        needs.reads |= self->materials->reads[index];
    if (self->materials && !overrides_graph(self->overrides, index)) {
        const scene_material *material = overrides_material(self->overrides, index);
        const material_input *normal_map = &material->inputs[MATERIAL_NORMAL];
        material_uv_slots slots = material_find_uv_slots(material);
        needs.uv_sets[0] = slots.sets[0];
        needs.uv_sets[1] = slots.sets[1];
        needs.tangent_uv_slot = normal_map->texture >= 0 && normal_map->uv_set != slots.sets[0];
    }
    return needs;
}

/* A primitive's placements share one mesh, except that a node which deforms it needs its own. */
static bool needs_new_mesh(const prepared_scene *self, size_t index)
{
    if (index == 0)
        return true;
    const scene_placement *placement = prepared_placement(self, index), *previous = placement - 1;
    if (previous->primitive != placement->primitive)
        return true;
    return previous->node != placement->node && (prepared_deforms(self, placement) || prepared_deforms(self, previous));
}

/* How many meshes a primitive has had before this one. Primitives that have the same stamp count together. */
static size_t next_copy(GHashTable *counts, const scene_primitive *primitive)
{
    size_t copy = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, &primitive->stamp));
    g_hash_table_insert(counts, (void *)&primitive->stamp, GSIZE_TO_POINTER(copy + 1));
    return copy;
}

static resource *find_or_build_mesh(const prepared_scene *self, const scene_placement *placement, GHashTable *copies,
                                    resource_cache *cache)
{
    mesh_needs needs = prepared_mesh_needs(self, placement->primitive);
    bool deforms = prepared_deforms(self, placement);
    size_t copy = deforms ? next_copy(copies, placement->primitive) : 0;
    const struct {
        uint64_t numbers[8];
        color_matrix from_rec709;
    } recipe = {{placement->primitive->stamp, deforms, copy, needs.reads, (uint64_t)needs.uv_sets[0],
                 (uint64_t)needs.uv_sets[1], (uint64_t)needs.tangent_uv_slot, needs.is_stand_in},
                needs.from_rec709};
    digest key = digest_bytes(&recipe, sizeof recipe);
    g_autofree char *extras = needs.extras ? g_strjoinv("\n", (char **)needs.extras) : NULL;
    if (extras)
        key = digest_printf("%s %u %s", key.text, g_strv_length((char **)needs.extras), extras);
    resource *found = resource_find(cache, key);
    if (found)
        return found;
    drw_mesh *mesh = prepared_mesh_new(placement->primitive, &needs, deforms);
    mesh->serial = scene_new_stamp();
    return resource_add(cache, key, (resource){mesh, drw_mesh_size(mesh), (GDestroyNotify)drw_mesh_free});
}

static drw_instance make_instance(const prepared_scene *self, const scene_placement *placement)
{
    int index = prepared_material_of(self, placement->primitive), node = placement->node;
    const scene_material *material = overrides_material(self->overrides, index);
    const double *factor = material->inputs[material_color_input(material)].factor;
    double color[] = {factor[0], factor[1], factor[2]};
    color_apply(&self->from_rec709, color);
    bool is_holdout = overrides_flag(self->overrides, node, OVERRIDE_HOLDOUT, false);
    bool is_catcher = overrides_flag(self->overrides, node, OVERRIDE_CATCHER, scene_node_is_ground(self->scene, node));
    bool can_catch = self->settings->engine_understands & GESSO_CATCHERS;
    bool is_drawn_by_host = !is_claimed(self, placement->primitive);
    bool is_pictured = overrides_flag(self->overrides, node, OVERRIDE_CAMERA, true);
    return (drw_instance){.mesh = self->meshes->pdata[self->meshes->len - 1],
                          .mesh_index = self->meshes->len - 1,
                          .color = {(float)color[0], (float)color[1], (float)color[2], (float)factor[3]},
                          .object = (uint32_t)node,
                          .material = (uint32_t)index,
                          .two_sided = material->two_sided,
                          .animated = self->animated[node],
                          .holdout = is_holdout || (is_catcher && !can_catch),
                          .is_claimed = has_attribute(placement->primitive, self->settings->claims) && is_pictured,
                          .is_pictured = is_pictured,
                          .catcher = is_catcher && can_catch && !is_holdout,
                          .hidden_from_camera = !is_drawn_by_host || !is_pictured,
                          .casts_no_shadow =
                              !is_drawn_by_host || !overrides_flag(self->overrides, node, OVERRIDE_SHADOW, true)};
}

bool prepared_make_instances(prepared_scene *self, resource_cache *mesh_cache, GError **error)
{
    size_t count = self->placements->len, elements = 0;
    for (size_t i = 0; i < count; i++)
        elements += needs_new_mesh(self, i) ? prepared_placement(self, i)->primitive->element_count : 0;
    if (elements > SCENE_MAX_ELEMENTS)
        return FAIL(error, GESSO_ERROR_LIMIT,
                    "%s: with a copy for each node that deforms one, its meshes have more than %d triangles",
                    self->scene->path, SCENE_MAX_ELEMENTS);

    self->instances = g_new(drw_instance, count);
    self->instance_groups = g_new(uint32_t, count);
    g_autoptr(GHashTable) copies = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < count; i++) {
        const scene_placement *placement = prepared_placement(self, i);
        if (needs_new_mesh(self, i)) {
            resource *mesh = find_or_build_mesh(self, placement, copies, mesh_cache);
            g_ptr_array_add(self->mesh_resources, mesh);
            g_ptr_array_add(self->meshes, mesh->value);
        }
        self->instances[i] = make_instance(self, placement);
        self->instance_groups[i] =
            overrides_find_group(self->overrides, placement->node, (int)self->instances[i].material);
    }
    return true;
}
