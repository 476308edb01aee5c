/*
 * The calls that change a renderer's scene. Setting a key takes effect at once, so that a bad value is refused by that
 * call. The others only change the assembly, and the next frame follows them all together.
 */
#include "framework/api/builder.h"
#include "framework/api/renderer.h"
#include "framework/plugin/abi.h"
#include "framework/prepare/choices.h"
#include "framework/prepare/sources.h"
#include "framework/profile/nearest.h"
#include "framework/profile/tree.h"
#include "scene/flatten.h"
#include "scene/unique_names.h"

#include <string.h>

/* Keys ------------------------------------------------------------------------------------------------------------ */

/* Whether each frame reads these keys afresh, so that the settings need not be made again for them. */
static bool is_for_frames(const tree *change)
{
    static const char *const of_render[] = {"size", "samples", "crop", "overscan", NULL};
    const tree *render = tree_get(change, "render");
    bool is = tree_count(tree_get(change, "camera")) || tree_count(render);
    for (size_t i = 0; i < tree_count(render); i++)
        is &= tree_item(render, i)->key && g_strv_contains(of_render, tree_item(render, i)->key);
    return is;
}

/* Whether merging `later` over `earlier` would leave nothing of that. */
static bool replaces(const tree *later, const tree *earlier)
{
    if (later->kind != TREE_MAP || earlier->kind != TREE_MAP)
        return later->kind != TREE_MAP && later->kind != TREE_EMPTY;
    bool replaces_all = true;
    for (size_t i = 0; replaces_all && i < tree_count(earlier); i++) {
        const tree *own = tree_get(later, tree_item(earlier, i)->key);
        replaces_all = own && replaces(own, tree_item(earlier, i));
    }
    return replaces_all;
}

/* The keys that are set once this one is too. Those that it replaces are left out, so the list stays short. */
static GPtrArray *keys_with(const gesso_renderer *self, const tree *change)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    for (unsigned i = 0; i < self->set_keys->len; i++)
        if (!replaces(change, self->set_keys->pdata[i]))
            g_ptr_array_add(keys, tree_copy(self->set_keys->pdata[i]));
    g_ptr_array_add(keys, tree_copy(change));
    return keys;
}

static bool apply_keys(gesso_renderer *self, GPtrArray *keys, GError **error)
{
    g_autoptr(gesso_profile) profile = profile_copy(self->profile);
    for (unsigned i = 0; i < keys->len; i++)
        tree_merge(profile->merged, tree_copy(keys->pdata[i]));
    const plugin *source;
    g_autoptr(profile_settings) settings = profile_resolve(profile, &source, error);
    if (!settings)
        return false;
    settings->expects_edits = true;
    if (!renderer_configure(self->renderer, settings, source, error))
        return false;
    profile_set_threads(settings);
    return true;
}

/* A whole section that is set, such as `render`, takes the place of the frame's keys that it has. */
static void drop_replaced(tree *earlier, const tree *later)
{
    for (size_t i = 0; i < tree_count(later); i++) {
        const tree *item = tree_item(later, i);
        tree *old = item->key ? tree_get(earlier, item->key) : NULL;
        if (old && item->kind == TREE_MAP)
            drop_replaced(old, item);
        else if (old)
            tree_remove(earlier, item->key);
    }
}

static bool set_frame_key(gesso_renderer *self, const tree *change, GError **error)
{
    g_autoptr(tree) checked = tree_copy(change);
    if (!settings_with(self->renderer->settings, checked, &(profile_keys){0}, error))
        return false;
    tree_merge(self->frame_keys, g_steal_pointer(&checked));
    self->renderer->camera = (camera_memo){0};
    return true;
}

static bool set_key(gesso_renderer *self, const tree *change, GError **error)
{
    if (is_for_frames(change))
        return set_frame_key(self, change, error);
    g_autoptr(GPtrArray) keys = keys_with(self, change);
    if (!apply_keys(self, keys, error))
        return false;
    drop_replaced(self->frame_keys, change);
    g_ptr_array_unref(self->set_keys);
    self->set_keys = g_steal_pointer(&keys);
    return api_pass_on_warnings(self, error);
}

bool gesso_renderer_set(gesso_renderer *self, const char *key, const char *yaml)
{
    GError **error = context_error(self->context);
    g_autoptr(tree) change = api_is_ready(self, error) ? profile_read_change(key, yaml, error) : NULL;
    return change && set_key(self, change, error);
}

/* Objects --------------------------------------------------------------------------------------------------------- */

static bool fail_for_object(const scene *flat, const char *name, GError **error)
{
    g_auto(GStrv) names = unique_node_names(flat);
    return FAIL(error, GESSO_ERROR_USAGE, "%s has no object '%s'; the nearest is '%s'", flat->path, name,
                *names ? nearest_name(name, (const char *const *)names) : "");
}

