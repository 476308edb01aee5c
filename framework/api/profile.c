#include "framework/api/profile.h"

#include "base/file.h"
#include "base/threads.h"
#include "drw/devices.h"
#include "framework/material/from_yaml.h"
#include "framework/plugin/stack.h"
#include "framework/profile/nearest.h"
#include "framework/profile/tree.h"

#include <string.h>

enum { LONGEST_CHAIN = 32, MOST_FILES = 1024 };

static GStrv shipped_names(const char *folder)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GPtrArray) paths = list_yaml_files(folder);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *name = file_stem(paths->pdata[i]);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

/* A shipped profile's name wins, so that what a profile means doesn't depend on stray files. */
static char *find_profile(const gesso_context *context, const char *name, const char *from_folder, GError **error)
{
    g_autofree char *folder = g_build_filename(context->home, "profiles", NULL);
    g_auto(GStrv) shipped = shipped_names(folder);
    if (g_strv_contains((const char *const *)shipped, name))
        return g_strconcat(folder, "/", name, ".yaml", NULL);
    g_autofree char *path =
        from_folder && !g_path_is_absolute(name) ? g_build_filename(from_folder, name, NULL) : g_strdup(name);
    if (strpbrk(name, "./") || g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_autofree char *all = g_strjoinv(", ", shipped);
    if (*shipped)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE,
                    "no profile '%s' among the shipped ones (%s); the nearest is '%s'", name, all,
                    nearest_name(name, (const char *const *)shipped));
    else
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "no profile '%s': the installation has none in %s", name,
                    folder);
    return NULL;
}

/* `parent` is the `extends` value that asks for it, if any. */
static tree *read_profile(const gesso_context *context, const char *name, const tree *parent, GError **error)
{
    g_autofree char *folder = parent ? g_path_get_dirname(parent->origin) : NULL;
    g_autofree char *path = find_profile(context, name, g_strcmp0(folder, ".") == 0 ? NULL : folder, error);
    g_autoptr(tree) root = path ? tree_read_file(path, error) : NULL;
    if (root && root->kind != TREE_MAP && root->kind != TREE_EMPTY) {
        tree_fail(root, error, "a profile is a mapping of keys to values");
        return NULL;
    }
    if (!root && parent) {
        g_autofree char *where = tree_where(parent);
        g_prefix_error(error, "%s: extends: ", where);
    }
    return g_steal_pointer(&root);
}

static bool apply_profile(gesso_profile *profile, const char *name, const tree *parent, int depth, GError **error);

static bool apply_extends(gesso_profile *profile, const tree *extends, int depth, GError **error)
{
    if (depth > LONGEST_CHAIN)
        return tree_fail(extends, error, "extends goes in a circle, or through more than %d files", LONGEST_CHAIN);
    bool is_list = extends->kind == TREE_LIST;
    for (size_t i = 0; i < (is_list ? tree_count(extends) : 1); i++) {
        const tree *name = is_list ? tree_item(extends, i) : extends;
        if (name->kind != TREE_TEXT)
            return tree_fail(name, error, "extends needs a profile's name or path, or a list of them");
        if (profile->files->len >= MOST_FILES)
            return tree_fail(name, error, "extends reads more than %d files", MOST_FILES);
        if (!apply_profile(profile, name->text, name, depth, error))
            return false;
    }
    return true;
}

static bool apply_profile(gesso_profile *profile, const char *name, const tree *parent, int depth, GError **error)
{
    g_autoptr(tree) root = read_profile(profile->context, name, parent, error);
    if (!root)
        return false;
    g_ptr_array_add(profile->files, g_strdup(root->origin));
    tree *extends = tree_get(root, "extends");
    if (!tree_is_unset(extends) && !apply_extends(profile, extends, depth + 1, error))
        return false;
    if (extends)
        tree_remove(root, "extends");
    tree_merge(profile->merged, g_steal_pointer(&root));
    return true;
}

static bool add_layer(gesso_profile *profile, const char *name, GError **error)
{
    g_ptr_array_add(profile->names, g_strdup(name));
    return apply_profile(profile, name, NULL, 0, error);
}

