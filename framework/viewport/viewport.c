/* The window's loop: it hands events on, keeps the worker's wish up to date, and takes in its news. */
#include "framework/viewport/state.h"

#include <dlfcn.h>
#include <string.h>

/* In seconds: until a camera counts as resting, between looks at the files, and that a note stays. */
#define REST 0.15
#define WATCH_PERIOD 0.25
#define NOTE_TIME 2.5

/* Those that show at first, if the profile asks for none. */
#define USUAL_OVERLAYS (OVERLAY_GRID | OVERLAY_AXES | OVERLAY_ORIGINS | OVERLAY_INFO)

double viewport_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

const profile_settings *viewport_settings(const viewport *self)
{
    return self->facts ? self->facts->settings : self->desc->settings;
}

double viewport_scale(const viewport *self)
{
    const setting *scale = &viewport_settings(self)->keys.overlay.scale;
    return scale->node ? scale->number : self->shape.scale;
}

uint32_t viewport_overlays(const viewport *self)
{
    uint32_t other_mode =
        self->editing ? OVERLAYS_OF_OBJECT_MODE & ~(OVERLAY_GRID | OVERLAY_AXES) : OVERLAYS_OF_EDIT_MODE;
    return self->overlays_hidden ? 0 : self->overlays & ~other_mode;
}

bool viewport_is_final(const viewport *self)
{
    return self->is_current && self->is_complete && (!self->wish.picture.draft || !self->facts->engine);
}

static void ask(viewport *self)
{
    uint32_t unneeded = OVERLAY_INFO | (g_hash_table_size(self->wish.overlay.selection) ? 0 : OVERLAY_OUTLINE);
    self->wish.overlay.overlays = viewport_overlays(self) & ~unneeded;
    self->wish.overlay.scale = viewport_scale(self);
    self->wish.picture.size[0] = MAX(self->shape.width, 1);
    self->wish.picture.size[1] = MAX(self->shape.height, 1);
    self->wish.picture.to_pick = self->pick.pending;
    worker_ask(self->worker, &self->wish);
}

static void ask_for_picture(viewport *self, bool draft)
{
    self->wish.drawing++;
    self->wish.picture.draft = draft;
    self->is_current = false;
    ask(self);
}

void viewport_redraw(viewport *self)
{
    if (self->saving)
        viewport_note(self, "Not saved, because the picture changed first");
    self->saving = false;
    g_clear_pointer(&self->readout, g_free);
    self->changed_at = viewport_now();
    ask_for_picture(self, true);
}

void viewport_close(viewport *self)
{
    self->saving &= !self->closing;
    self->closing = true;
    viewport_note(self, "Closing when the picture is saved");
}

void viewport_reoverlay(viewport *self)
{
    self->wish.overlaying++;
    self->is_shown = false;
    ask(self);
}

void viewport_reopen(viewport *self)
{
    self->wish.opening++;
    self->opened_at = g_get_real_time();
    self->is_opening = true;
    self->is_shown = false;
    viewport_redraw(self);
}

void viewport_note(viewport *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(self->note);
    self->note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    self->note_until = viewport_now() + NOTE_TIME;
    self->is_shown = false;
}

void viewport_complain(viewport *self, const GError *error)
{
    if (g_strcmp0(self->error, error->message) == 0)
        return;
    self->desc->warn(self->desc->user, error->message);
    g_free(self->error);
    self->error = g_strdup(error->message);
    self->is_shown = false;
}

static void replace_text(char **text, const char *with)
{
    g_free(*text);
    *text = g_strdup(with);
}

/* The camera stays where it is when the same file is read again. */
static void adopt(viewport *self, document_facts *facts, unsigned opening)
{
    bool is_same = self->facts && strcmp(self->facts->path, facts->path) == 0;
    uint32_t listed = facts->settings->overlays;
    if (!self->facts || listed != self->facts->settings->overlays) {
        self->overlays = (listed ? listed : USUAL_OVERLAYS) | OVERLAY_OUTLINE |
                         (listed & OVERLAYS_OF_EDIT_MODE ? 0 : OVERLAY_EDGES | OVERLAY_VERTICES);
        self->editing = listed & OVERLAYS_OF_EDIT_MODE;
    }
    if (!is_same) {
        g_hash_table_unref(self->wish.overlay.selection);
        self->wish.overlay.selection = g_hash_table_ref(facts->selection);
        g_clear_pointer(&self->readout, g_free);
        watch_clear(self->watch);
    }
    bool is_another = self->facts && !is_same;
    for (char **file = facts->files; *file; file++)
        watch_add(self->watch, *file, self->opened_at);
    g_clear_pointer(&self->facts, document_facts_free);
    self->facts = facts;
    self->wish.picture.index = MIN(self->wish.picture.index, facts->frames->len - 1);
    self->playing &= is_same && facts->frames->len > 1;
    self->is_opening = opening != self->wish.opening;
    g_clear_pointer(&self->error, g_free);
    g_clear_pointer(&self->font, font_free);
    output_regrade(self);
    if (is_another) {
        self->wish.picture.index = self->wish.picture.scene_camera = 0;
        self->steered = false;
        self->fitted = true;
        navigate_commit(self);
    }
    viewport_reoverlay(self);
}

static void take_failure(viewport *self, news *item)
{
    if (!self->facts) {
        self->failure = g_steal_pointer(&item->error);
        return;
    }
    viewport_complain(self, item->error);
    self->saving = self->pick.pending = self->playing = false;
    if (!item->failed_to_open && !item->still.picture) {
        self->has_failed = true;
        self->is_shown = false;
        g_autofree char *frame = document_frame_path(self->facts, &self->wish.picture);
        watch_add(self->watch, frame, G_MAXINT64); /* Somebody may be writing it. */
    }
    if (!item->failed_to_open || item->opening != self->wish.opening)
        return;
    self->is_opening = false;
    replace_text(&self->wish.path, self->facts->path);
    replace_text(&self->wish.engine, self->wish.engine ? self->facts->engine : NULL);
    navigate_commit(self);
}

