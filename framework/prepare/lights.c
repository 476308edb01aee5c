#include "framework/prepare/lights.h"

#include "colormgmt/blackbody.h"
#include "framework/prepare/light_links.h"
#include "framework/prepare/light_scale.h"
#include "framework/prepare/studio.h"
#include "scene/unique_names.h"

#include <string.h>

enum { MOST_LIGHTS = 4096 };

#define BRIGHTEST 1e18   /* Products of such floats don't overflow. */
#define DEFAULT_SIDE 1.0 /* Of a rectangle or a disk, in metres. */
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

/* The area of a rectangle or a disk, or 0 for any other light. */
static double area_of(const prepared_light *each)
{
    if (each->light.kind == GESSO_RECT)
        return each->dimensions[0] * each->dimensions[1];
    return each->light.kind == GESSO_DISK ? G_PI * each->light.radius * each->light.radius : 0;
}

/* For an engine that doesn't understand an area light: a point light of the same size, as bright along its axis. */
static void replace_with_point(prepared_light *each)
{
    double area = area_of(each);
    each->light.kind = GESSO_POINT;
    each->light.radius = (float)sqrt(area / G_PI);
    for (int c = 0; c < 3; c++)
        each->light.color[c] = (float)MIN(each->light.color[c] * area, BRIGHTEST);
}

/* What a light's temperature multiplies its colour by, in the working space. */
static void find_tint(const prepared_scene *self, const setting *temperature, double tint[3])
{
    for (int c = 0; c < 3; c++)
        tint[c] = 1;
    if (!temperature->node)
        return;
    color_matrix from_rec709 = color_working_from_rec709(&self->settings->spaces.working);
    color_of_blackbody(temperature->number, tint);
    color_apply(&from_rec709, tint);
}

static uint32_t find_group(const prepared_scene *self, const setting *name)
{
    unsigned index;
    bool is_listed =
        name->node && g_ptr_array_find_with_equal_func(self->settings->light_groups, name->text, g_str_equal, &index);
    return is_listed ? index : 0;
}

/* `source` has the defaults, with its colour in the working space. */
static void add_light(prepared_scene *self, const scene_light *source, int node, const light_keys *keys)
{
    gesso_light light = {
        .kind = (gesso_light_kind)setting_number_or(&keys->type, source->kind),
        .range = (float)setting_number_or(&keys->range, source->range),
        .inner_angle = (float)(keys->cone.node ? RADIANS(keys->cone.numbers[0]) / 2 : source->inner_angle),
        .outer_angle = (float)(keys->cone.node ? RADIANS(keys->cone.numbers[1]) / 2 : source->outer_angle),
        .shadow = setting_number_or(&keys->shadow, !source->casts_no_shadow) != 0,
        .animated = node >= 0 && self->animated[node],
        .group = find_group(self, &keys->group)};
    light.range = isfinite(light.range) ? light.range : 0;
    double size = setting_number_or(&keys->size, source->size);
    if (light.kind == GESSO_DISK && size == 0)
        size = DEFAULT_SIDE;
    light.radius = (float)(light.kind == GESSO_DIRECTIONAL ? RADIANS(MIN(size, 90)) : size) / 2;

    const double *color = keys->color.node ? keys->color.numbers : source->color;
    double intensity = setting_number_or(&keys->intensity, source->intensity), brightest = 0;
    double tint[3];
    find_tint(self, &keys->temperature, tint);
    for (int c = 0; c < 3; c++) {
        light.color[c] = (float)CLAMP(intensity * color[c] * tint[c], 0, BRIGHTEST);
        brightest = MAX(brightest, light.color[c]);
    }
    prepared_light added = {light, node, *keys, .shape = light.kind};
    for (int axis = 0; axis < 2; axis++) {
        double side = (keys->dimensions.node ? keys->dimensions.numbers : source->dimensions)[axis];
        added.dimensions[axis] = side > 0 ? side : DEFAULT_SIDE;
    }
    uint32_t needed = light.kind == GESSO_RECT ? GESSO_RECT_LIGHTS : light.kind == GESSO_DISK ? GESSO_DISK_LIGHTS : 0;
    if (needed & ~self->settings->engine_understands)
        replace_with_point(&added);
    if (brightest > 0)
        g_array_append_val(self->lights, added);
}

