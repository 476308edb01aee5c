#include "framework/job/writer.h"

#include "base/parallel.h"
#include "base/threads.h"
#include "framework/profile/tree.h"
#include "imbuf/movie.h"

#include <sys/stat.h>

/* Each image that waits takes memory, and each draft a file descriptor. */
enum { MAX_ENCODING = 8, MAX_PENDING = 64 };

typedef struct {
    movie *file;
    GError *error;
    double seconds;
} recording;

/* A task on its way: it is encoded into drafts, committed in its turn, and then announced. */
typedef struct {
    writer *owner;
    write_task *task;
    GPtrArray *drafts;
    bool is_encoded;
} pending_task;

struct writer {
    writer_desc desc;
    GThreadPool *movie_thread; /* One thread, so that frames stay in order, and ffmpeg's parent outlives it. */
    GHashTable *recordings;    /* By destination. Only that thread uses them. */

    GMutex lock; /* Guards all that follows. */
    GCond has_changed;
    GQueue pending;   /* In order, until they are committed. */
    GQueue committed; /* Those that wait to be announced on the caller's thread. */
    unsigned encoding;
    bool is_committing; /* One thread at a time commits, without holding the lock. */
};

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool record_frame(const write_task *task, movie *file, GError **error)
{
    if (task->image) {
        g_autoptr(layered_image) image = destination_adapt(task->target, task->image, error);
        g_autoptr(imbuf) codes =
            image ? image_file_pixels(image, task->target->abilities, &task->target->options, error) : NULL;
        layered_image notes = *task->image;
        notes.has_alpha = codes && codes->channels == 4; /* A backdrop takes it away. */
        return codes && movie_add(file, codes, &notes, error);
    }
    g_autoptr(layered_image) staged =
        image_file_read(task->staged, &(image_read_options){.untagged = true, .with_text = true}, error);
    if (!staged)
        g_prefix_error(error, "%s lacks a frame: ", task->path);
    return staged && movie_add(file, staged->color, staged, error);
}

/* The profile's frame rate or, if the profile leaves it at the default, that of the first image. */
static double rate_from(const setting *fps, const layered_image *first)
{
    bool has_rate = first && first->fps >= LEAST_FPS && first->fps <= MOST_FPS;
    return has_rate && tree_is_default(fps->node) ? first->fps : fps->number;
}

static void record_movie_task(const writer *self, write_task *task, GPtrArray *drafts)
{
    recording *open = g_hash_table_lookup(self->recordings, task->target);
    if (!open) {
        open = g_new0(recording, 1);
        g_hash_table_insert(self->recordings, (void *)task->target, open);
    }
    if (!open->file)
        open->file = movie_new(task->path, rate_from(self->desc.fps, task->image), task->frame, &task->target->options);
    gint64 start = g_get_monotonic_time();
    bool is_ok = !open->error && !task->error;
    if (is_ok && task->kind == WRITE_FRAME)
        record_frame(task, open->file, &open->error);
    else if (is_ok)
        movie_finish(open->file, drafts, &open->error);
    open->seconds += task->seconds + seconds_since(start);
    if (task->kind == WRITE_FRAME)
        return;
    task->seconds = open->seconds;
    if (!task->error)
        task->error = g_steal_pointer(&open->error);
    g_clear_error(&open->error);
    movie_free(open->file);
    *open = (recording){0};
}

static void announce(const writer *self, pending_task *done)
{
    write_task *task = done->task;
    self->desc.done(self->desc.user, task);
    g_free(task->path);
    g_free(task->staged);
    g_clear_pointer(&task->warnings, g_ptr_array_unref);
    g_clear_error(&task->error);
    g_free(task);
    g_free(done);
}

static void commit(const writer *self, const pending_task *next)
{
    write_task *task = next->task;
    if (task->error || next->drafts->len == 0)
        return;
    const file_draft *output = next->drafts->pdata[next->drafts->len - 1];
    struct stat file;
    if (self->desc.will_commit && fstat(output->descriptor, &file) == 0) {
        task->inode = file.st_ino;
        self->desc.will_commit(self->desc.user, task);
    }
    file_drafts_commit(next->drafts, &task->error);
}

