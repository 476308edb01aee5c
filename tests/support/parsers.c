#include "tests/support/parsers.h"

#include "framework/comp/graph.h"
#include "framework/material/from_yaml.h"
#include "framework/plugin/plugin.h"
#include "framework/prepare/posing.h"
#include "framework/prepare/prepare.h"
#include "framework/render/frames.h"
#include "scene/load.h"

#include <stdio.h>
#include <string.h>

#define INPUT "input.yaml"

static bool try_scene(const char *path, GError **error)
{
    g_autoptr(tree) keys = tree_read_text("scene: {confine: true}", "the fuzzer", error);
    g_autoptr(profile_settings) settings = settings_new(keys, error);
    settings->engine_flags = GESSO_ENGINE_MATERIALS | GESSO_ENGINE_SCENE | GESSO_ENGINE_BLENDING;
    pass_set_add(settings->ready_passes, pass_names[PASS_CRYPTO_ASSET]);
    resource_cache *cache = resource_cache_new();
    g_autoptr(scene) source = scene_load(path, &(scene_options){0}, error);
    prepared_scene *prepared =
        source ? prepare_scene(source, settings, 0, &(prepare_caches){cache, cache}, error) : NULL;
    bool fine = prepared && prepared_pose(prepared, 0.3, &(box){0}, error);
    g_clear_pointer(&prepared, prepared_free);
    resource_cache_free(cache);
    return fine;
}

/* What it writes, it must read again. */
static bool try_profile(GError **error)
{
    g_autoptr(tree) root = tree_read_file(INPUT, error);
    if (root && root->kind != TREE_MAP)
        return FAIL(error, GESSO_ERROR_INVALID, "no mapping");
    g_autoptr(profile_settings) settings = root ? settings_new(root, error) : NULL;
    g_autofree char *written = settings ? tree_write(settings->root) : NULL;
    g_autoptr(tree) again = written ? tree_read_text(written, "its own output", NULL) : NULL;
    g_assert(again || !written);
    return settings != NULL;
}

/* As a material's, and as the compositor's. */
static bool try_graphs(GError **error)
{
    const color_working space = {.linear = true, .primaries = color_rec709};
    g_autoptr(comp_graph) steps = comp_graph_read(INPUT, &space, NULL);
    g_autoptr(tree) root = steps ? NULL : tree_read_file(INPUT, error);
    g_autoptr(material_graph) graph = root ? graph_from_yaml(root, &space, error) : NULL;
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    if (graph)
        graph_compile(graph, GESSO_ENGINE_MATERIALS, &(compiled_graph){0}, memory);
    return steps || graph;
}

static bool try_manifests(GError **error)
{
    plugin *found = plugin_from_manifest(INPUT, ".");
    bool fine = !found->refusal || FAIL(error, GESSO_ERROR_INVALID, "refused");
    plugin_free(found);
    return fine;
}

static bool try_frames(const char *text, GError **error)
{
    g_free(frames_path(text, text, -7));
    g_autoptr(GArray) frames = frames_parse(text, error);
    return frames != NULL;
}

bool parsers_try(const char *parser, const void *data, size_t size, GError **error)
{
    g_autofree char *text = g_strndup(data, size);
    if (strcmp(parser, "frames") == 0)
        return try_frames(text, error);

    /* An OBJ's seed names itself as its library of materials. */
    bool is_scene = g_strv_contains((const char *[]){"gltf", "obj", "ply", "stl", NULL}, parser);
    g_autofree char *path = is_scene ? g_strconcat(INPUT ".", parser, NULL) : g_strdup(INPUT);
    remove(path); /* GLib 2.74 would not shorten it. */
    if (!g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, error))
        return false;
    if (is_scene)
        return try_scene(path, error);
    return (strcmp(parser, "profile") == 0  ? try_profile
            : strcmp(parser, "graphs") == 0 ? try_graphs
                                            : try_manifests)(error);
}
