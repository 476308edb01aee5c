#include "framework/prepare/lights.h"

#include "framework/prepare/light_scale.h"
#include "framework/prepare/studio.h"

#include <string.h>

enum { MOST_LIGHTS = 4096 };

#define RADIANS(degrees) ((degrees) * (G_PI / 180))

static light_keys lay_over(light_keys base, const light_keys *edit)
{
    if (edit->target.node || edit->direction.node)
        base.target = base.direction = (setting){0};
    for (const setting_spec *spec = light_key_specs; spec->name; spec++)
        if (G_STRUCT_MEMBER(setting, edit, spec->offset).node)
            G_STRUCT_MEMBER(setting, &base, spec->offset) = G_STRUCT_MEMBER(setting, edit, spec->offset);
    return base;
}

/* `source` has the defaults, with its colour in the working space. */
static void add_light(prepared_scene *self, const scene_light *source, int node, const light_keys *keys)
{
    gesso_light light = {
        .kind = keys->type.node ? (gesso_light_kind)keys->type.number : (gesso_light_kind)source->kind,
        .range = (float)(keys->range.node ? keys->range.number : source->range),
        .inner_angle = (float)(keys->cone.node ? RADIANS(keys->cone.numbers[0]) / 2 : source->inner_angle),
        .outer_angle = (float)(keys->cone.node ? RADIANS(keys->cone.numbers[1]) / 2 : source->outer_angle),
        .shadow = !keys->shadow.node || keys->shadow.number,
        .animated = node >= 0 && self->animated[node]};
    light.range = isfinite(light.range) ? light.range : 0;
    light.radius =
        (float)(light.kind == GESSO_DIRECTIONAL ? RADIANS(MIN(keys->size.number, 90)) : keys->size.number) / 2;
    double intensity = keys->intensity.node ? keys->intensity.number : source->intensity, brightest = 0;
    for (int c = 0; c < 3; c++) {
        light.color[c] = (float)CLAMP(intensity * (keys->color.node ? keys->color.numbers : source->color)[c], 0, 1e18);
        brightest = MAX(brightest, light.color[c]);
    }
    if (brightest > 0)
        g_array_append_vals(self->lights, &(prepared_light){light, node, *keys}, 1);
}

static void add_scene_light(prepared_scene *self, const profile_settings *settings, int index, bool *used)
{
    const scene_node *node = &self->scene->nodes[index];
    scene_light source = self->scene->lights[node->light];
    light_keys keys = {0};
    for (unsigned i = 0; i < settings->lights->len; i++) {
        const profile_light *edit = &g_array_index(settings->lights, profile_light, i);
        if (!edit->added && (g_pattern_match_simple(edit->node->key, node->name) ||
                             g_pattern_match_simple(edit->node->key, source.name))) {
            keys = lay_over(keys, &edit->keys);
            used[i] = true;
        }
    }
    color_apply(&self->from_rec709, source.color);
    source.intensity *= self->keys->lights.scale.node ? self->keys->lights.scale.number : 1;
    add_light(self, &source, index, &keys);
}

static int first_camera(const prepared_scene *self)
{
    for (size_t i = 0; i < self->scene->node_count; i++)
        if (self->members[i] && self->scene->nodes[i].camera >= 0)
            return (int)i;
    return -1;
}

/*
 * The prepared scene has only the scene's own lights so far. An intensity that the profile gives is not scaled. What
 * the profile hides still counts, so that the layers of a shot agree.
 */
static void scale_lights_to_fit(prepared_scene *self)
{
    g_autoptr(GArray) with_hidden = memcmp(self->members, self->shown, self->scene->node_count * sizeof(bool)) != 0
                                        ? scene_placements(self->scene, self->members, NULL)
                                        : NULL;
    scene_pose_set(self->pose, self->animation, 0);
    prepared_pose_lights(self);
    g_autoptr(GArray) scaled = g_array_new(false, false, sizeof(gesso_light));
    for (unsigned i = 0; i < self->lights->len; i++)
        if (!g_array_index(self->lights, prepared_light, i).keys.intensity.node)
            g_array_append_val(scaled, g_array_index(self->lights, prepared_light, i).light);
    self->light_scale =
        light_scale_choose(&(light_scale_request){self->pose, with_hidden ? with_hidden : self->placements, scaled,
                                                  first_camera(self), self->keys->color.exposure.number});
    for (unsigned i = 0; i < self->lights->len; i++) {
        prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        for (int c = 0; c < 3 && !each->keys.intensity.node; c++)
            each->light.color[c] = (float)(each->light.color[c] * self->light_scale);
    }
}

