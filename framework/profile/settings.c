#include "framework/profile/settings.h"

#include "base/file.h"
#include "framework/profile/display.h"
#include "framework/profile/key_table.h"
#include "framework/profile/keyframes.h"
#include "framework/profile/tree.h"

#include <string.h>

static setting name_of(const tree *entry)
{
    return (setting){entry, .text = entry->key};
}

static bool read_rules(profile_settings *settings, const setting *section, uint32_t scope, GError **error)
{
    for (size_t i = 0; i < tree_count(section->node); i++) {
        tree *node = tree_item(section->node, i);
        if (tree_is_unset(node))
            continue;
        g_array_set_size(settings->rules, settings->rules->len + 1);
        profile_rule *rule = &g_array_index(settings->rules, profile_rule, settings->rules->len - 1);
        *rule = (profile_rule){name_of(node), scope, g_strdup_printf("%s.%s.", section->node->key, node->key)};
        g_autofree char *key = g_strconcat("collections.", node->key, NULL);
        if (scope == SCOPE_COLLECTION
                ? !setting_read(&(setting_spec){.kind = SETTING_TEXTS}, key, node, &rule->keys.objects, error)
                : !key_table_read(
                      &(key_table){rule_key_specs, &rule->keys, rule->path, scope, &settings->spaces.materials}, node,
                      error))
            return false;
        if (rule->keys.graph.node && tree_is_unset(tree_get(settings->keys.graphs.node, rule->keys.graph.text)))
            return tree_fail(rule->keys.graph.node, error, "%sgraph: there is no '%s' under graphs", rule->path,
                             rule->keys.graph.text);
        if (scope == GESSO_SCOPE_LAYER && !rule->keys.objects.node)
            return tree_fail(node, error, "%sobjects is missing: a layer needs the patterns of its objects",
                             rule->path);
    }
    return true;
}

static bool read_lights(profile_settings *settings, const tree *section, bool added, GError **error)
{
    for (size_t i = 0; i < tree_count(section); i++) {
        tree *node = tree_item(section, i);
        profile_light light = {name_of(node), added};
        const light_keys *keys = &light.keys;
        g_autofree char *prefix = g_strdup_printf("lights.%s.%s.", section->key, node->key);
        if (tree_is_unset(node))
            continue;
        if (!key_table_read(&(key_table){light_key_specs, &light.keys, prefix, 0, &settings->spaces.working}, node,
                            error))
            return false;
        if (added && !keys->type.node)
            return tree_fail(node, error, "%stype is missing: directional, point, spot, rect or disk", prefix);
        if (keys->target.node && keys->direction.node)
            return tree_fail(keys->target.node, error, "%starget can't go with a direction", prefix);
        const double *towards = keys->direction.numbers;
        if (keys->direction.node && towards[0] == 0 && towards[1] == 0 && towards[2] == 0)
            return tree_fail(keys->direction.node, error, "%sdirection has no length", prefix);
        if (keys->cone.numbers[0] > keys->cone.numbers[1])
            return tree_fail(keys->cone.node, error, "%scone needs the inner angle first", prefix);
        if (keys->group.node &&
            !g_regex_match_simple("^[A-Za-z0-9_]{1,64}$", keys->group.text, G_REGEX_DOLLAR_ENDONLY, 0))
            return tree_fail(keys->group.node, error, "%sgroup needs up to 64 letters, digits and underscores", prefix);
        g_array_append_val(settings->lights, light);
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const profile_part *)a)->name.text, ((const profile_part *)b)->name.text);
}

static bool read_parts(profile_settings *settings, const tree *section, GError **error)
{
    for (size_t i = 0; i < tree_count(section); i++) {
        tree *node = tree_item(section, i);
        profile_part part = {name_of(node)};
        g_autofree char *prefix = g_strdup_printf("scene.add.%s.", node->key);
        if (tree_is_unset(node))
            continue;
        if (!key_table_read(&(key_table){part_key_specs, &part.keys, prefix}, node, error))
            return false;
        if (!part.keys.file.node)
            return tree_fail(node, error, "%sfile is missing", prefix);
        g_array_append_val(settings->parts, part);
    }
    g_array_sort(settings->parts, by_name);
    return true;
}

