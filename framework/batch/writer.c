#include "framework/batch/writer.h"

#include "imbuf/movie.h"

enum { MOST_THREADS = 8 };

typedef struct {
    movie *file;
    GError *error;
    double seconds;
} recording;

struct writer {
    const setting *fps;
    void (*done)(void *user, const write_task *task);
    void *user;
    GThreadPool *stills;
    GThreadPool *movies;    /* One thread, so that frames stay in order. It alone has */
    GHashTable *recordings; /* these, by their destination. */
    GAsyncQueue *finished;
    GQueue tasks;
    int busy, most_busy;
};

static bool record_frame(const write_task *task, movie *file, GError **error)
{
    if (task->image) {
        g_autoptr(imbuf) codes = image_file_pixels(task->image, task->target->abilities, &task->target->options, error);
        return codes && movie_add(file, codes, task->image, error);
    }
    g_autoptr(layered_image) staged =
        image_file_read(task->staged, &(image_read_options){.untagged = true, .with_text = true}, error);
    if (!staged)
        g_prefix_error(error, "%s lacks a frame: ", task->path);
    return staged && movie_add(file, staged->color, staged, error);
}

static double rate_from(const writer *self, const layered_image *first)
{
    bool has_rate = first && first->fps >= LEAST_FPS && first->fps <= MOST_FPS;
    return has_rate && tree_is_default(self->fps->node) ? first->fps : self->fps->number;
}

static void record(const writer *self, write_task *task)
{
    recording *open = g_hash_table_lookup(self->recordings, task->target);
    if (!open)
        g_hash_table_insert(self->recordings, (void *)task->target, open = g_new0(recording, 1));
    if (!open->file)
        open->file = movie_new(task->path, rate_from(self, task->image), &task->target->options);
    gint64 start = g_get_monotonic_time();
    if (!open->error && !task->error)
        task->kind == WRITE_FRAME ? record_frame(task, open->file, &open->error)
                                  : movie_finish(open->file, &open->error);
    open->seconds += task->seconds + (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (task->kind == WRITE_FRAME)
        return;
    task->seconds = open->seconds;
    if (!task->error)
        task->error = g_steal_pointer(&open->error);
    g_clear_error(&open->error);
    movie_free(open->file);
    *open = (recording){0};
}

static void carry_out(void *data, void *user)
{
    write_task *task = data;
    const writer *self = user;
    gint64 start = g_get_monotonic_time();
    if (task->kind == WRITE_IMAGE) {
        image_file_write(task->path, task->image, &task->target->options, &task->error);
        task->seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    } else {
        record(self, task);
    }
    g_clear_pointer(&task->image, layered_free);
    g_async_queue_push(self->finished, task);
}

writer *writer_new(const setting *fps, void (*done)(void *user, const write_task *task), void *user)
{
    writer *self = g_new(writer, 1);
    int threads = (int)MIN(g_get_num_processors(), MOST_THREADS);
    *self = (writer){fps,
                     done,
                     user,
                     g_thread_pool_new(carry_out, self, threads, false, NULL),
                     NULL,
                     g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     g_async_queue_new(),
                     .most_busy = threads};
    return self;
}

/* Takes in what is done, waiting until at most `most` are busy. */
static void collect(writer *self, int most)
{
    write_task *task;
    while ((task = self->busy > most ? g_async_queue_pop(self->finished) : g_async_queue_try_pop(self->finished)))
        task->is_done = true, self->busy--;
    while ((task = g_queue_peek_head(&self->tasks)) && task->is_done) {
        self->done(self->user, g_queue_pop_head(&self->tasks));
        g_free(task->path);
        g_free(task->staged);
        g_clear_pointer(&task->warnings, g_ptr_array_unref);
        g_clear_error(&task->error);
        g_free(task);
    }
}

void writer_add(writer *self, const write_task *given)
{
    write_task *task = g_memdup2(given, sizeof *given);
    g_queue_push_tail(&self->tasks, task);
    task->is_done = task->kind == WRITE_NOTHING;
    if (task->kind > WRITE_IMAGE && !self->movies)
        self->movies = g_thread_pool_new(carry_out, self, 1, true, NULL);
    if (!task->is_done) {
        self->busy++;
        g_thread_pool_push(task->kind == WRITE_IMAGE ? self->stills : self->movies, task, NULL);
    }
    collect(self, self->most_busy);
}

void writer_finish(writer *self)
{
    collect(self, 0);
    g_thread_pool_free(self->stills, false, true);
    if (self->movies)
        g_thread_pool_free(self->movies, false, true);
    g_hash_table_unref(self->recordings);
    g_async_queue_unref(self->finished);
    g_free(self);
}
