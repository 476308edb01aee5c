#include "base/parallel.h"

#include <glib.h>
#include <stdatomic.h>

enum { MOST_THREADS = 32 };

typedef struct {
    size_t count, grain;
    void (*work)(void *user, size_t first, size_t end);
    void *user;
    atomic_size_t next;
} loop;

static void *take_runs(void *data)
{
    loop *self = data;
    for (size_t first; (first = atomic_fetch_add(&self->next, self->grain)) < self->count;)
        self->work(self->user, first, MIN(first + self->grain, self->count));
    return NULL;
}

void parallel_for(size_t count, size_t grain, void (*work)(void *user, size_t first, size_t end), void *user)
{
    loop shared = {count, MAX(grain, 1), work, user, 0};
    size_t runs = (count + shared.grain - 1) / shared.grain, cores = MIN(g_get_num_processors(), MOST_THREADS);
    GThread *helpers[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < MIN(runs, cores) &&
           (helpers[started] = g_thread_try_new("gesso-loop", take_runs, &shared, NULL)))
        started++;
    take_runs(&shared);
    while (started > 0)
        g_thread_join(helpers[--started]);
}
