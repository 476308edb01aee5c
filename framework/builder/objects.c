/* A builder's objects, with their transforms, meshes, instances, lights and cameras. */
#include "framework/builder/builder.h"

#define RADIANS(degrees) ((degrees) * (G_PI / 180))

static bool set_track(scene_builder *self, const gesso_object_desc *desc, scene_node *node, GError **error)
{
    if (!desc->transforms)
        return true;
    if (!builder_check_times(desc->times, desc->time_count, error))
        return false;
    scene_track *track = scene_keep(self->scene, scene_track_new(MAX(desc->time_count, 1)));
    node->track = track;
    for (size_t i = 0; i < track->count; i++) {
        track->samples[i].time = desc->time_count ? desc->times[i] : 0;
        if (!builder_read_transform(desc->transforms + 12 * i, node->name, &track->samples[i].transform, error))
            return false;
    }
    return true;
}

static bool use_geometry(scene_builder *self, uint32_t handle, uint32_t material, scene_primitive *primitive,
                         GError **error)
{
    builder_item *item = builder_find_item(self, ITEM_GEOMETRY, handle);
    if (item->index < 0) {
        if (!scene_reserve_elements(self->scene, item->primitive.element_count, error))
            return false;
        item->index = 0;
        builder_share_storage(self, item);
        self->scene->sampled_end = MAX(self->scene->sampled_end, item->storage->sampled_end);
    }
    *primitive = item->primitive;
    primitive->material = builder_use_material(self, material);
    return true;
}

/* Each geometry's handle, and then its material's. NULL if one of them doesn't exist. */
static GBytes *list_handles(const scene_builder *self, const gesso_object_desc *desc)
{
    g_autofree uint32_t *handles = g_new(uint32_t, 2 * (size_t)desc->geometry_count);
    for (size_t i = 0; i < desc->geometry_count; i++) {
        const builder_item *item =
            desc->geometries ? builder_find_item(self, ITEM_GEOMETRY, desc->geometries[i]) : NULL;
        if (!item)
            return NULL;
        handles[2 * i] = desc->geometries[i];
        handles[2 * i + 1] = desc->materials ? desc->materials[i] : (uint32_t)item->primitive.material;
        if (!builder_check_handle(self, ITEM_MATERIAL, handles[2 * i + 1], NULL))
            return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&handles), desc->geometry_count * sizeof(uint32_t[2]));
}

/* Objects that list the same geometries and materials share a mesh. */
static bool set_mesh(scene_builder *self, const gesso_object_desc *desc, scene_node *node, GError **error)
{
    g_autoptr(GBytes) list = list_handles(self, desc);
    if (!list)
        return FAIL(error, GESSO_ERROR_USAGE, "'%s' lists a geometry or a material that doesn't exist", node->name);
    bool has_no_copies = desc->instances && desc->instance_count == 0;
    if (desc->geometry_count == 0 || has_no_copies)
        return true;
    node->mesh = GPOINTER_TO_INT(g_hash_table_lookup(self->meshes, list)) - 1;
    if (node->mesh >= 0)
        return true;
    scene *built = self->scene;
    scene_mesh mesh = {scene_keep(built, g_strdup_printf("mesh%zu", built->mesh_count)),
                       SCENE_NEW(built, scene_primitive, desc->geometry_count), desc->geometry_count};
    const uint32_t *handles = g_bytes_get_data(list, NULL);
    for (size_t i = 0; i < desc->geometry_count; i++)
        if (!use_geometry(self, handles[2 * i], handles[2 * i + 1], &mesh.primitives[i], error))
            return false;
    node->mesh = scene_add_mesh(built, &mesh);
    g_hash_table_insert(self->meshes, g_steal_pointer(&list), GINT_TO_POINTER(node->mesh + 1));
    return true;
}

static bool set_copies(scene_builder *self, const gesso_object_desc *desc, scene_node *node, GError **error)
{
    node->copy_count = desc->instances ? desc->instance_count : 0;
    if (node->copy_count == 0 || node->copy_count >= SCENE_MAX_COPIES) /* scene_add_node refuses so many. */
        return true;
    affine *copies = SCENE_NEW(self->scene, affine, node->copy_count);
    node->copies = copies;
    for (size_t i = 0; i < node->copy_count; i++)
        if (!builder_read_transform(desc->instances + 12 * i, node->name, &copies[i], error))
            return false;
    return true;
}

