/* Loops that use every core. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

/*
 * Calls `work` for runs of `grain` indices that together make 0 to `count`, on several threads, and waits. OpenMP's
 * threads would spin afterwards, on cores that are meant to draw the next frame.
 */
void parallel_for(size_t count, size_t grain, void (*work)(void *user, size_t first, size_t end), void *user);

#endif
