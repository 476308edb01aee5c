#include "framework/prepare/sources.h"

#include "base/file.h"
#include "framework/prepare/choices.h"
#include "framework/usd/stage.h"
#include "scene/builder.h"
#include "scene/load.h"

typedef struct {
    scene *scene;
    digest status; /* Of all the files that it names, when it was read. */
} cached_file;

static scene_options options_of(const profile_settings *settings)
{
    const profile_keys *keys = &settings->keys;
    return (scene_options){settings->home, (const char *const *)settings->roots, keys->scene.up.text,
                           keys->scene.unit.number};
}

static scene *read_file(const char *path, const profile_settings *settings, GError **error)
{
    scene_options options = options_of(settings);
    return scene_is_usd(path) ? usd_load(path, settings, error) : scene_load(path, &options, error);
}

static void list_files(const char *path, const profile_settings *settings, scene_files *named)
{
    scene_options options = options_of(settings);
    if (scene_is_usd(path))
        usd_list_files(path, settings, named);
    else
        scene_list_files(path, &options, named);
}

/* Stands for the keys that decide how this file is read. */
static digest options_digest(const char *path, const profile_settings *settings)
{
    digest common =
        settings_digest(settings, (const char *[]){"scene.roots", "scene.confine", "scene.up", "scene.unit", NULL});
    return scene_is_usd(path) ? digest_printf("%s %s", common.text, usd_options_digest(settings).text) : common;
}

static digest status_of(const scene *source)
{
    digest_stream *stream = digest_stream_new();
    const GPtrArray *lists[] = {source->named.read, source->named.unread};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (unsigned i = 0; i < lists[list]->len; i++)
            digest_stream_add(stream, digest_file_status(lists[list]->pdata[i]).text, DIGEST_LENGTH);
    return digest_stream_finish(stream);
}

static void free_cached_file(void *data)
{
    scene_unref(((cached_file *)data)->scene);
    g_free(data);
}

/* The folder is resolved but not the file, because a scene that is a link finds its textures beside the link. */
static char *path_of_part(const char *given)
{
    g_autofree char *given_folder = g_path_get_dirname(given), *name = g_path_get_basename(given);
    g_autofree char *folder = file_resolve(given_folder);
    return g_build_filename(folder, name, NULL);
}

static resource *find_or_read(const char *path, const profile_settings *settings, resource_cache *cache, GError **error)
{
    g_autofree char *whole = path_of_part(path);
    digest key = digest_printf("scene %s %s", options_digest(whole, settings).text, whole);
    g_autoptr(resource) found = resource_find(cache, key);
    const cached_file *cached = found ? found->value : NULL;
    digest status = cached ? status_of(cached->scene) : (digest){0};
    if (cached && digest_equal(&cached->status, &status))
        return g_steal_pointer(&found);

    scene *source = read_file(whole, settings, error);
    if (!source)
        return NULL;
    cached_file made = {source, status_of(source)};
    return resource_add(cache, key, (resource){g_memdup2(&made, sizeof made), source->size, free_cached_file});
}

bool sources_read_part(scene_part *part, const char *path, const profile_settings *settings, resource_cache *cache,
                       GError **error)
{
    part->file = find_or_read(path, settings, cache, error);
    part->source = part->file ? scene_ref(((cached_file *)part->file->value)->scene) : NULL;
    return part->file != NULL;
}

void sources_clear_part(scene_part *part)
{
    g_clear_pointer(&part->source, scene_unref);
    g_clear_pointer(&part->file, resource_release);
    g_clear_pointer(&part->clips, g_array_unref);
}

static affine transform_of(const part_keys *keys)
{
    const double origin[3] = {0}, no_turn[4] = {0, 0, 0, 1}, ones[3] = {1, 1, 1};
    affine result = affine_from_trs(origin, no_turn, keys->scale.node ? keys->scale.numbers : ones);
    for (int axis = 0; axis < 3; axis++) {
        double half_angle = keys->rotation.numbers[axis] * G_PI / 360, quaternion[4] = {[3] = cos(half_angle)};
        quaternion[axis] = sin(half_angle);
        affine turn = affine_from_trs(origin, quaternion, ones);
        result = affine_compose(&turn, &result);
    }
    result.origin = vec3_from_doubles(keys->position.numbers);
    return result;
}

