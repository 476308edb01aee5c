#include "framework/viewport/worker.h"

#include <string.h>

struct worker {
    worker_desc desc;
    GThread *thread;
    GAsyncQueue *outbox;
    atomic_bool cancelled;

    GMutex lock; /* Guards `latest`, `quitting` and `refining`. */
    GCond submitted;
    worker_request latest;
    bool quitting;
    bool refining; /* A full picture is being drawn, which a new request may cancel. */

    /* Only the worker's thread uses these. */
    document *document;
    bool is_fresh; /* The window has not been sent the document's info yet. */
    worker_request current;
    snapshot shown;
};

void worker_request_clear(worker_request *self)
{
    g_free(self->path);
    g_free(self->edits);
    g_free(self->picture.camera);
    g_free(self->picture.pass);
    g_clear_pointer(&self->overlay.selection, g_hash_table_unref);
}

static void worker_request_copy(worker_request *to, const worker_request *from)
{
    worker_request_clear(to);
    *to = *from;
    to->path = g_strdup(from->path);
    to->edits = g_strdup(from->edits);
    to->picture.camera = g_strdup(from->picture.camera);
    to->picture.pass = g_strdup(from->picture.pass);
    g_hash_table_ref(from->overlay.selection);
}

void worker_reply_free(worker_reply *self)
{
    g_clear_pointer(&self->info, document_info_free);
    snapshot_clear(&self->snapshot);
    imbuf_free(self->overlay);
    g_clear_error(&self->error);
    g_clear_pointer(&self->warnings, g_ptr_array_unref);
    g_free(self);
}

static void send(worker *self, worker_reply reply)
{
    reply.document_serial = self->current.document_serial;
    reply.edits_serial = self->current.edits_serial;
    reply.picture_serial = self->current.picture_serial;
    g_async_queue_push(self->outbox, g_memdup2(&reply, sizeof reply));
    self->desc.wake();
}

/* Sends a picture to the window, with the overlays of the latest request. */
static void publish(worker *self, document *source, const snapshot *picture, bool is_complete)
{
    g_mutex_lock(&self->lock);
    overlay_options wanted = self->latest.overlay;
    g_autoptr(GHashTable) selection = g_hash_table_ref(wanted.selection);
    self->current.overlay_serial = self->latest.overlay_serial;
    g_mutex_unlock(&self->lock);

    worker_reply reply = {.info = self->is_fresh ? g_atomic_rc_box_acquire(source->info) : NULL,
                          .snapshot = snapshot_copy(picture),
                          .is_complete = is_complete,
                          .selected = BOX_EMPTY,
                          .warnings = g_steal_pointer(&source->warnings)};
    wanted.selection = selection;
    reply.overlay = source->kind->overlay(source, picture, &wanted, &reply.selected, &reply.error);
    source->warnings = g_ptr_array_new_with_free_func(g_free);
    self->is_fresh = false;
    send(self, reply);
}

static void show_progress(void *data, const snapshot *so_far)
{
    worker *self = data;
    publish(self, self->document, so_far, false);
}

static bool draw(worker *self, document *source, GError **error)
{
    snapshot result = {0};
    if (source == self->document)
        snapshot_clear(&self->shown);
    if (!source->kind->draw(source, &self->current.picture, self->current.overlay.overlays, &result, error))
        return false;
    snapshot_clear(&self->shown);
    self->shown = result;
    if (self->cancelled)
        snapshot_clear(&self->shown);
    else
        publish(self, source, &result, true);
    return true;
}

/* The old document stays until the new one has drawn a picture. Another file starts at its own first view. */
static bool open_and_draw(worker *self, GError **error)
{
    g_autoptr(document) fresh = self->desc.open(self->desc.user, self->current.path, self->current.edits, error);
    g_autoptr(font) overlay_font = fresh ? font_new(fresh->info->settings->keys.overlay.font.text, error) : NULL;
    if (!overlay_font)
        return false;
    picture_request *picture = &self->current.picture;
    if (self->document && strcmp(self->document->info->path, fresh->info->path) != 0) {
        g_clear_pointer(&picture->camera, g_free);
        picture->index = 0;
        picture->scene_camera = 0;
    }
    fresh->cancelled = &self->cancelled;
    fresh->progress = show_progress;
    fresh->user = self;
    self->is_fresh = true;
    bool ok = draw(self, fresh, error);
    self->is_fresh = false;
    if (ok) {
        g_clear_pointer(&self->document, document_free);
        self->document = g_steal_pointer(&fresh);
    }
    return ok;
}

