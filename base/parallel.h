/*
 * The process's one pool of threads, and loops that run on it. It has as many threads at work as threads_count() says.
 * They sleep when there is nothing to do. OpenMP's would spin, on cores that are meant to draw the next frame.
 */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

/* Runs a task on the pool, and returns at once. The task must not wait for one that was submitted after it. */
void parallel_submit(void (*task)(void *user), void *user);

/* Calls `work` for runs of `grain` indices that together make 0 to `count`, and waits. Loops may nest. */
void parallel_for(size_t count, size_t grain, void (*work)(void *user, size_t first, size_t end), void *user);

/* Waits until the pool's threads have ended, so that none holds a lock during a fork. The next task starts new ones. */
void parallel_end_threads(void);

#endif
