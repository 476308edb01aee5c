/*
 * The window's event loop. Each turn does what has become due (polling files, playback, refining a draft), presents the
 * picture if it has changed, waits for events, and takes in the worker's replies.
 *
 * While the view changes, the worker draws drafts of one sample. The full picture is requested once the view rests.
 */
#include "framework/viewport/state.h"

#include "framework/profile/tree.h"

#include <dlfcn.h>
#include <string.h>

#define REFINE_DELAY 0.15 /* Seconds without a change until a draft is refined. */
#define WATCH_PERIOD 0.25 /* Seconds between polls of the document's files. */

/* The overlays that are on at first, if the profile lists none. */
#define DEFAULT_OVERLAYS (OVERLAY_GRID | OVERLAY_AXES | OVERLAY_ORIGINS | OVERLAY_INFO)

static void replace_text(char **text, const char *with)
{
    g_free(*text);
    *text = g_strdup(with);
}

/* Takes ownership of a newly opened document's info. The camera stays where it is if the file is the same. */
static void adopt_document(viewport *self, document_info *info, unsigned document_serial)
{
    bool is_same = self->info && strcmp(self->info->path, info->path) == 0;
    uint32_t listed = info->settings->overlays;
    if (!self->info || listed != self->info->settings->overlays) {
        self->overlays = (listed ? listed : DEFAULT_OVERLAYS) | OVERLAY_OUTLINE |
                         (listed & OVERLAYS_OF_EDIT_MODE ? 0 : OVERLAY_EDGES | OVERLAY_VERTICES);
        self->editing = listed & OVERLAYS_OF_EDIT_MODE;
    }
    if (!is_same) {
        g_hash_table_unref(self->request.overlay.selection);
        self->request.overlay.selection = g_hash_table_ref(info->selection);
        g_clear_pointer(&self->readout, g_free);
        watch_clear(self->watch);
    }
    bool is_another = self->info && !is_same;
    for (char **file = info->files; *file; file++)
        watch_add(self->watch, *file, self->opened_at);
    g_clear_pointer(&self->info, document_info_free);
    self->info = info;
    self->panel.named = NULL;
    self->request.picture.index = MIN(self->request.picture.index, info->frames->len - 1);
    self->playing &= is_same && info->frames->len > 1;
    self->is_opening = document_serial != self->request.document_serial;
    if (!self->is_restoring)
        g_clear_pointer(&self->error, g_free);
    self->is_restoring = false;
    g_clear_pointer(&self->font, font_free);
    viewport_reset_display(self);
    if (is_another) {
        self->request.picture.index = 0;
        self->request.picture.scene_camera = 0;
        self->uses_orbit = false;
        self->fitted = true;
        navigate_commit(self);
    }
    viewport_redraw_overlays(self);
}

/* An error is fatal before the first document is open. After that it is shown, and the last document stays. */
static void take_failure(viewport *self, worker_reply *reply)
{
    if (!self->info) {
        self->failure = g_steal_pointer(&reply->error);
        return;
    }
    viewport_report_error(self, reply->error);
    self->saving = false;
    self->pick.pending = false;
    self->playing = false;
    if (!reply->failed_to_open && !reply->snapshot.picture) {
        self->has_failed = true;
        self->is_presented = false;
        g_autofree char *frame = document_frame_path(self->info, &self->request.picture);
        watch_add(self->watch, frame, G_MAXINT64); /* Another program may still be writing the frame. */
    }
    if (!reply->failed_to_open || reply->document_serial != self->request.document_serial ||
        reply->edits_serial != self->request.edits_serial)
        return;
    self->is_opening = false;
    replace_text(&self->request.path, self->info->path);
    edits_restore(self);
    navigate_commit(self);
}

static void take_reply(viewport *self, worker_reply *reply)
{
    if (reply->info)
        adopt_document(self, g_steal_pointer(&reply->info), reply->document_serial);
    for (unsigned i = 0; reply->warnings && i < reply->warnings->len; i++)
        self->desc->warn(self->desc->user, reply->warnings->pdata[i]);
    if (reply->error)
        take_failure(self, reply);
    if (!reply->snapshot.picture)
        return;
    if (self->has_failed && !reply->error)
        g_clear_pointer(&self->error, g_free);
    self->has_failed = false;
    snapshot_clear(&self->snapshot);
    self->snapshot = snapshot_copy(&reply->snapshot);
    imbuf_free(self->overlay);
    self->overlay = g_steal_pointer(&reply->overlay);
    self->selected = reply->selected;
    self->is_current = reply->picture_serial == self->request.picture_serial;
    self->is_complete = reply->is_complete;
    g_clear_pointer(&self->encoded, imbuf_free);
    self->is_presented = false;
}

static void open_dropped(viewport *self, const char *path)
{
    if (panel_take_file(self, path))
        return;
    replace_text(&self->request.path, path);
    edits_forget_scene(self);
    viewport_reopen(self);
}