/* The caller has the lock. */
static void commit_in_order(writer *self)
{
    pending_task *next;
    while (!self->is_committing && (next = g_queue_peek_head(&self->pending)) && next->is_encoded) {
        self->is_committing = true;
        g_mutex_unlock(&self->lock);
        commit(self, next);
        g_ptr_array_unref(next->drafts);
        if (self->desc.calls_on_any_thread)
            announce(self, g_steal_pointer(&next));
        g_mutex_lock(&self->lock);
        g_queue_pop_head(&self->pending);
        if (next)
            g_queue_push_tail(&self->committed, next);
        self->is_committing = false;
    }
    g_cond_signal(&self->has_changed);
}

static void encode(void *data)
{
    pending_task *pending = data;
    writer *self = pending->owner;
    write_task *task = pending->task;
    gint64 start = g_get_monotonic_time();
    if (task->kind == WRITE_IMAGE) {
        g_autoptr(layered_image) image = destination_adapt(task->target, task->image, &task->error);
        if (image)
            image_file_draft(task->path, image, &task->target->options, pending->drafts, &task->error);
        task->seconds += seconds_since(start);
    } else {
        record_movie_task(self, task, pending->drafts);
    }
    g_clear_pointer(&task->image, layered_free);

    g_mutex_lock(&self->lock);
    pending->is_encoded = true;
    self->encoding--;
    g_cond_signal(&self->has_changed);
    commit_in_order(self);
    g_mutex_unlock(&self->lock);
}

static void encode_on_movie_thread(void *data, void *user G_GNUC_UNUSED)
{
    encode(data);
}

writer *writer_new(const writer_desc *desc)
{
    writer *self = g_new(writer, 1);
    *self = (writer){*desc, .recordings = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return self;
}

/* Announces committed tasks, and waits until no more than so many are being encoded or are pending. */
static void wait_for_room(writer *self, unsigned most_encoding, unsigned most_pending)
{
    g_mutex_lock(&self->lock);
    commit_in_order(self);
    for (;;) {
        pending_task *done = g_queue_pop_head(&self->committed);
        if (done) {
            g_mutex_unlock(&self->lock);
            announce(self, done);
            g_mutex_lock(&self->lock);
        } else if (self->encoding > most_encoding || self->pending.length > most_pending) {
            g_cond_wait(&self->has_changed, &self->lock);
        } else {
            break;
        }
    }
    g_mutex_unlock(&self->lock);
}

/* A movie's task goes to its thread even with an error, because the recording must be dropped there. */
void writer_add(writer *self, write_task *task)
{
    bool is_image = task->kind == WRITE_IMAGE;
    bool needs_encoding = !task->is_skipped && !(is_image && task->error);
    pending_task *pending = g_new(pending_task, 1);
    *pending = (pending_task){self, task, file_drafts_new(), .is_encoded = !needs_encoding};
    g_mutex_lock(&self->lock);
    g_queue_push_tail(&self->pending, pending);
    self->encoding += needs_encoding;
    g_mutex_unlock(&self->lock);

    if (needs_encoding && is_image) {
        parallel_submit(encode, pending);
    } else if (needs_encoding) {
        if (!self->movie_thread)
            self->movie_thread = g_thread_pool_new(encode_on_movie_thread, NULL, 1, true, NULL);
        g_thread_pool_push(self->movie_thread, pending, NULL);
    }
    wait_for_room(self, MIN(threads_count(), MAX_ENCODING), MAX_PENDING);
}

void writer_wait(writer *self)
{
    wait_for_room(self, 0, 0);
}

void writer_free(writer *self)
{
    writer_wait(self);
    if (self->movie_thread)
        g_thread_pool_free(self->movie_thread, false, true);
    g_hash_table_unref(self->recordings);
    g_free(self);
}
