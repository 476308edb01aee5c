/* Rendering to memory. */
#include "framework/api/renderer.h"

#include "base/process.h"
#include "framework/api/profile.h"
#include "framework/prepare/animated.h"

#include <string.h>

gesso_renderer *api_renderer_new(gesso_context *context, profile_settings *settings, GError **error)
{
    profile_set_threads(settings);
    const plugin *source = profile_load_engine(settings, context->registry, error);
    if (!source)
        return NULL;
    gesso_renderer *self = g_new(gesso_renderer, 1);
    *self = (gesso_renderer){context, renderer_new(settings_share(settings), source),
                             tree_new(TREE_MAP, "gesso_renderer_set", 0)};
    return self;
}

gesso_renderer *gesso_renderer_new(const gesso_profile *profile)
{
    GError **error = context_error(profile->context);
    g_autoptr(profile_settings) settings = profile_check_keys(profile, error);
    return settings ? api_renderer_new(profile->context, settings, error) : NULL;
}

/* In a forked child, closing the device would wait for threads that are not there. */
void gesso_renderer_free(gesso_renderer *self)
{
    if (!self || process_lost_threads())
        return;
    renderer_free(self->renderer);
    tree_free(self->changes);
    g_free(self);
}

static bool pass_on_warnings(gesso_renderer *self, GError **error)
{
    GPtrArray *warnings = self->renderer->prepared->warnings;
    bool fine = context_warn_all(self->context, warnings, error);
    g_ptr_array_set_size(warnings, 0);
    return fine;
}

bool api_load(gesso_renderer *self, const char *path, GError **error)
{
    return renderer_load(self->renderer, path, error) && pass_on_warnings(self, error);
}

bool gesso_renderer_load(gesso_renderer *self, const char *path)
{
    GError **error = context_error(self->context);
    return process_check_threads(error) && api_load(self, path, error);
}

static bool may_change(const tree *change)
{
    static const char *const of_render[] = {"size", "samples", "crop", "overscan", NULL};
    const tree *render = tree_get(change, "render");
    bool may = tree_count(tree_get(change, "camera")) || tree_count(render);
    for (size_t i = 0; i < tree_count(render); i++)
        may &= tree_item(render, i)->key && g_strv_contains(of_render, tree_item(render, i)->key);
    return may;
}

bool gesso_renderer_set(gesso_renderer *self, const char *key, const char *yaml)
{
    GError **error = context_error(self->context);
    g_autoptr(tree) change = profile_read_change(key, yaml, error);
    if (change && !may_change(change))
        return FAIL(error, GESSO_ERROR_USAGE, "%s can't change between frames: it needs a new renderer", key);
    if (!change || !settings_with(self->renderer->settings, change, &(profile_keys){0}, error))
        return false;
    tree_merge(self->changes, g_steal_pointer(&change));
    self->renderer->camera = (camera_memo){0};
    return true;
}

static int find_object(const gesso_renderer *self, const char *name, GError **error)
{
    return process_check_threads(error) && renderer_has_scene(self->renderer, error)
               ? prepared_find_node(self->renderer->prepared, name, error)
               : -1;
}

bool gesso_renderer_place(gesso_renderer *self, const char *object, const double *transform)
{
    GError **error = context_error(self->context);
    const double *m = transform;
    double sum = 0;
    for (int i = 0; m && i < 12; i++)
        sum += m[i];
    int node = isfinite(sum) || FAIL(error, GESSO_ERROR_USAGE, "the transform of '%s' is not finite", object)
                   ? find_object(self, object, error)
                   : -1;
    if (node >= 0 &&
        prepared_place(self->renderer->prepared, node,
                       m ? &(affine){{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}}
                         : NULL))
        renderer_scene_changed(self->renderer);
    return node >= 0;
}

bool gesso_renderer_locate(gesso_renderer *self, const char *object, int32_t frame, double *transform)
{
    int node = find_object(self, object, context_error(self->context));
    if (node < 0)
        return false;
    const prepared_scene *prepared = self->renderer->prepared;
    scene_pose_set(prepared->pose, prepared->animation,
                   (frame - prepared->keys->render.first_frame.number) / prepared->keys->render.fps.number);
    const affine *m = &prepared->pose->world[node];
    memcpy(transform,
           (const double[]){m->x.x, m->y.x, m->z.x, m->origin.x, m->x.y, m->y.y, m->z.y, m->origin.y, m->x.z, m->y.z,
                            m->z.z, m->origin.z},
           sizeof(double[12]));
    return true;
}

layered_image *api_draw(gesso_renderer *self, const profile_keys *keys, int32_t frame, GError **error)
{
    const gesso_context_desc *callbacks = &self->context->desc;
    trace record = callbacks->trace ? trace_start(self->renderer->device) : (trace){0};
    g_autoptr(layered_image) image =
        frame_draw(self->renderer, &(frame_request){frame, keys, callbacks->trace ? &record : NULL}, error);
    g_autofree char *report = callbacks->trace ? json_finish(trace_finish(&record, frame)) : NULL;
    if (report && image)
        callbacks->trace(callbacks->user, report);
    return image && pass_on_warnings(self, error) ? g_steal_pointer(&image) : NULL;
}

gesso_picture *gesso_renderer_draw(gesso_renderer *self, int32_t frame)
{
    GError **error = context_error(self->context);
    profile_keys keys;
    if (!process_check_threads(error) || !settings_with(self->renderer->settings, self->changes, &keys, error) ||
        !settings_check_together(&keys, error))
        return NULL;
    prepared_scene *prepared = self->renderer->prepared;
    if (prepared && prepared_turn_studio(prepared, &keys))
        renderer_scene_changed(self->renderer);
    gesso_picture picture = {api_draw(self, &keys, frame, error)};
    return picture.image ? g_memdup2(&picture, sizeof picture) : NULL;
}

bool gesso_renderer_display(gesso_renderer *self, const char *pass, uint8_t *pixels)
{
    GError **error = context_error(self->context);
    return process_check_threads(error) && renderer_display(self->renderer, pass, pixels, error);
}
