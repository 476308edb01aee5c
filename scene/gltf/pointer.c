/* KHR_animation_pointer: finds what a JSON pointer names, among the properties of glTF's object model. */
#include "scene/gltf/gltf.h"

#include <string.h>

/* The rest of the pointer after a prefix and an index below `count`, or NULL. */
static const char *after_index(const char *pointer, const char *prefix, size_t count, int *index)
{
    if (!g_str_has_prefix(pointer, prefix) || !g_ascii_isdigit(pointer[strlen(prefix)]))
        return NULL;
    char *rest;
    guint64 number = g_ascii_strtoull(pointer + strlen(prefix), &rest, 10);
    *index = (int)MIN(number, count);
    return number < count && *rest == '/' ? rest + 1 : NULL;
}

const char *gltf_pointed_node(const gltf *reader, const char *pointer, int *node)
{
    return after_index(pointer, "/nodes/", reader->scene->node_count, node);
}

uint32_t gltf_find_pointer(const gltf *reader, const char *pointer, scene_pointer *found)
{
    const scene *self = reader->scene;
    const char *const lights = "/extensions/KHR_lights_punctual/lights/";
    const struct {
        const char *prefix, *rest;
        size_t count;
        scene_pointer pointer;
        uint32_t width;
    } properties[] = {
        {"/nodes/", "extensions/KHR_node_visibility/visible", self->node_count, {POINTER_VISIBILITY}, 1},
        {"/materials/",
         "alphaCutoff",
         (size_t)self->default_material,
         {POINTER_MATERIAL, offsetof(scene_material, alpha_cutoff)},
         1},
        {"/cameras/", "perspective/yfov", self->camera_count, {POINTER_FIELD_OF_VIEW}, 1},
        {"/cameras/",
         "orthographic/ymag",
         self->camera_count,
         {POINTER_CAMERA, offsetof(scene_camera, half_height)},
         1},
        {"/cameras/", "*/znear", self->camera_count, {POINTER_CAMERA, offsetof(scene_camera, near)}, 1},
        {"/cameras/", "*/zfar", self->camera_count, {POINTER_CAMERA, offsetof(scene_camera, far)}, 1},
        {lights, "color", self->light_count, {POINTER_LIGHT, offsetof(scene_light, color)}, 3},
        {lights, "intensity", self->light_count, {POINTER_LIGHT, offsetof(scene_light, intensity)}, 1},
        {lights, "range", self->light_count, {POINTER_LIGHT, offsetof(scene_light, range)}, 1},
        {lights, "spot/innerConeAngle", self->light_count, {POINTER_LIGHT, offsetof(scene_light, inner_angle)}, 1},
        {lights, "spot/outerConeAngle", self->light_count, {POINTER_LIGHT, offsetof(scene_light, outer_angle)}, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        *found = properties[i].pointer;
        const char *rest = after_index(pointer, properties[i].prefix, properties[i].count, &found->channel.node);
        if (rest && g_pattern_match_simple(properties[i].rest, rest))
            return properties[i].width;
    }
    *found = (scene_pointer){POINTER_MATERIAL};
    const char *rest = after_index(pointer, "/materials/", (size_t)self->default_material, &found->channel.node);
    return rest ? gltf_find_material_property(rest, &found->offset) : 0;
}
