#include "framework/render/writer.h"

enum { MOST_THREADS = 8 };

struct writer {
    GThreadPool *pool;
    GAsyncQueue *done;
    int pending, most_pending;
    void (*written)(void *user);
    void *user;
};

typedef struct {
    gesso_picture *picture;
    char *path;
    GError *error;
} task;

static void write_picture(void *data, void *done)
{
    task *work = data;
    picture_write(work->picture, work->path, &work->error);
    gesso_picture_free(work->picture);
    g_free(work->path);
    g_async_queue_push(done, work);
}

writer *writer_new(void (*written)(void *user), void *user)
{
    writer *self = g_new(writer, 1);
    int threads = (int)MIN(g_get_num_processors(), MOST_THREADS);
    GAsyncQueue *done = g_async_queue_new();
    *self = (writer){g_thread_pool_new(write_picture, done, threads, false, NULL), done, 0, threads, written, user};
    return self;
}

/* Takes in what is done, waiting until at most `most` are pending. */
static bool collect(writer *self, int most, GError **error)
{
    for (task *work;
         (work = self->pending > most ? g_async_queue_pop(self->done) : g_async_queue_try_pop(self->done));) {
        self->pending--;
        if (!work->error)
            self->written(self->user);
        else if (!*error)
            *error = g_steal_pointer(&work->error);
        g_clear_error(&work->error);
        g_free(work);
    }
    return !*error;
}

bool writer_add(writer *self, gesso_picture *picture, char *path, GError **error)
{
    task *work = g_new(task, 1);
    *work = (task){picture, path, NULL};
    self->pending++;
    g_thread_pool_push(self->pool, work, NULL);
    return collect(self, self->most_pending, error);
}

bool writer_finish(writer *self, GError **error)
{
    bool fine = collect(self, 0, error);
    g_thread_pool_free(self->pool, false, true);
    g_async_queue_unref(self->done);
    g_free(self);
    return fine;
}
