/* What the panel holds. Each control is made from the spec of a profile's key, and sets that key. */
#include "framework/viewport/state.h"

#include "base/file.h"
#include "colormgmt/srgb.h"
#include "framework/material/edits.h"
#include "framework/profile/tree.h"
#include "imbuf/cryptomatte.h"
#include "scene/unique_names.h"

#include <string.h>

#define PATH(...) ((const char *const[]){__VA_ARGS__, NULL})

static void set_numbers(viewport *self, const char *const *path, const double *numbers, int count)
{
    g_autoptr(GString) yaml = g_string_new(count > 1 ? "[" : "");
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (int i = 0; i < count; i++)
        g_string_append_printf(yaml, "%s%s", i ? ", " : "", g_ascii_formatd(text, sizeof text, "%.9g", numbers[i]));
    edits_set(self, path, g_string_append(yaml, count > 1 ? "]" : "")->str);
}

/* The user sees and picks sRGB codes. */
static void color_control(viewport *self, const char *label, const char *const *path, setting value, double most)
{
    for (int c = 0; c < 3 && !value.text; c++)
        value.numbers[c] = srgb_encode(value.numbers[c]);
    if (!self->panel.widgets->color(label, value.numbers))
        return;
    for (int c = 0; c < 3; c++)
        value.numbers[c] = MIN(srgb_decode(MAX(value.numbers[c], 0)), most > 0 ? most : G_MAXFLOAT);
    set_numbers(self, path, value.numbers, 3);
}

/* An empty field unsets the key. */
static void text_control(viewport *self, const char *label, const char *const *path, bool is_yaml)
{
    const tree *node = edits_find(self, path);
    g_autoptr(GString) shown = g_string_new(node && !is_yaml ? node->text : NULL);
    if (node && is_yaml)
        tree_write_flow(shown, node);
    char text[4096];
    g_strlcpy(text, shown->str, sizeof text);
    if (!self->panel.widgets->text(label, text, sizeof text))
        return;
    g_autoptr(tree) parsed = is_yaml ? tree_read_text(text, "", NULL) : NULL;
    if (!*text || parsed)
        edits_set(self, path, *text ? text : "null");
    else
        edits_set_text(self, path, text);
}

/* `value` is what the key means while it is unset. */
static void control(viewport *self, const setting_spec *spec, const char *const *path, setting value)
{
    const drw_widgets *widgets = self->panel.widgets;
    const char *label = path[g_strv_length((char **)path) - 1];
    const tree *given = edits_find(self, path);
    g_autoptr(tree) node = given ? tree_copy(given) : NULL;
    if (node)
        setting_read(spec, label, node, &value, NULL);
    bool is_on = value.number != 0;
    int index = (int)value.number, count = MAX(spec->count, 1);
    if (spec->kind == SETTING_NUMBER || spec->kind == SETTING_INTEGER) {
        drw_widget_range range = {spec->min, spec->max, spec->kind == SETTING_INTEGER};
        if (widgets->numbers(label, value.numbers, count, range))
            set_numbers(self, path, value.numbers, count);
    } else if (spec->kind == SETTING_BOOL) {
        if (widgets->toggle(label, &is_on))
            edits_set(self, path, is_on ? "true" : "false");
    } else if (spec->kind == SETTING_COLOR) {
        color_control(self, label, path, value, spec->max);
    } else if (spec->choices && *spec->choices) {
        if (widgets->choice(label, &index, spec->choices))
            edits_set_text(self, path, spec->choices[index]);
    } else {
        text_control(self, label, path, spec->kind != SETTING_FILE && spec->kind != SETTING_TEXT);
    }
    widgets->explain(spec->help);
}

static const setting_spec *spec_of(const setting_spec *specs, const char *name)
{
    while (strcmp(specs->name, name) != 0)
        specs++;
    return specs;
}

static void key_control(viewport *self, const char *name, setting value)
{
    g_auto(GStrv) path = g_strsplit(name, ".", 0);
    control(self, spec_of(profile_key_specs, name), (const char *const *)path, value);
}

/* Returns the index of the name that the user has just chosen, or -1. */
static int choose_among(viewport *self, const char *label, const char *const *names, const char *present)
{
    int index = -1;
    for (int i = 0; names[i]; i++)
        index = g_strcmp0(names[i], present) == 0 ? i : index;
    return self->panel.widgets->choice(label, &index, names) ? index : -1;
}

