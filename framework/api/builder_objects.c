/* A builder's objects, with their transforms, meshes, instances, lights and cameras. */
#include "framework/api/builder.h"

#define RADIANS(degrees) ((degrees) * (G_PI / 180))

static bool set_track(gesso_builder *self, const gesso_object_desc *desc, scene_node *node, GError **error)
{
    if (!desc->transforms)
        return true;
    if (!builder_check_times(desc->times, desc->time_count, error))
        return false;
    scene_track *track = scene_keep(self->scene, scene_track_new(MAX(desc->time_count, 1)));
    node->track = track;
    for (size_t i = 0; i < track->count; i++) {
        track->samples[i].time = desc->time_count ? desc->times[i] : 0;
        if (!api_read_transform(desc->transforms + 12 * i, node->name, &track->samples[i].transform, error))
            return false;
    }
    return true;
}

/* Objects that list the same geometries share a mesh. */
static bool set_mesh(gesso_builder *self, const gesso_object_desc *desc, scene_node *node, GError **error)
{
    for (uint32_t i = 0; i < desc->geometry_count; i++)
        if (!desc->geometries || desc->geometries[i] == 0 || desc->geometries[i] > self->primitives->len)
            return FAIL(error, GESSO_ERROR_USAGE, "'%s' lists a geometry that doesn't exist", node->name);
    bool has_no_copies = desc->instances && desc->instance_count == 0;
    if (desc->geometry_count == 0 || has_no_copies)
        return true;
    g_autoptr(GBytes) list = g_bytes_new(desc->geometries, desc->geometry_count * sizeof *desc->geometries);
    node->mesh = GPOINTER_TO_INT(g_hash_table_lookup(self->meshes, list)) - 1;
    if (node->mesh >= 0)
        return true;
    scene *built = self->scene;
    scene_mesh mesh = {scene_keep(built, g_strdup_printf("mesh%zu", built->mesh_count)),
                       SCENE_NEW(built, scene_primitive, desc->geometry_count), desc->geometry_count};
    for (uint32_t i = 0; i < desc->geometry_count; i++)
        mesh.primitives[i] = g_array_index(self->primitives, scene_primitive, desc->geometries[i] - 1);
    node->mesh = scene_add_mesh(built, &mesh);
    g_hash_table_insert(self->meshes, g_steal_pointer(&list), GINT_TO_POINTER(node->mesh + 1));
    return true;
}

static bool set_copies(gesso_builder *self, const gesso_object_desc *desc, scene_node *node, GError **error)
{
    node->copy_count = desc->instances ? desc->instance_count : 0;
    if (node->copy_count == 0 || node->copy_count >= SCENE_MAX_COPIES) /* scene_add_node refuses so many. */
        return true;
    affine *copies = SCENE_NEW(self->scene, affine, node->copy_count);
    node->copies = copies;
    for (size_t i = 0; i < node->copy_count; i++)
        if (!api_read_transform(desc->instances + 12 * i, node->name, &copies[i], error))
            return false;
    return true;
}

static bool set_light(gesso_builder *self, const gesso_light_desc *given, scene_node *node, GError **error)
{
    gesso_light_desc desc;
    if (!given || !builder_read(self, ABI_BUILT_LIGHT, given, &desc, error))
        return !given;
    const double numbers[] = {desc.color[0], desc.color[1], desc.color[2], desc.intensity,     desc.range,
                              desc.size,     desc.cone[0],  desc.cone[1],  desc.dimensions[0], desc.dimensions[1]};
    bool is_valid = (unsigned)desc.kind <= GESSO_DISK && desc.cone[0] <= desc.cone[1] && desc.cone[1] <= 180;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        is_valid &= numbers[i] >= 0 && numbers[i] <= 1e12;
    if (!is_valid)
        return FAIL(error, GESSO_ERROR_USAGE,
                    "the light of '%s' needs a kind, numbers from 0 to 1e12, and a cone that widens up to 180 degrees",
                    node->name);
    scene_light light = {.name = node->name,
                         .kind = (scene_light_kind)desc.kind,
                         .color = {desc.color[0], desc.color[1], desc.color[2]},
                         .intensity = desc.intensity,
                         .range = desc.range,
                         .inner_angle = RADIANS(desc.cone[0]) / 2,
                         .outer_angle = RADIANS(desc.cone[1] > 0 ? desc.cone[1] : 90) / 2,
                         .size = desc.size,
                         .dimensions = {desc.dimensions[0], desc.dimensions[1]},
                         .has_known_units = true};
    node->light = scene_add_light(self->scene, &light);
    return true;
}

static bool set_camera(gesso_builder *self, const gesso_camera_desc *given, scene_node *node, GError **error)
{
    gesso_camera_desc desc;
    if (!given || !builder_read(self, ABI_BUILT_CAMERA, given, &desc, error))
        return !given;
    bool has_view = desc.fov != 0 ? desc.fov > 0 && desc.fov < 180 : desc.height > 0 && isfinite(desc.height);
    bool clips_nothing = desc.clip[0] == 0 && desc.clip[1] == 0;
    if (!has_view || !(clips_nothing || (desc.clip[0] > 0 && desc.clip[1] > desc.clip[0] && isfinite(desc.clip[1]))))
        return FAIL(error, GESSO_ERROR_USAGE,
                    "the camera of '%s' needs a fov below 180 or a height, and distances that rise from above 0",
                    node->name);
    scene_camera camera = {node->name, desc.fov > 0, desc.fov > 0 ? tan(RADIANS(desc.fov) / 2) : desc.height / 2,
                           desc.clip[0], desc.clip[1]};
    node->camera = scene_add_camera(self->scene, &camera);
    return true;
}

static bool check_object(const gesso_builder *self, const gesso_object_desc *desc, GError **error)
{
    bool has_name = desc->name && *desc->name;
    if (has_name && !g_utf8_validate(desc->name, -1, NULL))
        return FAIL(error, GESSO_ERROR_USAGE, "an object's name must be UTF-8");
    if (!has_name && (self->scene->node_count > 0 || desc->transforms))
        return FAIL(error, GESSO_ERROR_USAGE, "only the first object may have no name, and then it has no transform");
    return desc->parent <= self->scene->node_count ||
           FAIL(error, GESSO_ERROR_USAGE, "there is no object %u to be a parent", desc->parent);
}

uint32_t gesso_builder_object(gesso_builder *self, const gesso_object_desc *given)
{
    GError **error = context_error(self->context);
    gesso_object_desc desc;
    if (!builder_read(self, ABI_BUILT_OBJECT, given, &desc, error) || !check_object(self, &desc, error))
        return 0;
    scene_node node = SCENE_EMPTY_NODE;
    node.name = scene_keep(self->scene, g_strdup(desc.name ? desc.name : ""));
    node.parent = (int)desc.parent - 1;
    bool fine = set_track(self, &desc, &node, error) && set_mesh(self, &desc, &node, error) &&
                set_copies(self, &desc, &node, error) && set_light(self, desc.light, &node, error) &&
                set_camera(self, desc.camera, &node, error);
    int index = fine ? scene_add_node(self->scene, &node, error) : -1;
    if (index >= 0 && node.track)
        builder_extend_animation(self, node.track->samples[node.track->count - 1].time);
    return (uint32_t)(index + 1);
}