static bool read_usd_variants(profile_settings *settings, const tree *section, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < tree_count(section); i++) {
        const tree *sets = tree_item(section, i);
        if (!tree_is_unset(sets) && sets->kind != TREE_MAP)
            return tree_fail(sets, error, "scene.usd.variants.%s needs a variant for each set, as in {color: red}",
                             sets->key);
        for (size_t n = 0; n < tree_count(sets); n++) {
            const tree *choice = tree_item(sets, n);
            if (choice->kind == TREE_TEXT)
                g_strv_builder_add_many(words, sets->key, choice->key, choice->text, NULL);
            else if (!tree_is_unset(choice))
                return tree_fail(choice, error, "scene.usd.variants.%s.%s needs the name of a variant", sets->key,
                                 choice->key);
        }
    }
    settings->usd_variants = g_strv_builder_end(words);
    return true;
}

static bool check_metadata(const tree *map, GError **error)
{
    for (size_t i = 0; i < tree_count(map); i++) {
        const tree *entry = tree_item(map, i);
        g_autoptr(GError) failure = NULL;
        if (!image_file_check_metadata_key(entry->key, &failure))
            return tree_fail(entry, error, "output.metadata.%s: %s", entry->key, failure->message);
        if (entry->kind != TREE_TEXT && entry->kind != TREE_NULL)
            return tree_fail(entry, error, "output.metadata.%s needs text", entry->key);
    }
    return true;
}

static bool check_camera(const profile_keys *keys, GError **error)
{
    if (keys->camera.clip.node && keys->camera.clip.numbers[0] >= keys->camera.clip.numbers[1])
        return tree_fail(keys->camera.clip.node, error, "camera.clip needs the nearer distance first");
    if (keys->camera.name.node && (keys->camera.position.node || keys->camera.automatic.number))
        return tree_fail(keys->camera.name.node, error,
                         "camera.name can't go with camera.position or camera.automatic; set one of them to null");
    const setting *intrinsics = &keys->camera.intrinsics;
    if (intrinsics->node && (keys->camera.fov.node || keys->camera.orthographic.number))
        return tree_fail(intrinsics->node, error,
                         "camera.intrinsics can't go with camera.fov or camera.orthographic; set one of them to null");
    if (intrinsics->node && MIN(intrinsics->numbers[0], intrinsics->numbers[1]) < 1e-3)
        return tree_fail(intrinsics->node, error, "camera.intrinsics needs fx and fy above 0");
    if (keys->camera.focal_length.node && (keys->camera.fov.node || intrinsics->node))
        return tree_fail(keys->camera.focal_length.node, error,
                         "camera.focal_length can't go with camera.fov or camera.intrinsics; set one of them to null");
    return true;
}

bool settings_check_together(const profile_keys *keys, GError **error)
{
    const double *crop = keys->render.crop.numbers, *size = keys->render.size.numbers,
                 *over = keys->render.overscan.numbers;
    for (int axis = 0; axis < 2 && keys->render.crop.node; axis++)
        if (crop[2 + axis] < 1 || crop[axis] < -over[axis] || crop[axis] + crop[2 + axis] > size[axis] + over[axis])
            return tree_fail(
                keys->render.crop.node, error,
                "render.crop is x, y, width and height, and must lie in the frame of %g x %g and its overscan", size[0],
                size[1]);
    if ((size[0] + 2 * over[0]) * (size[1] + 2 * over[1]) > IMBUF_MAX_PIXELS)
        return tree_fail(keys->render.size.node, error, "render.size and its overscan are past the limit of %d pixels",
                         IMBUF_MAX_PIXELS);
    if (!keyframes_check(keys, error))
        return false;
    profile_keys keyed = keyframes_apply(keys, 0);
    if (!check_camera(&keyed, error))
        return false;
    if (keys->convert.size.node && keys->convert.scale.node)
        return tree_fail(keys->convert.scale.node, error,
                         "convert.scale can't go with convert.size; set one of them to null");
    return check_metadata(keys->output.metadata.node, error);
}

static GStrv list_roots(const profile_keys *keys)
{
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    for (size_t i = 0; i < setting_text_count(&keys->scene.roots); i++)
        g_strv_builder_add(roots, setting_text_at(&keys->scene.roots, i).text);
    if (!keys->scene.confine.number)
        g_strv_builder_add(roots, "/");
    return g_strv_builder_end(roots);
}

/* Twice, because the space of the swatches is among the keys. */
static bool read_keys(profile_settings *settings, GError **error)
{
    key_table table = {profile_key_specs, &settings->keys, "", 0, NULL};
    if (!key_table_fill_defaults(profile_key_specs, settings->root, error) ||
        !key_table_read(&table, settings->root, error) || !spaces_open(&settings->spaces, &settings->keys, error))
        return false;
    uint32_t listed = (uint32_t)settings->keys.overlays.number;
    settings->overlays = listed % OVERLAY_OBJECT | (listed & OVERLAY_OBJECT ? OVERLAYS_OF_OBJECT_MODE : 0) |
                         (listed & OVERLAY_EDIT ? OVERLAYS_OF_EDIT_MODE : 0);
    settings->ready_lights = settings->overlays & OVERLAY_LIGHTS;
    settings->roots = list_roots(&settings->keys);
    settings->color_digest =
        settings_digest(settings, (const char *[]){"color.ocio.config", "color.inputs", "color.manage.enabled",
                                                   "color.manage.materials", NULL});
    table.space = &settings->spaces.working;
    return key_table_read(&table, settings->root, error) && display_check_keys(&settings->keys, table.space, error);
}