static gesso_profile *profile_new_empty(gesso_context *context)
{
    gesso_profile empty = {context,
                           tree_new(TREE_MAP, "default", 0),
                           g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)tree_free),
                           g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&empty, sizeof empty);
}

gesso_profile *gesso_profile_new(gesso_context *context, const char *name)
{
    GError **error = context_error(context);
    g_autoptr(gesso_profile) profile = profile_new_empty(context);
    return add_layer(profile, "default", error) && (!name || add_layer(profile, name, error))
               ? g_steal_pointer(&profile)
               : NULL;
}

bool gesso_profile_extend(gesso_profile *profile, const char *name)
{
    g_autoptr(gesso_profile) extended = profile_copy(profile);
    if (!add_layer(extended, name, context_error(profile->context)))
        return false;
    for (unsigned i = 0; i < extended->changes->len; i++)
        tree_merge(extended->merged, tree_copy(extended->changes->pdata[i]));
    gesso_profile before = *profile;
    *profile = *extended;
    *extended = before;
    return true;
}

void gesso_profile_free(gesso_profile *profile)
{
    if (!profile)
        return;
    tree_free(profile->merged);
    g_ptr_array_unref(profile->names);
    g_ptr_array_unref(profile->files);
    g_ptr_array_unref(profile->changes);
    g_ptr_array_unref(profile->roots);
    g_free(profile);
}

/* Takes the tree. */
static void change(gesso_profile *profile, tree *keys)
{
    g_ptr_array_add(profile->changes, keys);
    tree_merge(profile->merged, tree_copy(keys));
}

void gesso_profile_add_root(gesso_profile *profile, const char *folder)
{
    g_ptr_array_add(profile->roots, *folder ? file_resolve(folder) : g_strdup(""));
}

gesso_profile *profile_copy(const gesso_profile *profile)
{
    GCopyFunc copy_text = (GCopyFunc)(void (*)(void))g_strdup, copy_tree = (GCopyFunc)(void (*)(void))tree_copy;
    gesso_profile copy = {profile->context,
                          tree_copy(profile->merged),
                          g_ptr_array_copy(profile->names, copy_text, NULL),
                          g_ptr_array_copy(profile->files, copy_text, NULL),
                          g_ptr_array_copy(profile->changes, copy_tree, NULL),
                          g_ptr_array_copy(profile->roots, copy_text, NULL)};
    return g_memdup2(&copy, sizeof copy);
}

gesso_profile *profile_reread(const gesso_profile *profile, GError **error)
{
    g_autoptr(gesso_profile) fresh = profile_new_empty(profile->context);
    for (unsigned i = 0; i < profile->names->len; i++)
        if (!add_layer(fresh, profile->names->pdata[i], error))
            return NULL;
    for (unsigned i = 0; i < profile->changes->len; i++)
        change(fresh, tree_copy(profile->changes->pdata[i]));
    for (unsigned i = 0; i < profile->roots->len; i++)
        gesso_profile_add_root(fresh, profile->roots->pdata[i]);
    return g_steal_pointer(&fresh);
}

/* Splits at the dots that are not between double quotes. NULL if a part is empty or a quote is left open. */
static GStrv split_key(const char *key)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    g_autoptr(GString) part = g_string_new(NULL);
    bool quoted = false;
    for (int count = 0; count < TREE_MAX_DEPTH; key++) {
        if (*key == '"') {
            quoted = !quoted;
        } else if (*key && (*key != '.' || quoted)) {
            g_string_append_c(part, *key);
        } else {
            if (quoted || part->len == 0)
                break;
            g_strv_builder_add(parts, part->str);
            g_string_truncate(part, 0);
            count++;
            if (!*key)
                return g_strv_builder_end(parts);
        }
    }
    return NULL;
}

tree *profile_read_change(const char *key, const char *yaml, GError **error)
{
    g_auto(GStrv) path = g_utf8_validate(key, -1, NULL) ? split_key(key) : NULL;
    g_autofree char *origin = g_strconcat("-s ", key, NULL);
    tree *value = NULL;
    if (!path)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE,
                    "'%s' is no key: write it as in render.size or objects.\"Cube.001\".hide", key);
    else if (strcmp(path[0], "extends") == 0)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE, "only a profile's file can say extends");
    else
        value = tree_read_text(yaml, origin, error);
    return value ? tree_nest((const char *const *)path, value) : NULL;
}

