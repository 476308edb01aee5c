#include "framework/viewport/worker.h"

#include <string.h>

struct worker {
    worker_desc desc;
    GThread *thread;
    GAsyncQueue *outbox;
    atomic_bool cancelled;

    GMutex lock; /* For those up to the gap. */
    GCond asked;
    wish latest;
    bool quitting, refining;

    /* The thread's own. */
    document *document;
    bool is_fresh; /* The window has not heard of it. */
    wish current;
    still shown;
};

void wish_clear(wish *self)
{
    g_free(self->path);
    g_free(self->engine);
    g_free(self->picture.camera);
    g_free(self->picture.pass);
    g_clear_pointer(&self->overlay.selection, g_hash_table_unref);
}

static void wish_copy(wish *to, const wish *from)
{
    wish_clear(to);
    *to = *from;
    to->path = g_strdup(from->path);
    to->engine = g_strdup(from->engine);
    to->picture.camera = g_strdup(from->picture.camera);
    to->picture.pass = g_strdup(from->picture.pass);
    g_hash_table_ref(from->overlay.selection);
}

void news_free(news *self)
{
    g_clear_pointer(&self->facts, document_facts_free);
    still_clear(&self->still);
    imbuf_free(self->overlay);
    g_clear_error(&self->error);
    g_clear_pointer(&self->warnings, g_ptr_array_unref);
    g_free(self);
}

static void send(worker *self, news item)
{
    item.opening = self->current.opening;
    item.drawing = self->current.drawing;
    g_async_queue_push(self->outbox, g_memdup2(&item, sizeof item));
    self->desc.wake();
}

/* With the overlays that are wanted by now. */
static void publish(worker *self, document *source, const still *picture, bool is_complete)
{
    g_mutex_lock(&self->lock);
    overlay_wish wanted = self->latest.overlay;
    g_autoptr(GHashTable) selection = g_hash_table_ref(wanted.selection);
    self->current.overlaying = self->latest.overlaying;
    g_mutex_unlock(&self->lock);

    news item = {self->is_fresh ? g_atomic_rc_box_acquire(source->facts) : NULL, still_copy(picture),
                 .is_complete = is_complete, .selected = BOX_EMPTY, .warnings = g_steal_pointer(&source->warnings)};
    wanted.selection = selection;
    item.overlay = source->kind->overlay(source, picture, &wanted, &item.selected, &item.error);
    source->warnings = g_ptr_array_new_with_free_func(g_free);
    self->is_fresh = false;
    send(self, item);
}

static void show_progress(void *data, const still *so_far)
{
    worker *self = data;
    publish(self, self->document, so_far, false);
}

static bool draw(worker *self, document *source, GError **error)
{
    still result = {0};
    if (source == self->document)
        still_clear(&self->shown);
    if (!source->kind->draw(source, &self->current.picture, self->current.overlay.overlays, &result, error))
        return false;
    still_clear(&self->shown);
    self->shown = result;
    if (self->cancelled)
        still_clear(&self->shown);
    else
        publish(self, source, &result, true);
    return true;
}

/* The old document stays until the new one has drawn a picture. Another file starts at its own first view. */
static bool open_and_draw(worker *self, GError **error)
{
    g_autoptr(document) fresh = self->desc.open(self->desc.user, self->current.path, self->current.engine, error);
    g_autoptr(font) letters = fresh ? font_new(fresh->facts->settings->keys.overlay.font.text, error) : NULL;
    if (!letters)
        return false;
    picture_wish *picture = &self->current.picture;
    if (self->document && strcmp(self->document->facts->path, fresh->facts->path) != 0) {
        g_clear_pointer(&picture->camera, g_free);
        picture->index = picture->scene_camera = 0;
    }
    fresh->cancelled = &self->cancelled;
    fresh->progress = show_progress;
    fresh->user = self;
    self->is_fresh = true;
    bool fine = draw(self, fresh, error);
    self->is_fresh = false;
    if (fine) {
        g_clear_pointer(&self->document, document_free);
        self->document = g_steal_pointer(&fresh);
    }
    return fine;
}

typedef enum { QUIT, OPEN, DRAW, OVERLAY } task;

static task next_task(worker *self)
{
    const wish *now = &self->current, *next = &self->latest;
    g_mutex_lock(&self->lock);
    self->refining = false;
    while (!self->quitting && now->opening == next->opening && now->drawing == next->drawing &&
           now->overlaying == next->overlaying)
        g_cond_wait(&self->asked, &self->lock);
    task found = self->quitting                  ? QUIT
                 : now->opening != next->opening ? OPEN
                 : now->drawing != next->drawing ? DRAW
                                                 : OVERLAY;
    if (found != QUIT)
        wish_copy(&self->current, next);
    self->current.picture.draft |= found == OPEN;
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
        else if (next == DRAW && self->document)
            draw(self, self->document, &error);
        else if (self->document && self->shown.picture)
            publish(self, self->document, &self->shown, true);
        if (error)
            send(self, (news){.error = error, .failed_to_open = next == OPEN});
    }
    still_clear(&self->shown);
    g_clear_pointer(&self->document, document_free);
    return NULL;
}

worker *worker_new(const worker_desc *desc)
{
    worker *self = g_new0(worker, 1);
    self->desc = *desc;
    self->outbox = g_async_queue_new_full((GDestroyNotify)news_free);
    g_mutex_init(&self->lock);
    g_cond_init(&self->asked);
    self->thread = g_thread_new("gesso-view", work, self);
    return self;
}

void worker_free(worker *self)
{
    g_mutex_lock(&self->lock);
    self->cancelled = self->quitting = true;
    g_cond_signal(&self->asked);
    g_mutex_unlock(&self->lock);
    g_thread_join(self->thread);
    g_async_queue_unref(self->outbox);
    wish_clear(&self->latest);
    wish_clear(&self->current);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->asked);
    g_free(self);
}

void worker_ask(worker *self, const wish *wanted)
{
    g_mutex_lock(&self->lock);
    if (self->refining && (wanted->opening != self->latest.opening || wanted->drawing != self->latest.drawing))
        self->cancelled = true;
    wish_copy(&self->latest, wanted);
    g_cond_signal(&self->asked);
    g_mutex_unlock(&self->lock);
}

news *worker_take(worker *self)
{
    return g_async_queue_try_pop(self->outbox);
}