static bool apply_output_rule(const profile_settings *settings, tree *rule, profile_keys *keys, GError **error)
{
    g_autofree char *prefix = g_strdup_printf("outputs.%s.", rule->key);
    return key_table_read(
        &(key_table){profile_key_specs, keys, prefix, SETTING_SCOPE_OUTPUT, &settings->spaces.working}, rule, error);
}

static bool check_outputs(const profile_settings *settings, GError **error)
{
    for (size_t i = 0; i < tree_count(settings->keys.outputs.node); i++)
        if (!apply_output_rule(settings, tree_item(settings->keys.outputs.node, i), &(profile_keys){0}, error))
            return false;
    return true;
}

profile_keys settings_for_output(const profile_settings *settings, const char *path)
{
    profile_keys keys = settings->keys;
    for (size_t i = 0; i < tree_count(keys.outputs.node); i++)
        if (file_name_matches(tree_item(keys.outputs.node, i)->key, path))
            apply_output_rule(settings, tree_item(keys.outputs.node, i), &keys, NULL);
    return keys;
}

bool settings_with(const profile_settings *settings, tree *changes, profile_keys *keys, GError **error)
{
    *keys = settings->keys;
    return key_table_read(&(key_table){profile_key_specs, keys, "", 0, &settings->spaces.working}, changes, error);
}

static void clear_rule(void *data)
{
    profile_rule *rule = data;
    g_free(rule->path);
    g_free(rule->params);
}

profile_settings *settings_new(const tree *merged, GError **error)
{
    g_autoptr(profile_settings) settings = g_atomic_rc_box_new0(profile_settings);
    profile_keys *keys = &settings->keys;
    settings->root = tree_copy(merged);
    settings->rules = g_array_new(false, true, sizeof(profile_rule));
    settings->lights = g_array_new(false, false, sizeof(profile_light));
    settings->passes = g_ptr_array_new();
    settings->ready_passes = g_ptr_array_new();
    settings->light_groups = g_ptr_array_new();
    settings->claimed_by_others = g_ptr_array_new();
    settings->parts = g_array_new(false, false, sizeof(profile_part));
    g_array_set_clear_func(settings->rules, clear_rule);
    bool valid = read_keys(settings, error) && check_outputs(settings, error) &&
                 read_rules(settings, &keys->layers, GESSO_SCOPE_LAYER, error) &&
                 read_rules(settings, &keys->materials, GESSO_SCOPE_MATERIAL, error) &&
                 read_rules(settings, &keys->objects, GESSO_SCOPE_OBJECT, error) &&
                 read_rules(settings, &keys->collections, SCOPE_COLLECTION, error) &&
                 read_lights(settings, keys->lights.edit.node, false, error) &&
                 read_lights(settings, keys->lights.add.node, true, error) &&
                 read_parts(settings, keys->scene.add.node, error) &&
                 read_usd_variants(settings, keys->scene.usd.variants.node, error) &&
                 settings_check_together(keys, error);
    return valid ? g_steal_pointer(&settings) : NULL;
}

static void clear_settings(void *data)
{
    profile_settings *settings = data;
    spaces_clear(&settings->spaces);
    tree_free(settings->root);
    g_array_unref(settings->rules);
    g_array_unref(settings->lights);
    g_array_unref(settings->parts);
    g_ptr_array_unref(settings->passes);
    g_ptr_array_unref(settings->ready_passes);
    g_ptr_array_unref(settings->light_groups);
    g_ptr_array_unref(settings->claimed_by_others);
    g_clear_pointer(&settings->base, settings_free);
    g_clear_pointer(&settings->graphs, g_hash_table_unref);
    g_free(settings->params);
    g_strfreev(settings->roots);
    g_strfreev(settings->usd_variants);
}

profile_settings *settings_share(profile_settings *settings)
{
    return g_atomic_rc_box_acquire(settings);
}

void settings_free(profile_settings *settings)
{
    g_atomic_rc_box_release_full(settings, clear_settings);
}

