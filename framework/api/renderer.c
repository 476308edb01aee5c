/* Rendering to memory: a renderer's life, its scene and its frames. edits.c and background.c have its other calls. */
#include "framework/api/renderer.h"

#include "base/process.h"
#include "framework/profile/tree.h"

gesso_picture *api_picture_new(const gesso_renderer *from, layered_image *image)
{
    if (!image)
        return NULL;
    gesso_picture picture = {image, settings_share(from->renderer->settings), g_ptr_array_ref(from->scene_files)};
    return g_memdup2(&picture, sizeof picture);
}

gesso_renderer *api_renderer_new(gesso_context *context, profile_settings *settings, GError **error)
{
    profile_set_threads(settings);
    const plugin *source = profile_load_engine(context, settings, context->registry, error);
    if (!source)
        return NULL;
    gesso_renderer *self = g_new(gesso_renderer, 1);
    *self = (gesso_renderer){context, renderer_new(settings_share(settings), source, &context->resources),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_mutex_init(&self->background.lock);
    g_cond_init(&self->background.ended);
    return self;
}

gesso_renderer *gesso_renderer_new(const gesso_profile *profile)
{
    GError **error = context_error(profile->context);
    g_autoptr(profile_settings) settings = profile_check_keys(profile, error);
    gesso_renderer *self = settings ? api_renderer_new(profile->context, settings, error) : NULL;
    if (!self)
        return NULL;
    settings->expects_edits = true;
    self->renderer->refuses_warnings = profile->context->desc.strict;
    self->profile = profile_copy(profile);
    self->scene_files = g_ptr_array_new();
    self->set_keys = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    self->frame_keys = tree_new(TREE_MAP, "gesso_renderer_set", 0);
    return self;
}

static void forget_drawn_places(gesso_renderer *self)
{
    g_clear_pointer(&self->latest.places, g_hash_table_unref);
    g_clear_pointer(&self->earlier.places, g_hash_table_unref);
}

static void abandon_background(background_frame *self)
{
    self->cancelled = true;
    if (self->thread)
        g_thread_join(self->thread);
    if (self->thread && self->request.trace)
        json_decref(trace_finish(self->request.trace, self->request.number));
    g_clear_pointer(&self->so_far, layered_free);
    g_clear_pointer(&self->result, layered_free);
    g_clear_error(&self->error);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->ended);
}

/* In a forked child, closing the device would wait for threads that are not there. */
void gesso_renderer_free(gesso_renderer *self)
{
    if (!self || process_lost_threads())
        return;
    abandon_background(&self->background);
    renderer_free(self->renderer);
    forget_drawn_places(self);
    tree_free(self->frame_keys);
    g_clear_pointer(&self->set_keys, g_ptr_array_unref);
    gesso_picture_free(self->to_display);
    g_clear_pointer(&self->scene_files, g_ptr_array_unref);
    gesso_profile_free(self->profile);
    g_hash_table_unref(self->warned);
    g_free(self);
}

bool api_is_ready(const gesso_renderer *self, GError **error)
{
    if (!process_check_threads(error))
        return false;
    return !self->background.thread ||
           FAIL(error, GESSO_ERROR_USAGE, "a frame has been started, and must be finished first");
}

bool api_pass_on_warnings(gesso_renderer *self, GError **error)
{
    prepared_scene *prepared = self->renderer->prepared;
    bool fine = true;
    for (unsigned i = 0; fine && prepared && i < prepared->warnings->len; i++) {
        const char *warning = prepared->warnings->pdata[i];
        if (g_hash_table_add(self->warned, g_strdup(warning)))
            fine = context_warn(self->context, error, "%s", warning);
    }
    if (prepared)
        g_ptr_array_set_size(prepared->warnings, 0);
    return fine;
}

/* An empty scene is about to be filled, so a rule that matches nothing in it is no cause for a warning yet. */
bool api_load(gesso_renderer *self, const char *path, GError **error)
{
    if (!renderer_load(self->renderer, path, error))
        return false;
    g_hash_table_remove_all(self->warned);
    forget_drawn_places(self);
    return !path || api_pass_on_warnings(self, error);
}

bool gesso_renderer_load(gesso_renderer *self, const char *path)
{
    GError **error = context_error(self->context);
    return api_is_ready(self, error) && api_load(self, path, error);
}

/* Notes where objects are held in this frame, and returns where they were in the one before, if that was drawn last. */
static GHashTable *advance_places(gesso_renderer *self, int32_t frame)
{
    if (self->latest.places && self->latest.frame != frame) {
        g_clear_pointer(&self->earlier.places, g_hash_table_unref);
        self->earlier = self->latest;
        self->latest.places = NULL;
    }
    g_clear_pointer(&self->latest.places, g_hash_table_unref);
    self->latest = (drawn_places){assembly_copy_places(self->renderer->assembly), frame};
    return (int64_t)self->earlier.frame + 1 == frame ? self->earlier.places : NULL;
}

bool api_request_frame(gesso_renderer *self, int32_t frame, profile_keys *keys, frame_request *request, GError **error)
{
    const profile_settings *settings = self->renderer->settings;
    if (!api_is_ready(self, error) || !settings_with(settings, self->frame_keys, keys, error) ||
        !settings_check_together(keys, error) || !renderer_has_scene(self->renderer, error))
        return false;
    *request = (frame_request){frame, keys};
    if (pass_set_has_host(settings->passes, PASS_MOTION))
        request->places_before = advance_places(self, frame);
    return true;
}

void api_begin_draw(const gesso_renderer *self, frame_request *request, trace *record)
{
    if (!self->context->desc.trace)
        return;
    *record = trace_start(self->renderer->device);
    request->trace = record;
}

static void note_picture(gesso_renderer *self, layered_image *image)
{
    const renderer *host = self->renderer;
    g_clear_pointer(&self->to_display, gesso_picture_free);
    if (!image)
        return;
    g_ptr_array_unref(self->scene_files);
    self->scene_files = g_ptr_array_ref(host->prepared->scene->named.read);
    if (!host->canvas || !host->has_frame)
        self->to_display = api_picture_new(self, layered_share(image));
}

layered_image *api_end_draw(gesso_renderer *self, const frame_request *request, layered_image *image, GError **error)
{
    const gesso_context_desc *callbacks = &self->context->desc;
    g_autoptr(layered_image) drawn = image;
    g_autofree char *report = request->trace ? json_finish(trace_finish(request->trace, request->number)) : NULL;
    if (self->profile)
        note_picture(self, drawn);
    if (report && drawn)
        callbacks->trace(callbacks->user, report);
    return drawn && api_pass_on_warnings(self, error) ? g_steal_pointer(&drawn) : NULL;
}

layered_image *api_draw(gesso_renderer *self, frame_request *request, GError **error)
{
    trace record;
    api_begin_draw(self, request, &record);
    return api_end_draw(self, request, frame_draw(self->renderer, request, error), error);
}

gesso_picture *gesso_renderer_draw(gesso_renderer *self, int32_t frame)
{
    GError **error = context_error(self->context);
    profile_keys keys;
    frame_request request;
    return api_request_frame(self, frame, &keys, &request, error)
               ? api_picture_new(self, api_draw(self, &request, error))
               : NULL;
}

bool gesso_renderer_display(gesso_renderer *self, const char *pass, uint8_t *pixels)
{
    GError **error = context_error(self->context);
    return api_is_ready(self, error) && (self->to_display ? api_display(self->to_display, pass, pixels, error)
                                                          : renderer_display(self->renderer, pass, pixels, error));
}