/* Edits under which the scene can't be drawn are taken back by the window, like those that are refused. */
static void configure_and_draw(worker *self, GError **error)
{
    if (!self->desc.configure(self->desc.user, self->document, self->current.edits, error))
        return;
    self->is_fresh = true;
    draw(self, self->document, error);
    self->is_fresh = false;
}

typedef enum { QUIT, OPEN, CONFIGURE, DRAW, OVERLAY } task;

/* Waits until the latest request differs from the current one, makes it current, and returns the work that it needs. */
static task next_task(worker *self)
{
    const worker_request *now = &self->current;
    const worker_request *next = &self->latest;
    g_mutex_lock(&self->lock);
    self->refining = false;
    while (!self->quitting && now->document_serial == next->document_serial &&
           now->edits_serial == next->edits_serial && now->picture_serial == next->picture_serial &&
           now->overlay_serial == next->overlay_serial)
        g_cond_wait(&self->submitted, &self->lock);
    task found = self->quitting                                  ? QUIT
                 : now->document_serial != next->document_serial ? OPEN
                 : now->edits_serial != next->edits_serial       ? CONFIGURE
                 : now->picture_serial != next->picture_serial   ? DRAW
                                                                 : OVERLAY;
    if (found != QUIT)
        worker_request_copy(&self->current, next);
    if (found == OPEN || found == CONFIGURE)
        self->current.picture.draft = true;
    self->refining = found == DRAW && !next->picture.draft;
    self->cancelled = false;
    g_mutex_unlock(&self->lock);
    return found;
}

static void *work(void *data)
{
    worker *self = data;
    for (task next; (next = next_task(self)) != QUIT;) {
        GError *error = NULL;
        if (next == OPEN)
            open_and_draw(self, &error);
        else if (next == CONFIGURE && self->document)
            configure_and_draw(self, &error);
        else if (next == DRAW && self->document)
            draw(self, self->document, &error);
        else if (self->document && self->shown.picture)
            publish(self, self->document, &self->shown, true);
        if (error)
            send(self, (worker_reply){.error = error, .failed_to_open = next == OPEN || next == CONFIGURE});
    }
    snapshot_clear(&self->shown);
    g_clear_pointer(&self->document, document_free);
    return NULL;
}

worker *worker_new(const worker_desc *desc)
{
    worker *self = g_new0(worker, 1);
    self->desc = *desc;
    self->outbox = g_async_queue_new_full((GDestroyNotify)worker_reply_free);
    g_mutex_init(&self->lock);
    g_cond_init(&self->submitted);
    self->thread = g_thread_new("gesso-view", work, self);
    return self;
}

void worker_free(worker *self)
{
    g_mutex_lock(&self->lock);
    self->cancelled = true;
    self->quitting = true;
    g_cond_signal(&self->submitted);
    g_mutex_unlock(&self->lock);
    g_thread_join(self->thread);
    g_async_queue_unref(self->outbox);
    worker_request_clear(&self->latest);
    worker_request_clear(&self->current);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->submitted);
    g_free(self);
}

void worker_submit(worker *self, const worker_request *wanted)
{
    g_mutex_lock(&self->lock);
    if (self->refining && (wanted->document_serial != self->latest.document_serial ||
                           wanted->picture_serial != self->latest.picture_serial))
        self->cancelled = true;
    worker_request_copy(&self->latest, wanted);
    g_cond_signal(&self->submitted);
    g_mutex_unlock(&self->lock);
}

worker_reply *worker_take(worker *self)
{
    return g_async_queue_try_pop(self->outbox);
}