static bool read_block(const profile_settings *settings, const tree *engines, const char *path, const char *engine,
                       key_table params, setting **values, GError **error)
{
    g_autofree char *prefix = g_strdup_printf("%sengines.%s.", path, engine);
    g_free(*values);
    params.values = *values = g_new0(setting, settings->param_count);
    params.prefix = prefix;
    params.space = &settings->spaces.materials;
    return key_table_read(&params, tree_get(engines, engine), error);
}

bool settings_read_params(profile_settings *settings, const char *engine, const setting_spec *specs, GError **error)
{
    for (settings->param_count = 0; specs[settings->param_count].name; settings->param_count++) {
        const setting_spec *spec = &specs[settings->param_count];
        if (spec->initial && !key_fill_default(settings->root, (const char *[]){"engines", engine, spec->name, NULL},
                                               spec->initial, error))
            return false;
    }
    if (!read_block(settings, tree_get(settings->root, "engines"), "", engine, (key_table){.specs = specs},
                    &settings->params, error))
        return false;
    for (unsigned i = 0; i < settings->rules->len; i++) {
        profile_rule *rule = &g_array_index(settings->rules, profile_rule, i);
        if (!read_block(settings, rule->keys.engines.node, rule->path, engine,
                        (key_table){.specs = specs, .scope = rule->scope}, &rule->params, error))
            return false;
    }
    return true;
}

static const char *resolve_attribute(const profile_settings *settings, const gesso_engine *engine, const char *name)
{
    for (size_t n = 0; n < settings->param_count; n++)
        if (engine->params[n].type == GESSO_TEXT && strcmp(engine->params[n].name, name) == 0)
            return g_intern_string(settings->params[n].text ? settings->params[n].text : "");
    return g_intern_string(name);
}

/* An engine of version 1 may count on a zero normal where a mesh has none. */
static void read_mesh_needs(profile_settings *settings, const gesso_engine *engine)
{
    for (size_t i = 0; engine->attributes && engine->attributes[i]; i++)
        settings->attributes[i] = resolve_attribute(settings, engine, engine->attributes[i]);
    settings->claims = g_intern_string(engine->claims);
    for (const gesso_shader_desc *shader = engine->shaders; shader->name; shader++) {
        settings->draws_geometry |= shader->kind != GESSO_SHADER_FULLSCREEN && shader->kind != GESSO_SHADER_COMPUTE;
        settings->has_mesh_shader |= shader->kind == GESSO_SHADER_MESH;
        if (shader->kind == GESSO_SHADER_PROCEDURAL)
            settings->engine_flags |= GESSO_ENGINE_DRAW_EVERY_SAMPLE;
    }
    settings->has_vertex_extras = *settings->attributes || settings->engine_flags & GESSO_ENGINE_VERTEX_NUMBERS ||
                                  (engine->abi_version >= 2 && (engine->position || settings->has_mesh_shader));
}

void settings_read_flags(profile_settings *settings, const gesso_engine *engine)
{
    settings->engine_flags = engine->flags;
    settings->engine_understands = engine->understands;
    settings->engine_version = engine->abi_version;
    settings->realtime = !engine->view_draw;
    settings->reach = (engine_reach){engine->reach, engine->reach_pixels};
    settings->preroll = engine->preroll;
    for (size_t n = 0; n < settings->param_count; n++) {
        if (settings->params[n].number != 0)
            settings->reach.fraction = MAX(settings->reach.fraction, engine->params[n].reach);
        if (g_strcmp0(engine->params[n].name, engine->preroll_param) == 0)
            settings->preroll = (uint32_t)settings->params[n].number;
    }
    for (unsigned i = 0; i <= settings->rules->len; i++) {
        const setting *values = i ? g_array_index(settings->rules, profile_rule, i - 1).params : settings->params;
        for (size_t n = 0; n < settings->param_count; n++)
            if (engine->params[n].flags && (i == 0 || values[n].node))
                settings->engine_flags |= engine->params[n].flags[(size_t)values[n].number];
    }
    read_mesh_needs(settings, engine);
}

static bool declares_pass(const gesso_engine *engine, const char *name)
{
    for (const gesso_pass_desc *own = engine->passes; own->name; own++)
        if (strcmp(own->name, name) == 0)
            return true;
    return false;
}