bool gesso_profile_set(gesso_profile *profile, const char *key, const char *yaml)
{
    tree *keys = profile_read_change(key, yaml, context_error(profile->context));
    if (keys)
        change(profile, keys);
    return keys != NULL;
}

static bool read_graphs(profile_settings *settings, GError **error)
{
    g_clear_pointer(&settings->graphs, g_hash_table_unref);
    settings->graphs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)graph_free);
    for (size_t i = 0; i < tree_count(settings->keys.graphs.node); i++) {
        tree *nodes = tree_item(settings->keys.graphs.node, i);
        if (tree_is_unset(nodes))
            continue;
        material_graph *graph = graph_from_yaml(nodes, &settings->spaces.materials, error);
        if (!graph)
            return false;
        g_hash_table_insert(settings->graphs, nodes->key, graph);
    }
    return true;
}

profile_settings *profile_resolve(const gesso_profile *profile, const plugin **engine, GError **error)
{
    return profile_resolve_in(profile, profile->context->registry, engine, error);
}

/* A `scene` or a `scene.roots` of the wrong kind stays as it is, for settings_new to report. */
static void merge_roots(tree *merged, const GPtrArray *added)
{
    const tree *section = tree_get(merged, "scene"), *old = tree_get(section, "roots");
    if ((!tree_is_unset(section) && section->kind != TREE_MAP) || (old && old->kind == TREE_MAP))
        return;
    tree *all = old && old->kind == TREE_LIST ? tree_copy(old) : tree_new(TREE_LIST, "--root", 0);
    if (old && old->kind == TREE_TEXT)
        tree_append(all, NULL, tree_copy(old));
    for (unsigned i = 0; i < added->len; i++) {
        tree *folder = tree_new(TREE_TEXT, "--root", 0);
        folder->text = g_strdup(added->pdata[i]);
        tree_append(all, NULL, folder);
    }
    tree_merge(merged, tree_nest((const char *[]){"scene", "roots", NULL}, all));
}

profile_settings *profile_check_keys(const gesso_profile *profile, GError **error)
{
    g_autoptr(tree) with_roots = profile->roots->len ? tree_copy(profile->merged) : NULL;
    if (with_roots)
        merge_roots(with_roots, profile->roots);
    profile_settings *settings = settings_new(with_roots ? with_roots : profile->merged, error);
    if (settings)
        settings->home = profile->context->home;
    return settings;
}

/* `engines` is the mapping of that name in the profile or in a rule, and `path` is the dotted key that leads to it. */
static void drop_retired_params(gesso_context *context, const plugin *engine, const tree *engines, const char *path)
{
    const char *engine_name = engine->manifest.name;
    tree *block = tree_get(engines, engine_name);
    for (const char **name = engine->retired; *name; name++) {
        const tree *value = tree_get(block, *name);
        if (!value || plugin_find_param(engine, *name) >= 0)
            continue;
        g_autofree char *where = tree_where(value);
        g_autofree char *note = g_strdup_printf("%s: %sengines.%s.%s is retired and has no effect; it can be deleted",
                                                where, path, engine_name, *name);
        context_note(context, note);
        tree_remove(block, *name);
    }
}

bool profile_read_params(gesso_context *context, profile_settings *settings, const plugin *engine, GError **error)
{
    drop_retired_params(context, engine, tree_get(settings->root, "engines"), "");
    for (unsigned i = 0; i < settings->rules->len; i++) {
        const profile_rule *rule = &g_array_index(settings->rules, profile_rule, i);
        drop_retired_params(context, engine, rule->keys.engines.node, rule->path);
    }
    return settings_read_params(settings, engine->manifest.name, engine->specs, error);
}

static bool load_one(gesso_context *context, profile_settings *settings, const plugin *source,
                     const gesso_engine *const *stack, GError **error)
{
    settings->keys.engine.text = g_intern_string(source->manifest.name);
    if (!profile_read_params(context, settings, source, error) ||
        !settings_read_passes(settings, &source->engine, stack, error) || !read_graphs(settings, error))
        return false;
    settings_read_flags(settings, &source->engine);
    return true;
}

