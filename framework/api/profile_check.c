/* Checks all of a profile, as no single job does: every engine's blocks, every output's colours, and GLSL nodes. */
#include "framework/api/renderer.h"
#include "framework/profile/display.h"
#include "framework/profile/tree.h"

#include <gesso/builder.h>
#include <string.h>

enum { MOST_ERRORS = 100 };

/* Opens the ICC profiles and the look-up tables that any output would. A rule's pattern matches itself. */
static bool check_displays(const profile_settings *settings, GError **error)
{
    const tree *rules = settings->keys.outputs.node;
    bool fine = true;
    for (size_t i = 0; fine && i <= tree_count(rules); i++) {
        profile_keys keys = i ? settings_for_output(settings, tree_item(rules, i - 1)->key) : settings->keys;
        color_display display = {0};
        fine = display_from_keys(&keys, &settings->spaces.working, true, &display, error);
        color_display_clear(&display);
    }
    return fine;
}

static bool check_engine_blocks(gesso_context *context, profile_settings *settings, GError **error)
{
    g_autoptr(GPtrArray) blocks = settings_engine_blocks(settings);
    for (unsigned i = 0; i < blocks->len; i++) {
        const tree *block = blocks->pdata[i];
        g_autoptr(GError) refusal = NULL;
        g_autofree char *where = tree_where(block);
        const plugin *source = registry_load(context->registry, block->key, &refusal);
        if (source ? !profile_read_params(context, settings, source, error)
                   : !context_warn(context, error, "%s: this block is not checked: %s", where, refusal->message))
            return false;
    }
    return true;
}

/* Draws a triangle with the graph as its material, in the default engine. A failure is the context's error. */
static bool draw_graph(gesso_context *context, const tree *graph)
{
    static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    g_autoptr(gesso_profile) profile = gesso_profile_new(context, NULL);
    if (!profile || !gesso_profile_set(profile, "render", "{size: [8, 8], samples: 1}"))
        return false;
    tree *name = tree_new(TREE_TEXT, graph->origin, graph->line);
    name->text = g_strdup(graph->key);
    tree_merge(profile->merged, tree_nest((const char *[]){"graphs", graph->key, NULL}, tree_copy(graph)));
    tree_merge(profile->merged, tree_nest((const char *[]){"materials", "*", "graph", NULL}, name));
    gesso_builder *builder = gesso_builder_new(context);
    uint32_t triangle = gesso_builder_geometry(
        builder, &(gesso_geometry_desc){
                     .vertex_count = 3, .positions = corners, .elements = (uint32_t[]){0, 1, 2}, .element_count = 1});
    gesso_builder_object(builder, &(gesso_object_desc){.geometries = &triangle, .geometry_count = 1});
    g_autoptr(gesso_renderer) drawer = gesso_renderer_new(profile);
    bool is_ready = drawer && gesso_renderer_load(drawer, NULL) &&
                    gesso_renderer_add(drawer, &(gesso_part_desc){graph->key, .builder = builder});
    gesso_picture *picture = is_ready ? gesso_renderer_draw(drawer, 1) : NULL;
    gesso_builder_free(builder);
    gesso_picture_free(picture);
    return picture != NULL;
}

static bool has_glsl(const tree *graph)
{
    bool has = false;
    for (size_t i = 0; i < tree_count(graph); i++) {
        const tree *type = tree_get(tree_item(graph, i), "type");
        has |= type && g_strcmp0(type->text, "glsl") == 0;
    }
    return has;
}

/* A context of its own keeps the trial's warnings, such as for textures without coordinates, from the user. */
static bool compile_graph(gesso_context *context, const tree *graph, GError **error)
{
    gesso_context *quiet = gesso_context_new(&(gesso_context_desc){GESSO_ABI_VERSION, context->home});
    bool compiles = draw_graph(quiet, graph);
    bool has_device = compiles || gesso_last_status(quiet) != GESSO_ERROR_DEVICE;
    g_autofree char *reason = g_strdup(gesso_last_error(quiet));
    gesso_context_free(quiet);
    if (!has_device)
        return context_warn(context, error, "the GLSL of graphs.%s is not checked: %s", graph->key, reason);
    return compiles || tree_fail(graph, error, "graphs.%s: %s", graph->key, reason);
}