static const char *text_at(const viewport *self, const char *const *path)
{
    const tree *node = edits_find(self, path);
    return node ? node->text : NULL;
}

static void list_scene(viewport *self)
{
    int chosen = choose_among(self, "engine", self->desc->engines, text_at(self, PATH("engine")));
    if (chosen >= 0)
        edits_set_text(self, PATH("engine"), self->desc->engines[chosen]);
    key_control(self, "render.samples", (setting){0});
    const scene *source = self->info->scene;
    if (source->variant_count == 0)
        return;
    g_autofree const char **names = g_new0(const char *, source->variant_count + 2);
    names[0] = "(none)";
    memcpy(names + 1, source->variants, source->variant_count * sizeof *names);
    const char *present = text_at(self, PATH("scene", "variant"));
    int variant = choose_among(self, "variant", names, present ? present : names[0]);
    if (variant == 0)
        edits_set(self, PATH("scene", "variant"), "null");
    else if (variant > 0)
        edits_set_text(self, PATH("scene", "variant"), names[variant]);
}

/* The names of the panoramas in a folder, after the folder itself. */
static GStrv list_hdris(const char *folder)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (file_name_matches("*.exr", name) || file_name_matches("*.hdr", name))
            g_ptr_array_add(names, g_strdup(name));
    file_sort_paths(names);
    g_ptr_array_insert(names, 0, g_strdup(folder));
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

static void list_world(viewport *self)
{
    const char *present = text_at(self, PATH("world", "hdri"));
    g_autofree char *folder = g_path_get_dirname(present ? present : ".");
    g_autofree char *name = g_path_get_basename(present ? present : ".");
    if (!self->panel.hdris || strcmp(self->panel.hdris[0], folder) != 0) {
        g_strfreev(self->panel.hdris);
        self->panel.hdris = list_hdris(folder);
    }
    unsigned before = self->request.edits_serial;
    int chosen = choose_among(self, "in its folder", (const char *const *)self->panel.hdris + 1, name);
    g_autofree char *path = chosen < 0 ? NULL : g_build_filename(folder, self->panel.hdris[chosen + 1], NULL);
    if (path)
        edits_set_text(self, PATH("world", "hdri"), path);
    key_control(self, "world.hdri", (setting){0});
    if (self->request.edits_serial != before)
        edits_set(self, PATH("world", "studio"), "null"); /* The studio would take the image's place. */
    const char *degrees = text_at(self, PATH("world", "rotation"));
    double rotation = remainder(degrees ? g_ascii_strtod(degrees, NULL) : 0, 360);
    if (self->panel.widgets->numbers("rotation", &rotation, 1, (drw_widget_range){-180, 180}))
        set_numbers(self, PATH("world", "rotation"), &rotation, 1);
    for (const char *const *key = PATH("world.strength", "world.blur", "world.visible"); *key; key++)
        key_control(self, *key, (setting){0});
    key_control(self, "world.studio", (setting){.number = self->info->in_studio});
}

/* Returns -1 unless the scene has the picked material. */
static int find_picked_material(viewport *self)
{
    side_panel *panel = &self->panel;
    if (panel->named != self->info->scene) {
        g_strfreev(panel->material_names);
        panel->material_names = unique_material_names(self->info->scene);
        panel->named = self->info->scene;
    }
    for (int i = 0; panel->picked_material && panel->material_names[i]; i++)
        if (cryptomatte_id(panel->material_names[i]) == panel->picked_material)
            return i;
    return -1;
}

static void list_material(viewport *self)
{
    int index = find_picked_material(self);
    const char *name = index < 0 ? NULL : self->panel.material_names[index];
    self->panel.widgets->note(name ? name : "Click an object.");
    if (!name)
        return;
    if (self->info->scene->has_ground && (size_t)index == self->info->scene->material_count - 1) {
        key_control(self, "ground.color", (setting){0}); /* No rule matches the ground. */
        key_control(self, "ground.roughness", (setting){.number = 1});
        return;
    }
    color_matrix to_working = color_working_from_rec709(&self->info->settings->spaces.materials);
    rule_keys own = {.surface = material_describe(&self->info->scene->materials[index], to_working)};
    for (const setting_spec *spec = rule_key_specs; spec->name; spec++)
        if (spec->scopes == GESSO_SCOPE_MATERIAL && spec->kind != SETTING_TEXT)
            control(self, spec, PATH("materials", name, spec->name), G_STRUCT_MEMBER(setting, &own, spec->offset));
}