static bool set_light(scene_builder *self, const gesso_light_desc *desc, scene_node *node, GError **error)
{
    const double numbers[] = {desc->color[0], desc->color[1], desc->color[2], desc->intensity,     desc->range,
                              desc->size,     desc->cone[0],  desc->cone[1],  desc->dimensions[0], desc->dimensions[1]};
    bool is_valid = (unsigned)desc->kind <= GESSO_DISK && desc->cone[0] <= desc->cone[1] && desc->cone[1] <= 180;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        is_valid &= numbers[i] >= 0 && numbers[i] <= 1e12;
    if (!is_valid)
        return FAIL(error, GESSO_ERROR_USAGE,
                    "the light of '%s' needs a kind, numbers from 0 to 1e12, and a cone that widens up to 180 degrees",
                    node->name);
    scene_light light = {.name = node->name,
                         .kind = (scene_light_kind)desc->kind,
                         .color = {desc->color[0], desc->color[1], desc->color[2]},
                         .intensity = desc->intensity,
                         .range = desc->range,
                         .inner_angle = RADIANS(desc->cone[0]) / 2,
                         .outer_angle = RADIANS(desc->cone[1] > 0 ? desc->cone[1] : 90) / 2,
                         .size = desc->size,
                         .dimensions = {desc->dimensions[0], desc->dimensions[1]},
                         .has_known_units = true,
                         .casts_no_shadow = desc->casts_no_shadow};
    node->light = scene_add_light(self->scene, &light);
    return true;
}

static bool set_dome(scene_builder *self, const gesso_dome_desc *desc, scene_node *node, GError **error)
{
    scene_light light = {.name = node->name, .kind = SCENE_DOME, .intensity = 1, .has_known_units = true};
    bool is_valid = node->light < 0;
    for (int c = 0; c < 3; c++) {
        light.color[c] = desc->color[c];
        is_valid &= desc->color[c] >= 0 && desc->color[c] <= 1e12;
    }
    if (!is_valid)
        return FAIL(error, GESSO_ERROR_USAGE, "the dome of '%s' needs a colour from 0 to 1e12, and no light beside it",
                    node->name);
    if (!builder_check_handle(self, ITEM_IMAGE, desc->image, error))
        return false;
    light.image = builder_use_image(self, desc->image);
    node->light = scene_add_light(self->scene, &light);
    return true;
}

static bool set_camera(scene_builder *self, const gesso_camera_desc *desc, scene_node *node, GError **error)
{
    bool has_view = desc->fov != 0 ? desc->fov > 0 && desc->fov < 180 : desc->height > 0 && isfinite(desc->height);
    bool clips_nothing = desc->clip[0] == 0 && desc->clip[1] == 0;
    if (!has_view ||
        !(clips_nothing || (desc->clip[0] > 0 && desc->clip[1] > desc->clip[0] && isfinite(desc->clip[1]))))
        return FAIL(error, GESSO_ERROR_USAGE,
                    "the camera of '%s' needs a fov below 180 or a height, and distances that rise from above 0",
                    node->name);
    if (!(fabs(desc->shift[0]) + fabs(desc->shift[1]) < 1e6 && desc->lens_radius >= 0 && desc->focus_distance >= 0 &&
          isfinite(desc->lens_radius + desc->focus_distance)))
        return FAIL(error, GESSO_ERROR_USAGE, "the camera of '%s' has a shift or a lens that is out of range",
                    node->name);
    scene_camera camera = {
        node->name,        desc->fov > 0,       desc->fov > 0 ? tan(RADIANS(desc->fov) / 2) : desc->height / 2,
        desc->clip[0],     desc->clip[1],       {desc->shift[0], desc->shift[1]},
        desc->lens_radius, desc->focus_distance};
    node->camera = scene_add_camera(self->scene, &camera);
    return true;
}

static bool check_object(const scene_builder *self, const gesso_object_desc *desc, GError **error)
{
    bool has_name = desc->name && *desc->name;
    if ((has_name && !g_utf8_validate(desc->name, -1, NULL)) ||
        (desc->asset && !g_utf8_validate(desc->asset, -1, NULL)))
        return FAIL(error, GESSO_ERROR_USAGE, "an object's name must be UTF-8");
    if (!has_name && (self->scene->node_count > 0 || desc->transforms))
        return FAIL(error, GESSO_ERROR_USAGE, "only the first object may have no name, and then it has no transform");
    return desc->parent <= self->scene->node_count ||
           FAIL(error, GESSO_ERROR_USAGE, "there is no object %u to be a parent", desc->parent);
}

uint32_t builder_add_object(scene_builder *self, const gesso_object_desc *desc, GError **error)
{
    if (!check_object(self, desc, error))
        return 0;
    scene_node node = SCENE_EMPTY_NODE;
    node.name = scene_keep(self->scene, g_strdup(desc->name ? desc->name : ""));
    node.asset = desc->asset ? scene_keep(self->scene, g_strdup(desc->asset)) : NULL;
    node.parent = (int)desc->parent - 1;
    bool fine = set_track(self, desc, &node, error) && set_mesh(self, desc, &node, error) &&
                set_copies(self, desc, &node, error) && (!desc->light || set_light(self, desc->light, &node, error)) &&
                (!desc->dome || set_dome(self, desc->dome, &node, error)) &&
                (!desc->camera || set_camera(self, desc->camera, &node, error));
    int index = fine ? scene_add_node(self->scene, &node, error) : -1;
    if (index >= 0 && node.track)
        self->scene->sampled_end = MAX(self->scene->sampled_end, node.track->samples[node.track->count - 1].time);
    return (uint32_t)(index + 1);
}