/* The base's settings are the same profile's, without what is for the finished picture. */
static bool add_base(profile_settings *settings, const plugin *effect, const plugin *below, GError **error)
{
    profile_settings *base = settings->base = settings_new(settings->root, error);
    settings->base_plugin = below;
    if (!base)
        return false;
    base->home = settings->home;
    base->is_base = true;
    if (settings->engine_flags & GESSO_ENGINE_CLEAR_BASE || settings->keys.render.transparent.number)
        base->keys.render.transparent.number = true;
    for (const char *const *pass = effect->engine.base_passes; pass && *pass; pass++)
        pass_set_add(settings->ready_passes, *pass);
    if (settings->draws_geometry)
        pass_set_add(settings->ready_passes, pass_names[PASS_DEPTH]);
    g_ptr_array_extend(base->ready_passes, settings->ready_passes, NULL, NULL);
    return true;
}

/* All engines of a stack get the instances that the lowest has. Of two that claim the same points, the upper draws
 * them. */
static void agree_on_instances(profile_settings *top)
{
    const profile_settings *lowest = top;
    while (lowest->base)
        lowest = lowest->base;
    uint32_t catchers = lowest->engine_understands & GESSO_CATCHERS;
    for (profile_settings *each = top; each; each = each->base) {
        each->engine_understands = (each->engine_understands & ~(uint32_t)GESSO_CATCHERS) | catchers;
        if (g_ptr_array_find(each->claimed_by_others, each->claims, NULL))
            each->claims = NULL;
        for (profile_settings *other = top; other && each->claims; other = other->base)
            if (other != each)
                g_ptr_array_add(other->claimed_by_others, (void *)each->claims);
    }
}

const plugin *profile_load_engine(gesso_context *context, profile_settings *settings, const plugin_registry *engines,
                                  GError **error)
{
    const plugin *stack[STACK_MOST + 1] = {0};
    const gesso_engine *described[STACK_MOST + 1] = {0};
    if (!stack_load(engines, &settings->keys, stack, error))
        return NULL;
    for (size_t i = 0; stack[i]; i++)
        described[i] = &stack[i]->engine;
    profile_settings *each = settings;
    for (size_t i = 0; stack[i]; i++, each = each->base)
        if (!load_one(context, each, stack[i], described, error) ||
            (stack[i + 1] && !add_base(each, stack[i], stack[i + 1], error)))
            return NULL;
    agree_on_instances(settings);
    return stack[0];
}

profile_settings *profile_resolve_in(const gesso_profile *profile, const plugin_registry *engines,
                                     const plugin **engine, GError **error)
{
    g_autoptr(profile_settings) settings = profile_check_keys(profile, error);
    *engine = settings ? profile_load_engine(profile->context, settings, engines, error) : NULL;
    return *engine ? g_steal_pointer(&settings) : NULL;
}

void profile_set_threads(const profile_settings *settings)
{
    threads_set_count((unsigned)settings->keys.render.threads.number);
    drw_prepare_drivers();
}

char *gesso_profile_yaml(gesso_profile *profile)
{
    const plugin *engine;
    g_autoptr(profile_settings) settings = profile_resolve(profile, &engine, context_error(profile->context));
    return settings ? tree_write(settings->root) : NULL;
}

char *gesso_profile_keys_json(gesso_context *context G_GNUC_UNUSED)
{
    json_t *keys = json_array(), *rule_entries = json_array();
    for (const setting_spec *spec = profile_key_specs; spec->name; spec++)
        json_array_append_new(keys, setting_spec_json(spec));
    for (const setting_spec *spec = rule_key_specs; spec->name; spec++) {
        json_t *entry = setting_spec_json(spec);
        json_array_remove(json_object_get(entry, "scopes"), 0); /* No rule is for the whole scene. */
        json_array_append_new(rule_entries, entry);
    }
    return json_finish(json_pack("{so so}", "keys", keys, "rule_keys", rule_entries));
}
