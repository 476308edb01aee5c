#include "base/parallel.h"

#include "base/threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    void (*run)(void *user);
    void *user;
} pool_task;

static struct thread_pool {
    GMutex lock;
    GCond has_task;
    GQueue tasks;
    GQueue threads; /* A thread that is no longer listed here ends when it has nothing to do. */
    unsigned busy;
} pool;

/* Waits for a task that the calling thread may start. NULL if the thread is to end. The caller holds the lock. */
static pool_task *await_task(void)
{
    while (g_queue_is_empty(&pool.tasks) || pool.busy >= threads_count()) {
        if (!g_queue_find(&pool.threads, g_thread_self()))
            return NULL;
        g_cond_wait(&pool.has_task, &pool.lock);
    }
    return g_queue_pop_head(&pool.tasks);
}

static void *run_pool_thread(void *unused G_GNUC_UNUSED)
{
    g_mutex_lock(&pool.lock);
    for (pool_task *task; (task = await_task()); g_free(task)) {
        pool.busy++;
        g_mutex_unlock(&pool.lock);
        task->run(task->user);
        g_mutex_lock(&pool.lock);
        pool.busy--;
    }
    g_mutex_unlock(&pool.lock);
    return NULL;
}

void parallel_end_threads(void)
{
    g_mutex_lock(&pool.lock);
    GQueue ending = pool.threads;
    g_queue_init(&pool.threads);
    g_cond_broadcast(&pool.has_task);
    g_mutex_unlock(&pool.lock);
    while (!g_queue_is_empty(&ending))
        g_thread_join(g_queue_pop_head(&ending));
}

/* A forked child has none of its parent's threads, so it starts a pool of its own. */
static void forget_pool(void)
{
    pool = (struct thread_pool){0};
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_pool);
}

static void add_thread(void)
{
    GThread *thread = g_thread_try_new("gesso-pool", run_pool_thread, NULL, NULL);
    if (thread)
        g_queue_push_tail(&pool.threads, thread);
}

void parallel_submit(void (*task)(void *user), void *user)
{
    g_mutex_lock(&pool.lock);
    if (pool.threads.length < threads_count() && pool.threads.length <= pool.busy + pool.tasks.length)
        add_thread();
    bool has_threads = pool.threads.length > 0;
    if (has_threads)
        g_queue_push_tail(&pool.tasks, g_memdup2(&(pool_task){task, user}, sizeof(pool_task)));
    g_mutex_unlock(&pool.lock);
    if (has_threads)
        g_cond_signal(&pool.has_task);
    else
        task(user);
}

/* A helper that starts late may find the loop over and its caller gone, so the loop is reference-counted. */
typedef struct {
    size_t count, grain;
    void (*work)(void *user, size_t first, size_t end);
    void *user;
    atomic_size_t next;

    GMutex lock;
    GCond is_over;
    size_t finished; /* How many indices are done. The lock guards it. */
} loop;

static void take_runs(loop *self)
{
    size_t taken = 0;
    for (size_t first; (first = atomic_fetch_add(&self->next, self->grain)) < self->count;) {
        size_t end = MIN(first + self->grain, self->count);
        self->work(self->user, first, end);
        taken += end - first;
    }
    g_mutex_lock(&self->lock);
    self->finished += taken;
    if (self->finished == self->count)
        g_cond_signal(&self->is_over);
    g_mutex_unlock(&self->lock);
}

static void help_with_loop(void *shared)
{
    take_runs(shared);
    g_atomic_rc_box_release(shared);
}

void parallel_for(size_t count, size_t grain, void (*work)(void *user, size_t first, size_t end), void *user)
{
    loop *self = g_atomic_rc_box_new(loop);
    *self = (loop){count, MAX(grain, 1), work, user};
    size_t runs = (count + self->grain - 1) / self->grain;
    for (size_t threads = 1; threads < MIN(runs, threads_count()); threads++)
        parallel_submit(help_with_loop, g_atomic_rc_box_acquire(self));
    take_runs(self);

    g_mutex_lock(&self->lock);
    while (self->finished < count)
        g_cond_wait(&self->is_over, &self->lock);
    g_mutex_unlock(&self->lock);
    g_atomic_rc_box_release(self);
}