static void add_scene_light(prepared_scene *self, int index, const char *unique_name, bool *used)
{
    const profile_settings *settings = self->settings;
    const scene_node *node = &self->scene->nodes[index];
    scene_light source = self->scene->lights[node->light];
    light_keys keys = {0};
    for (unsigned i = 0; i < settings->lights->len; i++) {
        const profile_light *edit = &g_array_index(settings->lights, profile_light, i);
        if (!edit->added &&
            (g_str_equal(edit->name.text, unique_name) || g_pattern_match_simple(edit->name.text, node->name) ||
             g_pattern_match_simple(edit->name.text, source.name))) {
            keys = lay_over(keys, &edit->keys);
            used[i] = true;
        }
    }
    color_apply(&self->from_rec709, source.color);
    source.intensity *= setting_number_or(&self->keys->lights.scale, 1);
    add_light(self, &source, index, &keys);
}

static int first_camera(const prepared_scene *self)
{
    for (size_t i = 0; i < self->scene->node_count; i++)
        if (self->members[i] && self->scene->nodes[i].camera >= 0)
            return (int)i;
    return -1;
}

/* An intensity that the profile or a program gives is in Gesso's own units. */
static bool is_scaled(const prepared_scene *self, const prepared_light *each)
{
    return !each->keys.intensity.node && !self->scene->lights[self->scene->nodes[each->node].light].has_known_units;
}

/* The prepared scene has only the scene's own lights so far. Hidden objects count, so that a shot's layers agree. */
static void scale_lights_to_fit(prepared_scene *self)
{
    g_autoptr(GArray) with_hidden = memcmp(self->members, self->shown, self->scene->node_count * sizeof(bool)) != 0
                                        ? scene_placements(self->scene, self->members, NULL)
                                        : NULL;
    scene_pose_set(self->pose, 0);
    prepared_pose_lights(self);
    g_autoptr(GArray) scaled = g_array_new(false, false, sizeof(gesso_light));
    for (unsigned i = 0; i < self->lights->len; i++) {
        const prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        if (is_scaled(self, each))
            g_array_append_val(scaled, each->light);
    }
    self->light_scale =
        light_scale_choose(&(light_scale_request){self->pose, with_hidden ? with_hidden : self->lifelong_placements,
                                                  scaled, first_camera(self), self->keys->color.exposure.number});
    for (unsigned i = 0; i < self->lights->len; i++) {
        prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        for (int c = 0; c < 3 && is_scaled(self, each); c++)
            each->light.color[c] = (float)(each->light.color[c] * self->light_scale);
    }
}