/* The groups come from the profile alone, so that all its scenes get the same channels. */
static bool list_light_groups(profile_settings *settings, const gesso_engine *engine, GError **error)
{
    const setting *wanted = &settings->keys.render.passes;
    if (!pass_set_has(settings->passes, LIGHT_GROUPS_PASS) || declares_pass(engine, LIGHT_GROUPS_PASS))
        return true;
    if (!(engine->understands & GESSO_LIGHT_GROUPS))
        return setting_fail(wanted, error, "render.passes: engine '%s' has no light groups", engine->name);
    pass_set_add(settings->light_groups, "default");
    for (unsigned i = 0; i < settings->lights->len; i++) {
        const setting *group = &g_array_index(settings->lights, profile_light, i).keys.group;
        if (!group->node)
            continue;
        g_autofree char *layer = g_strconcat(LIGHT_GROUP_PREFIX, group->text, NULL);
        if (declares_pass(engine, layer))
            return setting_fail(group, error, "the group '%s' has the name of the engine's pass '%s'", group->text,
                                layer);
        pass_set_add(settings->light_groups, group->text);
    }
    return true;
}

bool settings_read_passes(profile_settings *settings, const gesso_engine *engine, const gesso_engine *const *stack,
                          GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int pass = 0; pass < HOST_PASSES; pass++)
        g_ptr_array_add(names, (void *)pass_names[pass]);
    g_ptr_array_add(names, LIGHT_GROUPS_PASS);
    for (; *stack; stack++)
        for (const gesso_pass_desc *own = (*stack)->passes; own->name; own++)
            g_ptr_array_add(names, (void *)own->name);
    g_ptr_array_add(names, NULL);
    const setting_spec spec = {.kind = SETTING_CHOICE, .choices = (const char *const *)names->pdata};
    const setting *wanted = &settings->keys.render.passes;
    if (wanted->text)
        return setting_fail(wanted, error, "render.passes needs a list in [brackets], not '%.80s'", wanted->text);
    for (size_t i = 0; i < setting_text_count(wanted); i++) {
        setting name;
        if (!setting_read(&spec, "render.passes", tree_item(wanted->node, i), &name, error))
            return false;
        pass_set_add(settings->passes, name.text);
        pass_set_add(settings->ready_passes, name.text);
    }
    const setting *annotations = &settings->keys.render.annotations;
    if (annotations->node) {
        const char *mattes =
            pass_names[annotations->number == ANNOTATE_ASSETS ? PASS_CRYPTO_ASSET : PASS_CRYPTO_OBJECT];
        pass_set_add(settings->passes, mattes);
        pass_set_add(settings->ready_passes, mattes);
    }
    add_overlay_passes(settings->ready_passes, settings->overlays);
    return engine->base || list_light_groups(settings, engine, error);
}

GPtrArray *settings_engine_blocks(const profile_settings *settings)
{
    GPtrArray *blocks = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i <= settings->rules->len; i++) {
        const tree *engines =
            i ? g_array_index(settings->rules, profile_rule, i - 1).keys.engines.node : settings->keys.engines.node;
        for (size_t e = 0; e < tree_count(engines); e++)
            if (g_hash_table_add(seen, tree_item(engines, e)->key))
                g_ptr_array_add(blocks, tree_item(engines, e));
    }
    return blocks;
}

static void list_files_below(const tree *node, GPtrArray *paths)
{
    if (node->names_file && node->text)
        g_ptr_array_add(paths, g_strdup(node->text));
    for (size_t i = 0; i < tree_count(node); i++)
        list_files_below(tree_item(node, i), paths);
}

void settings_list_files(const profile_settings *settings, GPtrArray *paths)
{
    list_files_below(settings->root, paths);
    if (settings->base)
        settings_list_files(settings->base, paths);
    if (settings->spaces.working.ocio)
        ocio_list_files(settings->spaces.working.ocio, paths);
}

static void write_value(const profile_settings *settings, const char *name, GString *text)
{
    g_auto(GStrv) path = g_strsplit(name, ".", 0);
    const tree *node = settings->root;
    for (char **key = path; *key; key++)
        node = tree_get(node, *key);
    if (tree_is_unset(node))
        return;
    g_string_append_printf(text, "%s: ", name);
    tree_write_flow(text, node);
}

digest settings_digest(const profile_settings *settings, const char *const *names)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (; *names; names++)
        write_value(settings, *names, all);
    return digest_bytes(all->str, all->len);
}

char *settings_hash(const profile_settings *settings)
{
    static const char *const of_no_effect[] = {"render.threads", "render.cache_size", "scene.roots", "scene.confine",
                                               NULL};
    g_autoptr(GString) all = g_string_new(NULL);
    for (const setting_spec *spec = profile_key_specs; spec->name; spec++)
        if (!g_strv_contains(of_no_effect, spec->name))
            write_value(settings, spec->name, all);
    char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, -1);
    hash[16] = 0;
    return hash;
}
