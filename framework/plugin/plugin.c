#include "framework/plugin/plugin.h"

#include "base/file.h"
#include "framework/profile/nearest.h"
#include "framework/profile/tree.h"

#include <dlfcn.h>
#include <string.h>

/* Frees `memory` together with the plugin, and returns it. */
static void *keep(const plugin *self, void *memory)
{
    g_ptr_array_add(self->memory, memory);
    return memory;
}

/* This and `depend` are gesso_manifest's callbacks. The manifest is a plugin's first field, so the cast is safe. */
static void refuse(const gesso_manifest *manifest, const char *reason)
{
    plugin *self = (plugin *)manifest;
    if (!self->refusal)
        self->refusal = g_strdup(reason);
}

static void depend(const gesso_manifest *manifest, const char *path)
{
    if (path)
        g_ptr_array_add(((const plugin *)manifest)->files, g_strdup(path));
}

static const char *text_field(plugin *self, const tree *root, const char *key)
{
    const tree *node = tree_get(root, key);
    return node && node->kind == TREE_TEXT && *node->text ? keep(self, g_strdup(node->text)) : NULL;
}

/* Stores the options as alternating names and values, which end with NULL. */
static bool read_options(plugin *self, const tree *map, GError **error)
{
    const char **options = keep(self, g_new0(const char *, 2 * tree_count(map) + 1));
    self->manifest.options = options;
    if (!tree_is_unset(map) && map->kind != TREE_MAP)
        return tree_fail(map, error, "options needs a mapping");
    for (size_t i = 0; i < tree_count(map); i++) {
        const tree *option = tree_item(map, i);
        if (!option->text)
            return tree_fail(option, error, "options.%s needs text", option->key);
        options[2 * i] = keep(self, g_strdup(option->key));
        options[2 * i + 1] = keep(self, g_strdup(option->text));
    }
    return true;
}

static bool read_retired(plugin *self, const tree *list, GError **error)
{
    self->retired = keep(self, g_new0(const char *, tree_count(list) + 1));
    if (!tree_is_unset(list) && list->kind != TREE_LIST)
        return tree_fail(list, error, "retired needs a list of parameters' names in [brackets]");
    for (size_t i = 0; i < tree_count(list); i++) {
        const tree *name = tree_item(list, i);
        if (name->kind != TREE_TEXT)
            return tree_fail(name, error, "each item of retired needs to be a parameter's name");
        self->retired[i] = keep(self, g_strdup(name->text));
    }
    return true;
}

static bool read_manifest(plugin *self, const char *own_folder, GError **error)
{
    static const char *const keys[] = {"name", "description", "library", "abi", "options", "retired", NULL};
    g_autoptr(tree) root = tree_read_file(self->manifest.path, error);
    if (!root)
        return false;
    const char *name = text_field(self, root, "name");
    const char *library = text_field(self, root, "library");
    const char *abi = text_field(self, root, "abi");
    self->description = text_field(self, root, "description");
    if (name)
        self->manifest.name = name;

    /* Check the version before the keys, because a newer manifest may have keys that are unknown here. */
    guint64 version = 0;
    if (abi && !g_ascii_string_to_unsigned(abi, 10, 1, UINT32_MAX, &version, NULL))
        return tree_fail(tree_get(root, "abi"), error, "abi needs a whole number from 1");
    if (version > GESSO_ABI_VERSION)
        return FAIL(error, GESSO_ERROR_ENGINE, "it needs ABI %s, which is newer than this Gesso's %d", abi,
                    GESSO_ABI_VERSION);

    for (size_t i = 0; root->kind == TREE_MAP && i < tree_count(root); i++) {
        const tree *entry = tree_item(root, i);
        if (!g_strv_contains(keys, entry->key))
            return tree_fail(entry, error, "unknown key '%s'; the nearest is '%s'", entry->key,
                             nearest_name(entry->key, keys));
    }
    if (!name || !library || !abi)
        return tree_fail(root, error, "the manifest has no %s", !name ? "name" : !library ? "library" : "abi");
    g_autofree char *folder = g_path_get_dirname(self->manifest.path);
    self->library =
        keep(self, g_path_is_absolute(library) ? g_strdup(library) : g_build_filename(folder, library, NULL));
    const char *own = keep(self, g_build_filename(own_folder, library, NULL));
    if (!g_file_test(self->library, G_FILE_TEST_EXISTS) && !strchr(library, '/') &&
        g_file_test(own, G_FILE_TEST_EXISTS))
        self->library = own;
    depend(&self->manifest, self->library);
    return read_options(self, tree_get(root, "options"), error) && read_retired(self, tree_get(root, "retired"), error);
}

plugin *plugin_from_manifest(const char *path, const char *own_folder)
{
    g_autoptr(GError) error = NULL;
    plugin *self = g_new0(plugin, 1);
    self->memory = g_ptr_array_new_with_free_func(g_free);
    self->files = g_ptr_array_new_with_free_func(g_free);
    self->manifest =
        (gesso_manifest){keep(self, file_stem(path)), keep(self, g_strdup(path)), .refuse = refuse, depend};
    depend(&self->manifest, path);
    if (!read_manifest(self, own_folder, &error))
        self->refusal = g_strdup(error->message);
    return self;
}

void plugin_free(plugin *self)
{
    if (self->engine.release)
        self->engine.release(self->engine.user);
    if (self->handle)
        dlclose(self->handle);
    g_ptr_array_unref(self->memory);
    g_ptr_array_unref(self->files);
    g_free(self->refusal);
    g_free(self);
}

const gesso_source *plugin_source(const plugin *self, const gesso_source *source)
{
    if (!source || !self->is_live)
        return source;
    g_autofree char *folder = g_path_get_dirname(self->manifest.path);
    g_autofree char *path = g_canonicalize_filename(source->file, folder);
    char *text;
    if (!path || !g_file_get_contents(path, &text, NULL, NULL))
        return source;
    depend(&self->manifest, path);
    return keep(self, g_memdup2(&(gesso_source){source->file, keep(self, text)}, sizeof *source));
}

int plugin_find_param(const plugin *self, const char *name)
{
    for (size_t i = 0; i < self->param_count; i++)
        if (g_strcmp0(self->engine.params[i].name, name) == 0)
            return (int)i;
    return -1;
}

int plugin_param_for_input(const plugin *self, const gesso_variable *input)
{
    int index = plugin_find_param(self, input->name);
    return index >= 0 && self->engine.params[index].type == input->type && !input->count ? index : -1;
}