static bool add_profile_part(assembly *target, const profile_part *entry, const profile_settings *settings,
                             resource_cache *cache, GError **error)
{
    const part_keys *keys = &entry->keys;
    g_auto(scene_part) part = {.name = (char *)entry->name.text,
                               .transform = transform_of(keys),
                               .offset = keys->offset.number,
                               .loop = keys->loop.number != 0,
                               .is_from_profile = true};
    if (!sources_read_part(&part, keys->file.text, settings, cache, error)) {
        g_autofree char *where = setting_describe(&keys->file, "scene.add.%s.file: ", part.name);
        g_prefix_error_literal(error, where);
        return false;
    }
    g_autofree char *key = g_strdup_printf("scene.add.%s.animation", part.name);
    part.clips = choose_clips(part.source, &keys->animation, key, error);
    return part.clips && assembly_add(target, &part, error);
}

static bool add_profile_parts(assembly *target, const profile_settings *settings, resource_cache *cache, GError **error)
{
    for (unsigned i = 0; i < settings->parts->len; i++)
        if (!add_profile_part(target, &g_array_index(settings->parts, profile_part, i), settings, cache, error))
            return false;
    return true;
}

static scene *read_main(const char *path, const profile_settings *settings, GError **error)
{
    if (path)
        return read_file(path, settings, error);
    scene *empty = scene_new("the scene");
    scene_finish(empty, NULL);
    return empty;
}

assembly *sources_assemble(const char *path, const profile_settings *settings, resource_cache *cache, GError **error)
{
    g_autoptr(scene) main = read_main(path, settings, error);
    g_autoptr(assembly) result = main ? assembly_new(main) : NULL;
    return result && add_profile_parts(result, settings, cache, error) ? g_steal_pointer(&result) : NULL;
}

void sources_list_files(const char *path, const profile_settings *settings, scene_files *named)
{
    list_files(path, settings, named);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < settings->parts->len; i++) {
        char *file = path_of_part(g_array_index(settings->parts, profile_part, i).keys.file.text);
        if (g_hash_table_add(listed, file))
            list_files(file, settings, named);
    }
}

/* A failure leaves the part as it was. It keeps those of its clips that the file still has. */
static bool read_part_again(scene_part *part, const profile_settings *settings, resource_cache *cache, GError **error)
{
    scene_part fresh = *part;
    if (!sources_read_part(&fresh, part->source->path, settings, cache, error))
        return false;
    fresh.clips = g_array_new(false, false, sizeof(int));
    for (unsigned i = 0; i < part->clips->len; i++) {
        int clip = g_array_index(part->clips, int, i);
        if (clip < (int)fresh.source->animation_count)
            g_array_append_val(fresh.clips, clip);
    }
    sources_clear_part(part);
    *part = fresh;
    return true;
}

static bool is_read_otherwise(const scene *source, const profile_settings *before, const profile_settings *settings)
{
    digest old_options = options_digest(source->path, before), options = options_digest(source->path, settings);
    return !digest_equal(&old_options, &options);
}

/* Reads the main file, and those that a program has added, if their options have changed. */
static bool read_again(assembly *target, const profile_settings *before, const profile_settings *settings,
                       resource_cache *cache, GError **error)
{
    if (target->main->named.read->len && is_read_otherwise(target->main, before, settings)) {
        g_autoptr(scene) main = read_main(target->main->path, settings, error);
        if (!main)
            return false;
        assembly_set_main(target, main);
    }
    for (GTreeNode *at = g_tree_node_first(target->parts); at; at = g_tree_node_next(at)) {
        scene_part *part = g_tree_node_value(at);
        if (part->file && is_read_otherwise(part->source, before, settings) &&
            !read_part_again(part, settings, cache, error))
            return false;
    }
    return true;
}

assembly *sources_reassemble(const assembly *old, const profile_settings *before, const profile_settings *settings,
                             resource_cache *cache, GError **error)
{
    g_autoptr(assembly) result = assembly_copy(old);
    assembly_remove_profile_parts(result);
    if (!read_again(result, before, settings, cache, error) || !add_profile_parts(result, settings, cache, error))
        return NULL;
    assembly_reapply_edits(result);
    return g_steal_pointer(&result);
}