static bool check(const gesso_profile *profile, GError **error)
{
    const plugin *source;
    g_autoptr(profile_settings) settings = profile_resolve(profile, &source, error);
    if (!settings || !check_displays(settings, error) || !check_engine_blocks(profile->context, settings, error))
        return false;
    const tree *graphs = settings->keys.graphs.node;
    for (size_t i = 0; i < tree_count(graphs); i++)
        if (has_glsl(tree_item(graphs, i)) && !compile_graph(profile->context, tree_item(graphs, i), error))
            return false;
    return true;
}

bool gesso_profile_check(gesso_profile *profile)
{
    return check(profile, context_error(profile->context));
}

/* Every error. A check stops at the first, so the key that has it is taken out, and the check runs again. ---------- */

typedef struct {
    gesso_profile *profile;
    const GError *error;
    GError *next; /* What the check says without the key. */
    char *key;
    const char *origin;
    int line;
} error_search;

/* The error starts with the key's place, and names it or its value. Other keys on that line may fit too. */
static bool may_cause(const tree *node, const char *message)
{
    g_autofree char *where = tree_where(node), *start = g_strconcat(where, ": ", NULL);
    return strstr(message, start) && (strstr(message, node->key) || (node->text && strstr(message, node->text)));
}

/* Leaves the profile without the innermost key whose absence ends the error. */
static bool remove_cause(error_search *self, tree *map, const char *path)
{
    for (unsigned i = 0; map->kind == TREE_MAP && i < tree_count(map); i++) {
        tree *node = tree_item(map, i);
        g_autofree char *key = g_strconcat(path, *path ? "." : "", node->key, NULL);
        if (strcmp(path, "graphs") != 0 && remove_cause(self, node, key)) /* A graph's nodes need each other. */
            return true;
        if (strcmp(path, "graphs") != 0 && !may_cause(node, self->error->message))
            continue;
        g_hash_table_remove(map->by_key, node->key);
        g_ptr_array_steal_index(map->items, i);
        if (check(self->profile, &self->next) || strcmp(self->next->message, self->error->message) != 0) {
            *self = (error_search){self->profile, NULL, self->next, g_steal_pointer(&key), node->origin, node->line};
            tree_free(node);
            return true;
        }
        g_clear_error(&self->next);
        g_ptr_array_insert(map->items, (int)i, node);
        g_hash_table_insert(map->by_key, node->key, node);
    }
    return false;
}

/* What holds or uses a key that was taken out may then lack it. That is no error of the user's. */
static bool follows_from_removal(const json_t *errors, const char *key, const char *message)
{
    g_autofree char *inside = g_strconcat(key, ".", NULL);
    bool follows = false;
    for (size_t i = 0; i < json_array_size(errors); i++) {
        const char *removed = json_string_value(json_object_get(json_array_get(errors, i), "key"));
        g_autofree char *lack = g_strdup_printf(
            "there is no '%s' under graphs", g_str_has_prefix(removed, "graphs.") ? removed + strlen("graphs.") : "");
        follows |= g_str_has_prefix(removed, inside) || strstr(message, lack);
    }
    return follows;
}

char *gesso_profile_errors_json(gesso_profile *given)
{
    gesso_context *context = given->context;
    g_autoptr(gesso_profile) profile = profile_copy(given);
    json_t *errors = json_array();
    gesso_context_desc callbacks = context->desc;
    context->desc.warning = NULL;
    g_autoptr(GError) error = NULL;
    check(profile, &error);
    for (int round = 0; error && round < MOST_ERRORS; round++) {
        error_search search = {profile, error};
        bool is_found = remove_cause(&search, profile->merged, "");
        if (!is_found || !follows_from_removal(errors, search.key, error->message))
            json_array_append_new(errors, json_pack("{so so so? so}", "key", json_text(search.key), "file",
                                                    json_text(search.line ? search.origin : NULL), "line",
                                                    search.line ? json_integer(search.line) : NULL, "message",
                                                    json_text(error->message)));
        g_free(search.key);
        g_error_free(error);
        error = search.next;
    }
    context->desc = callbacks;
    check(profile, context_error(context)); /* For its warnings. */
    return json_finish(errors);
}