static void take(viewport *self, news *item)
{
    if (item->facts)
        adopt(self, g_steal_pointer(&item->facts), item->opening);
    for (unsigned i = 0; item->warnings && i < item->warnings->len; i++)
        self->desc->warn(self->desc->user, item->warnings->pdata[i]);
    if (item->error)
        take_failure(self, item);
    if (!item->still.picture)
        return;
    if (self->has_failed && !item->error)
        g_clear_pointer(&self->error, g_free);
    self->has_failed = false;
    still_clear(&self->still);
    self->still = still_copy(&item->still);
    imbuf_free(self->overlay);
    self->overlay = g_steal_pointer(&item->overlay);
    self->selected = item->selected;
    self->is_current = item->drawing == self->wish.drawing;
    self->is_complete = item->is_complete;
    g_clear_pointer(&self->codes, imbuf_free);
    self->is_shown = false;
}

static void open_dropped(viewport *self, const char *path)
{
    replace_text(&self->wish.path, path);
    viewport_reopen(self);
}

static void handle(void *data, const drw_event *event)
{
    viewport *self = data;
    if (event->kind == DRW_CLOSED)
        viewport_close(self);
    else if (event->kind == DRW_CHANGED)
        self->is_reshaped = true;
    else if (event->kind == DRW_TYPED)
        bindings_press(self, event->key);
    else if (event->kind == DRW_DROPPED)
        open_dropped(self, event->path);
    else
        pointer_handle(self, event);
}

static void reshape(viewport *self)
{
    drw_window_shape before = self->shape;
    self->shape = self->windows->shape(self->window);
    self->is_reshaped = self->is_shown = false;
    if (before.monitor != self->shape.monitor)
        output_regrade(self);
    if (before.width != self->shape.width || before.height != self->shape.height || before.scale != self->shape.scale)
        viewport_redraw(self);
}

/* Plays in real time, and leaves out the frames that there is no time for. Returns the seconds to the next. */
static double play(viewport *self)
{
    double fps = viewport_settings(self)->keys.render.fps.number, due = (viewport_now() - self->play_origin) * fps;
    if ((uint64_t)due % self->facts->frames->len != self->wish.picture.index)
        navigate_to_frame(self, (int64_t)due);
    return (floor(due) + 1 - due) / fps;
}

/* Does what has become due, and returns the seconds until more may. */
static double advance(viewport *self)
{
    double now = viewport_now(), wait = WATCH_PERIOD;
    if (now >= self->watched_at + WATCH_PERIOD && !self->is_opening) {
        self->watched_at = now;
        if (watch_poll(self->watch))
            viewport_reopen(self);
    }
    if (self->note && now >= self->note_until) {
        g_clear_pointer(&self->note, g_free);
        self->is_shown = false;
    }
    pointer_finish_pick(self);
    if (self->is_current && self->pick.pending) /* It lacks the mattes. */
        ask_for_picture(self, self->wish.picture.draft);
    if (!self->is_current)
        return wait;
    if (self->saving && viewport_is_final(self))
        output_save(self);
    if (self->playing)
        return MIN(play(self), wait);
    if (self->wish.picture.draft && self->facts->engine && now < self->changed_at + REST)
        return self->changed_at + REST - now;
    if (self->wish.picture.draft && self->facts->engine)
        ask_for_picture(self, false);
    return wait;
}

static void loop(viewport *self)
{
    self->shape = self->windows->shape(self->window);
    viewport_reopen(self);
    while ((!self->closing || self->saving) && !self->failure) {
        if (self->is_reshaped)
            reshape(self);
        double wait = advance(self);
        if (!self->is_shown)
            output_show(self);
        self->windows->wait(wait);
        for (news *item; (item = worker_take(self->worker)); news_free(item))
            take(self, item);
    }
    self->windows->hide(self->window);
}

static void clear(viewport *self)
{
    watch_free(self->watch);
    g_clear_pointer(&self->font, font_free);
    wish_clear(&self->wish);
    g_clear_pointer(&self->facts, document_facts_free);
    still_clear(&self->still);
    imbuf_free(self->overlay);
    output_regrade(self);
    g_free(self->view);
    g_free(self->last_engine);
    g_free(self->readout);
    g_free(self->note);
    g_free(self->error);
}

bool viewport_run(const viewport_desc *desc, GError **error)
{
    void *module = dlopen(desc->module, RTLD_NOW | RTLD_NODELETE);
    viewport self = {desc, module ? dlsym(module, DRW_WINDOWS_SYMBOL) : NULL, .fitted = true, .overlays = OVERLAY_INFO};
    const char *reason = self.windows ? NULL : dlerror();
    const double *size = desc->settings->keys.viewport.size.numbers;
    self.window = self.windows ? self.windows->open((int)size[0], (int)size[1], handle, &self, &reason) : NULL;
    if (!self.window)
        return FAIL(error, GESSO_ERROR_DEVICE,
                    "there is no display to open a window on (%s); 'gesso render' needs none", reason);

    self.watch = watch_new();
    self.wish = (wish){.path = g_strdup(desc->path),
                       .picture.pass = g_strdup("color"),
                       .overlay.selection = g_hash_table_new(NULL, NULL)};
    self.worker = worker_new(&(worker_desc){desc->open, desc->user, self.windows->wake});
    loop(&self);
    worker_free(self.worker);
    self.windows->close(self.window);
    clear(&self);
    if (self.failure)
        g_propagate_error(error, self.failure);
    return !self.failure;
}
