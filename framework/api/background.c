/* Draws a frame on a thread of its own, so that the caller can watch it grow and cancel it. */
#include "framework/api/renderer.h"

#include "base/process.h"

/* The longest that one call waits, in seconds, so that the time can't overflow. */
#define LONGEST_WAIT 1e6

static void keep_picture(void *data, layered_image *picture, uint32_t samples)
{
    background_frame *self = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_clear_pointer(&self->so_far, layered_free);
    self->so_far = picture;
    self->samples = samples;
}

static void *draw(void *data)
{
    gesso_renderer *owner = data;
    background_frame *self = &owner->background;
    GError *error = NULL;
    layered_image *picture = frame_draw(owner->renderer, &self->request, &error);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->result = picture;
    self->error = error;
    self->has_ended = true;
    g_cond_broadcast(&self->ended);
    return NULL;
}

/* The scene is refreshed here, because that uses the context's devices, which belong to the calling thread. */
bool gesso_renderer_start(gesso_renderer *owner, int32_t frame)
{
    GError **error = context_error(owner->context);
    background_frame *self = &owner->background;
    if (!api_request_frame(owner, frame, &self->keys, &self->request, error) ||
        !renderer_refresh(owner->renderer, prepared_time_of(&self->keys, frame), error))
        return false;
    self->request.cancelled = &self->cancelled;
    self->request.show = keep_picture;
    self->request.user = self;
    self->cancelled = false;
    self->has_ended = false;
    api_begin_draw(owner, &self->request, &self->trace);
    self->thread = g_thread_new("gesso-frame", draw, owner);
    return true;
}

bool gesso_renderer_poll(gesso_renderer *owner, double seconds, gesso_picture **picture, uint32_t *samples)
{
    background_frame *self = &owner->background;
    if (picture)
        *picture = NULL;
    if (!self->thread || process_lost_threads())
        return true;
    gint64 deadline = g_get_monotonic_time() + (gint64)(G_USEC_PER_SEC * fmin(fmax(seconds, 0), LONGEST_WAIT));
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (bool has_time = true; has_time && !self->has_ended;)
        has_time = g_cond_wait_until(&self->ended, &self->lock, deadline);
    if (picture)
        *picture = api_picture_new(owner, g_steal_pointer(&self->so_far));
    if (samples)
        *samples = self->samples;
    return self->has_ended;
}

void gesso_renderer_cancel(gesso_renderer *owner)
{
    owner->background.cancelled = true;
}

gesso_picture *gesso_renderer_finish(gesso_renderer *owner)
{
    GError **error = context_error(owner->context);
    background_frame *self = &owner->background;
    if (!process_check_threads(error) || !(self->thread || FAIL(error, GESSO_ERROR_USAGE, "no frame has been started")))
        return NULL;
    g_clear_pointer(&self->thread, g_thread_join);
    g_clear_pointer(&self->so_far, layered_free);
    self->samples = 0;
    if (self->error)
        g_propagate_error(error, g_steal_pointer(&self->error));
    return api_picture_new(owner, api_end_draw(owner, &self->request, g_steal_pointer(&self->result), error));
}