static void handle_event(void *data, const drw_event *event)
{
    viewport *self = data;
    if (event->kind == DRW_CLOSED)
        viewport_close(self);
    else if (event->kind == DRW_CHANGED)
        self->is_resized = true;
    else if (event->kind != DRW_DROPPED && panel_take(self, event))
        return;
    else if (event->kind == DRW_TYPED)
        bindings_press(self, event->key);
    else if (event->kind == DRW_DROPPED)
        open_dropped(self, event->path);
    else
        pointer_handle(self, event);
}

static void handle_resize(viewport *self)
{
    drw_window_shape before = self->shape;
    self->shape = self->windows->shape(self->window);
    panel_make_room(self);
    self->is_resized = false;
    self->is_presented = false;
    if (before.monitor != self->shape.monitor)
        viewport_reset_display(self);
    if (before.width != self->shape.width || before.height != self->shape.height || before.scale != self->shape.scale)
        viewport_redraw(self);
}

/* Plays in real time, dropping frames if need be. Returns the seconds until the next frame is due. */
static double play(viewport *self)
{
    double fps = viewport_settings(self)->keys.render.fps.number;
    double due = (viewport_now() - self->play_origin) * fps;
    if ((uint64_t)due % self->info->frames->len != self->request.picture.index)
        navigate_to_frame(self, (int64_t)due);
    return (floor(due) + 1 - due) / fps;
}

/* Does what has become due. Returns how many seconds the loop may sleep. */
static double advance(viewport *self)
{
    double now = viewport_now();
    double wait = WATCH_PERIOD;
    if (now >= self->watched_at + WATCH_PERIOD && !self->is_opening) {
        self->watched_at = now;
        if (watch_poll(self->watch))
            viewport_reopen(self);
    }
    if (self->status && now >= self->status_until) {
        g_clear_pointer(&self->status, g_free);
        self->is_presented = false;
    }
    pointer_finish_pick(self);
    if (self->is_current && self->pick.pending) /* The snapshot lacks the mattes that the pick needs. */
        viewport_request_picture(self, self->request.picture.draft);
    if (!self->is_current)
        return wait;
    if (self->saving && viewport_is_final(self))
        output_save(self);
    if (self->playing)
        return MIN(play(self), wait);
    bool needs_refining = self->request.picture.draft && self->info->engine;
    if (needs_refining && now < self->changed_at + REFINE_DELAY)
        return self->changed_at + REFINE_DELAY - now;
    if (needs_refining)
        viewport_request_picture(self, false);
    return wait;
}

static void loop(viewport *self)
{
    self->shape = self->windows->shape(self->window);
    if (self->desc->settings->keys.viewport.panel.number)
        panel_toggle(self);
    viewport_reopen(self);
    while ((!self->closing || self->saving) && !self->failure) {
        if (self->is_resized)
            handle_resize(self);
        double wait = advance(self);
        if (!self->is_presented)
            output_show(self);
        self->windows->wait(wait);
        for (worker_reply *reply; (reply = worker_take(self->worker)); worker_reply_free(reply))
            take_reply(self, reply);
    }
    self->windows->hide(self->window);
}

static void clear(viewport *self)
{
    watch_free(self->watch);
    panel_clear(&self->panel);
    g_clear_pointer(&self->edits, tree_free);
    g_clear_pointer(&self->font, font_free);
    worker_request_clear(&self->request);
    g_clear_pointer(&self->info, document_info_free);
    snapshot_clear(&self->snapshot);
    imbuf_free(self->overlay);
    viewport_reset_display(self);
    g_free(self->view);
    g_free(self->last_engine);
    g_free(self->readout);
    g_free(self->status);
    g_free(self->error);
}

bool viewport_run(const viewport_desc *desc, GError **error)
{
    viewport self = {desc, viewport_load_module(desc, DRW_WINDOWS_MODULE, DRW_WINDOWS_SYMBOL), .fitted = true,
                     .overlays = OVERLAY_INFO};
    const char *reason = self.windows ? NULL : dlerror();
    const double *size = desc->settings->keys.viewport.size.numbers;
    self.window = self.windows ? self.windows->open((int)size[0], (int)size[1], handle_event, &self, &reason) : NULL;
    if (!self.window)
        return FAIL(error, GESSO_ERROR_DEVICE,
                    "there is no display to open a window on (%s); 'gesso render' needs none", reason);

    self.watch = watch_new();
    self.request = (worker_request){.path = g_strdup(desc->path),
                                    .picture.pass = g_strdup("color"),
                                    .overlay.selection = g_hash_table_new(NULL, NULL)};
    self.worker = worker_new(&(worker_desc){desc->open, desc->configure, desc->user, self.windows->wake});
    loop(&self);
    worker_free(self.worker);
    self.windows->close(self.window);
    clear(&self);
    if (self.failure)
        g_propagate_error(error, self.failure);
    return !self.failure;
}