static bool check_object(const gesso_renderer *self, const char *name, GError **error)
{
    if (!api_is_ready(self, error) || !renderer_has_scene(self->renderer, error))
        return false;
    if (assembly_find(self->renderer->assembly, name).source)
        return true;
    g_autoptr(scene) flat = assembly_flatten(self->renderer->assembly, 1, error);
    return flat && fail_for_object(flat, name, error);
}

static bool place(gesso_renderer *self, const char *object, const double *frame, const double *rows)
{
    GError **error = context_error(self->context);
    affine transform;
    if (!check_object(self, object, error) || !builder_read_transform(rows, object, &transform, error))
        return false;
    if (frame && !(fabs(*frame) <= INT32_MAX && rows))
        return FAIL(error, GESSO_ERROR_USAGE, "to be placed in one frame, '%s' needs a transform and a valid frame",
                    object);
    assembly_place(self->renderer->assembly, object, frame, rows ? &transform : NULL);
    self->renderer->has_new_places = true;
    return true;
}

bool gesso_renderer_place(gesso_renderer *self, const char *object, const double *transform)
{
    return place(self, object, NULL, transform);
}

bool gesso_renderer_place_at(gesso_renderer *self, const char *object, double frame, const double *transform)
{
    return place(self, object, &frame, transform);
}

bool gesso_renderer_locate(gesso_renderer *self, const char *object, int32_t frame, double *transform)
{
    GError **error = context_error(self->context);
    double time = prepared_time_of(&self->renderer->settings->keys, frame);
    if (!check_object(self, object, error) || !renderer_refresh(self->renderer, time, error))
        return false;
    const prepared_scene *prepared = self->renderer->prepared;
    scene_pose_set(prepared->pose, time);
    const affine *m = &prepared->pose->world[unique_find_node(prepared->scene, object)];
    const double rows[3][4] = {{m->x.x, m->y.x, m->z.x, m->origin.x},
                               {m->x.y, m->y.y, m->z.y, m->origin.y},
                               {m->x.z, m->y.z, m->z.z, m->origin.z}};
    memcpy(transform, rows, sizeof rows);
    return true;
}

bool gesso_renderer_set_vertices(gesso_renderer *self, const char *object, const float *positions, size_t vertex_count)
{
    GError **error = context_error(self->context);
    if (!check_object(self, object, error) ||
        !assembly_set_vertices(self->renderer->assembly, object, positions, vertex_count, error))
        return false;
    self->renderer->is_stale = true;
    return true;
}

/* Parts ----------------------------------------------------------------------------------------------------------- */

static bool find_source(const gesso_renderer *self, const gesso_part_desc *desc, scene_part *part, GError **error)
{
    if (!desc->name || !desc->path == !desc->builder || !(fabs(desc->offset) <= INT32_MAX))
        return FAIL(error, GESSO_ERROR_USAGE, "a part needs a name, either a path or a builder, and a valid offset");
    if (desc->path)
        return sources_read_part(part, desc->path, self->renderer->settings, self->context->resources.files, error);
    part->source = scene_ref(desc->builder->builder->scene);
    return true;
}

bool gesso_renderer_add(gesso_renderer *self, const gesso_part_desc *given)
{
    GError **error = context_error(self->context);
    gesso_part_desc desc;
    if (!api_is_ready(self, error) || !renderer_has_scene(self->renderer, error) ||
        !api_read_struct(self->context, ABI_PART, given, &desc, error))
        return false;
    g_auto(scene_part) part = {.name = (char *)desc.name, .offset = desc.offset, .loop = desc.loop};
    if (!find_source(self, &desc, &part, error) ||
        !builder_read_transform(desc.transform, desc.name, &part.transform, error))
        return false;
    part.clips = choose_clips(part.source, &(setting){.text = desc.animation}, "animation", error);
    if (!part.clips || !assembly_check_names(self->renderer->assembly, &part, error) ||
        !assembly_add(self->renderer->assembly, &part, error))
        return false;
    if (desc.builder) /* Only now, so that a builder which is refused still takes descriptions. */
        builder_finish(desc.builder->builder);
    self->renderer->is_stale = true;
    return true;
}

bool gesso_renderer_remove(gesso_renderer *self, const char *name)
{
    GError **error = context_error(self->context);
    if (!api_is_ready(self, error) || !renderer_has_scene(self->renderer, error))
        return false;
    const scene_part *part = g_tree_lookup(self->renderer->assembly->parts, name);
    if (!part)
        return FAIL(
            error, GESSO_ERROR_USAGE,
            "nothing has been added as '%s'. To leave out an object of a file, set its key `hide` under `objects`",
            name);
    if (part->is_from_profile) {
        tree *nothing = tree_new(TREE_NULL, "gesso_renderer_remove", 0);
        g_autoptr(tree) change = tree_nest((const char *[]){"scene", "add", name, NULL}, nothing);
        return set_key(self, change, error);
    }
    assembly_remove(self->renderer->assembly, name);
    self->renderer->is_stale = true;
    return true;
}
