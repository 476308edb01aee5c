#include "framework/render/writer.h"

#include "framework/render/frames.h"

enum { MOST_THREADS = 8 };

struct writer {
    const GPtrArray *destinations;
    GThreadPool *pool;
    GAsyncQueue *done;
    int pending, most_pending;
    void (*written)(void *user);
    void *user;
};

typedef struct {
    layered_image *image;
    const destination *target;
    char *path;
    GError *error;
} task;

static void write_file(void *data, void *done)
{
    task *work = data;
    image_file_write(work->path, work->image, &work->target->options, &work->error);
    layered_free(work->image);
    g_free(work->path);
    g_async_queue_push(done, work);
}

writer *writer_new(const GPtrArray *destinations, void (*written)(void *user), void *user)
{
    writer *self = g_new(writer, 1);
    int threads = (int)MIN(g_get_num_processors(), MOST_THREADS);
    GAsyncQueue *done = g_async_queue_new();
    *self = (writer){destinations, g_thread_pool_new(write_file, done, threads, false, NULL), done, 0, threads, written,
                     user};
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

bool writer_add(writer *self, layered_image *image, const char *input, int32_t frame, GError **error)
{
    for (unsigned i = 0; i < self->destinations->len; i++) {
        const destination *target = self->destinations->pdata[i];
        task *work = g_new(task, 1);
        *work = (task){layered_share(image), target, frames_path(target->pattern, input, frame), NULL};
        self->pending++;
        g_thread_pool_push(self->pool, work, NULL);
    }
    layered_free(image);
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