/* Returns how many of the scene's lights are shown. */
static size_t add_scene_lights(prepared_scene *self, bool *used)
{
    size_t shown = 0, hidden = 0;
    g_auto(GStrv) unique_names = self->scene->light_count ? unique_node_names(self->scene) : NULL;
    for (size_t i = 0; unique_names && i < self->scene->node_count; i++) {
        int light = self->scene->nodes[i].light;
        if (!self->members[i] || light < 0 || self->scene->lights[light].kind == SCENE_DOME)
            continue;
        shown += self->shown[i];
        hidden += !self->shown[i];
        if ((self->shown[i] ? shown : hidden) <= MOST_LIGHTS)
            add_scene_light(self, (int)i, unique_names[i], used);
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

static void warn_of_scale(prepared_scene *self)
{
    if (self->keys->lights.scale.node || self->light_scale == 0 || self->light_scale == 1)
        return;
    g_ptr_array_add(self->warnings,
                    g_strdup_printf("%s: its lights would burn it out, so lights.scale is %.3g (1/%.0f). Set that key "
                                    "to choose for yourself",
                                    self->scene->path, self->light_scale, 1 / self->light_scale));
}

static void warn_of_engine(prepared_scene *self, const char *shortcoming)
{
    g_ptr_array_add(self->warnings,
                    g_strdup_printf("%s: engine '%s' %s", self->scene->path, self->keys->engine.text, shortcoming));
}

void prepared_warn_of_lights(prepared_scene *self)
{
    bool has_replaced = false, has_unlinked = false;
    for (unsigned i = 0; i < self->lights->len; i++) {
        const prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        has_replaced |= each->light.kind != each->shape;
        has_unlinked |= prepared_light_is_linked(each) && !each->light.link;
    }
    warn_of_scale(self);
    if (has_replaced)
        warn_of_engine(self, "draws a point light in place of a rectangle or a disk");
    if (has_unlinked)
        warn_of_engine(self, "has no light linking, so every light lights every object");
}

/* A scene with a lamp but no camera is a prop, which its lamp was never meant to light. */
static void choose_studio(prepared_scene *self, size_t own_lights, size_t added_lights)
{
    const profile_keys *keys = self->keys;
    bool has_key_light = own_lights + added_lights == 0;
    if (keys->world.studio.node) {
        self->in_studio = keys->world.studio.number != 0;
    } else {
        self->in_studio = !self->world.is_given && !added_lights && (own_lights == 0 || self->camera_count == 0);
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
        if (entry->added && ++count <= MOST_LIGHTS)
            add_light(self, &plain, LIGHT_ADDED, &entry->keys);
        else if (!used[i])
            g_ptr_array_add(self->warnings, setting_describe(&entry->name, "'%s' matches no light of %s",
                                                             entry->name.text, self->scene->path));
    }
    choose_studio(self, own_lights, count - own_lights);
    return count <= MOST_LIGHTS || FAIL(error, GESSO_ERROR_LIMIT, "%s: %zu lights are past the limit of %d",
                                        self->scene->path, count, MOST_LIGHTS);
}

bool prepared_turn_studio(prepared_scene *self, const profile_keys *keys)
{
    if (!self->in_studio || self->studio_rotation == studio_rotation(keys))
        return false;
    self->studio_rotation = studio_rotation(keys);
    prepared_light *key = (prepared_light *)(void *)self->lights->data;
    if (self->lights->len && key->node == LIGHT_OF_STUDIO)
        key->light = studio_light(keys);
    return true;
}

/* A rectangle's height runs as nearly along `up` as it can. */
static void orient_rectangle(prepared_light *each, const affine *pose)
{
    vec3 up = pose ? pose->y : (vec3){0, 1, 0};
    if (each->keys.up.node)
        up = vec3_from_doubles(each->keys.up.numbers);
    affine axes = affine_look((vec3){0}, vec3_from_floats(each->light.direction), up);
    vec3_to_floats(vec3_scale(axes.x, each->dimensions[0] / 2), each->light.half_sides[0]);
    vec3_to_floats(vec3_scale(axes.y, each->dimensions[1] / 2), each->light.half_sides[1]);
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
        if (each->shape == GESSO_RECT)
            orient_rectangle(each, pose);
    }
}

double prepared_light_at(const prepared_scene *self, vec3 point)
{
    double sum = 0;
    for (unsigned i = 0; i < self->lights->len; i++) {
        const prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        const gesso_light *light = &each->light;
        vec3 apart = vec3_sub(point, vec3_from_doubles(light->position));
        if (each->node >= 0 && area_of(each) == 0)
            sum += MAX(light->color[0], MAX(light->color[1], light->color[2])) /
                   (light->kind == GESSO_DIRECTIONAL ? 1 : vec3_dot(apart, apart));
    }
    return sum;
}