/* Changing one light must not change the automatic scale of the others, nor adding one end the studio. */
static void pin_lighting(viewport *self)
{
    if (self->info->light_scale > 0 && !edits_find(self, PATH("lights", "scale")))
        set_numbers(self, PATH("lights", "scale"), &self->info->light_scale, 1);
    if (self->info->in_studio && !edits_find(self, PATH("world", "studio")) && !edits_find(self, PATH("world", "hdri")))
        edits_set(self, PATH("world", "studio"), "true");
}

static void list_light(viewport *self, const document_light *light)
{
    const char *section = light->is_added ? "add" : "edit";
    bool has_target = edits_find(self, PATH("lights", section, light->name, "target"));
    gesso_light_kind kind = (gesso_light_kind)light->keys.type.number;
    const char *const names[] = {"intensity", "color", kind == GESSO_DIRECTIONAL ? NULL : "position",
                                 kind == GESSO_POINT ? NULL
                                 : has_target        ? "target"
                                                     : "direction",
                                 kind == GESSO_RECT ? NULL : "size"};
    unsigned before = self->request.edits_serial;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const setting_spec *spec = names[i] ? spec_of(light_key_specs, names[i]) : NULL;
        if (spec)
            control(self, spec, PATH("lights", section, light->name, spec->name),
                    G_STRUCT_MEMBER(setting, &light->keys, spec->offset));
    }
    if (self->request.edits_serial != before && !light->is_added)
        pin_lighting(self);
}

/* A soft box where the camera is, which lights the objects' centre about as a sun of intensity 1 would. */
static void add_light(viewport *self)
{
    const double distance_in_sides = 3;
    g_autofree char *name = NULL;
    for (unsigned number = 1; !name || edits_find(self, PATH("lights", "add", name)); number++) {
        g_free(name);
        name = g_strdup_printf("light%u", number);
    }
    vec3 from = self->snapshot.camera.pose.origin;
    vec3 to = box_is_empty(&self->snapshot.bounds) ? (vec3){0} : box_center(&self->snapshot.bounds);
    double side = MAX(vec3_length(vec3_sub(to, from)) / distance_in_sides, 1e-3);
    pin_lighting(self);
    edits_set(self, PATH("lights", "add", name, "type"), "rect");
    set_numbers(self, PATH("lights", "add", name, "position"), (double[]){from.x, from.y, from.z}, 3);
    set_numbers(self, PATH("lights", "add", name, "target"), (double[]){to.x, to.y, to.z}, 3);
    set_numbers(self, PATH("lights", "add", name, "dimensions"), (double[]){side, side}, 2);
    set_numbers(self, PATH("lights", "add", name, "intensity"), &(double){distance_in_sides * distance_in_sides}, 1);
}

static void list_params(viewport *self)
{
    const GArray *params = self->info->params;
    bool is_open = false;
    for (unsigned i = 0; i < params->len; i++) {
        const document_param *param = &g_array_index(params, document_param, i);
        g_autofree char *label = g_strconcat("Engine: ", param->engine, NULL);
        if (i == 0 || param[-1].engine != param->engine)
            is_open = self->panel.widgets->section(label, false);
        g_autoptr(tree) initial = is_open && param->spec.initial ? tree_read_text(param->spec.initial, "", NULL) : NULL;
        setting value = {0};
        if (initial)
            setting_read(&param->spec, "", initial, &value, NULL);
        if (is_open)
            control(self, &param->spec, PATH("engines", param->engine, param->spec.name), value);
    }
}

void controls_list(viewport *self)
{
    const drw_widgets *widgets = self->panel.widgets;
    const document_info *info = self->info;
    if (widgets->button("Save as a profile"))
        edits_save_profile(self);
    list_scene(self);
    if (widgets->section("World", true))
        list_world(self);
    list_params(self);
    for (unsigned i = 0; i < info->lights->len; i++) {
        const document_light *light = &g_array_index(info->lights, document_light, i);
        g_autofree char *label = g_strconcat(light->is_added ? "Added light: " : "Light: ", light->name, NULL);
        if (widgets->section(label, false))
            list_light(self, light);
    }
    if (widgets->button("Add a light at the camera"))
        add_light(self);
    if (widgets->section("Material", true))
        list_material(self);
}