/* Returns how many of the scene's lights are shown. */
static size_t add_scene_lights(prepared_scene *self, bool *used)
{
    size_t shown = 0, hidden = 0;
    for (size_t i = 0; i < self->scene->node_count; i++) {
        if (!self->members[i] || self->scene->nodes[i].light < 0)
            continue;
        shown += self->shown[i];
        hidden += !self->shown[i];
        if ((self->shown[i] ? shown : hidden) <= MOST_LIGHTS)
            add_scene_light(self, self->settings, (int)i, used);
    }
    if (shown && self->keys->lights.scale.node)
        self->light_scale = self->keys->lights.scale.number;
    else if (shown)
        scale_lights_to_fit(self);
    for (unsigned i = self->lights->len; i-- > 0;)
        if (!self->shown[g_array_index(self->lights, prepared_light, i).node])
            g_array_remove_index(self->lights, i);
    return shown;
}

void prepared_warn_of_light_scale(prepared_scene *self)
{
    if (self->keys->lights.scale.node || self->light_scale == 0 || self->light_scale == 1)
        return;
    g_ptr_array_add(self->warnings,
                    g_strdup_printf("%s: its lights would burn it out, so lights.scale is %.3g (1/%.0f). Set that key "
                                    "to choose for yourself",
                                    self->scene->path, self->light_scale, 1 / self->light_scale));
}

/* A scene with a lamp but no camera is a prop, which its lamp was never meant to light. */
static void choose_studio(prepared_scene *self, size_t own_lights, size_t added_lights)
{
    const profile_keys *keys = self->keys;
    bool has_key_light = own_lights + added_lights == 0;
    if (keys->world.studio.node) {
        self->in_studio = keys->world.studio.number != 0;
    } else {
        bool is_lit_by_profile = keys->world.color.node || keys->world.hdri.node || added_lights;
        self->in_studio = !is_lit_by_profile && (own_lights == 0 || self->camera_count == 0);
        has_key_light = true;
    }
    self->studio_rotation = studio_rotation(keys);
    if (self->in_studio && has_key_light)
        g_array_prepend_vals(self->lights, &(prepared_light){studio_light(keys), LIGHT_OF_STUDIO}, 1);
}

bool prepared_find_lights(prepared_scene *self, GError **error)
{
    const profile_settings *settings = self->settings;
    const scene_light plain = {.color = {1, 1, 1}, .intensity = G_PI, .outer_angle = G_PI / 4};
    g_autofree bool *used = g_new0(bool, settings->lights->len);
    size_t own_lights = add_scene_lights(self, used), count = own_lights;
    for (unsigned i = 0; i < settings->lights->len; i++) {
        const profile_light *entry = &g_array_index(settings->lights, profile_light, i);
        g_autofree char *where = tree_where(entry->node);
        if (entry->added && ++count <= MOST_LIGHTS)
            add_light(self, &plain, LIGHT_ADDED, &entry->keys);
        else if (!used[i])
            g_ptr_array_add(self->warnings, g_strdup_printf("%s: '%s' matches no light of %s", where, entry->node->key,
                                                            self->scene->path));
    }
    choose_studio(self, own_lights, count - own_lights);
    return count <= MOST_LIGHTS || FAIL(error, GESSO_ERROR_LIMIT, "%s: %zu lights are past the limit of %d",
                                        self->scene->path, count, MOST_LIGHTS);
}

void prepared_pose_lights(prepared_scene *self)
{
    for (unsigned i = 0; i < self->lights->len; i++) {
        prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        if (each->node == LIGHT_OF_STUDIO)
            continue;
        const affine *pose = each->node >= 0 ? &self->pose->world[each->node] : NULL;
        vec3 position =
            pose && !each->keys.position.node ? pose->origin : vec3_from_doubles(each->keys.position.numbers);
        vec3 direction = each->keys.direction.node ? vec3_from_doubles(each->keys.direction.numbers)
                         : each->keys.target.node || !pose
                             ? vec3_sub(vec3_from_doubles(each->keys.target.numbers), position)
                             : vec3_scale(pose->z, -1);
        vec3_to_floats(vec3_length(direction) > 0 ? vec3_unit(direction) : (vec3){0, -1, 0}, each->light.direction);
        vec3_to_doubles(position, each->light.position);
    }
}

double prepared_light_at(const prepared_scene *self, vec3 point)
{
    double sum = 0;
    for (unsigned i = 0; i < self->lights->len; i++) {
        const prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        const gesso_light *light = &each->light;
        vec3 apart = vec3_sub(point, vec3_from_doubles(light->position));
        if (each->node >= 0)
            sum += MAX(light->color[0], MAX(light->color[1], light->color[2])) /
                   (light->kind == GESSO_DIRECTIONAL ? 1 : vec3_dot(apart, apart));
    }
    return sum;
}
